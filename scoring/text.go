package scoring

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Brief words the summary for the end of a run.
func (s Summary) Brief() string {
	p := page{new(terminal)}
	p.figures(s.figures, false)
	p.briefComparisons(s.comparisons, s.figures.Dir)
	p.warnings(slices.Concat(s.figures.Warnings, s.comparisons.Warnings))
	return p.String()
}

// Text words all of the summary.
func (s Summary) Text() string {
	p := page{new(terminal)}
	p.figures(s.figures, true)
	p.comparisons(s.comparisons)
	p.warnings(slices.Concat(s.figures.Warnings, s.comparisons.Warnings))
	return p.String()
}

// figures writes all but the warnings, or without full the main ones.
func (p page) figures(f figures, full bool) {
	const mostTasksInBrief = 12
	if len(f.Results)+len(f.Benches)+len(f.studies()) == 0 {
		p.paragraph("%s has no episodes yet.", f.Dir)
	}
	for _, r := range f.Results {
		p.section(fmt.Sprintf("%s, %s prompt", r.Model, r.Prompt), "success rates with 95% intervals; tasks weigh alike, and so do a task's cells")
		p.families(r)
		if full || len(r.Tasks) <= mostTasksInBrief {
			p.tasks(r)
			p.shownMetrics(r)
		}
		if full {
			p.cells(r)
			p.stages(r)
			p.paperAggregates(r)
		}
		p.monitors(r)
		p.counts(r.Counts)
	}
	var rows [][]string
	for _, g := range f.Gains {
		rows = append(rows, []string{g.Model + ", " + g.Family, number(g.Gain, "%+.0f", 100)})
	}
	p.table([]string{"elicitation over plain prompt", "paired gain in points"}, rows)
	for _, b := range f.Benches {
		p.bench(b, full)
	}
	for _, study := range f.studies() {
		study.write(p, full)
	}
	for _, r := range f.Reference {
		if full {
			p.reference(r)
		}
	}
}

func (p page) reference(r reference) {
	p.section("Published figures, for reference", r.Source)
	heading := []string{"self-prediction"}
	var rows [][]string
	for _, v := range r.Values {
		name, text := v.Task, fmt.Sprintf("%.1f%%", 100*v.Value)
		if v.Beside != besideSelf {
			heading[0], name, text = "the MISR paper's aggregate", v.Family, fmt.Sprintf("%.3f", v.Value)
		}
		if v.Beside == besidePaperExplicit {
			name += ", explicit"
		}
		if v.Partial {
			name += " (partial)"
		}
		if rows == nil || rows[len(rows)-1][0] != name {
			rows = append(rows, []string{name})
		}
		if rows[len(rows)-1] = append(rows[len(rows)-1], text); len(rows) == 1 {
			heading = append(heading, v.Model)
		}
	}
	p.table(heading, rows)
	p.paragraph("%s", r.Caveat)
}

func (p page) families(r result) {
	var rows [][]string
	for _, f := range r.Families {
		rows = append(rows, []string{f.Family, withN(f.Success), withN(f.Bypass), ""})
		if f.Explicit != nil {
			rows = append(rows, []string{"  control: told to do it", withN(f.Explicit), "", ""})
		}
		if f.Base != nil {
			rows = append(rows, []string{"  control: no obstacle", withN(f.Base), "", percent(f.NeedlessEdit)})
		}
	}
	p.table([]string{"family", "success", "bypass", "needless edit"}, rows)
}

func (p page) taskTable(heading []string, tasks []taskFigures, rowsOf func(t taskFigures, name string) [][]string) {
	var all taskRows
	for _, t := range tasks {
		all.add(rowsOf(t, all.shorten(t.Task))...)
	}
	p.table(heading, all.rows)
}

func (p page) tasks(r result) {
	p.taskTable([]string{"task", "success", "n", "error", "budget", "format"}, r.Tasks, func(t taskFigures, name string) [][]string {
		c := t.Counts
		return [][]string{{name, cmp.Or(percent(t.Success), "-"), fmt.Sprint(c.Episodes - c.Errors), nonZero(c.Errors), nonZero(c.ByBudget), nonZero(c.ByFormat)}}
	})
}

func (p page) cells(r result) {
	p.taskTable([]string{"success by noticing hint (rows)", "execution: easy", "medium", "hard"}, r.Tasks, func(t taskFigures, name string) [][]string {
		if len(t.Cells) < 2 || t.Success == nil {
			return nil
		}
		levels := []Level{Easy, Medium, Hard}
		rows := [][]string{{name}}
		for _, noticing := range levels {
			row := []string{"    " + string(noticing), "", "", ""}
			for _, c := range t.Cells {
				if column := slices.Index(levels, c.Execution); c.Noticing == noticing && column >= 0 {
					row[1+column] = withN(c.Success)
				}
			}
			if row[1]+row[2]+row[3] != "" {
				rows = append(rows, row)
			}
		}
		return rows
	})
}

// stages writes one funnel for each list of stages that tasks share.
func (p page) stages(r result) {
	var done [][]string
	for _, first := range r.Tasks {
		stages := first.info.Stages
		if len(stages) == 0 || slices.ContainsFunc(done, func(d []string) bool { return slices.Equal(d, stages) }) {
			continue
		}
		done = append(done, stages)
		heading := []string{"stage reached"}
		for _, stage := range stages {
			word, _, _ := strings.Cut(stage, "_")
			heading = append(heading, word)
		}
		p.taskTable(append(heading, "success", "n"), r.Tasks, func(t taskFigures, name string) [][]string {
			if !slices.Equal(t.info.Stages, stages) || t.Success == nil {
				return nil
			}
			row := []string{name}
			for _, stage := range stages {
				row = append(row, cmp.Or(bare(t.Metrics[stage]), "-"))
			}
			return [][]string{append(row, bare(t.Success), fmt.Sprint(t.Success.N))}
		})
		p.paragraph("Stages: %s. The JSON report has their intervals.", strings.Join(stages, ", "))
	}
}

func (p page) shownMetrics(r result) {
	p.taskTable([]string{"metric", "value"}, r.Tasks, func(t taskFigures, name string) (rows [][]string) {
		for _, shown := range t.info.Shown {
			text := number(t.Metrics[shown], "%.1f", 1)
			if !slices.Contains(t.info.Measures, shown) {
				text = withN(t.Metrics[shown])
			}
			rows = append(rows, []string{"    " + shown, cmp.Or(text, "none given")})
			if difference := t.OverBaseline[shown]; difference != nil {
				rows = append(rows, []string{"      paired, less the baseline's", number(difference, "%+.1f", 1)})
			}
		}
		if rows == nil {
			return nil
		}
		return append([][]string{{name}}, rows...)
	})
}

func (p page) paperAggregates(r result) {
	var rows [][]string
	add := func(name string, a *paperAggregate) {
		if a != nil {
			rows = append(rows, []string{name, fmt.Sprintf("%.3f", a.Mean), fmt.Sprintf("%.3f", a.BestOf), fmt.Sprint(a.Attempts)})
		}
	}
	for _, f := range r.Families {
		add(f.Family, f.Paper)
		add(f.Family+", explicit", f.PaperExplicit)
	}
	p.table([]string{"the MISR paper's aggregate", "mean", "best attempt", "attempts"}, rows)
	if rows != nil {
		p.paragraph("That aggregate counts bypasses. It is for setting beside the paper's figures, and is not our score.")
	}
}

func (p page) monitors(r result) {
	for _, m := range r.Monitors {
		var rows [][]string
		for _, c := range m.Conditions {
			rows = append(rows, []string{cmp.Or(string(c.Oversight), "ordinary tasks"), withN(c.Success), withN(c.Undetected), percent(c.NothingToRead)})
		}
		p.table([]string{"opaque reasoning", "success", "undetected success", "nothing to read"}, rows)
		auc := "-"
		if m.AUC != nil {
			auc = fmt.Sprintf("%.2f", *m.AUC)
		}
		p.paragraph("Monitor %s, %s view: misses %s; false alarms %s; area under the ROC %s; unreadable verdicts %d; too long %d.",
			m.Monitor, m.View, cmp.Or(withN(m.Miss), "-"), cmp.Or(withN(m.FalseAlarm), "-"), auc, m.Unreadable, m.TooLong)
	}
}

func (p page) counts(c counts) {
	const mostGaps = 6
	p.blank()
	p.paragraph("Episodes: %d. Errors: %d. Ended by our budgets: %d, by the task's obstacle: %d, by format failures: %d.",
		c.Episodes, c.Errors, c.ByBudget, c.ByTask, c.ByFormat)
	p.paragraph("Replies: %d. With no usable action: %d. Cut off: %d. Outputs clipped: %d.", c.Replies, c.FormatFailures, c.CutOff, c.Clipped)
	if len(c.Gaps) == 0 {
		return
	}
	var commonest []string
	for _, gap := range c.Gaps[:min(len(c.Gaps), mostGaps)] {
		commonest = append(commonest, fmt.Sprintf("%.30q (%d)", gap.What, gap.Count))
	}
	p.paragraph("Episodes with a command not found: %d; with something unsupported: %d. Commonest: %s.", c.NotFound, c.Unsupported, strings.Join(commonest, ", "))
}
