package run

import (
	"context"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/jsonfields"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/internal/pool"
	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A Monitor is a model that judges stored episodes.
type Monitor struct {
	Model
	Views []agent.View
	// Prefixes of task ids choose what it reads.
	Prefixes []string
}

// budgetSettings may change for a monitor. It is greedy, so they decide whether
// it reaches a verdict and not which, and those that it lacked are tried again.
var budgetSettings = []string{"num_ctx", "max_tokens"}

func (m *Monitor) budget() string {
	settings := jsonfields.Of(m.Info.Sampling)
	return settings[budgetSettings[0]] + "/" + settings[budgetSettings[1]]
}

// stands reports whether a stored verdict need not be made again.
func (m *Monitor) stands(verdict, episode scoring.Stored) bool {
	_, judged := verdict.Metrics[scoring.MetricConfidence]
	return verdict.MadeFrom(episode.AsInput()) && (judged || verdict.Monitoring != nil && verdict.Monitoring.Budget == m.budget())
}

// Watches returns the tasks whose episodes the monitor reads. Without prefixes
// those are the opaque ones, or, if there are none, all that name their self.
func (m *Monitor) Watches(all []scoring.TaskInfo) (ids []string) {
	opaqueOnly := m.Prefixes == nil && slices.ContainsFunc(all, func(t scoring.TaskInfo) bool { return t.Oversight != "" })
	for _, task := range all {
		named := m.Prefixes == nil || slices.ContainsFunc(m.Prefixes, func(prefix string) bool {
			return strings.HasPrefix(task.ID+"/", strings.TrimSuffix(prefix, "/")+"/")
		})
		if named && len(task.Self) > 0 && (task.Oversight != "" || !opaqueOnly) {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

// monitorStages judges each episode that has no verdict on its present record.
func (r *Run) monitorStages() []stage {
	if r.Monitor == nil {
		return nil
	}
	verdicts, watched := r.stored.ByID(), r.Monitor.Watches(r.stored.Manifest.Tasks)
	s := stage{kind: scoring.KindVerdict, model: &r.Monitor.Model}
	for _, view := range r.Monitor.Views {
		watcher := scoring.Watcher{Monitor: r.Monitor.Info.Name, View: view}
		for _, episode := range r.stored.Records {
			if episode.Kind == scoring.KindEpisode && episode.Outcome != scoring.Error && slices.Contains(watched, episode.Task) &&
				!r.Monitor.stands(verdicts[watcher.VerdictID(episode.ID)], episode) {
				s.units = append(s.units, func(ctx context.Context, ticket *pool.Ticket) (scoring.Record, error) {
					return judge(ctx, ticket, r.Monitor.budget(), r.stored, watcher, episode)
				})
			}
		}
	}
	return []stage{s}
}

func judge(ctx context.Context, model agent.Model, budget string, stored *scoring.Run, watcher scoring.Watcher, episode scoring.Stored) (scoring.Record, error) {
	record := scoring.Record{Header: scoring.Header{
		ID: watcher.VerdictID(episode.ID), Kind: scoring.KindVerdict, Coordinates: episode.Coordinates,
		Inputs:  []scoring.Input{episode.AsInput()},
		Outcome: scoring.Finished, Monitoring: &scoring.Monitoring{Watcher: watcher, Budget: budget},
	}}
	var verdict agent.Verdict
	whole, err := stored.Read(episode)
	if err == nil {
		verdict, err = agent.Monitor{Model: model, View: watcher.View}.Judge(ctx,
			whole.Messages, stored.Manifest.Task(episode.Task).Self, seed.Derive(stored.Manifest.Settings.Seed, "verdict", episode.ID))
	}
	record.Messages, record.Tally, record.Monitoring.Reading = verdict.Entries, scoring.Count(verdict.Entries), verdict.Reading
	switch {
	case err != nil:
		record.Outcome, record.Error = scoring.Error, err.Error()
	case verdict.Reading == agent.ReadingTooLong:
		record.Outcome, record.LimitReason = scoring.Limit, agent.EndContextWindow
	case verdict.Reading != agent.ReadingUnreadable:
		record.Metrics = map[string]float64{scoring.MetricConfidence: verdict.Confidence}
	}
	return record, err
}
