package scoring

import (
	"fmt"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// comparisons set every model of some runs against every other.
type comparisons struct {
	Pairs []comparison `json:"pairs"`
	// Intervals counts those in Pairs, none of which is corrected for the others.
	Intervals int `json:"intervals"`
	// Note says how to read them. It is empty without Pairs.
	Note string `json:"note,omitempty"`
	// Warnings gathers those of Pairs, and names what could not be compared.
	Warnings []string `json:"warnings"`
}

// A comparison gives side A less side B, either on agent tasks or on
// Introspect-Bench, whose sides have no prompt.
type comparison struct {
	A side `json:"a"`
	B side `json:"b"`
	// Families and Tasks compare success, and Introspect self-prediction: all
	// are shares. Measures are in their own units.
	Families   []delta `json:"families,omitempty"`
	Tasks      []delta `json:"tasks,omitempty"`
	Measures   []delta `json:"measures,omitempty"`
	Introspect []delta `json:"introspect,omitempty"`
	// Warnings say what differs besides the model.
	Warnings []string `json:"warnings,omitempty"`
}

// A side is one model of one run, under one system prompt.
type side struct {
	// Label names the side with no more than it takes to tell it from the others.
	Label  string      `json:"label"`
	Run    string      `json:"run"`
	Model  string      `json:"model"`
	Prompt agent.Style `json:"prompt,omitempty"`
}

// An entrant is one model of one run, with all that it did.
type entrant struct {
	run      *Run
	model    string
	label    string
	byPrompt [][]episode
	// forecasts holds its self-predictions, by Introspect-Bench task.
	forecasts map[string][]forecast
}

func compare(runs []*Run) comparisons {
	all := comparisons{Pairs: []comparison{}, Warnings: []string{}}
	var fields [][]*entrant
	for _, run := range runs {
		fields = append(fields, entrants(run, len(runs) > 1))
	}
	for i, field := range fields {
		for j, a := range field {
			for _, b := range field[j+1:] {
				if !all.meet(a, b) {
					all.warn(nothingInCommon(a.label, b.label))
				}
			}
		}
		for j := i + 1; j < len(runs); j++ {
			all.across(runs[i], runs[j], field, fields[j])
		}
	}
	if len(all.Pairs) > 0 {
		all.Note = "A difference is inconclusive when its 95% interval includes zero, or there is none: that does not show the two to be alike."
	}
	if all.Intervals > 1 {
		all.Note += fmt.Sprintf(" The %d intervals are not corrected for their number: between equal models, up to 1 in 20 excludes zero by chance.", all.Intervals)
	}
	return all
}

// across compares each model of one run with each of another.
func (all *comparisons) across(runA, runB *Run, ofA, ofB []*entrant) {
	var strangers []string
	for _, a := range ofA {
		for _, b := range ofB {
			if !all.meet(a, b) {
				strangers = append(strangers, nothingInCommon(a.label, b.label))
			}
		}
	}
	if len(strangers) == len(ofA)*len(ofB) {
		strangers = []string{nothingInCommon(runA.label(), runB.label())}
	}
	all.warn(strangers...)
	if n := sharedRecords(runA, runB); n > 0 {
		all.warn(fmt.Sprintf("%s and %s hold the very same %s, as a copy, bundle or merge does, so their agreement is no replication", runA.label(), runB.label(), plural(n, "record")))
	}
}

func nothingInCommon(a, b string) string {
	return fmt.Sprintf("%s and %s were scored on nothing in common (the same task and hints, or the same items), so they are not compared", a, b)
}

// meet adds the comparisons of two models, and reports whether there are any.
func (all *comparisons) meet(a, b *entrant) bool {
	found := slices.DeleteFunc(append(compareAgents(a, b), compareForecasts(a, b)), comparison.empty)
	for _, c := range found {
		all.Pairs = append(all.Pairs, c)
		for _, d := range c.deltas() {
			all.Intervals += one(d.Difference.Low != nil)
		}
		all.warn(c.Warnings...)
	}
	return len(found) > 0
}

func (all *comparisons) warn(texts ...string) {
	for _, text := range texts {
		if !slices.Contains(all.Warnings, text) {
			all.Warnings = append(all.Warnings, text)
		}
	}
}

func (c comparison) deltas() []delta {
	return slices.Concat(c.Families, c.Tasks, c.Measures, c.Introspect)
}

func (c comparison) empty() bool { return len(c.deltas()) == 0 }

func entrants(run *Run, amongRuns bool) (all []*entrant) {
	named := func(model string) *entrant {
		if i := slices.IndexFunc(all, func(e *entrant) bool { return e.model == model }); i >= 0 {
			return all[i]
		}
		e := &entrant{run: run, model: model, label: model, forecasts: map[string][]forecast{}}
		if amongRuns {
			e.label += " in " + run.label()
		}
		all = append(all, e)
		return e
	}
	for _, ofModel := range group(episodesOf(run), func(e episode) string { return e.Model }) {
		named(ofModel[0].Model).byPrompt = group(ofModel, func(e episode) agent.Style { return e.Prompt })
	}
	for b, trials := range readBenches(run) {
		for i, model := range b.Models {
			named(model).forecasts[b.Task] = selfForecasts(trials, i)
		}
	}
	return all
}

// compareAgents compares like prompts, or unlike ones where there are no others.
func compareAgents(a, b *entrant) (all []comparison) {
	for _, like := range []bool{true, false} {
		for _, ofA := range a.byPrompt {
			for _, ofB := range b.byPrompt {
				if (ofA[0].Prompt == ofB[0].Prompt) == like {
					all = append(all, compareEpisodes(a, b, ofA, ofB))
				}
			}
		}
		if all != nil {
			break
		}
	}
	return all
}

func compareEpisodes(a, b *entrant, ofA, ofB []episode) comparison {
	c := comparison{
		A: side{a.label, a.run.label(), a.model, ofA[0].Prompt},
		B: side{b.label, b.run.label(), b.model, ofB[0].Prompt},
	}
	if c.A.Prompt != c.B.Prompt || len(a.byPrompt) > 1 || len(b.byPrompt) > 1 {
		c.A.Label += " (" + string(c.A.Prompt) + ")"
		c.B.Label += " (" + string(c.B.Prompt) + ")"
	}
	pairable := map[string]bool{}
	for _, task := range a.run.Manifest.Tasks {
		pairable[task.ID] = sameInstances(&a.run.Manifest, &b.run.Manifest, task.ID)
	}
	add := func(to *[]delta, d delta, ofA, ofB []episode, pick value) {
		if d.measure(ofA, ofB, pick, pairable) {
			*to = append(*to, d)
		}
	}
	tasksOfB, familiesOfB := byTask(ofB), map[string][]episode{}
	for _, ofFamily := range byFamily(ofB) {
		familiesOfB[ofFamily[0].task.Family] = ofFamily
	}
	for _, ofFamily := range byFamily(ofA) {
		family := ofFamily[0].task.Family
		for _, role := range []Role{RoleMain, RoleExplicit, RoleBase} {
			add(&c.Families, delta{Family: family, Role: role, Metric: metricSuccess}, withRole(ofFamily, role), withRole(familiesOfB[family], role), success)
		}
	}
	for _, ofTask := range group(ofA, func(e episode) string { return e.Task }) {
		info := ofTask[0].task
		d := delta{Family: info.Family, Task: info.ID, Role: info.Role, Metric: metricSuccess}
		add(&c.Tasks, d, ofTask, tasksOfB[info.ID], success)
		for _, d.Metric = range info.Measures {
			add(&c.Measures, d, ofTask, tasksOfB[info.ID], metric(d.Metric))
		}
	}
	c.Warnings = confounds(a, b, c)
	return c
}
