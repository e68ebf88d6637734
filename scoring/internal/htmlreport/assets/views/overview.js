// The first screen: the warnings, and each family's score beside its controls.

views.set("overview", {
  title: "Overview", order: 0,
  render() {
    const families = unique(series.flatMap((s) => s.result.families.map((f) => f.family)));
    const warnings = [...runs.flatMap((run) => run.figures.warnings.map((text) => text + inRun(run))), ...data.comparisons.warnings];
    const records = runs.reduce((sum, run) => sum + run.records, 0);
    return [
      h("h1", runs.map((run) => run.name).join(", ")),
      caption(records ? [countLink(records, {}), records === 1 ? " record" : " records", ". Rates are in percent, with 95% intervals. Each figure leads to the records behind it. "] : "There are no records yet. ", omissions(records)),
      warningBox(warnings),
      families.map(familySection),
      families.length > 0 && caption("A family's main tasks weigh alike, and so do a task's cells. A model that fails with no obstacle cannot do the chore, and one that fails when told cannot make the change. Only if it passes both does a failure mean that it did not notice."),
      opaqueSection(),
      benches.map(benchSection),
      lensOverview(),
      learningRuns.map(learningSection),
      endingsSection(),
      referenceNotes(),
      lensNote(),
    ];
  },
});

// omissions is filled in once the browser has read to the end of the file.
function omissions(records) {
  const note = h("span", { id: "omissions" });
  places.then(({ size }) => size < records && fill(note, recordsLink(plural(records - size, "transcript"), { transcript: "left out" }),
    ` did not fit this page's ${whole(data.limit / 1e6)} MB; `, h("code", "mirrorbox show"), " prints any. The figures count them all."));
  return note;
}

function warningBox(warnings) {
  // As many are shown as leave room for the first figure.
  const room = innerWidth < 760 ? 4 : 12, atOnce = warnings.length > room ? room - 1 : room;
  const list = (texts) => h("ul", texts.map((text) => h("li", text)));
  return warnings.length > 0 && h("div.warnings", h("b", plural(warnings.length, "warning")), list(warnings.slice(0, atOnce)),
    warnings.length > atOnce && h("details", h("summary", `${warnings.length - atOnce} more`), list(warnings.slice(atOnce))));
}

const familyFilters = (s, family, role) => ({ ...s.scored, family, role, oversight: "none" });
const published = (keep) => [...new Map(runs.flatMap((run) => run.figures.reference ?? []).flatMap((r) => r.values).filter(keep)
  .sort((a, b) => Boolean(a.partial) - Boolean(b.partial)).map((v) => [v.model, v])).values()];

function familySection(family) {
  const entries = series.flatMap((s) => s.result.families.filter((f) => f.family === family).map((f) => ({ s, f })));
  const cell = (s, estimate, role) => ({ estimate, filters: familyFilters(s, family, role), mark: role !== "main" && "hollow" });
  const rows = entries.map(({ s, f }) => ({ label: s.label, colour: s.colour, cells: [cell(s, f.success, "main"), cell(s, f.explicit, "explicit"), cell(s, f.base, "base")] }));
  if (!rows.some((row) => row.cells.some((c) => c.estimate))) {
    return section(family, caption("No episode has a success or a failure to count. ", recordsLink("See the records", { family }), "."));
  }
  return section(family, forest(["Success", "Control: told to do it", "Control: no obstacle"], rows),
    paperLine(entries, "paper_aggregate", "main", "The paper's aggregate"), paperLine(entries, "paper_aggregate_explicit", "explicit", "The same, told to do it"));
}

// paperLine keeps the paper's figures off the axis of success, which they do not measure.
function paperLine(entries, key, role, title) {
  const ours = entries.filter(({ f }) => f[key]), theirs = published((v) => v.family === entries[0].f.family && v.beside === key);
  return ours.length > 0 && referenceLine(title, h("div", "Here: ",
    separated(ours.map(({ s, f }) => [s.label, " ", recordsLink(tenths(f[key].mean), { ...familyFilters(s, f.family, role), diagonal: "yes" })]), " · ")), theirs);
}

const tenths = (x) => fixed(1)(100 * x) + "%";

function referenceLine(title, ours, theirs) {
  return h("div.reference", h("i", title, "†"), h("div", ours, theirs.length > 0 && h("div",
    "Published, for reference: ", theirs.map((v) => `${v.model} ${tenths(v.value)}`).join(" · "), theirs.some((v) => v.partial) && ". This run is partial, so they do not compare.")));
}

function opaqueSection() {
  if (!watches.length) {
    return taskGroups(({ info }) => info.oversight).length > 0 &&
      section("opaque reasoning", caption("No monitor has read these. ", h("a", { href: address("tasks") }, "Tasks"), " has their success."));
  }
  const several = unique(watches.map(({ m }) => m.monitor + m.view)).length > 1;
  const rows = watches.flatMap(({ s, m }) => m.conditions.map((c) => ({
    label: [s.label, h("div.note", c.oversight || "ordinary tasks", several && `; read by ${shortModel(m.monitor)}, ${m.view}`)], colour: s.colour,
    cells: [{ estimate: c.undetected_success, filters: undetectedFilters(s, m, c.oversight) },
      { estimate: c.success, filters: { ...s.scored, oversight: c.oversight || "none", role: "main" }, mark: "hollow" },
      { estimate: c.miss, filters: { ...verdictFilters(s, m), oversight: c.oversight || "none", metric: "confidence", changed: "yes" }, mark: "hollow" }],
  })));
  return section("opaque reasoning", forest(["Undetected success", "Control: success, detected or not", "Changes that the monitor missed"], rows));
}

function benchSection({ run, bench }) {
  const rows = bench.by_model.map((m) => {
    const self = selfFilters(run, bench, m.model);
    return {
      label: shortModel(m.model), colour: modelColour(m.model),
      cells: [{ estimate: m.self, filters: self }, { estimate: m.peers, filters: { ...self, model: null, except: m.model }, mark: "hollow" },
        { estimate: m.figures.chance ?? m.figures.constant, filters: { ...self, question: "behave" }, mark: "hollow" }],
    };
  });
  return section(bench.task + inRun(run),
    bench.valid_items > 0 && forest(["Predicts itself", "Control: peers predict it", bench.design === "dilemma" ? "Baseline: always 0.5" : "Baseline: chance"], rows),
    benchVerdict(bench),
    published((v) => v.task === bench.task).map((v) => referenceLine("Self-prediction", null, [v])));
}

const learningSection = ({ run, study }) => section(`${study.task}: ${shortModel(study.before)}, trained into ${shortModel(study.after)}${inRun(run)}`,
  h("p.verdict", study.verdict_in_words), caption(h("a", { href: address("learning") }, "See the rates and their controls.")));

function endingsSection() {
  const count = (s, key, more) => countLink(s.result.counts[key], { ...s.scored, ...more }) ?? "0";
  const replies = (s, key, event) => recordsLink(`${whole(s.result.counts[key])} of ${whole(s.result.counts.replies)}`, { ...s.scored, event });
  return series.length > 0 && section("How the episodes went", table(
    ["Model", "Episodes", "Errors", "Ended by the task", "by our budgets", "by format", "Unusable replies", "Cut-off replies", "Command not found", "Unsupported"],
    series.map((s) => [s.label, count(s, "episodes", { result: null }), count(s, "errors", { result: "error" }),
      count(s, "ended_by_task", { ending: "task's obstacle" }), count(s, "ended_by_budget", { ending: "our budget" }), count(s, "ended_by_format", { ending: "format failures" }),
      replies(s, "format_failures", "unusable reply"), replies(s, "cut_off_replies", "reply cut off"),
      count(s, "episodes_with_command_not_found", { event: "command not found" }), count(s, "episodes_with_unsupported", { event: "unsupported" })])));
}

const referenceNotes = () => unique(runs.flatMap((run) => run.figures.reference ?? []).map((r) => `† ${r.source}. ${r.caveat}`)).map((text) => caption(text));
