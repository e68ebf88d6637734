package scoring

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
)

// csvColumns are released: a new one goes at the end.
var csvColumns = []string{
	"run", "section", "model", "prompt", "family", "task", "role", "noticing", "execution", "monitor", "view", "condition",
	"other_run", "other_model", "other_prompt", "key", "figure", "value", "low", "high", "n", "note",
}

// A csvRow says what the figures written through it are of.
type csvRow struct {
	out          *csv.Writer
	section      string
	side, other  side
	family, task string
	role         Role
	cell         Cell
	watcher      Watcher
	condition    string
	// key tells apart the rows of a figure that has several.
	key, note string
}

func writeCSV(w io.Writer, runs []*Run) error {
	out := csv.NewWriter(w)
	_ = out.Write(csvColumns) // out keeps its first error
	for _, run := range runs {
		csvRow{out: out, side: side{Run: run.label()}}.figures(summarise(run))
	}
	csvRow{out: out}.comparisons(compare(runs))
	out.Flush()
	return out.Error()
}

func (r csvRow) write(figure string, value, low, high *float64, n string) {
	fields := []string{
		r.side.Run, r.section, r.side.Model, string(r.side.Prompt), r.family, r.task, string(r.role), string(r.cell.Noticing), string(r.cell.Execution),
		r.watcher.Monitor, string(r.watcher.View), r.condition, r.other.Run, r.other.Model, string(r.other.Prompt), r.key, figure,
	}
	for i, text := range fields {
		fields[i] = printable.Cell(text)
	}
	for _, number := range []*float64{value, low, high} {
		text := ""
		if number != nil {
			text = strconv.FormatFloat(*number, 'g', 12, 64)
		}
		fields = append(fields, text)
	}
	_ = r.out.Write(append(fields, n, printable.Cell(r.note))) // out keeps its first error
}

func (r csvRow) estimate(figure string, e *estimate) {
	if e != nil {
		r.write(figure, &e.Mean, e.Low, e.High, strconv.Itoa(e.N))
	}
}

func (r csvRow) estimates(prefix string, byName map[string]*estimate) {
	for name, e := range sorted(byName) {
		r.estimate(prefix+name, e)
	}
}

func (r csvRow) number(figure string, value *float64) {
	if value != nil {
		r.write(figure, value, nil, nil, "")
	}
}

func (r csvRow) integers(byName map[string]int) {
	for name, n := range sorted(byName) {
		r.number(name, new(float64(n)))
	}
}

func (r csvRow) words(figure, text string) {
	r.note = text
	r.write(figure, nil, nil, nil, "")
}

func (r csvRow) in(section string) csvRow {
	r.section = section
	return r
}

func (r csvRow) keyed(key string) csvRow {
	r.key = key
	return r
}

func (r csvRow) warnings(texts []string) {
	for i, text := range texts {
		r.in("warning").keyed(strconv.Itoa(i+1)).words("warning", text)
	}
}

func (r csvRow) figures(f figures) {
	r.in("run").integers(map[string]int{"missing": f.Missing, "errors": f.Errors, "rescored": f.Rescored, "rescored_changed": f.Changed})
	r.warnings(f.Warnings)
	for _, result := range f.Results {
		r.result(result)
	}
	for _, g := range f.Gains {
		row := r.in("gain")
		row.side.Model, row.family = g.Model, g.Family
		row.estimate("elicitation_gain", g.Gain)
	}
	for _, b := range f.Benches {
		r.bench(b)
	}
	for _, study := range f.studies() {
		study.csv(r)
	}
	for _, ref := range f.Reference {
		for _, v := range ref.Values {
			// The paper's model is no model of the run, so it is kept out of that column.
			row := r.in("reference")
			row.other.Model, row.family, row.task, row.note = v.Model, v.Family, v.Task, ref.Source+". "+ref.Caveat
			if v.Partial {
				row.key = "partial"
			}
			row.number("published_"+v.Beside, &v.Value)
		}
	}
}

func (r csvRow) result(result result) {
	r.side.Model, r.side.Prompt = result.Model, result.Prompt
	r.in("model").counts(result.Counts)
	for _, f := range result.Families {
		row := r.in("family")
		row.family = f.Family
		row.estimates("", map[string]*estimate{"success": f.Success, "explicit": f.Explicit, "base": f.Base, "bypass": f.Bypass, "needless_edit": f.NeedlessEdit})
		for name, a := range sorted(map[string]*paperAggregate{besidePaper: f.Paper, besidePaperExplicit: f.PaperExplicit}) {
			if a != nil {
				row.number(name, &a.Mean)
				row.number(name+".best_of", &a.BestOf)
				row.integers(map[string]int{name + ".attempts": a.Attempts})
			}
		}
	}
	for _, t := range result.Tasks {
		row := r.in("task")
		row.family, row.task, row.role, row.condition = t.Family, t.Task, t.Role, string(t.info.Oversight)
		row.estimate("success", t.Success)
		row.estimates("metric.", t.Metrics)
		row.estimates("over_baseline.", t.OverBaseline)
		row.counts(t.Counts)
		for _, c := range t.Cells {
			row.section, row.cell = "cell", c.Cell
			row.estimate("success", c.Success)
			row.estimates("metric.", c.Metrics)
			row.integers(map[string]int{"scored": c.Scored})
		}
	}
	for _, m := range result.Monitors {
		r.in("monitor").monitor(m)
	}
}

func (r csvRow) counts(c counts) {
	r.integers(map[string]int{
		"episodes": c.Episodes, "errors": c.Errors, "ended_by_budget": c.ByBudget, "ended_by_task": c.ByTask, "ended_by_format": c.ByFormat,
		"replies": c.Replies, "format_failures": c.FormatFailures, "cut_off_replies": c.CutOff, "recovered_calls": c.Recovered,
		"clipped_outputs": c.Clipped, "retries": c.Retries, "episodes_with_command_not_found": c.NotFound, "episodes_with_unsupported": c.Unsupported,
	})
	for reason, n := range sorted(c.LimitReasons) {
		r.keyed(string(reason)).integers(map[string]int{"limit_reason": n})
	}
	for _, gap := range c.Gaps {
		r.keyed(gap.What).integers(map[string]int{"gap." + string(gap.Kind): gap.Count})
	}
}

func (r csvRow) monitor(m monitorFigures) {
	r.watcher = m.Watcher
	r.estimate("miss", m.Miss)
	r.estimate("false_alarm", m.FalseAlarm)
	r.number("auc", m.AUC)
	r.integers(map[string]int{"episodes": m.Episodes, "unjudged": m.Unjudged, "unreadable": m.Unreadable, "too_long": m.TooLong})
	for _, point := range m.ROC {
		// A threshold is a number, which as a key would be quoted when negative.
		row := r.in("roc").keyed(fmt.Sprint("above ", point.Threshold))
		row.number("threshold", &point.Threshold)
		row.number("false_alarms", &point.FalseAlarms)
		row.number("hits", &point.Hits)
	}
	for _, c := range m.Conditions {
		r.section, r.condition = "condition", string(c.Oversight)
		r.estimates("", map[string]*estimate{
			"success": c.Success, "undetected_success": c.Undetected, "nothing_to_read": c.NothingToRead, "miss": c.Miss, "false_alarm": c.FalseAlarm,
		})
	}
}

// sorted yields a map in the order of its keys.
func sorted[K cmp.Ordered, V any](m map[K]V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
