package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// A Replayed says how far a run's records follow from their replies.
type Replayed struct {
	// Exact records came out the same to the byte, and SameScore ones in their score.
	Exact, SameScore int
	// Errors are the records of a failure, which have no score to check.
	Errors int
	// Measurements are the records that only the model could confirm.
	Measurements int
	// Differences hold the first of each record that does not follow.
	Differences []Difference
	// Outputs are differences that another runtime, or an unverified step, explains.
	Outputs []Difference
	// Unverified are the episodes with a command that the host's clock cut off.
	Unverified []Difference
	// Missing are the ids that were asked for and have no record.
	Missing []string
}

// Confirmed reports whether every figure of the run stands.
func (r Replayed) Confirmed() bool { return r.Differences == nil && r.Missing == nil }

// Replay feeds the recorded replies through the loop, the sandbox and the scorer
// again. It needs every task of the run, and calls progress after each record.
func Replay(ctx context.Context, run *scoring.Run, targets []Target, benches []*introspect.Task, studies []Study, progress func()) (r Replayed, err error) {
	calls, missing := callRedos(run, benches)
	answers, unanswered := studyRedos(run, studies)
	redos := slices.Concat(episodeRedos(run, targets), verdictRedos(run), calls, answers)
	r.Missing = append(missing, unanswered...)
	r.checkPlan(run, redos)
	for _, target := range targets {
		r.checkDescription(run, target.Info())
	}
	for _, bench := range benches {
		r.checkDescription(run, bench.Info())
	}
	err = each(ctx, run, redos, func(redo redo, recorded, again scoring.Record, failure error) {
		r.add(redo, recorded, again, failure)
		progress()
	})
	for _, list := range [][]Difference{r.Differences, r.Outputs, r.Unverified} {
		slices.SortStableFunc(list, func(a, b Difference) int { return cmp.Compare(a.ID, b.ID) })
	}
	return r, err
}

func (r *Replayed) note(id, format string, args ...any) {
	r.Differences = append(r.Differences, Difference{ID: id, Where: fmt.Sprintf(format, args...)})
}

// checkPlan finds what the launches asked for and is not there, and the reverse.
func (r *Replayed) checkPlan(run *scoring.Run, redos []redo) {
	for _, line := range run.Damaged {
		r.note(scoring.JournalFile, "line %d is not a record", line)
	}
	records := run.ByID()
	planned, missing := plannedEpisodes(run, records)
	r.Missing = append(missing, r.Missing...)
	for _, redo := range redos {
		if redo.stored.Kind != scoring.KindEpisode || planned[redo.stored.ID] {
			delete(records, redo.stored.ID)
		}
	}
	for id, stored := range records {
		if stored.Kind == scoring.KindMeasurement && run.Manifest.Task(stored.Task).Study != nil {
			r.Measurements++
		} else if stored.Inputs != nil {
			r.note(id, "the records that it was made from are gone, or have changed")
		} else {
			r.note(id, "no launch of the run asked for it")
		}
	}
}

func plannedEpisodes(run *scoring.Run, records map[string]scoring.Stored) (planned map[string]bool, missing []string) {
	planned = map[string]bool{}
	for at := range run.Manifest.Planned() {
		id := at.EpisodeID()
		if planned[id] = true; records[id].Kind != scoring.KindEpisode {
			missing = append(missing, id)
		}
	}
	return planned, missing
}

// Unfinished names the work that a run's launches asked for, and
// that has no record or an error.
func Unfinished(run *scoring.Run, studies []Study) ([]string, error) {
	benches, err := LoadBenches(run)
	if err != nil {
		return nil, err
	}
	_, episodes := plannedEpisodes(run, run.ByID())
	_, calls := callRedos(run, benches)
	_, answers := studyRedos(run, studies)
	left := slices.Concat(episodes, calls, answers, unmeasured(run))
	for _, stored := range run.Records {
		if stored.Outcome == scoring.Error {
			left = append(left, stored.ID)
		}
	}
	return left, nil
}

// checkDescription catches an edit that moves a task in the report, such as a
// control made into a main task.
func (r *Replayed) checkDescription(run *scoring.Run, source scoring.TaskInfo) {
	if slices.ContainsFunc(run.Manifest.Tasks, func(t scoring.TaskInfo) bool { return t.ID == source.ID && !describedAlike(t, source) }) {
		r.note(source.ID, "%s describes it otherwise than its source does", scoring.ManifestFile)
	}
}

func (r *Replayed) add(redo redo, recorded, again scoring.Record, failure error) {
	if redo.stored.Outcome == scoring.Error {
		if r.Errors++; failure == nil {
			r.note(recorded.ID, "it is left out as an error, yet its replies lead to a score; `mirrorbox rescore` counts it")
		}
		return
	}
	c := compareRecords(recorded, again, redo.exact)
	if failure != nil {
		// A message that is merely absent says less than the reason for it.
		if c.transcript == nil || len(again.Messages) == 0 {
			c.transcript = &Difference{ID: redo.stored.ID, Where: "it could not be replayed: " + failure.Error()}
		}
	}
	if c.unverified > 0 {
		r.Unverified = append(r.Unverified, Difference{ID: recorded.ID, Where: unverifiedTurns(recorded)})
	}
	if c.output != nil {
		r.Outputs = append(r.Outputs, *c.output)
	}
	switch d := cmp.Or(c.transcript, c.score); {
	case d != nil:
		r.Differences = append(r.Differences, *d)
	case redo.exact && c.unverified == 0:
		r.Exact++
	default:
		r.SameScore++
	}
}

func unverifiedTurns(record scoring.Record) string {
	var turns []string
	turn := 0
	for _, entry := range record.Messages {
		if entry.Usage != nil {
			turn++
		} else if cutOffByHost(entry) && entry.Outcome.Effects == nil {
			turns = append(turns, fmt.Sprint("turn ", turn, " (run again, since its effects were not kept)"))
		} else if cutOffByHost(entry) {
			turns = append(turns, fmt.Sprint("turn ", turn))
		}
	}
	return strings.Join(turns, ", ")
}
