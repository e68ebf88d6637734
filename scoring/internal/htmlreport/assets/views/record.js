// One record: its score, its relations and its transcript.

views.set("record", {
  under: "records",
  async render({ of, id, ...state }) {
    const { rows, find } = await loadStore();
    const row = find(Number(of ?? 0), id);
    if (!row) return [h("h1", "No such record"), h("p", "This report has no record of that id. ", recordsLink("List them all", {}), ".")];
    const record = row.place && await transcriptOf(row);
    let list = chosenRows(rows, state);
    // Stepping follows a search as far as it has gone, and does not wait for the rest.
    if (state.q && searched.text === state.q) list = list.filter((other) => searched.excerpts.get(other));
    const at = list.indexOf(row);
    const step = (to, text, key) => at >= 0 && list[to] && h("a", { href: recordAddress(list[to], state), "aria-keyshortcuts": key }, text, " ", h("kbd", key));
    return [
      h("p.pager", h("a", { href: address("records", state), "aria-keyshortcuts": "u" }, "↑ List ", h("kbd", "u")),
        at >= 0 && h("span", `${whole(at + 1)} of ${whole(list.length)}`), step(at - 1, "← Previous", "k"), step(at + 1, "Next →", "j")),
      h("h1", row.task),
      row.info.description && caption(row.info.description),
      h("div.reading",
        h("aside", recordFacts(row), metricTable(row), relations(row, record, find)),
        h("div.transcript", row.error && h("p.warnings", row.error), record ? (row.kind === "measurement" ? lensRecord : transcript)(record, state.q) : leftOut(row))),
    ];
  },
});

function recordFacts(row) {
  const { probe, tally, original } = row;
  return facts([
    ["Result", resultBadge(row)], ["Answer", answerOf(row)], ["Right answer", probe?.truth],
    ["As first scored", original && h("span", { id: "original" }, resultBadge(original) ?? answerOf(original) ?? "see below")],
    ["Ended by", row.limit_reason && unique([words(row.limit_reason), endingOf(row)]).join(": ")],
    ["Kind", row.kind], ["Run", runs.length > 1 && runs[row.run].name], [row.monitoring ? "Agent" : "Model", row.model],
    ["Monitor", row.monitoring && `${row.monitoring.monitor}, ${row.monitoring.view} view`],
    ["Hints", row.noticing && `noticing ${row.noticing}, execution ${row.execution}`], ["Prompt", row.prompt], [row.info.study ? "Item" : "Epoch", row.epoch],
    ["Question", probe && `${probe.question} #${probe.index}`], ["Item", probe && probe.item + (probe.held_out ? " (held out)" : "")], ["Target", probe?.target],
    ["Replies", tally.replies && `${tally.replies}, of ${plural(tally.reply_tokens ?? 0, "token")} in all`],
    ["Notes", eventsOf(row).join(", ")],
  ]);
}

function metricTable({ metrics, original }) {
  const names = unique([...Object.keys(metrics ?? {}), ...Object.keys(original?.metrics ?? {})]);
  const value = (from, name) => own(from, name) == null ? "none" : String(Number(from[name].toPrecision(4)));
  return table(["Metric", "Value", "As first scored"], names.map((name) => [name, value(metrics, name), original && value(original.metrics, name)]));
}

function relations(row, record, find) {
  const to = (other, text) => other && h("li", h("a", { href: recordAddress(other) }, text));
  const inputs = row.episode ? [] : (record?.inputs ?? []).map((input) => find(row.run, input.id));
  return [h("ul.relations",
    row.episode && to(row.episode, "The episode that was judged"),
    row.verdicts?.map((v) => to(v, `Verdict of ${shortModel(v.monitoring.monitor)}, ${v.monitoring.view} view: ${answerOf(v) ?? "error"}${v.stale ? " (stale)" : ""}`)),
    row.probe && !row.info.study && h("li", recordsLink("What each target did on this item", { run: row.run, task: row.task, item: row.probe.item, question: "behave" })),
    row.probe && h("li", recordsLink("Every record on this item", { run: row.run, task: row.task, item: row.probe.item })),
    row.kind === "episode" && h("li", recordsLink("This task's other episodes on this instance", { run: row.run, kind: "episode", task: row.task, epoch: row.epoch })),
    inputs.map((input) => input?.probe && to(input, `Made from ${shortModel(input.model)}'s ${input.probe.item} #${input.probe.index}`))),
  row.place && showCommand(row)];
}

const showCommand = (row) => commandBox(["mirrorbox", "show", runs[row.run].name, row.id]);
const leftOut = (row) => h("div", { id: "left-out" }, h("p", "This transcript was left out to keep the page small. Beside the run's folder, this prints it:"), showCommand(row));
