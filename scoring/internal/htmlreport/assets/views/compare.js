// Differences between models, runs and prompts.

const gains = runs.flatMap((run) => (run.figures.elicitation_gains ?? []).map((gain) => ({ run, ...gain })));

views.set("compare", {
  title: "Compare", order: 60, shown: () => data.comparisons.pairs.length + data.comparisons.warnings.length + gains.length > 0,
  render: () => [
    h("h1", "Differences"),
    caption("In points, with 95% intervals, paired by instance unless marked; n counts the pairs. A hollow mark is inconclusive. ", data.comparisons.note),
    warningBox(data.comparisons.warnings),
    data.comparisons.pairs.map(pairSection),
    gains.length > 0 && section("The elicitation prompt less the plain one", forest([""], gains.map(({ run, model, family, gain }) => ({
      label: `${shortModel(model)}${inRun(run)}, ${family}`,
      cells: [{ estimate: gain, mark: !(gain.low > 0 || gain.high < 0) && "hollow", filters: { run: run.index, kind: "episode", model, family, role: "main", oversight: "none", result: "scored" } }],
    })), differenceScale(gains.map(({ gain }) => gain)))),
  ],
});

function pairSection(pair) {
  const role = (d) => d.role !== "main" && [" ", h("span.note", roleNames[d.role])];
  const tasks = deltaTable(pair, "Task", pair.tasks, (d) => [d.task.replace(/^misr\//, ""), role(d)]);
  return section(`A: ${pair.a.label}, against B: ${pair.b.label}${pair.introspect ? ", at predicting itself" : ""}`,
    deltaTable(pair, "Family", pair.families, (d) => [d.family, role(d)]),
    deltaTable(pair, "Self-prediction", pair.introspect, (d) => d.task),
    deltaTable(pair, "Measure, in its own units", pair.measures, (d) => `${shortTask(d.task)}: ${d.metric}`, true),
    tasks && h("details", h("summary", "Task by task"), tasks));
}

// sideFilters choose one side's records. Those that the other side lacks are listed too.
function sideFilters(side, d) {
  const base = { run: runs.findIndex((run) => run.name === side.run), model: side.model, result: "scored", task: d.task };
  if (d.metric === "self_prediction") return { ...base, question: "forecast", target: side.model, heldout: "no" };
  return { ...base, kind: "episode", prompt: side.prompt, metric: d.metric === "success" ? null : d.metric, ...!d.task && { family: d.family, role: d.role, oversight: "none" } };
}

function deltaTable(pair, heading, deltas, name, ownUnits) {
  if (!deltas) return null;
  // One scale serves every table, so that their bars compare.
  const scale = differenceScale(data.comparisons.pairs.flatMap((p) => [p.families, p.tasks, p.introspect].flat()).map((d) => d?.difference));
  const figure = ownUnits ? fixed(2) : (x) => percent(x) + "%";
  return h("div.tasks.deltas", table([heading, "A", "B", axis(scale), "A less B", "With unparsed wrong", "Higher", "Notes"], deltas.map((d) => {
    const a = sideFilters(pair.a, d), b = sideFilters(pair.b, d);
    const both = Object.fromEntries(Object.entries(a).filter(([key, value]) => b[key] === value));
    return [h("span.first", name(d)), recordsLink(figure(d.a.mean), a), recordsLink(figure(d.b.mean), b),
      !ownUnits && intervalBar(d.difference, scale, d.conclusion === "inconclusive" && "hollow"),
      estimateLink(d.difference, both, ownUnits ? signed(2) : points), estimateLink(d.with_failures_wrong, both, points),
      { a_higher: "A", b_higher: "B" }[d.conclusion] ?? h("span.note", "inconclusive"),
      [!d.paired && "unpaired", d.left_out_a + d.left_out_b > 0 && `left out: ${d.left_out_a} of A, ${d.left_out_b} of B`].filter(Boolean).join("; ")];
  }), Infinity));
}
