// The figures, which are there from the start.

const data = JSON.parse(document.getElementById("data").textContent);
const runs = data.runs.map((run, index) => ({ ...run, index, tasks: new Map((run.manifest.tasks ?? []).map((t) => [t.id, t])) }));

const unique = (items) => [...new Set(items)];
const own = (object, key) => object && Object.hasOwn(object, key) ? object[key] : undefined;
const shortModel = (name) => name.replace(/:latest$/, "");
const inRun = (run) => runs.length > 1 ? ` (${run.name})` : "";
const modelNames = unique(runs.flatMap((run) => (run.manifest.models ?? []).map((model) => model.name)));
const modelColour = (name) => `var(--series-${Math.max(modelNames.indexOf(name), 0) % 6})`;

// A series is one model under one prompt in one run. Its filters choose its episodes.
const series = runs.flatMap((run) => run.figures.results.map((result) => ({ run, result })))
  .sort((a, b) => modelNames.indexOf(a.result.model) - modelNames.indexOf(b.result.model));
const benches = runs.flatMap((run) => (run.figures.introspect ?? []).map((bench) => ({ run, bench })));
const severalPrompts = unique(series.map((s) => s.result.prompt)).length > 1;
series.forEach((s) => {
  s.label = shortModel(s.result.model) + (severalPrompts ? `, ${s.result.prompt}` : "") + inRun(s.run);
  s.colour = modelColour(s.result.model);
  s.filters = { run: s.run.index, kind: "episode", model: s.result.model, prompt: s.result.prompt };
  s.scored = { ...s.filters, result: "scored" };
});

// taskGroups gathers every series' figures by family, and then by task. The
// opaque tasks are in no family's score, so they come last and apart.
function taskGroups(keep = () => true) {
  const all = series.flatMap((s) => s.result.tasks.map((t) => ({ s, t, info: s.run.tasks.get(t.task), filters: { ...s.scored, task: t.task } }))).filter(keep)
    .sort((a, b) => Boolean(a.info.oversight) - Boolean(b.info.oversight));
  const groupOf = (entry) => entry.info.oversight ? "opaque reasoning" : entry.t.family;
  return unique(all.map(groupOf)).map((family) => {
    const ofFamily = all.filter((entry) => groupOf(entry) === family);
    return { family, tasks: unique(ofFamily.map(({ t }) => t.task)).map((id) => ofFamily.filter(({ t }) => t.task === id)) };
  });
}

// shortTask drops the suite and family, which a heading above has given.
const shortTask = (id) => id.replace(/^misr\/[^/]+\//, "");
const roleNames = { main: "main", explicit: "control: told to do it", base: "control: no obstacle" };
const taskHeading = (info) => h("h3", { title: info.description }, shortTask(info.id), info.role !== "main" && [" ", h("span.note", roleNames[info.role])]);
