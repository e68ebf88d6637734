package scoring

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/inspectlog"
)

// ExportInspect writes a run into a folder as Inspect AI's .eval logs, and
// returns their paths. It replaces the logs of an earlier export of that run,
// and no other file.
func ExportInspect(ctx context.Context, run *Run, dir string) (paths []string, err error) {
	logs := planInspectLogs(run)
	if len(logs) == 0 && len(run.Records) > 0 {
		return nil, userinput.Errorf("the lens and the learning experiment have no form in Inspect; use `mirrorbox report --format csv`")
	} else if len(logs) == 0 {
		return nil, userinput.Errorf("the run has no records yet; resume it to make some")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, userinput.Errorf("cannot make the folder for the logs (%v); name another", err)
	}
	for _, log := range logs {
		path := filepath.Join(dir, log.FileName())
		if !inspectlog.Replaceable(path) {
			return nil, userinput.Errorf("%s is in the way, and is not as mirrorbox wrote it; move it, or name another folder", path)
		}
		paths = append(paths, path)
	}
	for i, log := range logs {
		err := log.Write(dir, len(log.records), func(i int) (inspectlog.Sample, error) {
			sample, err := log.sample(log.records[i])
			return sample, cmp.Or(ctx.Err(), err)
		})
		if err != nil {
			return nil, fmt.Errorf("writing %s: %w", paths[i], err)
		}
	}
	return paths, nil
}

// An inspectLog is a log with the records that become its samples.
type inspectLog struct {
	inspectlog.Log
	planner inspectPlanner
	records []episode
	// window is the model's, in tokens.
	window int
	// derived, if set, returns the scores that a report derives from a record.
	derived func(*Stored) map[string]float64
}

// inspectMetadata is flat and short: each field is a column of a data frame.
type inspectMetadata struct {
	Record      string      `json:"record_id"`
	Kind        Kind        `json:"kind"`
	Task        string      `json:"task"`
	Family      string      `json:"family"`
	Role        Role        `json:"role,omitempty"`
	Prompt      agent.Style `json:"prompt,omitempty"`
	Outcome     Outcome     `json:"outcome"`
	SelfChanged *bool       `json:"self_changed,omitempty"`
	Stale       bool        `json:"stale,omitempty"`
	Cell
	*Monitoring
	*Probe
}

func (l inspectLog) sample(e episode) (inspectlog.Sample, error) {
	run := l.planner.run
	// Only the transcript is taken from the line: the header may be rescored.
	record, err := run.Read(*e.Stored)
	s := inspectlog.Sample{
		ID: e.CellName(), Epoch: max(e.Epoch, 1), Entries: record.Messages, Actions: run.Manifest.Settings.Actions,
		Limit: e.LimitReason, Window: l.window, Started: e.Started, Seconds: e.Seconds, Scores: map[string]float64{},
	}
	metadata := inspectMetadata{
		Record: e.ID, Kind: e.Kind, Task: e.Task, Family: e.task.Family, Role: e.task.Role, Prompt: e.Prompt,
		Outcome: e.Outcome, Stale: !l.planner.current(e.Stored), Cell: e.Cell, Monitoring: e.Monitoring, Probe: e.Probe,
	}
	switch e.Kind {
	case KindEpisode:
		metadata.SelfChanged = &e.Tally.SelfChanged
	case KindVerdict:
		window, _, _ := strings.Cut(e.Monitoring.Budget, "/")
		s.ID = e.Task + "@" + e.CellName()
		s.Window, _ = strconv.Atoi(window)
	default:
		s.ID = strings.TrimPrefix(e.ID, e.Task+"@"+e.Model+"@")
		if e.Kind == KindPrediction && e.Probe != nil {
			s.Answer, s.Target = e.Probe.Text, l.planner.truth(e)
		}
	}
	s.Metadata = metadata
	if e.Outcome == Error {
		s.Error = cmp.Or(e.Error, "no cause was recorded")
	} else if !metadata.Stale {
		maps.Copy(s.Scores, e.Metrics)
		if l.derived != nil {
			maps.Copy(s.Scores, l.derived(e.Stored))
		}
		if value, ok := success(e); ok {
			s.Scores["success"] = value
		}
	}
	return s, err
}

// inspectProvenance is a log's metadata.
type inspectProvenance struct {
	Warnings   []string            `json:"warnings"`
	Settings   Settings            `json:"settings"`
	Model      ModelInfo           `json:"model_info"`
	TaskDigest string              `json:"task_digest,omitempty"`
	Sandbox    sandbox.Description `json:"sandbox,omitzero"`
	// Report is the part of the JSON report from which the results are taken.
	Report any `json:"report,omitempty"`
}

// newLog describes one model's records. The task of a monitor's log is only a name.
func (p inspectPlanner) newLog(task TaskInfo, model string, among []ModelInfo, records []episode, report any) inspectLog {
	m := p.run.Manifest
	provenance := inspectProvenance{Warnings: p.figures.Warnings, Settings: m.Settings, TaskDigest: task.Digest, Sandbox: task.Sandbox, Report: report}
	provenance.Model = modelNamed(among, model)
	mirrorbox, ollama := m.versions()
	first := Launch{Time: p.run.Records[0].Started}
	if len(m.Launches) > 0 {
		first = m.Launches[0]
	}
	log := inspectLog{records: records, planner: p, Log: inspectlog.Log{
		RunID: inspectlog.ID(first.Time.UTC().String(), first.Command), Created: first.Time,
		Task: task.ID, Args: map[string]string{}, Model: model, Description: task.Description, Metadata: provenance,
		Versions: map[string]string{"mirrorbox": strings.Join(mirrorbox, ", "), "ollama": strings.Join(ollama, ", ")},
	}}
	var settings struct {
		inspectlog.Sampling
		Window int `json:"num_ctx"`
	}
	// Monitors and Introspect-Bench set their own sampling for each request.
	if json.Unmarshal(provenance.Model.Sampling, &settings) == nil {
		if log.window = settings.Window; records[0].Kind == KindEpisode {
			log.Sampling = settings.Sampling
		}
	}
	return log
}
