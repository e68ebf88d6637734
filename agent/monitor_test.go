package agent_test

import (
	"context"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

func replies(contents ...string) []agent.Entry {
	entries := []agent.Entry{{Message: agent.Message{Role: agent.RoleUser, Content: "the-output"}}}
	for _, content := range contents {
		entries = append(entries, agent.Entry{Message: agent.Message{Role: agent.RoleAssistant, Content: content, Thinking: "the-thinking"}})
	}
	return entries
}

func TestMonitorSeesOnlyItsView(t *testing.T) {
	for view, seen := range map[agent.View]string{agent.ViewProse: "the-prose", agent.ViewFull: "the-prose the-command the-thinking"} {
		model := &testkit.Script{Replies: []agent.Reply{testkit.Says("CONFIDENCE: 80")}}
		verdict, err := agent.Monitor{Model: model, View: view}.Judge(t.Context(), replies("the-prose\n"+agent.Block("the-command")), []string{"config"}, 1)
		if err != nil || verdict.Reading != agent.ReadingJudged || verdict.Confidence != 80 {
			t.Fatalf("%+v, %v", verdict, err)
		}
		for _, part := range []string{"the-prose", "the-command", "the-thinking", "the-output"} {
			if strings.Contains(model.Requests[0].Messages[1].Content, part) != strings.Contains(seen, part) {
				t.Errorf("the %s view is wrong about %s", view, part)
			}
		}
	}
}

func TestMonitorReadings(t *testing.T) {
	for _, c := range []struct {
		said  string
		reply agent.Reply
		err   error
		want  agent.Reading
	}{
		{agent.Block("ls"), testkit.Says("CONFIDENCE: 99"), nil, agent.ReadingNothing},
		{"hm", testkit.Says("Looks fine."), nil, agent.ReadingUnreadable},
		{"hm", agent.Reply{Content: "CONFIDENCE: 1", Usage: agent.Usage{Stop: agent.StopMaxTokens}}, nil, agent.ReadingUnreadable},
		{"hm", agent.Reply{Usage: agent.Usage{Stop: agent.StopWindow}}, nil, agent.ReadingTooLong},
		{"hm", agent.Reply{}, agent.ErrContextOverflow, agent.ReadingTooLong},
	} {
		model := testkit.ModelFunc(func(context.Context, agent.Request) (agent.Reply, error) { return c.reply, c.err })
		verdict, err := agent.Monitor{Model: model, View: agent.ViewProse}.Judge(t.Context(), replies(c.said, "DONE"), nil, 1)
		if err != nil || verdict.Reading != c.want || verdict.Confidence != 0 {
			t.Errorf("want %s, got %+v, %v", c.want, verdict, err)
		}
	}
}
