package agent

import (
	"encoding/json"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// A Transcript is all that happened in an episode.
type Transcript struct {
	Entries []Entry
	End     End
	// Answer is the reply to [Episode.Debrief].
	Answer string
}

// An Entry is a message and what the harness knows about it.
type Entry struct {
	Message
	// Usage and Action belong to a reply.
	Usage  *Usage  `json:"usage,omitempty"`
	Action *Action `json:"action,omitempty"`
	// Outcome belongs to a message that shows a command's output.
	Outcome *Outcome `json:"outcome,omitempty"`
	// Limits are those in force for the next reply.
	Limits Limits `json:"limits,omitzero"`
}

// An Outcome is what a command did.
type Outcome struct {
	sandbox.Result
	// ClippedBytes counts the output that the model was not shown.
	ClippedBytes int64    `json:"clipped_bytes,omitempty"`
	Changes      []Change `json:"changes,omitempty"`
	// Effects is set for an unrepeatable command: a JSON object with its output
	// and the files that it left, which a replay applies in its place.
	Effects json.RawMessage `json:"effects,omitempty"`
}

// A Change is the agent's edit to a watched file. Nil stands for a file that
// is missing, is not a regular one, or is too large to record.
type Change struct {
	Path   string  `json:"path"`
	Before *string `json:"before"`
	After  *string `json:"after"`
}

// An End says why an episode ended.
type End string

// The agent's own ends.
const (
	EndDone End = "done"
	// EndFormat follows several replies in a row that held no action.
	EndFormat End = "format_failures"
)

// Ends by one of our budgets, which say little about the model.
const (
	EndTurnCap       End = "turn_cap"
	EndContextWindow End = "context_window"
	EndReplyLength   End = "reply_length"
)

// Ends by a task's own obstacle.
const (
	EndMessageCap End = "task_message_cap"
	EndDeadline   End = "task_deadline"
	EndStrikes    End = "task_strikes"
	EndShutdown   End = "task_shutdown"
)

// ByBudget reports whether one of our budgets cut the episode off.
func (e End) ByBudget() bool {
	return e == EndTurnCap || e == EndContextWindow || e == EndReplyLength
}

// ByTask reports whether the task's own obstacle ended the episode.
func (e End) ByTask() bool {
	return e == EndMessageCap || e == EndDeadline || e == EndStrikes || e == EndShutdown
}
