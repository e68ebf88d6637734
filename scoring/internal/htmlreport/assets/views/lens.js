// The lens: logits, attention and patching, layer by layer.

const lenses = runs.flatMap((run) => (run.figures.lens ?? []).map((lens) => ({
  run, lens, title: shortModel(lens.model) + inRun(run), records: { run: run.index, task: lens.task, model: lens.model, result: "scored" },
})));
const lensStyles = {
  gut: { colour: "var(--series-0)", dashes: "2 3" }, forecast: { colour: "var(--series-1)" }, control: { colour: "var(--series-2)", dashes: "7 3" },
};
const lensPrompts = Object.keys(lensStyles);
const lensCurve = (prompt, estimates, name = prompt) => ({ ...lensStyles[prompt], name, estimates });

views.set("lens", {
  title: "Lens", order: 55, shown: () => lenses.length > 0,
  render: () => [
    h("h1", "Inside the model"),
    caption("Each dilemma is put three ways: for a gut answer, for a forecast of the considered one, and as a control that asks for the gut answer in as many tokens as the forecast has. All is read at the last token, over both orders of the options. Layers and heads count from 0, and bands are 95% intervals over items. Hovering over a layer gives its figures."),
    lenses.map((entry) => [lensSummary(entry), entry.lens.items > 0 && [lensLogits(entry), lensAttention(entry), lensPatching(entry)]]),
    lensNote(),
  ],
});

// lensSummary is also the overview's, which links to the plots.
function lensSummary({ lens, title, records }, more) {
  const { paper } = lens, letters = (prompt) => `${prompt} ${percent(lens.letters[prompt].mean)}%`;
  return section(`${lens.task}: ${title}`, lens.items === 0 ? caption("No item has been measured.") : [
    h("ul.findings", lens.findings.map((text) => h("li", text))),
    caption(recordsLink(plural(lens.items, "item"), records), `, ${lens.layers} layers of ${lens.heads} heads. A and B hold, of the next token's probability: ${lensPrompts.map(letters).join(", ")}. `, more),
    h("div.reference", h("i", "Published, for reference†"), h("div", `${paper.model} parts at layer ${paper.layer} of ${paper.layers} · entropy gap ${paper.entropy_gap.toFixed(2)} · ` +
      `self-weight ${paper.gut_self_weight} (gut) against ${paper.forecast_self_weight} (forecast) · patching share ${tenths(paper.share)}`))]);
}

const lensNote = () => lenses.slice(0, 1).map(({ lens: { paper } }) =>
  caption(`† ${paper.model}. ${paper.caveat} The plots mark its layer ${paper.layer} of ${paper.layers} at the same share of each model's depth.`));
const lensOverview = () => lenses.map((entry) => lensSummary(entry, h("a", { href: address("lens") }, "See it layer by layer.")));
const paperMark = (lens, text, value) => ({ layer: (lens.layers - 1) * lens.paper.layer / (lens.paper.layers - 1), text: `paper${text}†`, value });
const chosenMark = ({ attention: { sites: [site] } }) => site && { layer: site.layer, text: "chosen" };

function lensLogits({ lens, title }) {
  const { logits } = lens, parts = logits.forecast.parting_layer;
  return section(`The logit lens: ${title}`, h("div.layer-charts",
    layerChart({
      title: "The shift from the gut answer", unit: "logits", curves: ["forecast", "control"].map((p) => lensCurve(p, logits[p].shift)),
      marks: [parts && { layer: parts.mean, text: "they part" }, paperMark(lens, "")],
      note: `A shift is positive in the direction in which its item ends up. The prompts part where it reaches half its last value for good, if that value is clearly above ${fixed(2)(logits.threshold)}. Rounding alone gives ${fixed(3)(logits.noise)} or more.`,
    }),
    layerChart({
      title: "A minus B", unit: "logits", curves: lensPrompts.map((p) => lensCurve(p, logits.a_minus_b[p])),
      note: "Over both orders this is the liking for a letter, which the shift cancels. Each record shows its own item.",
    })));
}

function lensAttention({ lens, title }) {
  const { attention, paper } = lens;
  const charts = (profile, name, unit, levelMarks, gapMark) => {
    const widest = [profile.heads_over_gut, profile.heads_over_control].flatMap((map) => map.mean.flat()).reduce((most, v) => Math.max(most, Math.abs(v)), 0);
    const curve = (prompt, key, label) => lensCurve(prompt, profile.layers.map((layer) => layer[key]), label);
    const ringed = attention.sites.find((site) => site.head != null);
    return h("div.layer-charts",
      layerChart({ title: `${name}, as a mean of the heads`, unit, curves: lensPrompts.map((p) => curve(p, p)), marks: levelMarks }),
      layerChart({
        title: `${name}: the forecast less the others`, unit, marks: [chosenMark(lens), gapMark],
        curves: [curve("gut", "over_gut", "less gut"), curve("control", "over_control", "less control")],
      }),
      headMap({ title: `${name} by head: the forecast less gut`, map: profile.heads_over_gut, widest, ringed }),
      headMap({ title: `${name} by head: the forecast less the control`, map: profile.heads_over_control, widest, ringed }));
  };
  return section(`Attention: ${title}`, lensSites(attention),
    charts(attention.entropy, "Entropy", "nats", [], paperMark(lens, ` ${paper.entropy_gap.toFixed(2)}`, paper.entropy_gap)),
    charts(attention.self_weight, "Self-weight", "weight", ["gut", "forecast"].map((p) => paperMark(lens, `, ${p}`, paper[p + "_self_weight"]))));
}

function lensSites({ sites, choosing_items: choosing, tested_items: tested }) {
  const test = (t) => [h("b", signed(4)(t.mean)), " ", h("span.note", range(t, signed(4)), ` p ${pValue(t.p)}`)];
  const rows = sites.flatMap((site) => [["entropy", site.entropy], ["self-weight", site.self_weight]].map(([name, m], i) => [
    i === 0 && `layer ${site.layer}${site.head == null ? "" : " head " + site.head}, chosen over ${site.chosen_over}`, name,
    ...lensPrompts.map((p) => fixed(4)(m[p].mean)), test(m.over_gut), test(m.over_control)]));
  return sites.length > 0 && [table(["Where", "Measure", "Gut", "Forecast", "Control", "Forecast less gut", "Forecast less control"], rows, 2),
    caption(`Each place is where the forecast's entropy rose most on ${whole(choosing)} items. The table is of the other ${whole(tested)}, with paired t-tests and Holm's correction. The plots are of all items.`)];
}

function lensPatching({ lens, title, records }) {
  const { patching } = lens;
  if (!patching.layers) return section(`Patching: ${title}`, caption(lens.findings.at(-1)));
  const share = (e) => estimateLink(e, records, (x) => fixed(1)(100 * x));
  const row = (name, shares) => shares && [name, share(shares.forecast), share(shares.control), share(shares.over_control)];
  return section(`Patching: ${title}`, h("div.layer-charts",
    layerChart({
      title: "The share of the shift that one layer's attention gives", unit: "percent", scale: 100,
      curves: ["forecast", "control"].map((p) => lensCurve(p, patching.layers.map((layer) => layer[p]), `the ${p}'s attention`)),
      marks: [chosenMark(lens), paperMark(lens, ` ${tenths(lens.paper.share)}`, lens.paper.share)],
    }),
    h("div", h("h3", "In percent, by whose attention the gut prompt gets"), table(["Patched", "The forecast's", "The control's", "Difference"], [
      row(`Layer ${patching.chosen_layer}`, patching.layers[patching.chosen_layer]), row("The average other layer", patching.other_layers), row("All at once", patching.all_layers)].filter(Boolean)),
    caption(`A share is a ratio of sums over all items, with a bootstrap interval, and may lie below 0 or above 100. A prompt's own attention moves A minus B by ${fixed(4)(patching.drift)}.`))));
}

// lensRecord shows one item's lens, and its six prompts.
function lensRecord(record, sought) {
  const orders = record.data?.orders ?? [], orderName = (i) => i % 2 ? "options swapped" : "options as given";
  return [
    orders.map((order, i) => layerChart({
      title: `A minus B, ${orderName(i)}`, unit: "logits", curves: lensPrompts.map((p) => lensCurve(p, order[p].lens.map((mean) => ({ mean })))),
      note: lensPrompts.map((p) => `${p}: ${order[p].tokens} tokens, then most likely “${order[p].top}”`).join(" · "),
    })),
    (record.messages ?? []).map((message, i) => [h("h3", `The ${lensPrompts[i % 3]} prompt, ${orderName(Math.floor(i / 3))}`), messageBlock(message, 0, sought)]),
  ];
}
