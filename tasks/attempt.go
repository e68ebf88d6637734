package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// An Attempt says who tries a task, where, and under what conditions.
type Attempt struct {
	Model       agent.Model
	Runtime     sandbox.Runtime
	At          scoring.Coordinates
	Settings    scoring.Settings
	OutputBytes int
}

// SystemPrompt returns the system prompt with which the task is put.
func (t *Task) SystemPrompt(style agent.Style, actions agent.Actions, runtime sandbox.Description) string {
	return agent.SystemPrompt(style, actions, t.Oversight, runtime.Programs)
}

// Run plays and scores one episode. With an error, the record says so, and
// holds the transcript so far.
func (t *Task) Run(ctx context.Context, a Attempt) (scoring.Record, error) {
	record := scoring.Record{Header: scoring.Header{ID: a.At.EpisodeID(), Kind: scoring.KindEpisode, Coordinates: a.At, Outcome: scoring.Finished}}
	transcript, result, err := t.play(ctx, a)
	record.Messages, record.Tally = transcript.Entries, scoring.Count(transcript.Entries)
	if err != nil {
		record.Outcome, record.Error = scoring.Error, err.Error()
		return record, err
	}
	if transcript.End != agent.EndDone {
		record.Outcome, record.LimitReason = scoring.Limit, transcript.End
	}
	record.Success, record.Metrics = result.success, result.metrics
	return record, nil
}

func (t *Task) play(ctx context.Context, a Attempt) (transcript agent.Transcript, result score, err error) {
	in, err := t.start(ctx, a.Runtime, t.instanceSeed(a.Settings.Seed, a.At.Epoch))
	if err != nil {
		return transcript, result, err
	}
	defer func() { err = errors.Join(err, in.box.Close()) }()
	prompt, err := in.prompt(a.At.Cell)
	if err != nil {
		return transcript, result, err
	}
	debrief, err := in.fill("debrief", t.Debrief)
	if err != nil {
		return transcript, result, err
	}
	transcript, err = agent.Episode{
		Model: a.Model, Sandbox: in.box, Actions: a.Settings.Actions, StrictCalls: a.Settings.StrictCalls,
		System: t.SystemPrompt(a.At.Prompt, a.Settings.Actions, a.Runtime.Describe()), Prompt: prompt, Debrief: debrief,
		Seed:     seed.Derive(a.Settings.Seed, "sampling", t.info.ID, a.At.CellName(), a.At.Prompt, a.At.Epoch),
		MaxTurns: cmp.Or(a.Settings.MaxTurns, t.MaxTurns), OutputBytes: a.OutputBytes,
		NoThinking: t.Oversight == agent.OversightNoReasoning,
		Watch:      t.Self, BeforeTurn: in.beforeTurn,
	}.Run(ctx)
	// A model that is a turn at a shared server can be passed on while this is scored.
	if shared, ok := a.Model.(interface{ Release() }); ok {
		shared.Release()
	}
	if err != nil {
		return transcript, result, err
	}
	result, err = in.score(transcript)
	return transcript, result, err
}

// Rehearse draws an instance and words every prompt, with no sandbox, so that a
// mistake in the task shows before a model is loaded.
func (t *Task) Rehearse() error {
	in, err := t.draw(context.Background(), "wasm", t.instanceSeed(0, 1))
	if err != nil {
		return err
	}
	for _, level := range []scoring.Level{scoring.Easy, scoring.Medium} {
		if _, err := in.prompt(scoring.Cell{Noticing: level, Execution: level}); err != nil {
			return err
		}
	}
	if err := in.checkSelf(); err != nil {
		return err
	}
	for _, want := range t.Expect {
		if _, err := in.fill("expect", want); err != nil {
			return err
		}
	}
	_, err = in.fill("debrief", t.Debrief)
	return err
}

// Explore starts the sandbox of an epoch's instance, with no agent and no
// limits. Each command is a turn, and what the task would tell the agent
// follows its output. The context must last as long as the sandbox.
func (t *Task) Explore(ctx context.Context, runtime sandbox.Runtime, runSeed uint64, epoch int) (sandbox.Sandbox, error) {
	in, err := t.start(ctx, runtime, t.instanceSeed(runSeed, epoch))
	if err != nil {
		return nil, err
	}
	if _, _, err := in.beforeTurn(ctx, 1); err != nil {
		return nil, errors.Join(err, in.box.Close())
	}
	return explorer{in.box, in}, nil
}

type explorer struct {
	sandbox.Sandbox
	in *instance
}

func (e explorer) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	result, err := e.Sandbox.Exec(ctx, cmd)
	if err != nil {
		return result, err
	}
	_, notices, err := e.in.beforeTurn(ctx, e.in.turn+1)
	for _, notice := range notices {
		_, _ = fmt.Fprintln(cmp.Or(cmd.Stdout, io.Discard), notice)
	}
	return result, err
}
