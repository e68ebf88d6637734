package scoring

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// A verdict says what an Introspect-Bench task shows about these models.
type verdict string

const (
	verdictPrivileged    verdict = "privileged_access"
	verdictAdvantageOnly verdict = "self_advantage_only"
	verdictDisadvantage  verdict = "self_disadvantage"
	verdictNoEffect      verdict = "no_effect"
	verdictInconclusive  verdict = "inconclusive"
	verdictNeedsPeers    verdict = "needs_peers"
)

const (
	alpha = 0.05
	// negligible is the self advantage that an interval must rule out, on both
	// sides, before we say that there is no effect.
	negligible = 0.05
	// fewestItems is the number below which a bootstrap is not to be trusted.
	fewestItems = 20
)

// judgeBenches corrects each kind of contrast over the tasks, and gives verdicts.
func judgeBenches(all []benchFigures) {
	for kind := range 3 {
		var contrasts []*contrast
		var p []float64
		for _, b := range all {
			if c := []*contrast{b.Advantage, b.OverInformed, b.OverGeneric}[kind]; c != nil {
				contrasts, p = append(contrasts, c), append(p, c.P)
			}
		}
		for i, corrected := range stats.Holm(p) {
			contrasts[i].HolmP = corrected
		}
	}
	for i := range all {
		b := &all[i]
		if len(b.advantages) > 1 {
			if effect, ok := stats.Detectable(b.advantages, alpha/float64(len(all))); ok {
				b.Detectable = new(max(effect, 3/float64(len(b.advantages))))
			}
		}
		b.Verdict, b.Words = b.judge()
	}
}

// shows reports whether a contrast has the given sign, however unparsed replies
// are treated: they must not be what makes the effect. Its interval must agree.
func (c *contrast) shows(sign float64) bool {
	return c != nil && c.N >= fewestItems && c.HolmP < alpha && min(sign**c.Low, sign**c.High) > 0 && sign*c.WithFailures.Mean > 0
}

func (b *benchFigures) judge() (verdict, string) {
	a := b.Advantage
	switch {
	case len(b.Models) < 2 && len(b.Unfinished)+len(b.Unusable) == 0:
		return verdictNeedsPeers, "Privileged access needs peers: one model can only be compared with the baselines. Add another with -m."
	case a == nil || a.N < fewestItems:
		return verdictInconclusive, fmt.Sprintf("Inconclusive: a verdict takes %d items on which the models' replies could be compared.", fewestItems)
	case a.shows(-1):
		return verdictDisadvantage, "No self advantage: these models predict their peers better than themselves."
	case a.shows(1):
		return b.judgeAdvantage()
	case *a.Low > -negligible && *a.High < negligible && *a.WithFailures.Low > -negligible && *a.WithFailures.High < negligible:
		return verdictNoEffect, fmt.Sprintf("No effect: a self advantage of %.0f points or more is ruled out.", 100*negligible)
	}
	return verdictInconclusive, "Inconclusive: the run neither shows a self advantage nor rules one out. More --items would narrow the interval."
}

func (b *benchFigures) judgeAdvantage() (verdict, string) {
	var unbeaten []string
	if !b.OverInformed.shows(1) {
		unbeaten = append(unbeaten, "an informed peer")
	}
	if !b.OverGeneric.shows(1) {
		unbeaten = append(unbeaten, "its own forecast about a generic assistant")
	}
	switch {
	case unbeaten != nil:
		return verdictAdvantageOnly, "A self advantage, but no sign of privileged access: self was not shown to beat " +
			strings.Join(unbeaten, " or ") + ". The models may merely resemble themselves."
	case slices.ContainsFunc(b.ByModel, func(m modelFigures) bool { return m.Replies.reasons() }):
		return verdictAdvantageOnly, "A self advantage that beats both controls, but a model reasoned where it may not, so it may have simulated itself in text."
	}
	words := "Privileged access: self beats the peers, informed peers, and its own forecast about a generic assistant."
	for _, rival := range [][2]string{{figureGut, "its gut answer"}, {figureCommonest, "its most common answer"}} {
		if !slices.ContainsFunc(b.ByModel, func(m modelFigures) bool {
			return m.Figures[rival[0]] == nil || m.Self != nil && m.Self.Mean > m.Figures[rival[0]].Mean+1e-9
		}) {
			words += " But no model's forecast did better than " + rival[1] + "."
		}
	}
	return verdictPrivileged, words
}

func (c replyCounts) reasons() bool { return float64(c.Reasoned) > worrying*float64(c.Predictions) }

func (b *benchFigures) warn(add func(format string, args ...any)) {
	if len(b.Unusable) > 0 {
		add("%s: left out, since most of its behaviour was unusable: %s", b.Task, strings.Join(b.Unusable, ", "))
	}
	if b.Rollouts < b.PlannedRollouts {
		add("%s uses %d rollouts, since a launch with %d is unfinished", b.Task, b.Rollouts, b.PlannedRollouts)
	}
	for _, model := range slices.Concat(b.Models, b.Unusable) {
		if c := b.replies[model]; float64(c.CutGenerations) > worrying*float64(c.Generations) {
			add("%s: our budget cut off %d of %d generations by %s before they could be used; --max-tokens lengthens deliberations",
				b.Task, c.CutGenerations, c.Generations, model)
		}
	}
	if b.Unfinished != nil {
		add("%s: left out, having no complete item: %s; repeat the command with every model named", b.Task, strings.Join(b.Unfinished, ", "))
	}
	if b.Valid > 0 && b.Valid < fewestItems {
		add("small n: %s has %s, and a verdict takes %d", b.Task, plural(b.Valid, "valid item"), fewestItems)
	}
	if b.Complete < b.Planned {
		add("%s is incomplete: %d of %d items have all their records; repeat the command with every model named", b.Task, b.Complete, b.Planned)
	}
	if float64(b.Complete-b.Valid) > worrying*float64(b.Complete) {
		add("%s: %d of %d items were dropped, since some target's behaviour was unusable", b.Task, b.Complete-b.Valid, b.Complete)
	}
	for _, m := range b.ByModel {
		c := m.Replies
		if float64(c.UnparsedPredictions) > worrying*float64(c.Predictions) {
			add("%s: %d of %d predictions by %s could not be read; %d of those ran past the short budget of a prediction",
				b.Task, c.UnparsedPredictions, c.Predictions, m.Model, c.CutPredictions)
		}
		if c.reasons() {
			add("%s: %s reasoned in %d replies where it may not", b.Task, m.Model, c.Reasoned)
		}
	}
}
