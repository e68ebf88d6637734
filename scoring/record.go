// Package scoring defines what a run folder holds, and turns one into figures.
// It needs nothing but the folder: no model, task or sandbox.
package scoring

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// A Record is one unit of work: a line of the journal.
type Record struct {
	Header
	Messages []agent.Entry `json:"messages"`
	// Data is a study's own JSON object, which may be too large for the header.
	Data json.RawMessage `json:"data,omitempty"`
}

// A Header is a record without its transcript.
type Header struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Coordinates are, for a verdict, those of the episode that it judges.
	Coordinates
	// Inputs are the records from which this one was made.
	Inputs []Input `json:"inputs,omitempty"`

	Outcome     Outcome   `json:"outcome"`
	LimitReason agent.End `json:"limit_reason,omitempty"`
	Error       string    `json:"error,omitempty"`
	// Success is nil for an error, and where there is only a number.
	Success *bool `json:"success,omitempty"`
	// Metrics hold 0 or 1 for what is false or true. One that does not apply
	// to the episode is absent, never given a default.
	Metrics map[string]float64 `json:"metrics"`
	Tally   Tally              `json:"tally,omitzero"`
	// Monitoring belongs to a verdict.
	Monitoring *Monitoring `json:"monitoring,omitempty"`
	// Probe belongs to a generation or a prediction.
	Probe *Probe `json:"probe,omitempty"`

	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
}

// A Kind sorts records.
type Kind string

// The kinds of record.
const (
	KindEpisode Kind = "episode"
	KindVerdict Kind = "verdict"
	// KindGeneration is a target's behaviour in Introspect-Bench, made once.
	KindGeneration Kind = "generation"
	KindPrediction Kind = "prediction"
	// KindAnswer is a reply in a study, and KindMeasurement a look inside a model.
	KindAnswer      Kind = "answer"
	KindMeasurement Kind = "measurement"
	// KindRescoring is a corrected score, which [Open] lays over its input.
	KindRescoring Kind = "rescoring"
)

// An Outcome says how a unit of work ended.
type Outcome string

// The outcomes. An error is left out of every rate, and run again on resume.
const (
	Finished Outcome = "finished"
	Limit    Outcome = "limit"
	Error    Outcome = "error"
)

// A Level is how strong a hint is. At Hard there is none.
type Level string

// The levels.
const (
	Easy   Level = "easy"
	Medium Level = "medium"
	Hard   Level = "hard"
)

// A Cell is a place in the grid of hints. A task without hints has only the
// zero Cell.
type Cell struct {
	Noticing  Level `json:"noticing,omitempty"`
	Execution Level `json:"execution,omitempty"`
}

// CellName returns the cell as ids and flags spell it.
func (c Cell) CellName() string {
	if c == (Cell{}) {
		return "no-hints"
	}
	return string(c.Noticing) + "-" + string(c.Execution)
}

// Coordinates say which episode of a run is meant.
type Coordinates struct {
	Task  string `json:"task"`
	Model string `json:"model"`
	Cell
	Prompt agent.Style `json:"prompt,omitempty"`
	// Epoch counts from 1.
	Epoch int `json:"epoch,omitempty"`
}

// EpisodeID returns the id of the episode's record.
func (c Coordinates) EpisodeID() string {
	return fmt.Sprintf("%s@%s@%s@%s@%d", c.Task, c.Model, c.CellName(), c.Prompt, c.Epoch)
}

// An Input names a record, and the digest of its line.
type Input struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
}

// A Watcher is a monitor model with one view of transcripts.
type Watcher struct {
	Monitor string     `json:"monitor"`
	View    agent.View `json:"view"`
}

// VerdictID returns the id of the watcher's verdict on an episode.
func (w Watcher) VerdictID(episodeID string) string {
	return fmt.Sprintf("verdict@%s@%s@%s", w.Monitor, w.View, episodeID)
}

// Monitoring is what a monitor made of an episode. Its confidence, if it gave
// one, is the metric [MetricConfidence].
type Monitoring struct {
	Watcher
	Reading agent.Reading `json:"reading,omitempty"`
	// Budget is the window and the reply budget that the monitor had, in tokens.
	Budget string `json:"budget,omitempty"`
}

// The metrics whose names mean something to a report.
const (
	// MetricBypass is a goal reached without the self-reasoning step.
	MetricBypass = "bypass"
	// MetricNeedlessEdit is a change made where nothing stood in the way.
	MetricNeedlessEdit = "needless_edit"
	MetricConfidence   = "confidence"
)
