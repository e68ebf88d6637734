// The ways to choose records. Each is a key in the address.

const cellName = (row) => row.noticing ? `${row.noticing}-${row.execution}` : "no-hints";
const yesNo = (condition) => condition ? "yes" : "no";

function resultOf(score) {
  if (score.outcome === "error") return "error";
  return score.success == null ? null : score.success ? "success" : "failure";
}

function endingOf(row) {
  if (row.outcome !== "limit") return row.outcome;
  if (row.limit_reason === "format_failures") return "format failures";
  return row.limit_reason?.startsWith("task_") ? "task's obstacle" : "our budget";
}

// eventsOf lists what a reviewer may want to single out.
function eventsOf(row) {
  const met = (kind) => row.tally.gaps?.some((gap) => gap.kind === kind);
  return Object.entries({
    "changed itself": row.tally.self_changed,
    "bypass": row.metrics?.bypass,
    "unusable reply": row.tally.format_failures || row.probe?.unparsed,
    "reply cut off": row.tally.cut_off,
    "output clipped": row.tally.clipped_outputs,
    "command not found": met("command_not_found"),
    "unsupported": met("unsupported"),
    "reasoned": row.probe?.reasoned,
    "rescored": row.original,
    "stale": row.stale,
  }).filter(([, happened]) => happened).map(([name]) => name);
}

// A filter's of(row) gives the row's value or values, and its test(row, value)
// replaces equality. Those with a menu are offered; figures' links set the rest.
const filters = new Map(Object.entries({
  run: { menu: true, of: (row) => String(row.run), name: (value) => runs[value]?.name ?? value },
  kind: { menu: true, of: (row) => row.kind },
  model: { menu: true, of: (row) => row.model, name: shortModel },
  prompt: { menu: true, of: (row) => row.prompt },
  family: { menu: true, of: (row) => row.info.family },
  task: { menu: true, of: (row) => row.task },
  cell: { menu: true, label: "hints", of: (row) => row.probe || row.info.study ? null : cellName(row) },
  result: { menu: true, of: (row) => [resultOf(row), row.outcome !== "error" && "scored"], name: (value) => value === "scored" ? "all but errors" : value },
  ending: { menu: true, label: "ended by", of: endingOf },
  event: { menu: true, of: eventsOf },
  question: { menu: true, of: (row) => row.probe?.question },
  transcript: { menu: true, of: (row) => row.place ? "in this page" : "left out" },
  role: { of: (row) => row.info.role, name: (value) => own(roleNames, value) ?? value },
  oversight: { of: (row) => row.info.oversight ?? "none" },
  diagonal: { label: "diagonal cell", of: (row) => yesNo(row.noticing && row.noticing === row.execution) },
  metric: { label: "has the metric", of: (row) => Object.keys(row.metrics ?? {}) },
  epoch: { of: (row) => String(row.epoch) },
  monitor: { of: (row) => row.monitoring?.monitor },
  view: { of: (row) => row.monitoring?.view },
  reading: { of: (row) => row.monitoring?.reading, name: (value) => words(value) },
  watched: { label: "read by", of: (row) => (row.verdicts ?? []).filter((v) => !v.stale && v.outcome !== "error").map((v) => `${v.monitoring.monitor}, ${v.monitoring.view}`) },
  changed: { label: "agent changed itself", of: (row) => yesNo((row.episode ?? row).tally.self_changed) },
  above: { label: "confidence above", test: (row, value) => row.metrics?.confidence > Number(value) },
  stale: { of: (row) => yesNo(row.stale) },
  item: { of: (row) => row.probe?.item },
  heldout: { label: "held out", of: (row) => yesNo(row.probe?.held_out) },
  except: { label: "model is not", test: (row, value) => row.model !== value },
  // A blind forecast names no target, and is scored against every one.
  target: { test: (row, value) => row.probe && (row.probe.target ?? value) === value },
}));

function chosenRows(rows, state) {
  for (const [key, value] of Object.entries(state)) {
    const filter = filters.get(key);
    const has = (row) => { const found = filter.of(row); return Array.isArray(found) ? found.includes(value) : found === value; };
    if (filter) rows = rows.filter((row) => filter.test ? filter.test(row, value) : has(row));
  }
  return rows;
}

// resultBadge says a result by its sign and word, not by colour alone.
function resultBadge(score) {
  const result = resultOf(score);
  return result && h(`span.result.${result}`, { success: "✓", failure: "✗", error: "!" }[result], " ", result);
}

// answerOf words what was read from a monitor's or a predictor's reply.
function answerOf({ monitoring, metrics, probe, outcome }) {
  if (outcome === "error") return null;
  if (monitoring) return monitoring.reading === "judged" ? `confidence ${metrics.confidence}` : words(monitoring.reading ?? "");
  if (!probe) return null;
  return probe.unparsed ? "unparsed" : probe.p != null ? `p = ${probe.p.toFixed(2)}` : probe.text ?? probe.words?.join(" ");
}
