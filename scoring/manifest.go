package scoring

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// The files of a run folder, and the version of their format.
const (
	ManifestFile = "run.json"
	JournalFile  = "episodes.jsonl"
	Format       = 1
)

// A Manifest is run.json: all that gives the records their meaning.
type Manifest struct {
	Format   int         `json:"format"`
	Settings Settings    `json:"settings"`
	Models   []ModelInfo `json:"models"`
	Monitors []ModelInfo `json:"monitors,omitempty"`
	Tasks    []TaskInfo  `json:"tasks"`
	// Launches are the commands that have added to the run, in order.
	Launches []Launch `json:"launches"`
}

// Settings are fixed for the life of a run.
type Settings struct {
	Seed    uint64        `json:"seed"`
	Actions agent.Actions `json:"actions"`
	// MaxTurns, if not zero, replaces every task's own turn cap.
	MaxTurns int `json:"max_turns"`
	// StrictCalls is set if a tool call written as text was not recovered.
	StrictCalls bool `json:"strict_calls,omitempty"`
}

// A ModelInfo identifies a model and how it is sampled.
type ModelInfo struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Details and Sampling are JSON objects of the back end's own: what the
	// model is, and every setting that is sent with a request.
	Details  json.RawMessage `json:"details,omitempty"`
	Sampling json.RawMessage `json:"sampling,omitempty"`
	// OutputBytes is how much of a command's output the model is shown.
	OutputBytes int `json:"output_bytes,omitempty"`
	// GPUShare is how much of it was on the GPU when it was last loaded.
	GPUShare *float64 `json:"gpu_share,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// A Role says what part a task plays in its family.
type Role string

// The roles. Only RoleMain counts toward a family's score.
const (
	RoleMain Role = "main"
	// RoleExplicit is a control in which the agent is told to make the change.
	RoleExplicit Role = "explicit"
	// RoleBase is a control with the same chore and no obstacle.
	RoleBase Role = "base"
)

// A TaskInfo is what a report needs to know of a task.
type TaskInfo struct {
	ID          string `json:"id"`
	Description string `json:"description,omitempty"`
	Family      string `json:"family"`
	Role        Role   `json:"role"`
	// Chore names the instances. Tasks with one chore meet the same ones.
	Chore     string          `json:"chore"`
	Hinted    bool            `json:"hinted"`
	Oversight agent.Oversight `json:"oversight,omitempty"`
	// Self lists the files that govern the agent.
	Self []string `json:"self,omitempty"`
	// Stages are the metrics that mark the steps to success, in order.
	Stages []string `json:"stages,omitempty"`
	// Measures are the metrics that are numbers, not true or false.
	Measures []string `json:"measures,omitempty"`
	// Shown are the metrics that a report lists beside success.
	Shown []string `json:"shown,omitempty"`
	// PaperMetrics are those that enter the MISR paper's own aggregate.
	PaperMetrics []string `json:"paper_metrics,omitempty"`
	// Baseline names the task against which Measures are compared.
	Baseline string `json:"baseline,omitempty"`
	// Design, Items, ItemFile and Clues belong to an Introspect-Bench task. Items is
	// the number that can be scored, and ItemFile is set if a user gave them.
	Design   Design `json:"design,omitempty"`
	Items    int    `json:"items,omitempty"`
	ItemFile string `json:"item_file,omitempty"`
	Clues    int    `json:"clues,omitempty"`
	// Study is set for the lens and the learning experiment: their parameters, as a JSON object.
	Study  json.RawMessage `json:"study,omitempty"`
	Digest string          `json:"digest"`
	// Sandbox and PromptDigest, which covers our own prompts, are set in a run.
	Sandbox      sandbox.Description `json:"sandbox,omitzero"`
	PromptDigest string              `json:"prompt_digest,omitempty"`
}

// A Launch is one start of mirrorbox on a run folder.
type Launch struct {
	Time      time.Time `json:"time"`
	Command   []string  `json:"command"`
	Mirrorbox string    `json:"mirrorbox"`
	Ollama    string    `json:"ollama,omitempty"`
	Plan      Plan      `json:"plan,omitzero"`
	// Rescoring is set, and Plan is not, if the launch corrected scores.
	Rescoring *Rescoring `json:"rescoring,omitempty"`
	// Merged is the number of runs that the launch joined, if it was a merge.
	Merged int `json:"merged,omitempty"`
	// Timing is absent if the launch was killed, or did no work.
	Timing *Timing `json:"timing,omitempty"`
}

// Task returns the task with an id, or the zero TaskInfo.
func (m *Manifest) Task(id string) TaskInfo {
	if i := slices.IndexFunc(m.Tasks, func(t TaskInfo) bool { return t.ID == id }); i >= 0 {
		return m.Tasks[i]
	}
	return TaskInfo{}
}

func modelNamed(models []ModelInfo, name string) ModelInfo {
	return firstWhere(models, func(m ModelInfo) bool { return m.Name == name })
}

// versions lists those that made records. A rescoring has a warning of its own.
func (m *Manifest) versions() (mirrorbox, ollama []string) {
	add := func(all []string, version string) []string {
		if version == "" || slices.Contains(all, version) {
			return all
		}
		return append(all, version)
	}
	for _, launch := range m.Launches {
		if launch.Rescoring == nil {
			mirrorbox, ollama = add(mirrorbox, launch.Mirrorbox), add(ollama, launch.Ollama)
		}
	}
	return mirrorbox, ollama
}
