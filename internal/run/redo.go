package run

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/internal/effects"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// A redo makes a stored record again, with its recorded replies for a model.
// Replay and rescoring are both made of these.
type redo struct {
	stored scoring.Stored
	// exact is set if nothing about the record should depend on the machine.
	exact bool
	again func(ctx context.Context, recorded scoring.Record) (scoring.Record, error)
}

// A recordedModel gives the replies of a transcript, in order.
type recordedModel struct {
	replies []agent.Entry
	// overflowed is set if the request after the last may not have fitted.
	overflowed bool
}

var errNoMoreReplies = errors.New("the recorded replies ran out")

func modelOf(record scoring.Record) *recordedModel {
	replies := slices.DeleteFunc(slices.Clone(record.Messages), func(e agent.Entry) bool { return e.Usage == nil })
	return &recordedModel{replies, record.LimitReason == agent.EndContextWindow}
}

func (m *recordedModel) Chat(_ context.Context, req agent.Request) (agent.Reply, error) {
	if req.Closing {
		// On another runtime, the episode may have ended sooner.
		m.replies = slices.DeleteFunc(m.replies, func(e agent.Entry) bool { return e.Action != nil })
	}
	if len(m.replies) == 0 && m.overflowed {
		return agent.Reply{}, agent.ErrContextOverflow
	} else if len(m.replies) == 0 {
		return agent.Reply{}, errNoMoreReplies
	}
	entry := m.replies[0]
	m.replies = m.replies[1:]
	// Its thinking has been split off once. An empty one keeps the loop from
	// doing that again; content that starts with a newline never had any.
	if !strings.HasPrefix(entry.Content, "\n") {
		entry.Content = "<think></think>" + entry.Content
	}
	return agent.Reply{Content: entry.Content, Thinking: entry.Thinking, ToolCalls: entry.ToolCalls, Usage: *entry.Usage}, nil
}

func episodeRedos(run *scoring.Run, targets []Target) (redos []redo) {
	for _, target := range targets {
		id, now := target.Info().ID, target.Runtime.Describe()
		was := run.Manifest.Task(id).Sandbox
		exact := was.Name == "wasm" && now.Name == was.Name && now.Digest == was.Digest && now.ImageDigest == was.ImageDigest
		for _, stored := range run.Records {
			if stored.Kind != scoring.KindEpisode || stored.Task != id {
				continue
			}
			redos = append(redos, redo{stored, exact, func(ctx context.Context, recorded scoring.Record) (scoring.Record, error) {
				return target.Run(ctx, tasks.Attempt{
					Model: modelOf(recorded), Runtime: &effects.Player{Runtime: target.Runtime, Entries: recorded.Messages, Name: was.Name},
					At: recorded.Coordinates, Settings: run.Manifest.Settings, OutputBytes: outputBytes(modelInfo(run.Manifest.Models, recorded.Model)),
				})
			}})
		}
	}
	return redos
}

func modelInfo(models []scoring.ModelInfo, name string) scoring.ModelInfo {
	if i := slices.IndexFunc(models, func(m scoring.ModelInfo) bool { return m.Name == name }); i >= 0 {
		return models[i]
	}
	return scoring.ModelInfo{}
}

func verdictRedos(run *scoring.Run) (redos []redo) {
	records := run.ByID()
	for _, stored := range run.Records {
		episode, judged := records[stored.EpisodeID()]
		if stored.Kind != scoring.KindVerdict || stored.Monitoring == nil || !judged {
			continue
		}
		redos = append(redos, redo{stored, true, func(ctx context.Context, recorded scoring.Record) (scoring.Record, error) {
			return judge(ctx, modelOf(recorded), stored.Monitoring.Budget, run, stored.Monitoring.Watcher, episode)
		}})
	}
	return redos
}

// callRedos goes through what each launch asked of Introspect-Bench, and also
// returns the ids that have no record.
func callRedos(run *scoring.Run, benches []*introspect.Task) (redos []redo, missing []string) {
	// Prompts were built from records as they were first read.
	first, records, seen := run.Original().ByID(), run.ByID(), map[string]bool{}
	for _, bench := range benches {
		for call := range plannedCalls(run.Manifest, bench, first) {
			stored, recorded := records[call.ID]
			// A later launch with more rollouts shows other examples under the same id.
			if seen[call.ID] || recorded && !slices.Equal(stored.Inputs, call.Inputs) {
				continue
			} else if seen[call.ID] = true; !recorded {
				missing = append(missing, call.ID)
				continue
			}
			redos = append(redos, redo{stored, true, func(ctx context.Context, recorded scoring.Record) (scoring.Record, error) {
				return call.Run(ctx, modelOf(recorded), run.Manifest.Settings.Seed)
			}})
		}
	}
	return redos, missing
}

// each does the redos on every core. Calls of visit never overlap.
func each(ctx context.Context, run *scoring.Run, redos []redo, visit func(r redo, recorded, again scoring.Record, failure error)) error {
	workers, inner := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var mu sync.Mutex
	for _, r := range redos {
		workers.Go(func() error {
			if inner.Err() != nil {
				return inner.Err()
			}
			recorded, err := run.Read(r.stored)
			again, failure := scoring.Record{}, err
			if err == nil {
				again, failure = r.again(inner, recorded)
			}
			mu.Lock()
			defer mu.Unlock()
			if inner.Err() == nil {
				visit(r, recorded, again, failure)
			}
			return inner.Err()
		})
	}
	return workers.Wait()
}
