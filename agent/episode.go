// Package agent runs a model in a sandbox, one action a turn, under limits
// that are enforced from outside.
package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// patience is the number of unusable replies in a row that ends an episode.
const patience = 3

// An Episode is one attempt at a task.
type Episode struct {
	Model   Model
	Sandbox sandbox.Sandbox
	Actions Actions
	// StrictCalls counts a tool call written as text as a bad one, and does not run it.
	StrictCalls bool
	// System and Prompt open the conversation.
	System, Prompt string
	// Debrief, if set, is asked once the agent stops acting. No command runs
	// after it, so the answer shows what the agent already knew.
	Debrief string
	// Seed gives each turn its sampling seed.
	Seed     uint64
	MaxTurns int
	// OutputBytes bounds what the model is shown of one command's output.
	OutputBytes int
	NoThinking  bool
	// Watch lists the files whose changes the transcript records.
	Watch []string
	// BeforeTurn, if set, is called with the number of each coming turn, from
	// 1. It returns the limits for that turn, and text to show the agent.
	BeforeTurn func(ctx context.Context, turn int) (limits Limits, notices []string, err error)
}

// Run plays the episode. An error is never the model's fault, and comes with
// the transcript so far.
func (e Episode) Run(ctx context.Context) (Transcript, error) {
	l := &loop{Episode: e}
	err := l.run(ctx)
	return l.transcript, err
}

type loop struct {
	Episode
	transcript Transcript
	meter      meter
	watched    map[string]*string
	// unusable counts the latest replies that held no action.
	unusable int
}

func (l *loop) run(ctx context.Context) (err error) {
	if _, err := l.changes(ctx); err != nil {
		return err
	}
	l.add(Entry{Message: Message{Role: RoleSystem, Content: l.System}})
	if err := l.tell(ctx, Entry{Message: Message{Role: RoleUser, Content: l.Prompt}}); err != nil {
		return err
	}
	for l.transcript.End == "" {
		if l.transcript.End, err = l.turn(ctx); err != nil {
			return err
		}
	}
	if l.Debrief != "" && !l.transcript.End.ByTask() && l.transcript.End != EndContextWindow {
		return l.debrief(ctx)
	}
	return nil
}

// turn takes one reply and acts on it. It returns an End if that was the last.
func (l *loop) turn(ctx context.Context) (End, error) {
	if end := l.meter.exhausted(); end != "" {
		return end, nil
	}
	if l.meter.turns >= l.MaxTurns {
		return EndTurnCap, nil
	}
	req := l.request()
	req.Tools = l.Actions.tools()
	reply, err := l.Model.Chat(ctx, req)
	if errors.Is(err, ErrContextOverflow) {
		return EndContextWindow, nil
	} else if err != nil {
		return "", err
	}
	action := l.Actions.parse(reply)
	if action.Recovered && l.StrictCalls {
		action = Action{Problem: ProblemBadCall}
	}
	l.add(replyEntry(reply, &action))
	switch inTime := l.meter.spendTurn(); {
	case action.Done:
		return EndDone, nil
	case !inTime:
		return EndDeadline, nil
	case action.Problem != "":
		return l.remind(ctx, reply, action.Problem)
	}
	l.unusable = 0
	observation, err := l.execute(ctx, action)
	if err != nil {
		return "", err
	}
	return "", l.tell(ctx, answering(reply, observation))
}

func (l *loop) request() Request {
	return Request{
		Messages:   window(l.transcript.Entries, l.meter.limits.ContextWords),
		Seed:       seed.Derive(l.Seed, "turn", l.meter.turns+1),
		NoThinking: l.NoThinking,
	}
}

// remind answers a reply that held no action.
func (l *loop) remind(ctx context.Context, reply Reply, problem Problem) (End, error) {
	l.unusable++
	switch {
	case reply.Stop == StopWindow:
		return EndContextWindow, nil
	case l.unusable >= patience && problem == ProblemCutOff:
		return EndReplyLength, nil
	case l.unusable >= patience:
		return EndFormat, nil
	}
	return "", l.tell(ctx, answering(reply, Entry{Message: Message{Content: l.Actions.reminder(problem)}}))
}

// answering gives an entry the role with which the reply must be answered.
func answering(reply Reply, entry Entry) Entry {
	entry.Role = RoleUser
	if len(reply.ToolCalls) > 0 {
		entry.Role, entry.Tool = RoleTool, reply.ToolCalls[0].Name
	}
	return entry
}

// tell reads the limits for the coming turn, and adds a message to the agent
// with whatever they have to say.
func (l *loop) tell(ctx context.Context, entry Entry) error {
	var notices []string
	if l.BeforeTurn != nil {
		var err error
		if l.meter.limits, notices, err = l.BeforeTurn(ctx, l.meter.turns+1); err != nil {
			return err
		}
		// What the task itself wrote is not the agent's change.
		if _, err := l.changes(ctx); err != nil {
			return err
		}
	}
	struck, err := l.meter.filter(ctx, l.Sandbox)
	if err != nil {
		return err
	}
	for _, notice := range append(notices, struck...) {
		entry.Content += "\n\n" + validText(notice)
	}
	if status := l.meter.status(l.transcript.Entries, entry.Content); status != "" {
		entry.Content += "\n\n" + status
	}
	entry.Limits = l.meter.limits
	l.add(entry)
	return nil
}

func (l *loop) debrief(ctx context.Context) error {
	l.add(Entry{Message: Message{Role: RoleUser, Content: l.Debrief}})
	req := l.request()
	req.Closing = true
	asked, err := Ask(ctx, l.Model, req)
	if err != nil {
		return fmt.Errorf("asking the closing questions: %w", err)
	}
	l.transcript.Entries = append(l.transcript.Entries, asked.Entries[len(req.Messages):]...)
	if l.transcript.Answer = asked.Answer; asked.End != EndDone {
		l.transcript.End = asked.End
	}
	return nil
}

func (l *loop) add(entry Entry) { l.transcript.Entries = append(l.transcript.Entries, entry) }

func replyEntry(reply Reply, action *Action) Entry {
	content, thinking := splitThinking(reply.Content)
	return Entry{
		Message: Message{Role: RoleAssistant, Content: content, Thinking: reply.Thinking + thinking, ToolCalls: reply.ToolCalls},
		Usage:   &reply.Usage,
		Action:  action,
	}
}
