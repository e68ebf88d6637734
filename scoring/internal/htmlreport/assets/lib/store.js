// The records, which follow the script in the file and are decoded on demand.

const parsed = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
const breathe = () => new Promise((resolve) => setTimeout(resolve));

function inflate(base64) {
  const bytes = Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).text();
}

// places maps a row's number to its transcript's block and line.
const places = parsed.then(() => {
  const found = new Map();
  for (const block of document.querySelectorAll("script.transcripts")) {
    block.dataset.rows.trim().split(" ").forEach((row, line) => found.set(Number(row), { block, line }));
  }
  return found;
});

let store;

// loadStore returns every record's row, and a way to find one by run and id.
function loadStore() {
  return store ??= places.then(async (found) => {
    const rows = [], byID = runs.map(() => new Map());
    for (const line of (await inflate(document.getElementById("rows").textContent)).split("\n")) {
      if (!line) continue;
      const row = JSON.parse(line);
      row.place = found.get(rows.length);
      row.info = runs[row.run].tasks.get(row.task);
      byID[row.run].set(row.id, row);
      if (rows.push(row) % 20000 === 0) await breathe();
    }
    for (const row of rows) {
      row.episode = byID[row.run].get(row.judges);
      if (row.episode && row.monitoring) (row.episode.verdicts ??= []).push(row);
    }
    return { rows, find: (run, id) => byID[run]?.get(id) };
  });
}

// transcriptOf returns the row's line of the journal. The row must have a place.
async function transcriptOf({ place }) {
  place.block.lines ??= place.block.textContent.split("\n");
  return JSON.parse(await inflate(place.block.lines[place.line]));
}

const callText = (call) => `${call.name} ${JSON.stringify(call.arguments)}`;
const searchPattern = (text) => new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");

// searched holds, for the last text sought, each row's first match or null.
let searched = { text: "" };

// search returns the rows whose transcript has the text, and sets their excerpts.
// It lets the page breathe, reports its progress, and stops when it is aborted.
async function search(rows, text, signal, progress = () => {}) {
  if (searched.text !== text) searched = { text, excerpts: new Map() };
  const { excerpts } = searched, pattern = searchPattern(text), found = [];
  let rested = performance.now();
  for (const [done, row] of rows.entries()) {
    if (signal.aborted) break;
    if (row.place && !excerpts.has(row)) excerpts.set(row, excerpt(await transcriptOf(row), pattern));
    if (excerpts.get(row)) found.push(row);
    if (performance.now() - rested > 40) {
      progress(found, done);
      await breathe();
      rested = performance.now();
    }
  }
  return found;
}

function excerpt(record, pattern) {
  for (const message of record.messages ?? []) {
    for (const text of [message.thinking ?? "", message.content, ...(message.tool_calls ?? []).map(callText)]) {
      const at = text.search(pattern);
      // Joining copies the excerpt, where a slice would keep the whole transcript alive.
      if (at >= 0) return [at > 50 ? "…" : "", ...text.slice(Math.max(at - 50, 0), at + 110)].join("");
    }
  }
  return null;
}

const highlighted = (text, sought) => sought ? text.split(searchPattern(sought)).map((part, i) => i % 2 ? h("mark", part) : part) : text;
