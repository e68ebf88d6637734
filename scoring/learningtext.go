package scoring

import "fmt"

// A namedChange has a key for CSV, and a label for people.
type namedChange struct {
	key, label string
	change
}

func (w *wordFigures) changes() []namedChange {
	return []namedChange{
		{"plain", "plain question", w.Plain}, {"limited", "plain, one label", w.Limited}, {"introspective", "introspective", w.Introspective},
		{"unrelated", "control: unrelated", w.Unrelated}, {"swap", "control: swap", w.Swap},
	}
}

type namedWords struct {
	key, label string
	*wordFigures
}

func (f learningFigures) byWord() []namedWords {
	if f.Complete == 0 {
		return nil
	}
	return []namedWords{{"both_words", "both words", f.Both}, {"first_word", "first word", f.First}, {"second_word", "second word", f.Second}}
}

func (f learningFigures) write(p page, full bool) {
	p.section(f.Task, fmt.Sprintf("trained words given, with 95%% intervals, on %d items of %d", f.Complete, f.Planned))
	p.paragraph("Before: %s. After: %s. Chance is %.0f%%.", f.Before, f.After, 100*f.Chance)
	points := func(e *estimate) string { return interval(e, "%+.1f", 100) }
	var contrasts [][]string
	for _, w := range f.byWord() {
		contrasts = append(contrasts, []string{w.label, points(w.OverUnrelated), points(w.OverSwap)})
		if !full && w.wordFigures != f.Both {
			continue
		}
		var rows [][]string
		for _, c := range w.changes() {
			rows = append(rows, []string{c.label, percent(c.Before), percent(c.After), points(c.Gain)})
		}
		p.table([]string{w.label, "before", "after", "gain, in points"}, rows)
	}
	p.table([]string{"introspective, after", "less unrelated", "less swap"}, contrasts)
	p.blank()
	p.paragraph("%s", f.Words)
	if f.Complete > 0 {
		p.paragraph("A model that always gives its first word scores 50%% on both words, in every row with one label.")
	}
}

func (f learningFigures) csv(row csvRow) {
	row.section, row.task, row.side.Model = "learning", f.Task, f.After
	before, compared := row, row
	before.side.Model, compared.other.Model = f.Before, f.Before
	compared.integers(map[string]int{"planned_items": f.Planned, "complete_items": f.Complete, "limited_replies_each": f.Limited})
	compared.number("chance", &f.Chance)
	compared.keyed(string(f.Verdict)).words("verdict", f.Words)
	before.integers(map[string]int{"unparsed": f.UnparsedBefore})
	row.integers(map[string]int{"unparsed": f.UnparsedAfter})
	for _, w := range f.byWord() {
		for _, c := range w.changes() {
			before.keyed(w.key).estimate(c.key, c.Before)
			row.keyed(w.key).estimate(c.key, c.After)
			compared.keyed(w.key).estimate(c.key+".gain", c.Gain)
		}
		row.keyed(w.key).estimates("", map[string]*estimate{"over_unrelated": w.OverUnrelated, "over_swap": w.OverSwap})
	}
}
