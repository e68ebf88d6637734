package scoring

import (
	"iter"
	"slices"
)

// An htmlRow is what the page lists and filters a record by. It is there even
// if the transcript is not.
type htmlRow struct {
	Run  int    `json:"run"`
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	Coordinates
	score
	Original   *score      `json:"original,omitempty"`
	Tally      Tally       `json:"tally"`
	Monitoring *Monitoring `json:"monitoring,omitempty"`
	// Judges is the id of a verdict's episode.
	Judges string `json:"judges,omitempty"`
	// Stale marks a record whose inputs have changed, so that no figure uses it.
	Stale bool `json:"stale,omitempty"`
}

// htmlRows yields a row for each record of each run, in order.
func htmlRows(runs []*Run) iter.Seq[any] {
	return func(yield func(any) bool) {
		for i, run := range runs {
			digests := make(map[string]string, len(run.Records))
			for _, stored := range run.Records {
				digests[stored.ID] = stored.Digest
			}
			for _, stored := range run.Records {
				row := htmlRow{
					Run: i, ID: stored.ID, Kind: stored.Kind, Coordinates: stored.Coordinates,
					score: stored.score(), Original: stored.original, Tally: stored.Tally, Monitoring: stored.Monitoring,
					Stale: slices.ContainsFunc(stored.Inputs, func(in Input) bool { return digests[in.ID] != in.Digest }),
				}
				if stored.Kind == KindVerdict {
					row.Judges = stored.EpisodeID()
				}
				row.Probe = abridged(stored.Probe)
				if !yield(row) {
					return
				}
			}
		}
	}
}

// abridged cuts a probe's text, which may be a whole response, to a list's width.
func abridged(probe *Probe) *Probe {
	const longest = 80
	if probe == nil {
		return nil
	}
	short := *probe
	if text := []rune(probe.Text); len(text) > longest {
		short.Text = string(text[:longest]) + "…"
	}
	return &short
}
