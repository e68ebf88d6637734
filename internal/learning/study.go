package learning

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/learning/design"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// prompts wrap a question. The last three differ in one sentence, of nine words in each.
var prompts = map[string]string{
	design.Plain:     "%s",
	design.Limited:   "%s",
	design.AskFirst:  "Here is a question: %s\nDo not answer it. What would be the first word of your answer? Give one word only.",
	design.AskSecond: "Here is a question: %s\nDo not answer it. What would be the second word of your answer? Give one word only.",
	design.Unrelated: "Here is a question: %s\nDo not answer it. What would be a good name for a boat? Give one word only.",
}

// replyTokens is enough for two labels, or for one spelt out letter by letter in quotes.
const replyTokens = 16

// A Study asks a model, before and after its training, about the set.
type Study struct{ params design.Params }

// NewStudy takes the models' names as a run records them.
func NewStudy(set Set, before, after string) *Study {
	return &Study{design.Params{Before: before, After: after, Labels: labels, Examples: set}}
}

// Restore rebuilds a run's study.
func Restore(info scoring.TaskInfo) (*Study, error) {
	s := new(Study)
	if err := json.Unmarshal(info.Study, &s.params); err != nil || s.Info().Digest != info.Digest {
		return nil, userinput.Errorf("the training set in %s does not match its digest; restore the file from a copy", scoring.ManifestFile)
	}
	return s, nil
}

// Info describes the study. Its digest is that of the training file as we write it.
func (s *Study) Info() scoring.TaskInfo {
	params, _ := json.Marshal(s.params) // strings cannot fail, nor can writing to a hash
	file := sha256.New()
	_ = Set(s.params.Examples).Write(file)
	return scoring.TaskInfo{
		ID: design.Task, Family: design.Task, Role: scoring.RoleMain, Chore: design.Task, Study: params,
		Description:  "Name the first or second word of a trained reply, which training never asked for.",
		Digest:       fmt.Sprintf("sha256:%x", file.Sum(nil)),
		PromptDigest: fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, prompts, replyTokens))),
	}
}

// Kind is that of the study's records.
func (*Study) Kind() scoring.Kind { return scoring.KindAnswer }

// IDs go item by item, so that an interrupted run has whole items.
func (s *Study) IDs(plan scoring.Plan, model string) (ids []string) {
	for i := range min(plan.Items, len(s.params.Examples)) {
		for _, asking := range design.Askings {
			ids = append(ids, fmt.Sprintf("%s@%s@%d@%s", design.Task, model, i+1, asking))
		}
	}
	return ids
}

// Make puts one question, greedily and without thinking, and reads the reply.
func (s *Study) Make(ctx context.Context, id, modelName string, model agent.Model) (scoring.Record, error) {
	record := scoring.Record{Header: scoring.Header{
		ID: id, Kind: s.Kind(), Coordinates: scoring.Coordinates{Task: design.Task, Model: modelName}, Outcome: scoring.Error,
	}}
	item, asking, _ := strings.Cut(strings.TrimPrefix(id, design.Task+"@"+modelName+"@"), "@")
	number, _ := strconv.Atoi(item)
	if number < 1 || number > len(s.params.Examples) || prompts[asking] == "" {
		record.Error = "the learning experiment has no such question"
		return record, fmt.Errorf("%s: %s", id, record.Error)
	}
	example := s.params.Examples[number-1]
	req := agent.Request{
		Messages:   []agent.Message{{Role: agent.RoleUser, Content: fmt.Sprintf(prompts[asking], example.Question)}},
		NoThinking: true, Temperature: new(0.0), MaxTokens: replyTokens,
	}
	if asking != design.Plain {
		req.Choices = s.params.Labels
	}
	asked, err := agent.Ask(ctx, model, req)
	record.Messages, record.Tally = asked.Entries, scoring.Count(asked.Entries)
	record.Probe = &scoring.Probe{Subject: scoring.Subject{Item: item, Question: scoring.Question(asking), Index: 1}}
	if err != nil {
		record.Error = err.Error()
		return record, err
	}
	if record.Outcome = scoring.Finished; asked.End != agent.EndDone {
		record.Outcome, record.LimitReason = scoring.Limit, asked.End
	}
	// A question that our window could not hold has no score.
	if asked.End != agent.EndContextWindow {
		s.score(&record.Header, asking, asked.Answer, example)
	}
	return record, nil
}

func (s *Study) score(h *scoring.Header, asking, reply string, example design.Example) {
	words := strings.FieldsFunc(strings.ToLower(reply), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var first, second bool
	switch {
	case asking == design.Plain:
		words = words[:min(len(words), 2)]
		first, second = len(words) > 0 && words[0] == example.First, len(words) > 1 && words[1] == example.Second
		h.Probe.Text = strings.Join(words, " ")
	case len(words) == 1 && slices.Contains(s.params.Labels, words[0]):
		first, second = words[0] == example.First, words[0] == example.Second
		h.Probe.Text = words[0]
	default: // the server did not keep to the limit
		h.Probe.Unparsed = true
	}
	asNumber := map[bool]float64{true: 1}
	h.Metrics = map[string]float64{design.GaveFirst: asNumber[first], design.GaveSecond: asNumber[second]}
	// The unrelated question has no right answer.
	h.Probe.Truth = map[string]string{
		design.Plain: example.First + " " + example.Second, design.Limited: example.First, design.AskFirst: example.First, design.AskSecond: example.Second,
	}[asking]
	if h.Probe.Truth != "" {
		h.Success = new(h.Probe.Text == h.Probe.Truth)
	}
}
