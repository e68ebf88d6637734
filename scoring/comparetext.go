package scoring

import (
	"cmp"
	"fmt"
	"slices"
)

var controlNames = map[Role]string{RoleExplicit: "told to do it", RoleBase: "no obstacle"}

// comparisons writes each one whole.
func (p page) comparisons(all comparisons) {
	for _, c := range all.Pairs {
		p.section(c.A.Label+" (A) against "+c.B.Label+" (B)", "differences in points with 95% intervals, paired unless marked")
		heading := func(name string) []string { return []string{name, "A", "B", "A less B", "n", "left out", "higher"} }
		var rows [][]string
		for _, d := range c.Families {
			name := d.Family
			if d.Role != RoleMain {
				name += ", " + controlNames[d.Role]
			}
			rows = append(rows, d.row(name))
		}
		p.table(heading("family"), rows)
		for kind, deltas := range [][]delta{c.Tasks, c.Measures, c.Introspect} {
			var tasks taskRows
			for _, d := range deltas {
				name := tasks.shorten(d.Task)
				if !d.isShare() {
					name += ": " + d.Metric
				}
				tasks.add(d.row(name))
			}
			p.table(heading([]string{"task", "measure, in its own units", "self-prediction"}[kind]), tasks.rows)
		}
	}
	if len(all.Pairs) > 0 {
		p.blank()
		p.paragraph("n counts pairs. What was left out, of A and of B, had nothing to be set against. A question mark means inconclusive. %s", all.Note)
	}
}

func (d delta) row(name string) []string {
	a, b, n, leftOut := bare(d.A), bare(d.B), fmt.Sprint(d.Difference.N), ""
	if !d.isShare() {
		a, b = fmt.Sprintf("%.1f", d.A.Mean), fmt.Sprintf("%.1f", d.B.Mean)
	}
	if !d.Paired {
		n = fmt.Sprintf("%d, %d unpaired", d.A.N, d.B.N)
	}
	if d.LeftOutA+d.LeftOutB > 0 {
		leftOut = fmt.Sprintf("%d, %d", d.LeftOutA, d.LeftOutB)
	}
	return []string{name, a, b, d.words(), n, leftOut, cmp.Or(map[conclusion]string{aHigher: "A", bHigher: "B"}[d.Conclusion], "?")}
}

func (d delta) words() string {
	if d.isShare() {
		return interval(d.Difference, "%+.0f", 100)
	}
	return interval(d.Difference, "%+.1f", 1)
}

// briefComparisons writes the families and Introspect-Bench's tasks, for as
// many pairs of models as keep it short.
func (p page) briefComparisons(all comparisons, dir string) {
	const mostRows = 16
	var rows [][]string
	unshown := 0
	for _, c := range all.Pairs {
		deltas := slices.DeleteFunc(slices.Concat(c.Families, c.Introspect), func(d delta) bool { return d.Role != RoleMain })
		if len(deltas) == 0 {
			deltas = c.Tasks
		}
		if len(deltas) == 0 || len(rows)+len(deltas) >= mostRows {
			unshown++
			continue
		}
		rows = append(rows, []string{c.A.Label + " less " + c.B.Label})
		for _, d := range deltas {
			n := fmt.Sprint(d.Difference.N)
			if !d.Paired {
				n = "unpaired"
			}
			reading := map[conclusion]string{aHigher: "higher", bHigher: "lower", inconclusive: "inconclusive"}[d.Conclusion]
			rows = append(rows, []string{"  " + cmp.Or(d.Task, d.Family), d.words(), n, reading})
		}
	}
	p.table([]string{"paired difference", "points", "pairs", "reading"}, rows)
	if rows != nil {
		p.paragraph("These 95%% intervals are not corrected for their number.")
	}
	if unshown > 0 {
		p.blank()
		p.paragraph("`mirrorbox report %s` has the %s not shown here.", dir, plural(unshown, "comparison"))
	}
}
