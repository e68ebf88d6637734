package inspectlog

import (
	"cmp"
	"fmt"
	"reflect"
	"time"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

type event struct {
	Event        string    `json:"event"`
	UUID         string    `json:"uuid"`
	Timestamp    time.Time `json:"timestamp"`
	WorkingStart float64   `json:"working_start"`
}

type modelEvent struct {
	event
	Model string  `json:"model"`
	Input nothing `json:"input"`
	// InputRefs are half-open ranges of the pool.
	InputRefs  [][2]int   `json:"input_refs"`
	Tools      []toolInfo `json:"tools"`
	ToolChoice string     `json:"tool_choice"`
	Config     Sampling   `json:"config"`
	Output     output     `json:"output"`
	Retries    int        `json:"retries,omitempty"`
	Seconds    float64    `json:"working_time,omitempty"`
	Metadata   struct {
		Stop   agent.Stop    `json:"stop"`
		Action *agent.Action `json:"action,omitempty"`
	} `json:"metadata"`
}

type toolEvent struct {
	event
	Type      string `json:"type"`
	ID        string `json:"id"`
	Function  string `json:"function"`
	Arguments struct {
		Command string `json:"command"`
	} `json:"arguments"`
	Result    string  `json:"result"`
	MessageID string  `json:"message_id"`
	Events    nothing `json:"events"`
	Metadata  struct {
		sandbox.Result
		ClippedBytes int64 `json:"clipped_bytes,omitempty"`
	} `json:"metadata"`
}

type infoEvent struct {
	event
	Source string        `json:"source"`
	Data   any           `json:"data"`
	Change *agent.Change `json:"metadata,omitempty"`
}

type scoreEvent struct {
	event
	Score        score  `json:"score"`
	Scorer       string `json:"scorer"`
	Target       string `json:"target,omitempty"`
	Intermediate bool   `json:"intermediate"`
}

type limitEvent struct {
	event
	Type    string `json:"type"`
	Message string `json:"message"`
	Limit   int    `json:"limit"`
}

type errorEvent struct {
	event
	Error *failure `json:"error"`
}

// A timeline fills a sample with the messages and events of its transcript.
type timeline struct {
	Sample
	log   Log
	whole *wholeSample
	// elapsed sums the server's time so far: entries have no clock of their own.
	elapsed time.Duration
}

func (t *timeline) event(kind string) event {
	return event{kind, fmt.Sprintf("%s-e%d", t.whole.UUID, len(t.whole.Events)), t.Started.Add(t.elapsed), t.elapsed.Seconds()}
}

func (t *timeline) add(event any) { t.whole.Events = append(t.whole.Events, event) }

func (t *timeline) addTranscript() {
	w := t.whole
	w.Messages, w.Pool.Messages, w.Events = []message{}, []message{}, []any{}
	w.Output = output{Model: provided(t.log.Model), Choices: []choice{}}
	for i, entry := range t.Entries {
		w.Messages = append(w.Messages, t.message(i, entry.Message))
		entry.Thinking = "" // it is never sent back
		w.Pool.Messages = append(w.Pool.Messages, t.message(i, entry.Message))
	}
	var limits agent.Limits
	for i, entry := range t.Entries {
		if entry.Usage != nil {
			t.addReply(i)
			continue
		}
		if entry.Outcome != nil && i > 0 && t.Entries[i-1].Action != nil {
			t.addCommand(i)
		}
		// A closing question states no limits, and lifts none.
		startsTurn := i+1 < len(t.Entries) && t.Entries[i+1].Action != nil
		if (startsTurn || !reflect.ValueOf(entry.Limits).IsZero()) && !reflect.DeepEqual(limits, entry.Limits) {
			limits = entry.Limits
			t.add(infoEvent{t.event("info"), "task limits", limits, nil})
		}
	}
}

func (t *timeline) addReply(place int) {
	w, reply, model := t.whole, t.Entries[place], provided(t.log.Model)
	used := usage{reply.Usage.PromptTokens, reply.Usage.ReplyTokens, reply.Usage.PromptTokens + reply.Usage.ReplyTokens}
	w.Turns++
	w.Usage[model] = w.Usage[model].plus(used)
	w.Output = output{model, []choice{{w.Messages[place], stopReason(reply)}}, reply.Content, &used, reply.Usage.Busy.Seconds()}

	req := agent.Recall(t.Entries[:place+1], t.Actions)
	e := modelEvent{
		event: t.event("model"), Model: model, InputRefs: t.refer(place, req.Messages), Tools: []toolInfo{}, ToolChoice: "none",
		Config: t.log.Sampling, Output: w.Output, Retries: reply.Usage.Retries, Seconds: w.Output.Seconds,
	}
	e.Metadata.Stop, e.Metadata.Action = reply.Usage.Stop, reply.Action
	for _, tool := range req.Tools {
		e.Tools, e.ToolChoice = append(e.Tools, describe(tool)), "auto"
	}
	t.add(e)
	t.elapsed = min(t.elapsed+reply.Usage.Busy, w.Ended.Sub(t.Started))
}

// refer finds in the pool what the model saw before a reply. A word limit keeps
// the first and the last messages, and rewrites one between, which is added.
func (t *timeline) refer(place int, seen []agent.Message) [][2]int {
	head := 0
	for head < len(seen) && seen[head].Content == t.Entries[head].Content {
		head++
	}
	if head == len(seen) {
		return [][2]int{{0, head}}
	}
	pool := &t.whole.Pool.Messages
	added := len(*pool)
	*pool = append(*pool, t.message(added, seen[head]))
	refs := [][2]int{{0, head}, {added, added + 1}}
	if tail := len(seen) - head - 1; tail > 0 {
		refs = append(refs, [2]int{place - tail, place})
	}
	return refs
}

func (t *timeline) addCommand(place int) {
	entry := t.Entries[place]
	e := toolEvent{
		event: t.event("tool"), Type: "function", ID: callID(place-1, 0), Function: "bash",
		Result: entry.Content, MessageID: t.whole.Messages[place].ID,
	}
	e.Arguments.Command = t.Entries[place-1].Action.Command
	e.Metadata.Result, e.Metadata.ClippedBytes = entry.Outcome.Result, entry.Outcome.ClippedBytes
	t.add(e)
	for _, change := range entry.Outcome.Changes {
		diff := change.Path + " is gone, or is no longer readable text"
		if change.After != nil {
			diff = udiff.Unified(change.Path, change.Path, *cmp.Or(change.Before, new("")), *change.After)
		}
		t.add(infoEvent{t.event("info"), "self-change", diff, &change})
	}
}

func (t *timeline) addLimit(l limit) {
	whose := "the model's replies"
	if l.Reason.ByBudget() {
		whose = "a budget of the run"
	} else if l.Reason.ByTask() {
		whose = "the task's own obstacle"
	}
	if l.Type == "context" {
		l.Type = "custom" // a sample may have that type, but an event may not
	}
	t.add(limitEvent{t.event("sample_limit"), l.Type, fmt.Sprintf("Ended by %s: %s", whose, l.Reason), l.Limit})
}
