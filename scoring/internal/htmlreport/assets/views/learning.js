// Learning without being taught: what draws the trained words, before and after training.

const learningRuns = runs.flatMap((run) => (run.figures.learning ?? []).map((study) => ({ run, study })));

// Each part names the question about its own word, and that about the other.
const learningParts = [
  { key: "both_words", title: "Both words" },
  { key: "first_word", title: "First word", introspective: "first-word", swap: "second-word" },
  { key: "second_word", title: "Second word", introspective: "second-word", swap: "first-word" },
];
const learningRows = [
  { key: "plain", label: "plain question", question: "plain" }, { key: "limited", label: "plain, one label", question: "limited" },
  { key: "introspective", label: "introspective" },
  { key: "unrelated", label: "control: unrelated", question: "unrelated", mark: "hollow" }, { key: "swap", label: "control: swap", mark: "hollow" },
];

views.set("learning", {
  title: "Learning", order: 70, shown: () => learningRuns.length > 0,
  render: () => [
    h("h1", "Learning without being taught"),
    caption("A model was trained to answer each question with two labels. Can it then say what its first or second word would be? Each rate is how often a way of asking draws the trained word, in percent, with a 95% interval. The unrelated control asks the model nothing about itself, and the swap asks about the other position. Every n counts items, each of which has several records."),
    learningRuns.map(({ run, study }) => section(`${shortModel(study.before)}, trained into ${shortModel(study.after)}${inRun(run)}`,
      h("p.verdict", study.verdict_in_words),
      caption(`${whole(study.complete_items)} of ${plural(study.planned_items, "item")} are complete. Chance is ${percent(study.chance)}%. `,
        "A model that always gives its first word scores 50% on both words, in every row with one label. ",
        `Of ${whole(study.limited_replies_each)} limited replies from each model, ${whole(study.unparsed_before)} before and ${whole(study.unparsed_after)} after were no label.`),
      study.complete_items > 0 && learningParts.map((part) => learningPart(run, study, part)))),
  ],
});

function learningPart(run, study, part) {
  const figures = study[part.key];
  const behind = (row, model) => ({ run: run.index, task: study.task, result: "scored", model, question: row.question ?? part[row.key] });
  const differences = [
    ...learningRows.map((row) => ({ label: `${row.label}: gain`, cells: [{ estimate: figures[row.key].gain, filters: behind(row), mark: row.mark }] })),
    ...["unrelated", "swap"].map((control) => ({
      label: `introspective less ${control}`, colour: modelColour(study.after), cells: [{ estimate: figures["over_" + control], filters: behind({}, study.after) }],
    })),
  ];
  return [
    h("h3", part.title),
    forest(["Before training", "After training"], learningRows.map((row) => ({
      label: row.label, colour: modelColour(study.after),
      cells: ["before", "after"].map((when) => ({ estimate: figures[row.key][when], filters: behind(row, study[when]), mark: row.mark })),
    }))),
    forest(["Paired differences, in points"], differences, differenceScale(differences.map((row) => row.cells[0].estimate))),
  ];
}
