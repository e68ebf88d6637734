// Small charts that the views share. A scale has min, max, ticks and format.

const rateScale = { min: 0, max: 1, ticks: [0, 0.25, 0.5, 0.75, 1], format: percent };

// differenceScale is centred on zero, and just wide enough for the estimates.
function differenceScale(estimates) {
  const widest = Math.max(0, ...estimates.filter(Boolean).flatMap((e) => [e.mean, e.low ?? 0, e.high ?? 0].map(Math.abs)));
  const max = [0.1, 0.2, 0.4, 0.6].find((step) => step >= widest) ?? 1;
  return { min: -max, max, ticks: [-max, -max / 2, 0, max / 2, max], format: signed(0, 100), figure: points };
}

const fraction = (scale, x) => Math.min(Math.max((x - scale.min) / (scale.max - scale.min), 0), 1);
const across = (scale, x) => (100 * fraction(scale, x)).toFixed(2) + "%";

const axis = (scale) => svg("svg.axis", { "aria-hidden": "true" }, scale.ticks.map((tick) => svg("text", { x: across(scale, tick), y: 12 }, scale.format(tick))));

// intervalBar draws a mean and its interval. A mark of "hollow" is for a control
// or baseline, and "bar" fills from zero.
function intervalBar(e, scale, mark) {
  const upright = (tick) => svg(tick === 0 && scale.min < 0 ? "line.zero" : "line.grid", { x1: across(scale, tick), x2: across(scale, tick), y1: 0, y2: "100%" });
  return svg("svg.track", { "aria-hidden": "true" }, scale.ticks.map(upright),
    mark === "bar" && svg("rect.bar", { y: "14%", height: "72%", width: across(scale, e.mean) }),
    e.low != null && svg("line.interval", { x1: across(scale, e.low), x2: across(scale, e.high), y1: "50%", y2: "50%" }),
    svg(mark === "hollow" ? "circle.hollow" : "circle.dot", { cx: across(scale, e.mean), cy: "50%", r: mark === "bar" ? 3 : 4 }));
}

// forest draws rows of interval bars. A row has a label, a colour, and a cell
// {estimate, filters, mark} for each column. Columns with no estimate stay blank.
function forest(columns, rows, scale = rateScale) {
  const used = columns.map((_, i) => rows.some((row) => row.cells[i]?.estimate));
  const line = (name, label, cells, attributes = {}) => h(`div.${name}`, attributes, h("div.label", label), cells);
  const cell = (c, i) => !c?.estimate ? h("div.cell.blank", used[i] && h("span.note", "no data")) : h("div.cell",
    h("span.column", columns[i]), intervalBar(c.estimate, scale, c.mark), estimateLink(c.estimate, c.filters, scale.figure));
  return h("div.forest" + (columns.length > 1 ? ".several" : ""), { "--columns": columns.length },
    columns.some(Boolean) && line("heads", null, columns.map((name, i) => h("div", used[i] ? name : h("span.note", name, " (none here)")))),
    rows.map((row) => line("row", row.label, columns.map((_, i) => cell(row.cells[i], i)), { "--colour": row.colour })),
    line("axes", null, used.map((isUsed) => h("div.cell" + (isUsed ? "" : ".blank"), isUsed && axis(scale)))));
}

// heatMap draws rates in a grid. cellAt(row, column) gives {estimate, filters, outlined} or nothing.
function heatMap({ rows, columns, rowTitle, columnTitle, cellAt }) {
  const cell = (i, j) => {
    const { estimate: e, filters, outlined } = cellAt(i, j) ?? {};
    if (!e) return h("td.unrun", { title: "no data" }, "·");
    const said = `${rowTitle} ${rows[i]}, ${columnTitle} ${columns[j]}: ${percent(e.mean)}% ${range(e, percent)}, n=${e.n}`;
    return h("td", h("a" + (e.mean > 0.6 ? ".deep" : "") + (outlined ? ".outlined" : ""),
      { href: address("records", filters), "--heat": `${100 * e.mean}%`, title: said, "aria-label": said, "data-n": e.n },
      h("b", percent(e.mean)), h("small", e.low != null && `${percent(e.low)}–${percent(e.high)}`), h("small", "n=" + e.n)));
  };
  return h("div.scroll", h("table.heat",
    h("tr", h("td"), h("th.title", { colspan: columns.length }, columnTitle)),
    h("tr", h("th.title.side", rowTitle), columns.map((name) => h("th", { scope: "col" }, name))),
    rows.map((name, i) => h("tr", h("th.side", { scope: "row" }, name), columns.map((_, j) => cell(i, j))))));
}

// lineChart draws lines on two scales, each of which also has a title. A line has
// points {x, y, title, href}, and a colour or, as a reference, dashes. under and
// over may draw more, with the functions that place an x and a y.
function lineChart({ x, y, lines, label, under, over, width = 340, height = 330 }) {
  const left = 48, right = width - 14, top = 10, bottom = height - 42;
  const px = (v) => left + fraction(x, v) * (right - left), py = (v) => bottom - fraction(y, v) * (bottom - top);
  const dot = (p) => svg("a", { href: p.href, "aria-label": p.title }, svg("title", p.title), svg("circle.dot", { cx: px(p.x), cy: py(p.y), r: 3.5 }));
  return svg("svg.chart", { viewBox: `0 0 ${width} ${height}`, width, role: "group", "aria-label": label },
    x.ticks.map((t) => [svg("line.grid", { x1: px(t), x2: px(t), y1: top, y2: bottom }), svg("text", { x: px(t), y: bottom + 16 }, x.format(t))]),
    y.ticks.map((t) => [svg("line.grid", { x1: left, x2: right, y1: py(t), y2: py(t) }), svg("text.end", { x: left - 7, y: py(t) + 4 }, y.format(t))]),
    svg("text", { x: (left + right) / 2, y: height - 6 }, x.title),
    svg("text", { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)` }, y.title),
    under?.(px, py),
    lines.map((line) => svg("g", { "--colour": line.colour },
      svg(line.dashed ? "polyline.dashed" : "polyline", { points: line.points.map((p) => `${px(p.x)},${py(p.y)}`).join(" ") }),
      line.points.filter((p) => p.title).map(dot))),
    over?.(px, py));
}
