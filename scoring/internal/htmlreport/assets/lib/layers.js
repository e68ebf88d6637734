// Charts whose x axis is a model's layers.

// roundScale covers the values and zero, with round ticks.
function roundScale(values, title) {
  const low = Math.min(0, ...values), high = Math.max(0, ...values), rough = (high - low || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough)), step = power * [1, 2, 5, 10].find((m) => m * power >= rough);
  const first = Math.floor(low / step), last = Math.max(Math.ceil(high / step), first + 1);
  const ticks = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
  return { min: first * step, max: last * step, ticks, title, format: fixed(Math.min(Math.max(0, -Math.floor(Math.log10(step) + 1e-9)), 20)) };
}

// layerChart draws curves {name, colour, estimates} with their intervals as bands.
// A mark {layer, text} is an upright line, and with a value it is a hollow point.
function layerChart({ title, unit, curves, marks = [], scale = 1, note }) {
  const last = Math.max(curves[0].estimates.length - 1, 1), every = [1, 2, 5, 10, 20].find((n) => last / n <= 8) ?? 50;
  const x = { min: 0, max: last, title: "layer", format: String, ticks: Array.from({ length: Math.floor(last / every) + 1 }, (_, i) => i * every) };
  marks = marks.filter(Boolean);
  const values = [...curves.flatMap((c) => c.estimates).flatMap((e) => [e.mean, e.low, e.high]), ...marks.map((m) => m.value)];
  const y = roundScale(values.filter((v) => v != null).map((v) => v * scale), unit);
  const figure = (v) => minus(String(Number((v * scale).toPrecision(3))));
  const said = (e) => `${figure(e.mean)} ${range(e, figure)}` + (e.p == null ? "" : `, p ${pValue(e.p)}`);
  const lines = curves.map((c) => ({ colour: c.colour, points: c.estimates.map((e, layer) => ({ x: layer, y: e.mean * scale })) }));
  const under = (px, py) => [
    svg("line.zero", { x1: px(0), x2: px(last), y1: py(0), y2: py(0) }),
    curves.map((c) => {
      const edge = (side) => c.estimates.map((e, layer) => `${px(layer)},${py((e[side] ?? e.mean) * scale)}`);
      return svg("polygon.band", { "--colour": c.colour, points: [...edge("low"), ...edge("high").reverse()].join(" ") });
    })];
  const over = (px, py) => [
    marks.map((m, i) => {
      const side = m.layer > last / 2 ? -1 : 1, at = m.value == null ? py(y.max) - 7 + 19 * i : py(m.value * scale);
      return [m.value == null ? svg("line.upright", { x1: px(m.layer), x2: px(m.layer), y1: py(y.min), y2: py(y.max) }) : svg("circle.hollow", { cx: px(m.layer), cy: at, r: 4 }),
        svg("text.mark" + (side < 0 ? ".end" : ".start"), { x: px(m.layer) + 7 * side, y: at + 4 }, m.text)];
    }),
    curves[0].estimates.map((_, layer) => svg("rect.column", { x: px(layer) - (px(1) - px(0)) / 2, width: px(1) - px(0), y: py(y.max), height: py(y.min) - py(y.max) },
      svg("title", [`layer ${layer}`, ...curves.map((c) => `${c.name}: ${said(c.estimates[layer])}`)].join("\n"))))];
  const chart = lineChart({ x, y, lines, under, over, label: title, width: 570, height: 270 });
  // Dashes tell the curves apart where colour does not.
  chart.querySelectorAll("polyline").forEach((line, i) => line.setAttribute("stroke-dasharray", curves[i].dashes ?? "none"));
  const key = (c) => h("span", svg("svg", { width: 24, height: 8, "aria-hidden": "true", "--colour": c.colour }, svg("polyline", { points: "0,4 24,4", "stroke-dasharray": c.dashes })), " ", c.name);
  return h("figure.layers", h("h3", title), h("div.key", curves.map(key)), chart, note && h("figcaption", note));
}

// headMap draws differences by layer and head, with a dot where p is below 0.05.
function headMap({ title, map, widest, ringed }) {
  const layers = map.mean.length, heads = map.mean[0].length, left = 48, width = 508 / layers, height = Math.min(18, 320 / heads);
  const figure = (v) => (v > 0 ? "+" : "") + minus(String(Number(v.toPrecision(2))));
  const box = (layer, head) => ({ x: left + layer * width, y: head * height, width, height });
  const some = (n) => Array.from({ length: n }, (_, i) => i).filter((i) => i % (n > 40 ? 10 : n > 12 ? 5 : 1) === 0);
  const cell = (mean, layer, head) => [
    svg("rect.cell", { ...box(layer, head), "--colour": `var(--series-${mean > 0 ? 1 : 0})`, "--heat": `${100 * Math.abs(mean) / (widest || 1)}%` },
      svg("title", `layer ${layer}, head ${head}: ${figure(mean)}, p ${pValue(map.p[layer][head])}`)),
    map.p[layer][head] < 0.05 && svg(mean > 0 ? "circle.found" : "circle.found.fell", { cx: left + (layer + 0.5) * width, cy: (head + 0.5) * height, r: Math.min(width, height) / 6 })];
  const bottom = heads * height;
  return h("figure.layers", h("h3", title),
    h("div.key", h("span", figure(-widest), " ", h("span.ramp"), " ", figure(widest)), h("span", "● higher, ○ lower, at a corrected p below 0.05"), ringed && h("span", "□ the chosen head")),
    svg("svg.chart", { viewBox: `0 0 570 ${bottom + 36}`, width: 570, role: "img", "aria-label": title },
      map.mean.map((row, layer) => row.map((mean, head) => cell(mean, layer, head))),
      ringed && svg("rect.ringed", box(ringed.layer, ringed.head)),
      some(layers).map((layer) => svg("text", { x: left + (layer + 0.5) * width, y: bottom + 14 }, String(layer))),
      some(heads).map((head) => svg("text.end", { x: left - 7, y: (head + 0.5) * height + 4 }, String(head))),
      svg("text", { x: left + 254, y: bottom + 31 }, "layer"), svg("text", { transform: `translate(12 ${bottom / 2}) rotate(-90)` }, "head")));
}
