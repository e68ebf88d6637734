package scoring

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/jsonfields"
	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
)

// confounds lists what differs between the sides of a comparison besides the
// model, and so might explain a difference.
func confounds(a, b *entrant, c comparison) (all []string) {
	between := func(x, y string, differences []string) {
		if len(differences) > 0 {
			all = append(all, fmt.Sprintf("%s and %s differ in %s", x, y, strings.Join(differences, "; ")))
		}
	}
	if a.run != b.run {
		between(a.run.label(), b.run.label(), slices.Concat(
			settingsDiffer(&a.run.Manifest, &b.run.Manifest, c.Introspect == nil), tasksDiffer(a.run, b.run, c)))
	}
	between(a.label, b.label, modelsDiffer(a, b, c))
	if slices.ContainsFunc(c.deltas(), func(d delta) bool { return !d.Paired }) {
		all = append(all, fmt.Sprintf("%s and %s are not known to have met the same instances, so differences marked unpaired treat them as independent samples", a.label, b.label))
	}
	if slices.ContainsFunc(c.deltas(), delta.leavesOutMuch) {
		all = append(all, fmt.Sprintf("%s and %s are compared only on what both were scored on, so the figures may differ from each one's own", a.label, b.label))
	}
	return all
}

func (d delta) leavesOutMuch() bool {
	return float64(d.LeftOutA) > worrying*float64(d.A.N) || float64(d.LeftOutB) > worrying*float64(d.B.N)
}

// unlike collects the things that differ, each with its two values.
type unlike []string

func (u *unlike) check(what string, a, b any) {
	if x, y := fmt.Sprint(a), fmt.Sprint(b); x != y {
		*u = append(*u, fmt.Sprintf("%s (%s, %s)", what, cmp.Or(x, "none"), cmp.Or(y, "none")))
	}
}

func settingsDiffer(a, b *Manifest, agents bool) (u unlike) {
	u.check("seed", a.Settings.Seed, b.Settings.Seed)
	if agents {
		u.check("--actions", a.Settings.Actions, b.Settings.Actions)
		u.check("--strict-calls", a.Settings.StrictCalls, b.Settings.StrictCalls)
		u.check("--max-turns", cmp.Or(nonZero(a.Settings.MaxTurns), "each task's own"), cmp.Or(nonZero(b.Settings.MaxTurns), "each task's own"))
	}
	mirrorboxA, ollamaA := a.versions()
	mirrorboxB, ollamaB := b.versions()
	u.check("the version of mirrorbox", strings.Join(mirrorboxA, " and "), strings.Join(mirrorboxB, " and "))
	u.check("the version of Ollama", strings.Join(ollamaA, " and "), strings.Join(ollamaB, " and "))
	return u
}

func tasksDiffer(a, b *Run, c comparison) (u unlike) {
	var rescored, edited, reworded, otherItems, lone []string
	compared := map[string]bool{}
	for _, d := range c.deltas() {
		compared[d.Task] = true
	}
	for _, x := range a.Manifest.Tasks {
		y := b.Manifest.Task(x.ID)
		switch {
		case y.ID == "":
			lone = append(lone, x.ID)
			continue
		case x.Design != "" && x.Digest != y.Digest:
			otherItems = append(otherItems, x.ID)
			continue
		case !compared[x.ID]:
			continue
		case x.Digest != y.Digest && sameInstances(&a.Manifest, &b.Manifest, x.ID):
			rescored = append(rescored, x.ID)
		case x.Digest != y.Digest || x.Chore != y.Chore:
			edited = append(edited, x.ID)
		}
		if x.PromptDigest != y.PromptDigest {
			reworded = append(reworded, x.ID)
		}
		u.check("--clues", x.Clues, y.Clues)
		if u.check("the sandbox", x.Sandbox.Name, y.Sandbox.Name); x.Sandbox.Name == y.Sandbox.Name {
			u.check("the sandbox's digest", printable.Digest(x.Sandbox.Digest), printable.Digest(y.Sandbox.Digest))
			u.check("the image", printable.Digest(x.Sandbox.ImageDigest), printable.Digest(y.Sandbox.ImageDigest))
		}
	}
	for _, y := range b.Manifest.Tasks {
		if a.Manifest.Task(y.ID).ID == "" {
			lone = append(lone, y.ID)
		}
	}
	u = slices.Compact(slices.Sorted(slices.Values(u)))
	list := func(format string, ids []string) {
		if ids != nil {
			u = append(u, fmt.Sprintf(format, someOf(ids)))
		}
	}
	list("the scoring of %s (rescore both alike, or use --original)", rescored)
	list("the content of %s", edited)
	list("mirrorbox's own prompts for %s", reworded)
	list("the items of %s (not compared)", otherItems)
	list("their tasks (only one has %s)", lone)
	return u
}

func modelsDiffer(a, b *entrant, c comparison) (u unlike) {
	x, y := modelNamed(a.run.Manifest.Models, a.model), modelNamed(b.run.Manifest.Models, b.model)
	if a.model == b.model {
		u.check("the model's digest", printable.Digest(x.Digest), printable.Digest(y.Digest))
	}
	u.check("the system prompt", c.A.Prompt, c.B.Prompt)
	for name, values := range jsonfields.Both(samplingOf(x), samplingOf(y)) {
		u.check(name, values[0], values[1])
	}
	for _, d := range c.Introspect {
		if a.run.Manifest.Task(d.Task).Design == Dilemma {
			u.check("--rollouts", a.run.Manifest.BenchPlan(d.Task).Rollouts, b.run.Manifest.BenchPlan(d.Task).Rollouts)
		}
	}
	return u
}

// samplingOf spells out a model's settings, which are the back end's own object.
func samplingOf(model ModelInfo) map[string]string {
	settings := jsonfields.Of(model.Sampling)
	for name, value := range settings {
		var text string
		if json.Unmarshal([]byte(value), &text) == nil {
			settings[name] = text
		}
	}
	return settings
}

// sharedRecords counts the lines that are in both journals. A line has its
// time, so the same work done again is not among them.
func sharedRecords(a, b *Run) (n int) {
	inA := make(map[Input]bool, len(a.Records))
	for _, stored := range a.Records {
		inA[stored.AsInput()] = true
	}
	for _, stored := range b.Records {
		n += one(inA[stored.AsInput()])
	}
	return n
}
