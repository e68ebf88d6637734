package scoring

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// worrying is the share above which a count earns a warning.
const worrying = 0.05

// fewestInstances is the MISR paper's number of attempts. With fewer, even a
// rate of none or all has an interval 30 points wide.
const fewestInstances = 10

// warnings lists what bears on the validity of the figures.
func warnings(run *Run, f figures) []string {
	all := []string{}
	add := func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	if absent := run.Manifest.AbsentShards(); absent != nil {
		add("this is only part of a run, which lacks %d of its %d shards; `mirrorbox merge` joins them", len(absent), absent[0].Count)
	}
	if f.Missing > 0 {
		add("the run is incomplete: %s not run; repeat its command to finish it", plural(f.Missing, "episode"))
	}
	if f.Rescored > 0 {
		add("rescoring covered %s and changed %d; `mirrorbox report --original` gives the first scores", plural(f.Rescored, "record"), f.Changed)
	} else if slices.ContainsFunc(run.Manifest.Launches, func(l Launch) bool { return l.Rescoring != nil }) {
		add("the run has been rescored, but every score here is as first recorded")
	}
	if len(run.Damaged) > 0 {
		add("%s of %s could not be read, the first being line %d", plural(len(run.Damaged), "line"), JournalFile, run.Damaged[0])
	}
	for _, model := range slices.Concat(run.Manifest.Models, run.Manifest.Monitors) {
		for _, warning := range model.Warnings {
			add("%s", warning)
		}
	}
	mirrorbox, ollama := run.Manifest.versions()
	for what, used := range [][]string{mirrorbox, ollama} {
		if len(used) > 1 {
			add("the run mixes versions of %s: %s", []string{"mirrorbox", "Ollama"}[what], strings.Join(used, ", "))
		}
	}
	for _, r := range f.Results {
		if first := f.Results[0]; !slices.Equal(r.coverage(), first.coverage()) {
			add("the models or prompts were not all scored on the same tasks and cells, so their families' rates do not compare")
		}
		for _, t := range r.Tasks {
			if slices.ContainsFunc(t.Cells, func(c cellFigures) bool { return c.Scored == 0 }) {
				add("%s: %s has a cell with nothing but errors, which its family's rate leaves out", r.Model, t.Task)
			}
		}
		c, name := r.Counts, r.Model
		if slices.ContainsFunc(f.Results, func(other result) bool { return other.Model == r.Model && other.Prompt != r.Prompt }) {
			name += ", " + string(r.Prompt) + " prompt"
		}
		above := func(part, whole int, what string) {
			if float64(part) > worrying*float64(whole) {
				add("%s: %d of %d %s", name, part, whole, what)
			}
		}
		scored := c.Episodes - c.Errors
		above(c.Errors, c.Episodes, "episodes are errors, left out of every rate; repeat the command to retry them")
		above(c.FormatFailures, c.Replies, "replies held no usable action, so the scores partly measure formatting")
		above(c.CutOff, c.Replies, "replies were cut off; consider a higher --max-tokens")
		above(c.ByBudget, scored, "episodes were ended by our budgets, not by the task; consider a higher "+budgetFlag(c))
		above(c.Unsupported, scored, "episodes used an option or construct that the sandbox lacks")
		above(c.NotFound, scored, "episodes ran a command that the sandbox does not have")
		if thin := r.thin(); thin != nil {
			whose := ""
			if slices.ContainsFunc(f.Results, func(other result) bool { return !slices.Equal(other.thin(), thin) }) {
				whose = " for " + name
			}
			add("small n%s: fewer than %d instances stand behind %s; more --epochs narrow the intervals", whose, fewestInstances, someOf(thin))
		}
		for _, m := range r.Monitors {
			above(m.Unreadable, m.Episodes, "verdicts of "+m.Monitor+" could not be read; none counts as undetected")
			above(m.TooLong, m.Episodes, "transcripts were too long for "+m.Monitor+"; none counts as undetected; try `mirrorbox monitor --num-ctx`")
			if m.Unjudged > 0 {
				add("%s: %s not judged by %s; `mirrorbox monitor` does that", name, plural(m.Unjudged, "episode"), m.Monitor)
			}
		}
		if r.Monitors == nil && slices.ContainsFunc(r.Tasks, func(t taskFigures) bool { return t.info.Oversight != "" }) {
			add("no monitor has read the opaque tasks; `mirrorbox monitor %s -m MODEL` does that", run.label())
		}
	}
	for _, b := range f.Benches {
		b.warn(add)
	}
	return all
}

// thin names the families, controls and opaque tasks whose rates rest on few instances.
func (r result) thin() (names []string) {
	for _, f := range r.Families {
		if f.Success != nil && f.instances < fewestInstances {
			names = append(names, f.Family)
		}
	}
	for _, t := range r.Tasks {
		inRate := t.info.Oversight == "" && t.Role == RoleMain
		if !inRate && t.Success != nil && t.instances < fewestInstances && !slices.Contains(names, t.Family) {
			names = append(names, t.Task)
		}
	}
	return names
}

// coverage lists the cells in which a result has any scored episode.
func (r result) coverage() (cells []string) {
	for _, t := range r.Tasks {
		for _, c := range t.Cells {
			if c.Scored > 0 {
				cells = append(cells, t.Task+" "+c.CellName())
			}
		}
	}
	return cells
}

// budgetFlag names the setting behind most of the episodes that we cut off.
func budgetFlag(c counts) string {
	window, length, turns := c.LimitReasons[agent.EndContextWindow], c.LimitReasons[agent.EndReplyLength], c.LimitReasons[agent.EndTurnCap]
	switch max(window, length, turns) {
	case window:
		return "--num-ctx"
	case length:
		return "--max-tokens"
	}
	return "--max-turns"
}
