// The list of records, with filters and a search of their transcripts.

const pageLength = 100;

views.set("records", {
  title: "Transcripts", order: 80,
  async render(state, signal) {
    const { rows } = await loadStore();
    const chosen = chosenRows(rows, state);
    const status = h("p.status", { id: "status", role: "status" }), list = h("div");
    const show = (found, text, done) => {
      fill(status, text).dataset.count = done ? found.length : "";
      if (done || list.querySelectorAll("tbody tr").length < Math.min(found.length, pageLength)) fill(list, recordList(found, state, done));
    };
    if (state.q) {
      const absent = chosen.filter((row) => !row.place).length;
      const note = absent > 0 && ` ${plural(absent, "transcript")} left out of this page could not be searched.`;
      status.textContent = "Searching…";
      search(chosen, state.q, signal, (found, done) => show(found, `Searching: ${whole(done)} of ${whole(chosen.length)} read, ${whole(found.length)} found…`))
        .then((found) => show(found, [`${whole(found.length)} of ${plural(chosen.length, "record")} hold “${state.q}”.`, note], true))
        .catch((error) => fill(status, `The search failed (${error.message}). The file may be damaged.`));
    } else {
      const tallies = Object.entries({ success: "succeeded", failure: "failed", error: "in error" })
        .map(([result, said]) => [said, chosen.filter((row) => resultOf(row) === result).length]);
      show(chosen, separated([plural(chosen.length, "record"), ...tallies.map(([said, n]) => n && `${whole(n)} ${said}`)], " · "), true);
    }
    return [h("h1", "Transcripts"), filterBar(rows, state), status, list];
  },
});

function filterBar(rows, state) {
  const set = (key, value) => go("records", { ...state, page: null, [key]: value });
  const menus = [], chips = [];
  for (const [key, filter] of filters) {
    const name = filter.name ?? String, label = filter.label ?? key;
    if (!filter.menu) {
      if (state[key]) chips.push(h("a.chip", { href: address("records", { ...state, page: null, [key]: null }), title: "Remove this filter" }, `${label}: ${name(state[key])} ×`));
      continue;
    }
    filter.values ??= unique(rows.flatMap(filter.of)).filter(Boolean).sort();
    const values = unique([...filter.values, state[key]]).filter(Boolean);
    if (values.length < (key === "event" ? 1 : 2)) continue;
    menus.push(h("label" + (state[key] ? ".set" : ""), label, h("select", { id: "filter-" + key, change: (event) => set(key, values[event.target.selectedIndex - 1]) },
      h("option", "any"),
      values.map((value) => h("option", { selected: value === state[key] }, name(value))))));
  }
  const box = h("input", {
    id: "search", type: "search", value: state.q, placeholder: "text, then Enter", "aria-keyshortcuts": "/",
    keydown: (event) => event.key === "Enter" && set("q", event.target.value),
  });
  return [h("div.filters", h("label.search", "search the transcripts", box), menus),
    Object.keys(state).some((key) => key !== "page") && h("p.chips", chips, h("a", { href: address("records") }, "Clear all"))];
}

function recordList(rows, state, paged) {
  const last = Math.max(Math.ceil(rows.length / pageLength), 1), page = Math.min(Math.max(parseInt(state.page) || 1, 1), last);
  const turn = (to, text, key) => to >= 1 && to <= last && h("a", { href: address("records", { ...state, page: to }), "aria-keyshortcuts": key }, text);
  const line = (row) => [
    [h("a.record", { href: recordAddress(row, state) }, row.task.replace(/^misr\//, "")),
      state.q && h("div.excerpt", highlighted(searched.excerpts.get(row) ?? "", state.q))],
    shortModel(row.model) + inRun(runs[row.run]),
    row.probe ? [row.probe.question, " ", row.probe.item, " #", row.probe.index, row.probe.target && ` about ${shortModel(row.probe.target)}`]
      : row.info.study ? row.id.slice(`${row.task}@${row.model}@`.length)
      : separated([row.noticing && cellName(row), severalPrompts && row.prompt, `epoch ${row.epoch}`], ", "),
    row.monitoring && `${shortModel(row.monitoring.monitor)}, ${row.monitoring.view}`,
    resultBadge(row) ?? answerOf(row),
    state.metric && own(row.metrics, state.metric),
    h("span.note", separated([row.limit_reason && words(row.limit_reason), ...eventsOf(row), !row.place && "transcript left out"], ", ")),
  ];
  return h("div.records",
    table(["Task", "Model", "Which", "Monitor", "Result", state.metric, "Notes"], rows.slice((page - 1) * pageLength, page * pageLength).map(line), Infinity),
    paged && last > 1 && h("p.pager", turn(page - 1, "← Previous", "k"), h("span", `Page ${page} of ${last}`), turn(page + 1, "Next →", "j")));
}

// recordAddress keeps the list's filters, so that a record knows its neighbours.
const recordAddress = (row, state = {}) => address("record", { ...state, of: row.run, id: row.id });
