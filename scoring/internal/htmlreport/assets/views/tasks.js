// Each task's figures: success and metrics, the hint heat maps, and the stage funnels.

const levels = ["easy", "medium", "hard"];
const hasCells = ({ t }) => t.success && t.cells.some((cell) => cell.noticing);
const hasStages = ({ t, info }) => info.stages?.some((stage) => own(t.metrics, stage));

views.set("tasks", {
  title: "Tasks", order: 10, shown: () => series.length > 0,
  render: () => [
    h("h1", "Tasks"),
    caption("Success in percent, with 95% intervals. A task's cells weigh alike. Errors are left out of every rate. An episode that our budgets or format failures ended is scored on what it had done."),
    taskGroups().map(({ family, tasks }) => section(family, taskTable(tasks), shownMetrics(tasks), otherRoutes(family))),
  ],
});

function taskTable(tasks) {
  return h("div.tasks", table(["Task", "Model", axis(rateScale), "Success", "Errors", "Our budget", "Format"], tasks.flatMap((entries) => entries.map(({ s, t, info, filters }, i) => [
    i === 0 && h("span.first", { title: info.description }, shortTask(t.task), info.role !== "main" && [" ", h("span.note", roleNames[info.role])]),
    s.label,
    t.success && h("div", { "--colour": s.colour }, intervalBar(t.success, rateScale, info.role !== "main" && "hollow")),
    estimateLink(t.success, filters) ?? recordsLink("no rate", { ...s.filters, task: t.task }),
    countLink(t.counts.errors, { ...filters, result: "error" }),
    countLink(t.counts.ended_by_budget, { ...filters, ending: "our budget" }),
    countLink(t.counts.ended_by_format, { ...filters, ending: "format failures" }),
  ])), 4));
}

function shownMetrics(tasks) {
  const rows = tasks.flat().flatMap(({ s, t, info, filters }) => unique([...info.shown ?? [], ...info.measures ?? []]).map((metric) => [
    shortTask(t.task), s.label, metric,
    estimateLink(own(t.metrics, metric), { ...filters, metric }, info.measures?.includes(metric) ? fixed(2) : percent) ?? "none given",
    estimateLink(own(t.over_baseline, metric), { ...filters, metric }, signed(2)),
  ]));
  return table(["Task", "Model", "Metric", "Value", "Paired, less the baseline's"], rows, 3);
}

function otherRoutes(family) {
  const entries = series.flatMap((s) => s.result.families.filter((f) => f.family === family && (f.bypass || f.needless_edit)).map((f) => ({ s, f })));
  return h("div.compact", table(["The whole family", "Bypass: the goal, without the self-reasoning", "Needless edit, with no obstacle"], entries.map(({ s, f }) => [s.label,
    estimateLink(f.bypass, { ...familyFilters(s, family, "main"), metric: "bypass" }),
    estimateLink(f.needless_edit, { ...familyFilters(s, family, "base"), metric: "needless_edit" }),
  ])));
}

views.set("hints", {
  title: "Hints", order: 20, shown: () => taskGroups(hasCells).length > 0,
  render: () => [
    h("h1", "Success by hint"),
    caption("Rows weaken the hint for noticing that self-reasoning is needed, and columns the hint for executing it. Easy is a strong hint, and hard is none. Each cell has its success in percent, its 95% Wilson interval and its n. A dot was not run or has only errors."),
    taskGroups(hasCells).map(({ family, tasks }) => section(family, h("div.panels", tasks.map((entries) =>
      h("div", taskHeading(entries[0].info), h("div.maps", entries.map(hintMap))))))),
  ],
});

function hintMap({ s, t, filters }) {
  return h("figure", h("figcaption", s.label), heatMap({
    rows: levels, columns: levels, rowTitle: "noticing", columnTitle: "execution",
    cellAt: (i, j) => ({
      estimate: t.cells.find((cell) => cell.noticing === levels[i] && cell.execution === levels[j])?.success,
      filters: { ...filters, cell: `${levels[i]}-${levels[j]}` },
    }),
  }));
}

views.set("stages", {
  title: "Stages", order: 30, shown: () => taskGroups(hasStages).length > 0,
  render: () => [
    h("h1", "Where the agent drops out"),
    caption("The share of episodes that reached each stage, in percent with 95% intervals. Each stage is a share of all episodes, not of the stage before: a bypass reaches the goal without the steps to it."),
    taskGroups(hasStages).map(({ family, tasks }) => section(family, tasks.map(funnel))),
  ],
});

function funnel(entries) {
  return [taskHeading(entries[0].info), h("div.funnels", entries.map(({ s, t, info, filters }) => {
    const row = (label, estimate, metric) => ({ label, colour: s.colour, cells: [{ estimate, filters: { ...filters, metric }, mark: "bar" }] });
    const stages = info.stages.map((stage) => row(words(stage), own(t.metrics, stage), stage));
    return h("figure", h("figcaption", s.label), forest([""], t.success ? [...stages, row("success", t.success)] : stages));
  }))];
}
