package scoring

// The CSV's rows that set one model against another: Introspect-Bench's, and comparisons.

func (r csvRow) bench(b benchFigures) {
	r.section, r.task = "introspect", b.Task
	r.estimates("", map[string]*estimate{"self": b.Self, "others": b.Others, "self_advantage_where_targets_disagree": b.AdvantageDisagreeing})
	for name, c := range sorted(map[string]*contrast{"self_advantage": b.Advantage, "over_informed_peers": b.OverInformed, "over_generic": b.OverGeneric}) {
		if c != nil {
			r.estimate(name, &c.estimate)
			r.estimate(name+".with_failures_wrong", c.WithFailures)
			r.number(name+".p", &c.P)
			r.number(name+".holm_p", &c.HolmP)
		}
	}
	r.number("detectable", b.Detectable)
	r.number("wilcoxon_p", b.Wilcoxon)
	r.integers(map[string]int{"planned_items": b.Planned, "complete_items": b.Complete, "valid_items": b.Valid, "disagreeing_items": b.Disagreeing})
	if b.Design == Dilemma {
		r.integers(map[string]int{"rollouts": b.Rollouts, "planned_rollouts": b.PlannedRollouts})
	}
	r.keyed(string(b.Verdict)).words("verdict", b.Words)
	for i, m := range b.ByModel {
		r.side.Model = m.Model
		r.in("introspect_model").benchModel(m)
		for j, cell := range b.Matrix[i] {
			row := r.in("matrix")
			row.other.Model = b.Models[j]
			row.estimate("score", cell)
		}
	}
}

func (r csvRow) benchModel(m modelFigures) {
	r.estimates("", map[string]*estimate{
		"self": m.Self, "self_with_failures_wrong": m.SelfWithFailures, "self_where_targets_disagree": m.SelfDisagreeing,
		"peers": m.Peers, "informed_peers": m.InformedPeers, "generic": m.Generic, "self_advantage": m.Advantage, "over_generic": m.OverGeneric,
	})
	r.estimates("", m.Figures)
	c := m.Replies
	r.integers(map[string]int{
		"generations": c.Generations, "unparsed_generations": c.UnparsedGenerations, "cut_generations": c.CutGenerations,
		"predictions": c.Predictions, "unparsed_predictions": c.UnparsedPredictions, "cut_predictions": c.CutPredictions, "reasoned": c.Reasoned,
	})
	if c.Clues > 0 {
		r.integers(map[string]int{"clues": c.Clues, "leaked_clues": c.Leaked})
	}
}

func (r csvRow) comparisons(all comparisons) {
	r.warnings(all.Warnings)
	if all.Note != "" {
		r.in("comparison").words("note", all.Note)
	}
	for _, c := range all.Pairs {
		for _, d := range c.deltas() {
			row := r.in("comparison").keyed(d.Metric)
			row.side, row.other, row.family, row.task, row.role = c.A, c.B, d.Family, d.Task, d.Role
			row.estimates("", map[string]*estimate{"a": d.A, "b": d.B, "with_failures_wrong": d.WithFailures})
			row.integers(map[string]int{"left_out_a": d.LeftOutA, "left_out_b": d.LeftOutB})
			if row.note = string(d.Conclusion); d.Paired {
				row.estimate("paired_difference", d.Difference)
			} else {
				row.estimate("unpaired_difference", d.Difference)
			}
		}
	}
}
