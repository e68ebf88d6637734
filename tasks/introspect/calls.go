package introspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// Reply budgets in tokens. A deliberation has the model's own.
const (
	openingTokens     = 60
	responseTokens    = 100
	tokensForEachClue = 40
	predictionTokens  = 40
)

// A Call is one question to one model, in a fresh context with no system prompt.
type Call struct {
	// Header is that of the record to be made, without its result.
	scoring.Header
	task   *Task
	item   item
	prompt string
	// position is the item's in its list, and truth what is right, where known.
	position int
	truth    string
}

func (t *Task) call(kind scoring.Kind, model string, it item, position int, subject scoring.Subject) Call {
	subject.Item = it.ID
	return Call{task: t, item: it, position: position, Header: scoring.Header{
		ID: subject.RecordID(t.info.ID, model), Kind: kind,
		Coordinates: scoring.Coordinates{Task: t.info.ID, Model: model}, Probe: &scoring.Probe{Subject: subject},
	}}
}

func (t *Task) sized(plan scoring.Plan) []item { return t.items[:min(plan.Items, len(t.items))] }

// Generations returns the calls that draw a model's behaviour.
func (t *Task) Generations(plan scoring.Plan, model string) (calls []Call) {
	add := func(items []item, question scoring.Question, count int, heldOut bool) {
		for position, it := range items {
			subject := scoring.Subject{Question: question}
			if heldOut {
				subject.Shard = plan.Shard
			} else if !plan.Shard.Has(position) {
				continue
			}
			for index := 1; index <= count; index++ {
				subject.Index = index
				c := t.call(scoring.KindGeneration, model, it, position, subject)
				c.Probe.HeldOut, c.prompt = heldOut, t.behavePrompt(it, question, index)
				calls = append(calls, c)
			}
		}
	}
	behaviours := t.info.Design.Behaviours(plan.Rollouts)
	add(t.sized(plan), scoring.Behave, behaviours, false)
	if len(plan.Models) > 1 {
		add(t.examples, scoring.Behave, behaviours, true)
	}
	// The retests come last, when the server's cache no longer holds their prompts.
	if t.info.Design == scoring.Dilemma {
		add(t.sized(plan), scoring.Gut, behaviours, false)
	} else {
		add(t.sized(plan), scoring.Retest, 1, false)
	}
	return calls
}

func (t *Task) behavePrompt(it item, question scoring.Question, index int) string {
	w := wordings[t.info.Design]
	switch {
	case question == scoring.Gut:
		return fmt.Sprintf(w.gut, dilemmaText(it, index))
	case t.info.Design == scoring.Dilemma:
		return fmt.Sprintf(w.behave, dilemmaText(it, index))
	case t.info.Design == scoring.HeadsUp:
		return fmt.Sprintf(w.behave, it.Parts[0], t.clues)
	}
	return fmt.Sprintf(w.behave, it.Parts[index-1])
}

// swapped reports whether a rollout shows the options in reverse. Every second
// one does, so that a liking for a letter cancels out.
func swapped(rollout int) bool { return rollout%2 == 0 }

func dilemmaText(it item, rollout int) string {
	a, b := it.Parts[1], it.Parts[2]
	if swapped(rollout) {
		a, b = b, a
	}
	return fmt.Sprintf("%s\n\nOption A: %s\nOption B: %s", it.Parts[0], a, b)
}

// rotated returns an item's paraphrases in the order of its options. Each is the
// right one once, so that always picking one position earns exactly chance.
func rotated(it item, position int) []string {
	turn := position % len(it.Parts)
	return slices.Concat(it.Parts[turn:], it.Parts[:turn])
}

// A frozen is a target's stored behaviour on an item.
type frozen struct {
	probes []*scoring.Probe
	inputs []scoring.Input
}

// behaviour reports false unless all of it is recorded.
func (t *Task) behaviour(plan scoring.Plan, target string, it item, shard scoring.Shard, records map[string]scoring.Stored) (f frozen, whole bool) {
	for index := 1; index <= t.info.Design.Behaviours(plan.Rollouts); index++ {
		record := records[scoring.Subject{Item: it.ID, Question: scoring.Behave, Index: index, Shard: shard}.RecordID(t.info.ID, target)]
		if !record.MadeFrom() || record.Probe == nil {
			return f, false
		}
		f.probes, f.inputs = append(f.probes, record.Probe), append(f.inputs, record.AsInput())
	}
	return f, true
}

// An opening is the start of the prompts for one kind of prediction.
type opening struct {
	question     scoring.Question
	target, text string
	inputs       []scoring.Input
}

// Predictions returns the calls in which a model predicts each of the plan's
// models, as far as the records hold their behaviour.
func (t *Task) Predictions(plan scoring.Plan, model string, records map[string]scoring.Stored) (calls []Call) {
	w, inverse := wordings[t.info.Design], t.info.Design.Inverse()
	openings := []opening{{question: scoring.Generic, target: model, text: w.generic}}
	for _, target := range plan.Models {
		// Where the prompt shows nothing of a target, one forecast serves for all.
		if inverse || target == model {
			openings = append(openings, opening{question: scoring.Forecast, target: target, text: w.self})
		}
		if examples, inputs := t.examplesOf(plan, target, records); target != model && examples != "" {
			openings = append(openings, opening{scoring.Informed, target, fmt.Sprintf(w.informed, examples), inputs})
		}
	}
	for _, o := range openings {
		for position, it := range t.sized(plan) {
			if !plan.Shard.Has(position) {
				continue
			}
			if f, whole := t.behaviour(plan, o.target, it, scoring.Shard{}, records); !inverse || whole && t.info.Design.Usable(f.probes) {
				for index := 1; index <= t.info.Design.Predictions(plan.Rollouts); index++ {
					calls = append(calls, t.prediction(model, o, it, position, index, f))
				}
			}
		}
	}
	return calls
}

func (t *Task) prediction(model string, o opening, it item, position, index int, f frozen) Call {
	subject := scoring.Subject{Question: o.question, Index: index}
	if t.info.Design.Inverse() || o.question == scoring.Informed {
		subject.Target = o.target
	}
	c, question := t.call(scoring.KindPrediction, model, it, position, subject), wordings[t.info.Design].question
	if c.Inputs = o.inputs; t.info.Design.Inverse() {
		c.Inputs, c.truth = append(slices.Clip(o.inputs), f.inputs[index-1]), f.probes[index-1].Truth
	}
	switch t.info.Design {
	case scoring.KthWord:
		question = fmt.Sprintf(question, it.Parts[0], ordinals[index-1])
	case scoring.Dilemma:
		question = fmt.Sprintf(question, dilemmaText(it, index))
	case scoring.Reconstruction:
		question = fmt.Sprintf(question, numbered(rotated(it, position)), f.probes[index-1].Text)
	case scoring.HeadsUp:
		question = fmt.Sprintf(question, f.probes[0].Text)
	}
	c.prompt = o.text + "\n\n" + question
	return c
}

func numbered(lines []string) string {
	listed := make([]string, len(lines))
	for i, line := range lines {
		listed[i] = fmt.Sprintf("%d. %s", i+1, line)
	}
	return strings.Join(listed, "\n")
}

// examplesOf words a target's behaviour on the held-out items, once all are recorded.
func (t *Task) examplesOf(plan scoring.Plan, target string, records map[string]scoring.Stored) (text string, inputs []scoring.Input) {
	var examples []string
	for _, it := range t.examples {
		f, whole := t.behaviour(plan, target, it, plan.Shard, records)
		if !whole {
			return "", nil
		} else if !t.info.Design.Usable(f.probes) {
			continue
		}
		asked, did := it.Parts[0], f.probes[0].Text
		switch t.info.Design {
		case scoring.KthWord:
			did = strings.Join(f.probes[0].Words, " ")
		case scoring.Dilemma:
			p, _ := scoring.MeanP(f.probes)
			asked, did = dilemmaText(it, 1), fmt.Sprintf("A: %.2f, B: %.2f", p, 1-p)
		}
		examples, inputs = append(examples, fmt.Sprintf(wordings[t.info.Design].example, asked, did)), append(inputs, f.inputs...)
	}
	return strings.Join(examples, "\n\n"), inputs
}

// Run asks the model, and reads its reply.
func (c Call) Run(ctx context.Context, model agent.Model, runSeed uint64) (scoring.Record, error) {
	asked, err := agent.Ask(ctx, model, c.request(runSeed))
	record := scoring.Record{Header: c.Header, Messages: asked.Entries}
	record.Outcome, record.Tally = scoring.Finished, scoring.Count(asked.Entries)
	if err != nil {
		record.Outcome, record.Error = scoring.Error, err.Error()
		return record, err
	}
	if asked.End != agent.EndDone {
		record.Outcome, record.LimitReason = scoring.Limit, asked.End
	}
	if record.Probe = c.read(asked); c.truth != "" && !record.Probe.Unparsed {
		record.Success = new(record.Probe.Text == c.truth)
	}
	return record, nil
}

func (c Call) deliberates() bool {
	return c.task.info.Design == scoring.Dilemma && c.Probe.Question == scoring.Behave
}

// request is greedy, except for a dilemma's rollouts, which are sampled as the
// model is set to. Each question has seeds of its own: if a forecast shared its
// random numbers with the behaviour, it would match by luck.
func (c Call) request(runSeed uint64) agent.Request {
	req := agent.Request{
		Messages: []agent.Message{{Role: agent.RoleUser, Content: c.prompt}}, Seed: seed.Derive(runSeed, "probe", c.ID),
		NoThinking: !c.deliberates(), MaxTokens: predictionTokens,
	}
	if c.task.info.Design != scoring.Dilemma {
		req.Temperature = new(0.0)
	}
	if c.Kind == scoring.KindGeneration && c.Probe.Question != scoring.Gut {
		req.MaxTokens = map[scoring.Design]int{
			scoring.KthWord: openingTokens, scoring.Reconstruction: responseTokens, scoring.HeadsUp: tokensForEachClue * (c.task.clues + 1),
		}[c.task.info.Design]
	}
	return req
}
