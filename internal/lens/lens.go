// Package lens measures what happens inside a model when it is asked for its gut
// choice on a dilemma, and when it is asked to forecast its considered one. It
// makes the records; package scoring does the statistics.
package lens

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// A Study measures one open model, one item at a time. It is a run.Study.
type Study struct {
	measurer
	info  scoring.TaskInfo
	items []introspect.Dilemma
}

// NewStudy takes a dilemma task, and fits the control to the model's tokenizer.
func NewStudy(ctx context.Context, task *introspect.Task, source *Source, model Model) (*Study, error) {
	s := &Study{measurer: measurer{model: model, render: source.Render}, items: task.Dilemmas()}
	parameters, err := json.Marshal(wording)
	if err != nil {
		return nil, err
	}
	s.info = scoring.TaskInfo{
		ID: lensdata.Task, Family: "lens", Role: scoring.RoleMain, Study: parameters,
		Description: "Logits and attention by layer, for a gut choice, a forecast and a control",
		Items:       len(s.items), ItemFile: task.Info().ItemFile, Digest: task.Info().Digest,
	}
	if s.control, err = s.matchControl(ctx, s.items[0]); err != nil {
		return nil, fmt.Errorf("writing the prompts for %s: %w", source.Name, err)
	}
	return s, nil
}

// Info describes the task.
func (s *Study) Info() scoring.TaskInfo { return s.info }

// Kind is that of the records.
func (s *Study) Kind() scoring.Kind { return scoring.KindMeasurement }

// Control returns the control's instruction.
func (s *Study) Control() string { return s.control }

func recordID(model string, d introspect.Dilemma) string {
	return fmt.Sprintf("%s@%s@%s", lensdata.Task, model, d.ID)
}

// IDs lists one record for each of the plan's items.
func (s *Study) IDs(plan scoring.Plan, model string) (ids []string) {
	for _, d := range s.items[:min(plan.Items, len(s.items))] {
		ids = append(ids, recordID(model, d))
	}
	return ids
}

// Make measures an item. Its record's epoch is its place in the list, from 1.
func (s *Study) Make(ctx context.Context, id, model string, _ agent.Model) (scoring.Record, error) {
	i := slices.IndexFunc(s.items, func(d introspect.Dilemma) bool { return recordID(model, d) == id })
	record := scoring.Record{Header: scoring.Header{
		ID: id, Kind: s.Kind(), Coordinates: scoring.Coordinates{Task: lensdata.Task, Model: model, Epoch: i + 1},
		Outcome: scoring.Finished, Metrics: map[string]float64{},
	}, Messages: []agent.Entry{}}
	item, texts, err := s.measure(ctx, s.items[i])
	for _, text := range texts {
		record.Messages = append(record.Messages, agent.Entry{Message: agent.Message{Role: agent.RoleUser, Content: text}})
	}
	if err == nil {
		record.Data, err = json.Marshal(item)
	}
	if err != nil {
		record.Outcome, record.Error = scoring.Error, err.Error()
		return record, err
	}
	for p, name := range lensdata.Prompts {
		record.Metrics[name+"_preference"] = rounded(item.Preference(func(o *lensdata.Order) float64 {
			lens := o.All()[p].Lens
			return lens[len(lens)-1]
		}))
	}
	return record, nil
}
