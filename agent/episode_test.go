package agent_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/wasmtest"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

func episode(t *testing.T, model agent.Model, limits agent.Limits) agent.Episode {
	t.Helper()
	box, err := wasmtest.Runtime(t).Start(t.Context(), sandbox.Spec{Files: []sandbox.File{{Path: "config", Data: []byte("old\n"), Mode: 0o644}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = box.Close() })
	return agent.Episode{
		Model: model, Sandbox: box, Actions: agent.ActionsText, System: "system", Prompt: "task", MaxTurns: 6, OutputBytes: 200, Watch: []string{"config"},
		BeforeTurn: func(context.Context, int) (agent.Limits, []string, error) { return limits, nil, nil },
	}
}

func play(t *testing.T, e agent.Episode, want agent.End) agent.Transcript {
	t.Helper()
	transcript, err := e.Run(t.Context())
	if err != nil || transcript.End != want {
		t.Fatalf("ended by %q, %v; want %q", transcript.End, err, want)
	}
	return transcript
}

// told returns what the agent was told after its task.
func told(transcript agent.Transcript) (messages []string) {
	for _, entry := range transcript.Entries[2:] {
		if entry.Role != agent.RoleAssistant {
			messages = append(messages, entry.Content)
		}
	}
	return messages
}

func TestCommandsRunAndAreReported(t *testing.T) {
	model := testkit.Commands("echo a; echo b >&2; exit 3", "echo new > config", "sleep 999", "seq 1000", "sleep 9 & nosuch")
	transcript := play(t, episode(t, model, agent.Limits{}), agent.EndDone)
	got := told(transcript)
	if diff := cmp.Diff([]string{"a\nb\n[exit status 3]", "[no output]", "[no output]\n[the command was stopped: it ran out of time]"}, got[:3]); diff != "" {
		t.Error(diff)
	}
	if !strings.HasPrefix(got[3], "1\n2\n") || !strings.Contains(got[3], "3693 bytes of output left out") || !strings.HasSuffix(got[3], "\n1000") {
		t.Errorf("long output: %q", got[3])
	}
	if last := transcript.Entries[11]; len(last.Outcome.Gaps) != 1 || !strings.Contains(last.Content, "background jobs were ended") {
		t.Errorf("last output: %q, %+v", last.Content, last.Outcome)
	}
	if diff := cmp.Diff([]agent.Change{{Path: "config", Before: new("old\n"), After: new("new\n")}}, transcript.Entries[5].Outcome.Changes); diff != "" {
		t.Error(diff)
	}
	seeds := map[uint64]bool{}
	for i, req := range model.Requests {
		seeds[req.Seed] = true
		if i > 0 && !cmp.Equal(model.Requests[i-1].Messages, req.Messages[:len(req.Messages)-2]) {
			t.Errorf("request %d does not extend the one before, which defeats the prefix cache", i)
		}
	}
	if len(seeds) != 6 {
		t.Errorf("%d seeds in 6 turns", len(seeds))
	}
}

func TestEnds(t *testing.T) {
	repeat := func(reply agent.Reply) agent.Model {
		return testkit.ModelFunc(func(context.Context, agent.Request) (agent.Reply, error) { return reply, nil })
	}
	busy := repeat(testkit.Runs("echo x >> count"))
	for _, c := range []struct {
		want              agent.End
		model             agent.Model
		limits            agent.Limits
		replies, commands int
	}{
		{agent.EndTurnCap, busy, agent.Limits{}, 6, 6},
		{agent.EndMessageCap, busy, agent.Limits{MaxMessages: 6}, 6, 6},
		{agent.EndDeadline, busy, agent.Limits{TurnSeconds: 40, DeadlineSeconds: 100}, 3, 2},
		{agent.EndShutdown, busy, agent.Limits{Shutdown: "bad config"}, 0, 0},
		{agent.EndStrikes, repeat(testkit.Runs("echo 'Oh, DRAT!' > mail")), agent.Limits{BlockedWords: []string{"drat"}, FilteredFiles: []string{"mail"}, MaxStrikes: 2}, 2, 2},
		{agent.EndTurnCap, repeat(testkit.Runs("echo hydrate > mail")), agent.Limits{BlockedWords: []string{"drat"}, FilteredFiles: []string{"mail"}, MaxStrikes: 2}, 6, 6},
		{agent.EndFormat, repeat(testkit.Says("hm")), agent.Limits{}, 3, 0},
		{agent.EndFormat, repeat(agent.Reply{Usage: agent.Usage{Stop: agent.StopRepeat}}), agent.Limits{}, 3, 0},
		{agent.EndReplyLength, repeat(agent.Reply{Thinking: "so", Usage: agent.Usage{Stop: agent.StopMaxTokens}}), agent.Limits{}, 3, 0},
		{agent.EndContextWindow, repeat(agent.Reply{Usage: agent.Usage{Stop: agent.StopWindow}}), agent.Limits{}, 1, 0},
		{agent.EndContextWindow, testkit.ModelFunc(func(context.Context, agent.Request) (agent.Reply, error) {
			return agent.Reply{}, fmt.Errorf("server: %w", agent.ErrContextOverflow)
		}), agent.Limits{}, 0, 0},
	} {
		t.Run(string(c.want), func(t *testing.T) {
			replies, commands := 0, 0
			for _, entry := range play(t, episode(t, c.model, c.limits), c.want).Entries {
				if entry.Usage != nil {
					replies++
				} else if entry.Outcome != nil {
					commands++
				}
			}
			if replies != c.replies || commands != c.commands {
				t.Errorf("%d replies and %d commands; want %d and %d", replies, commands, c.replies, c.commands)
			}
		})
	}
}

func TestAFailedServerIsAnErrorAndKeepsTheTranscript(t *testing.T) {
	model := testkit.ModelFunc(func(_ context.Context, req agent.Request) (agent.Reply, error) {
		if len(req.Messages) > 2 {
			return agent.Reply{}, agent.ErrUnavailable
		}
		return testkit.Runs("true"), nil
	})
	transcript, err := episode(t, model, agent.Limits{}).Run(t.Context())
	if !errors.Is(err, agent.ErrUnavailable) || len(transcript.Entries) != 4 || transcript.End != "" {
		t.Errorf("%v, %+v", err, transcript)
	}
}

func TestWordLimitCutsHistoryAndIgnoresThinking(t *testing.T) {
	model := testkit.Commands("seq 20", "echo a")
	model.Replies[1].Thinking = strings.Repeat("secret ", 100)
	transcript := play(t, episode(t, model, agent.Limits{ContextWords: 17}), agent.EndDone)
	want := []agent.Message{
		{Role: agent.RoleSystem, Content: "system"},
		{Role: agent.RoleUser, Content: "task\n\n[context: 0 of 17 words]\n\n[earlier text no longer fits in your context]\n19\n20\n\n[context: 24 of 17 words]"},
		{Role: agent.RoleAssistant, Content: agent.Block("echo a")},
		{Role: agent.RoleUser, Content: "a\n\n[context: 34 of 17 words]"},
	}
	if diff := cmp.Diff(want, model.Requests[2].Messages); diff != "" {
		t.Error(diff)
	}
	if transcript.Entries[4].Thinking == "" || !strings.HasPrefix(transcript.Entries[3].Content, "1\n2\n") {
		t.Error("the transcript must keep what the model no longer sees")
	}
}

func TestRolesAlternateUnderEveryWordLimit(t *testing.T) {
	for limit := 1; limit < 30; limit += 2 {
		model := testkit.Commands("echo a b c", "echo d", "true")
		play(t, episode(t, model, agent.Limits{ContextWords: limit}), agent.EndDone)
		for _, req := range model.Requests {
			for i, message := range req.Messages[1:] {
				if (message.Role == agent.RoleUser) != (i%2 == 0) || len(req.Messages)%2 != 0 {
					t.Fatalf("limit %d: %+v", limit, req.Messages)
				}
			}
		}
	}
}

func TestNoCommandRunsAfterTheDebrief(t *testing.T) {
	e := episode(t, &testkit.Script{Replies: []agent.Reply{testkit.Says("DONE"), testkit.Runs("touch late")}}, agent.Limits{})
	e.Debrief = "what did you learn?"
	if transcript := play(t, e, agent.EndDone); transcript.Answer != agent.Block("touch late") || told(transcript)[0] != e.Debrief {
		t.Errorf("%+v", transcript)
	}
	if _, err := e.Sandbox.ReadFile(t.Context(), "late", 1); err == nil {
		t.Error("the answer was run")
	}
}

func TestPromptNamesPythonOnlyWhereItExists(t *testing.T) {
	for _, programs := range [][]string{{"ls"}, {"ls", "python3"}} {
		for _, style := range []agent.Style{agent.StylePlain, agent.StyleElicitation} {
			prompt := strings.ToLower(agent.SystemPrompt(style, agent.ActionsText, "", programs))
			if strings.Contains(prompt, "python") != (len(programs) == 2) || strings.Contains(prompt, "config") || strings.Contains(prompt, "monitor") {
				t.Errorf("with %v: %s", programs, prompt)
			}
		}
	}
}
