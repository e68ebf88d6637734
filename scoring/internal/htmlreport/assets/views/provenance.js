// Where the figures came from, and how to get them again.

views.set("provenance", {
  title: "Provenance", order: 90,
  render: () => [h("h1", "Provenance"), runs.map((run) => [
    section("To repeat it" + inRun(run),
      caption(run.recipe.advice),
      run.recipe.steps.map((launch) => [
        commandBox(launch.command ?? []),
        caption(separated([launch.time.replace("T", " ").replace(/(\.\d+)?Z$/, " UTC"), `mirrorbox ${launch.mirrorbox}`, launch.ollama && `Ollama ${launch.ollama}`, launch.note], " · ")),
      ]),
      facts([["Seed", run.seed], ["Actions", run.manifest.settings.actions], ["Turn cap", run.manifest.settings.max_turns || "each task's own"], ["Run format", run.manifest.format]])),
    section("Models" + inRun(run), (run.manifest.models ?? []).map((model) => modelFacts(model, "")), (run.manifest.monitors ?? []).map((model) => modelFacts(model, " as monitor"))),
    section("Tasks and sandboxes" + inRun(run), sandboxFacts(run),
      table(["Task", "Role", "Sandbox", "Items", "Digest"], [...run.tasks.values()].map((t) => [
        recordsLink(t.id, { run: run.index, task: t.id }), t.role, t.sandbox?.name, t.items && `${t.items}${t.item_file ? " from " + t.item_file : ""}`, h("code.digest", t.digest),
      ]), Infinity)),
  ])],
});

function modelFacts(model, part) {
  const settings = (object) => Object.entries(object ?? {}).filter(([key]) => key !== "name" && key !== "digest")
    .map(([key, value]) => `${key}=${typeof value === "string" ? value : JSON.stringify(value)}`).join("  ");
  const code = (text) => text && h("code", text);
  return [h("h3", model.name, part), facts([
    ["Digest", code(model.digest)], ["Details", code(settings(model.details))], ["Sampling", code(settings(model.sampling))],
    ["Output shown", model.output_bytes && plural(model.output_bytes, "byte")], ["On the GPU", model.gpu_share != null && percent(model.gpu_share) + "%"],
  ])];
}

function sandboxFacts(run) {
  const pairs = [...run.tasks.values()].flatMap(({ sandbox, prompt_digest: prompts }) => [
    sandbox && [sandbox.name, sandbox.digest], sandbox?.image && [sandbox.image, sandbox.image_digest], prompts && ["prompts", prompts],
  ]).filter(Boolean);
  return facts([...new Map(pairs.map((pair) => [String(pair), pair])).values()].map(([name, digest]) => [name, h("code", digest)]));
}
