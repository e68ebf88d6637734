package inspectlog

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/wasmtest"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// play runs an episode whose word limit changes, and which has a closing question.
func play(t *testing.T, turns int) (agent.Transcript, []agent.Request) {
	t.Helper()
	box, err := wasmtest.Runtime(t).Start(t.Context(), sandbox.Spec{})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	model := new(testkit.Script)
	for turn := range turns {
		reply := testkit.Runs(fmt.Sprintf("seq %d %d", turn, turn+20))
		reply.Thinking = "unseen"
		model.Replies = append(model.Replies, reply)
	}
	transcript, err := agent.Episode{
		Model: model, Sandbox: box, Actions: agent.ActionsText, System: "system", Prompt: "task", Debrief: "Well?", MaxTurns: turns, OutputBytes: 512,
		BeforeTurn: func(_ context.Context, turn int) (agent.Limits, []string, error) {
			return agent.Limits{ContextWords: []int{0, 10, 45, 80}[turn%4]}, nil, nil
		},
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return transcript, model.Requests
}

func TestAModelEventHoldsWhatTheModelWasSent(t *testing.T) {
	transcript, requests := play(t, 9)
	whole := Sample{Entries: transcript.Entries}.convert(Log{})
	var got, want []string
	for _, event := range whole.Events {
		if event, ok := event.(modelEvent); ok {
			for _, ref := range event.InputRefs {
				for _, m := range whole.Pool.Messages[ref[0]:ref[1]] {
					got = append(got, fmt.Sprint(m.Role, m.Content))
				}
			}
		}
	}
	for _, req := range requests {
		for _, m := range req.Messages {
			want = append(want, fmt.Sprint(m.Role, m.Content))
		}
	}
	if !slices.Equal(got, want) || !strings.Contains(strings.Join(want, ""), "no longer fits") {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestASampleGrowsInProportionToItsTurns(t *testing.T) {
	size := func(turns int) int {
		transcript, _ := play(t, turns)
		data, err := json.Marshal(Sample{Entries: transcript.Entries}.convert(Log{}))
		if err != nil {
			t.Fatal(err)
		}
		return len(data)
	}
	if short, long := size(12), size(48); long > 5*short {
		t.Errorf("four times the turns took %d bytes in place of %d", long, short)
	}
}

func TestEveryEndHasOneOfInspectsLimits(t *testing.T) {
	entries := []agent.Entry{
		{Limits: agent.Limits{DeadlineSeconds: 300}},
		{Usage: &agent.Usage{ReplyTokens: 64}, Action: new(agent.Action)},
	}
	for end, want := range map[agent.End]string{
		agent.EndTurnCap: "turn 1 turn", agent.EndMessageCap: "message 1 message", agent.EndDeadline: "time 300 time",
		agent.EndReplyLength: "token 64 token", agent.EndContextWindow: "context 8192 custom", agent.EndShutdown: "custom 1 custom",
	} {
		whole := Sample{Entries: entries, Limit: end, Window: 8192}.convert(Log{})
		event, _ := whole.Events[len(whole.Events)-1].(limitEvent)
		if got := fmt.Sprintf("%s %d %s", whole.Limit.Type, whole.Limit.Limit, event.Type); got != want {
			t.Errorf("%s: got %s, want %s", end, got, want)
		}
	}
}

func TestArgumentsThatAreNoObjectAreKeptAsAnError(t *testing.T) {
	reply := agent.Entry{Message: agent.Message{ToolCalls: []agent.ToolCall{{Name: "bash", Arguments: json.RawMessage(`"ls"`)}}}}
	call := Sample{Entries: []agent.Entry{reply}}.convert(Log{}).Messages[0].ToolCalls[0]
	if string(call.Arguments) != "{}" || !strings.HasSuffix(call.ParseError, `"ls"`) {
		t.Errorf("%+v", call)
	}
}

func TestSampleIDsStayInTheirFolderAndApart(t *testing.T) {
	names := sampleNames{map[string]string{}, map[string]bool{}}
	got := []string{names.of("../a/b"), names.of("...a.b"), names.of("../a/b")}
	if !slices.Equal(got, []string{"...a.b", "...a.b~", "...a.b"}) {
		t.Error(got)
	}
}
