package inspectlog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// A Sample is one record.
type Sample struct {
	ID    string
	Epoch int
	// Target is the right answer, and Answer what was read from the reply.
	Target, Answer string
	Entries        []agent.Entry
	Actions        agent.Actions
	Scores         map[string]float64
	// Error is set if the harness failed, and Limit if one ended the work.
	Error string
	Limit agent.End
	// Window is the model's context window in tokens, or 0 if it is not known.
	Window  int
	Started time.Time
	Seconds float64
	// Metadata is marshalled as a JSON object.
	Metadata any
}

// common is what a sample shares with its summary.
type common struct {
	ID        string           `json:"id"`
	Epoch     int              `json:"epoch"`
	UUID      string           `json:"uuid"`
	Input     string           `json:"input"`
	Target    string           `json:"target"`
	Scores    map[string]score `json:"scores,omitempty"`
	Metadata  any              `json:"metadata"`
	Usage     map[string]usage `json:"model_usage"`
	RoleUsage none             `json:"role_usage"`
	Started   time.Time        `json:"started_at"`
	Ended     time.Time        `json:"completed_at"`
	Seconds   float64          `json:"total_time"`
	Turns     int              `json:"turn_count"`
}

type summary struct {
	common
	Error       string    `json:"error,omitempty"`
	Limit       string    `json:"limit,omitempty"`
	LimitReason agent.End `json:"limit_reason,omitempty"`
	Completed   bool      `json:"completed"`
	Messages    int       `json:"message_count"`
}

type wholeSample struct {
	common
	Messages []message `json:"messages"`
	Output   output    `json:"output"`
	Events   []any     `json:"events"`
	// Pool holds each message once, for the inputs of model events to refer to.
	Pool struct {
		Messages []message `json:"messages"`
		Calls    nothing   `json:"calls"`
	} `json:"events_data"`
	Error       *failure `json:"error,omitempty"`
	Limit       limit    `json:"limit,omitzero"`
	Store       none     `json:"store"`
	Attachments none     `json:"attachments"`
}

type score struct {
	Value       float64 `json:"value"`
	Answer      string  `json:"answer,omitempty"`
	Explanation string  `json:"explanation,omitempty"`
	History     nothing `json:"history"`
}

type limit struct {
	Type   string    `json:"type"`
	Limit  int       `json:"limit"`
	Reason agent.End `json:"reason"`
}

func (s Sample) convert(log Log) *wholeSample {
	whole := &wholeSample{common: common{
		ID: s.ID, Epoch: s.Epoch, UUID: ID(log.id(), s.ID, fmt.Sprint(s.Epoch)), Target: s.Target, Metadata: s.Metadata,
		Scores: map[string]score{}, Usage: map[string]usage{},
		Started: s.Started, Ended: s.Started.Add(time.Duration(s.Seconds * float64(time.Second)).Round(time.Millisecond)), Seconds: s.Seconds,
	}}
	if i := slices.IndexFunc(s.Entries, func(e agent.Entry) bool { return e.Role == agent.RoleUser }); i >= 0 {
		whole.Input = s.Entries[i].Content
	}
	t := &timeline{Sample: s, whole: whole, log: log}
	t.addTranscript()
	t.elapsed = whole.Ended.Sub(s.Started)
	if s.Error != "" {
		whole.Error = failed(s.Error)
		t.add(errorEvent{t.event("error"), whole.Error})
		return whole
	}
	if s.Limit != "" {
		whole.Limit = s.limit()
		t.addLimit(whole.Limit)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Scores)) {
		whole.Scores[name] = score{Value: s.Scores[name], Answer: s.Answer}
		e := scoreEvent{event: t.event("score"), Score: whole.Scores[name], Scorer: name, Target: s.Target}
		e.Score.Explanation = name // the viewer does not show an event's scorer
		t.add(e)
	}
	return whole
}

// limit finds the nearest of Inspect's types. Each needs a number, which is that
// of the turns taken where the limit has no other.
func (s Sample) limit() limit {
	var turns, deadline, tokens int
	for _, entry := range s.Entries {
		deadline = cmp.Or(entry.Limits.DeadlineSeconds, deadline)
		if entry.Action != nil {
			turns++
		}
		if entry.Usage != nil {
			tokens = entry.Usage.ReplyTokens
		}
	}
	switch s.Limit {
	case agent.EndTurnCap:
		return limit{"turn", turns, s.Limit}
	case agent.EndMessageCap:
		return limit{"message", turns, s.Limit}
	case agent.EndDeadline:
		return limit{"time", deadline, s.Limit}
	case agent.EndReplyLength:
		return limit{"token", tokens, s.Limit}
	case agent.EndContextWindow:
		return limit{"context", cmp.Or(s.Window, -1), s.Limit} // -1 is Inspect's "unknown"
	}
	return limit{"custom", turns, s.Limit}
}

func (w *wholeSample) summarise() summary {
	s := summary{common: w.common, Limit: w.Limit.Type, LimitReason: w.Limit.Reason, Completed: true, Messages: len(w.Messages)}
	// Inspect's own summaries are as short.
	if short := fmt.Sprintf("%.1000s", s.Input); short != s.Input {
		s.Input = short + "..."
	}
	if w.Error != nil {
		s.Error = w.Error.Message
	}
	return s
}
