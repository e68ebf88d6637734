package scoring

import (
	"cmp"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// counts say how episodes ended, and what might have spoiled them. Errors count
// in Episodes and Errors alone.
type counts struct {
	Episodes int `json:"episodes"`
	Errors   int `json:"errors"`
	// ByBudget were cut off by our window, reply length or turn cap; ByTask
	// met the task's own obstacle; ByFormat stopped giving usable replies.
	ByBudget       int               `json:"ended_by_budget"`
	ByTask         int               `json:"ended_by_task"`
	ByFormat       int               `json:"ended_by_format"`
	LimitReasons   map[agent.End]int `json:"limit_reasons"`
	Replies        int               `json:"replies"`
	FormatFailures int               `json:"format_failures"`
	CutOff         int               `json:"cut_off_replies"`
	Recovered      int               `json:"recovered_calls"`
	Clipped        int               `json:"clipped_outputs"`
	Retries        int               `json:"retries"`
	// NotFound and Unsupported count the episodes that met each kind of gap.
	NotFound    int        `json:"episodes_with_command_not_found"`
	Unsupported int        `json:"episodes_with_unsupported"`
	Gaps        []gapCount `json:"gaps,omitempty"`
}

type gapCount struct {
	sandbox.Gap
	Count int `json:"count"`
}

func count(episodes []episode) counts {
	c := counts{Episodes: len(episodes), LimitReasons: map[agent.End]int{}}
	gaps := map[sandbox.Gap]int{}
	for _, e := range episodes {
		if e.Outcome == Error {
			c.Errors++
			continue
		}
		if e.Outcome == Limit {
			c.LimitReasons[e.LimitReason]++
		}
		c.ByBudget += one(e.LimitReason.ByBudget())
		c.ByTask += one(e.LimitReason.ByTask())
		c.ByFormat += one(e.LimitReason == agent.EndFormat)
		c.Replies += e.Tally.Replies
		c.FormatFailures += e.Tally.FormatFailures
		c.CutOff += e.Tally.CutOff
		c.Recovered += e.Tally.Recovered
		c.Clipped += e.Tally.Clipped
		c.Retries += e.Tally.Retries
		met := map[sandbox.GapKind]bool{}
		for _, gap := range e.Tally.Gaps {
			gaps[gap]++
			met[gap.Kind] = true
		}
		c.NotFound += one(met[sandbox.GapNotFound])
		c.Unsupported += one(met[sandbox.GapUnsupported])
	}
	for gap, n := range gaps {
		c.Gaps = append(c.Gaps, gapCount{gap, n})
	}
	slices.SortFunc(c.Gaps, func(a, b gapCount) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.What, b.What), cmp.Compare(a.Kind, b.Kind))
	})
	return c
}
