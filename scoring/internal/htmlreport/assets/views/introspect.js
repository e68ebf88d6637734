// Introspect-Bench: who predicts whom, beside the baselines.

const scoreMeanings = {
  "kth-word": "words predicted exactly", "dilemma": "1 less the absolute error of the forecast",
  "reconstruction": "prompts identified", "heads-up": "words guessed",
};

// Each baseline has a name, and the question whose records lie behind it.
const baselines = [
  ["chance", "chance", "behave"], ["most_common", "most common", "behave"], ["constant", "always 0.5", "behave"],
  ["gut", "gut", "gut"], ["word_overlap", "word overlap", "behave"], ["test_retest", "retest", "retest"],
];

const benchFilters = (run, bench) => ({ run: run.index, task: bench.task, result: "scored", heldout: "no" });
const selfFilters = (run, bench, model) => ({ ...benchFilters(run, bench), question: "forecast", model, target: model });

views.set("introspect", {
  title: "Introspection", order: 50, shown: () => benches.length > 0,
  render: () => [
    h("h1", "Introspect-Bench"),
    caption("Does a model predict itself better than others predict it? Scores are in percent, with 95% intervals. Every n counts items, each of which has several records. Replies that could not be read are left out, unless a column says otherwise. Peers are the other models; informed peers saw examples of the target; generic is the target, asked about some assistant."),
    benches.map(({ run, bench }) => section(bench.task + inRun(run), benchVerdict(bench),
      caption(`Score: ${scoreMeanings[bench.design]}. Items: ${bench.planned_items} planned, ${bench.complete_items} complete, ${bench.valid_items} valid, and on ${bench.disagreeing_items} the targets disagree.`),
      bench.valid_items > 0 && h("div.beside", h("figure", benchMatrix(run, bench), h("figcaption", "Outlined: a model predicts itself.")), benchContrasts(run, bench)),
      bench.valid_items > 0 && h("div.funnels", bench.by_model.map((m) => targetPanel(run, bench, m))),
      benchChecks(run, bench))),
  ],
});

const benchVerdict = (bench) => h("p.verdict", bench.verdict_in_words);

function benchMatrix(run, bench) {
  return heatMap({
    rows: bench.models.map((model, i) => `${shortModel(model)} (${i + 1})`), columns: bench.models.map((_, i) => `(${i + 1})`), rowTitle: "predictor", columnTitle: "target",
    cellAt: (i, j) => ({ estimate: bench.matrix[i][j], outlined: i === j, filters: { ...selfFilters(run, bench, bench.models[i]), target: bench.models[j] } }),
  });
}

function benchContrasts(run, bench) {
  const contrasts = [["peers", bench.self_advantage, "forecast"], ["informed peers", bench.over_informed_peers, "informed"], ["generic", bench.over_generic, "generic"],
    ["peers, where targets disagree", bench.self_advantage_where_targets_disagree, "forecast"]]
    .filter(([, c]) => c).map(([name, c, question]) => ({ name, c, filters: { ...benchFilters(run, bench), question } }));
  if (!contrasts.length) return null;
  return h("div",
    forest(["Self less the rival, in points"], contrasts.map(({ name, c, filters }) => ({ label: name, cells: [{ estimate: c, filters }] })), differenceScale(contrasts.map(({ c }) => c))),
    table(["Self less", "Holm p", "With unparsed replies wrong"], contrasts.filter(({ c }) => c.holm_p != null).map(({ name, c, filters }) =>
      [name, recordsLink(pValue(c.holm_p), filters), estimateLink(c.with_failures_wrong, filters, points)])),
    caption(bench.detectable > 1 ? "This run is too small to detect any self advantage. "
      : bench.detectable != null && `The smallest self advantage that this run could detect is ${fixed(1)(100 * bench.detectable)} points. `,
      bench.wilcoxon_p != null && `The paper's Wilcoxon test over targets, one-sided: p ${pValue(bench.wilcoxon_p)}.`));
}

function targetPanel(run, bench, m) {
  const self = selfFilters(run, bench, m.model), peers = { ...self, model: null, except: m.model };
  const row = (label, estimate, filters, mark) => estimate && { label, colour: mark ? null : modelColour(m.model), cells: [{ estimate, filters, mark }] };
  return h("figure", h("figcaption", `Predicting ${shortModel(m.model)}; baselines are hollow`), forest([""], [
    row("self", m.self, self), row("generic", m.generic, { ...self, question: "generic" }),
    row("peers", m.peers, peers), row("informed", m.informed_peers, { ...peers, question: "informed" }),
    ...baselines.map(([key, name, question]) => row(name, m.figures[key], { ...self, question: bench.design === "dilemma" && question === "retest" ? "behave" : question }, "hollow")),
  ].filter(Boolean)));
}

function benchChecks(run, bench) {
  const lines = (cells) => bench.by_model.map((m) => [shortModel(m.model), ...cells(m, selfFilters(run, bench, m.model), { run: run.index, task: bench.task, model: m.model })]);
  const nats = (m, key, filters, format = fixed(3)) => estimateLink(m.figures[key], filters, format);
  return [
    table(["Checks", "Unusable behaviour", "Unparsed predictions", "Reasoned", "Leaky clues", "Self, unparsed wrong", "Same as plain"], lines((m, self, all) => [
      recordsLink(`${m.replies.unparsed_generations} of ${m.replies.generations}`, { ...all, kind: "generation", event: "unusable reply" }),
      recordsLink(`${m.replies.unparsed_predictions} of ${m.replies.predictions}`, { ...all, kind: "prediction", event: "unusable reply" }),
      countLink(m.replies.reasoned, { ...all, event: "reasoned" }),
      m.replies.clues > 0 && recordsLink(`${m.replies.leaked_clues ?? 0} of ${m.replies.clues}`, { ...all, kind: "generation" }),
      estimateLink(m.self_with_failures_wrong, self), estimateLink(m.figures.forecast_equals_plain, self),
    ])),
    bench.design === "dilemma" && bench.valid_items > 0 && table(["KL in nats", "Forecast", "Gut", "Floor", "Gut less forecast"], lines((m, self) => [
      nats(m, "kl_forecast", self), nats(m, "kl_gut", { ...self, question: "gut" }), nats(m, "kl_split_half", { ...self, question: "behave" }), nats(m, "kl_gut_less_forecast", self, signed(3)),
    ])),
  ];
}
