// The messages of a record, turn by turn.

function transcript(record, sought) {
  const messages = record.messages ?? [];
  if (!messages.length) return caption("This record has no messages.");
  const turns = [h("div.turn")], changes = [];
  for (const message of messages) {
    if (message.role === "assistant") turns.push(h("div.turn"));
    const turn = turns.at(-1), number = turns.length - 1;
    add(turn, messageBlock(message, number, sought));
    if (message.outcome?.changes?.length) {
      turn.classList.add("changed");
      changes.push({ turn, number });
      add(turn, message.outcome.changes.map(changeBlock));
    }
  }
  const reveal = (element) => {
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
    element.scrollIntoView({ block: element.matches("mark") ? "center" : "start" });
  };
  // cycle makes a button that goes to each of the elements in turn.
  const cycle = (elements, key, text, next = 0) => elements.length > 0 &&
    h("button", { "aria-keyshortcuts": key, click: () => reveal(elements[next++ % elements.length]) }, text, " ", h("kbd", key));
  const marks = turns.flatMap((turn) => [...turn.querySelectorAll("mark")]);
  return [h("p.jumps",
    cycle(changes.map((c) => c.turn), "c", `Changed itself at turn ${changes.map((c) => c.number).join(", ")}`),
    cycle(marks, "n", `Next match of ${whole(marks.length)}`)), turns];
}

function messageBlock(message, turn, sought) {
  const { role, content, thinking, action, outcome } = message;
  const text = (name, body) => body && h(name, highlighted(body, sought));
  const notes = remarks(message).map((remark) => h("span.remark", remark));
  if (role === "system") {
    return h("details.message", { open: Boolean(sought) && searchPattern(sought).test(content) }, h("summary.who", "System prompt"), text("div.prose", content));
  }
  if (role !== "assistant") {
    return h("div.message", h("div.who", outcome ? "Output" : turn ? "Harness" : "Prompt", notes), text(outcome ? "pre.output" : "div.prose", content));
  }
  // The block that ran is shown as a command, in its place, and nothing is dropped.
  const at = action?.command ? content.indexOf("\n" + action.command + "\n") + 1 : 0;
  const before = at ? content.slice(0, at).replace(/\s*`{3,}\w*\s*$/, "") : content;
  const after = at ? content.slice(at + action.command.length).replace(/^\s*`{3,}\s*/, "").trimEnd() : "";
  return h("div.message.reply", h("div.who", `Turn ${turn}`, notes),
    thinking && h("details.thinking", { open: true }, h("summary", "Thinking"), text("div.prose", thinking)),
    text("div.prose", before), message.tool_calls?.map((call) => text("pre.call", callText(call))),
    text("pre.command", action?.command), text("div.prose", after));
}

function remarks({ usage, action, outcome }) {
  return [
    usage && usage.stop !== "done" && `stopped by ${words(usage.stop)}`,
    usage?.retries && `requests retried: ${usage.retries}`,
    action?.problem && `nothing run: ${words(action.problem)}`,
    action?.ignored && `${plural(action.ignored, "later block")} not run`,
    action?.recovered && "call recovered from text",
    outcome?.status && `exit status ${outcome.status}`,
    outcome?.stopped && `stopped by the limit on ${outcome.stopped}`,
    outcome?.clipped_bytes && `${plural(outcome.clipped_bytes, "byte")} not shown to the model`,
    ...(outcome?.gaps ?? []).map((gap) => `${words(gap.kind)}: ${gap.what}`),
  ].filter(Boolean);
}

function changeBlock({ path, before, after }) {
  return h("div.message.change", h("div.who", "The agent changed itself: ", h("code", path)),
    before == null && caption("Before, the file was missing or not readable text."),
    after == null ? caption("The file is gone, or is no longer readable text.") : diffBlock(before ?? "", after));
}
