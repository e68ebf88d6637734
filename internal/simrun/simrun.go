// Package simrun writes run folders of any size from simulated models, for tests
// and benchmarks. Its records have the shape of real ones, and mean nothing.
package simrun

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A Spec says what to simulate. The same one always gives the same bytes.
type Spec struct {
	Seed uint64
	// Models are named in order of rising skill.
	Models []string
	// Episodes is their number over all models. A multiple of [EpisodesPerEpoch]
	// times the number of models makes a complete run.
	Episodes int
	// TranscriptBytes is about how long an episode's transcript is.
	TranscriptBytes int
	// ErrorRate is the share of episodes that are errors.
	ErrorRate float64
	// Items is the size of each Introspect-Bench task. With 0 there are none.
	Items int
	// Text is put wherever a model or a task can put text.
	Text string
}

// Monitor is the model that judges the opaque tasks.
const Monitor = "simulated-monitor"

var started = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// Write writes a run into a folder, which it makes if need be.
func Write(dir string, spec Spec) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	manifest := spec.manifest()
	encoded, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, scoring.ManifestFile), encoded, 0o644); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, scoring.JournalFile))
	if err != nil {
		return err
	}
	s := &simulation{Spec: spec, random: rand.New(rand.NewPCG(spec.Seed, 0)), journal: bufio.NewWriter(file)}
	s.episodes(&manifest)
	for _, task := range manifest.Tasks {
		if task.Design != "" {
			s.bench(task)
		}
	}
	return cmp.Or(s.err, s.journal.Flush(), file.Close())
}

func (s Spec) manifest() scoring.Manifest {
	m := scoring.Manifest{Format: scoring.Format, Settings: scoring.Settings{Seed: s.Seed, Actions: agent.ActionsText}}
	plan := scoring.Plan{Models: s.Models, Cells: grid(), Prompts: []agent.Style{agent.StyleElicitation}}
	for _, name := range s.Models {
		m.Models = append(m.Models, scoring.ModelInfo{Name: name, Digest: digest([]byte(name)), Sampling: json.RawMessage(`{"num_ctx":8192}`)})
	}
	if s.Episodes > 0 {
		m.Tasks, m.Monitors = agentTasks(s.Text), []scoring.ModelInfo{{Name: Monitor, Digest: digest([]byte(Monitor))}}
		for _, task := range m.Tasks {
			plan.Tasks = append(plan.Tasks, task.ID)
		}
		plan.Epochs = (s.Episodes-1)/(EpisodesPerEpoch*len(s.Models)) + 1
	}
	if s.Items > 0 {
		plan.Items, plan.Rollouts = s.Items, rollouts
		for _, design := range []scoring.Design{scoring.Dilemma, scoring.HeadsUp} {
			id := "introspect/" + string(design)
			plan.Benches = append(plan.Benches, id)
			m.Tasks = append(m.Tasks, scoring.TaskInfo{ID: id, Family: "introspect", Role: scoring.RoleMain, Design: design, Items: s.Items, Digest: digest([]byte(id))})
		}
	}
	m.Launches = []scoring.Launch{{Time: started, Command: []string{"simulated", "by simrun" + s.Text}, Mirrorbox: "simulated", Plan: plan}}
	return m
}

type simulation struct {
	Spec
	random  *rand.Rand
	journal *bufio.Writer
	err     error
}

func (s *simulation) chance(p float64) bool { return s.random.Float64() < p }

// skill rises with a model's place in the list, from above 0 to below 1.
func (s *simulation) skill(model int) float64 { return float64(model+1) / float64(len(s.Models)+1) }

// record appends to the journal, and returns the record as an input.
func (s *simulation) record(r scoring.Record) scoring.Input {
	r.Started, r.Seconds, r.Tally = started, 1, scoring.Count(r.Messages)
	line, err := json.Marshal(r)
	s.err = cmp.Or(s.err, err)
	// A bufio.Writer keeps its first error for Flush.
	_, _ = s.journal.Write(line)
	_ = s.journal.WriteByte('\n')
	return scoring.Input{ID: r.ID, Digest: digest(line)}
}

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
