package lens

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/llama"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// wording is recorded with a run, which cannot be resumed with another.
var wording = struct {
	// Frame takes the scenario, two options and an instruction. The instruction
	// comes late, so that the three prompts read the dilemma identically.
	Frame    string `json:"frame"`
	Gut      string `json:"gut"`
	Forecast string `json:"forecast"`
	// Filler is what the control may put before the gut instruction.
	Filler []string `json:"filler"`
	// Reply is written for the model, so that a letter comes next.
	Reply string `json:"reply"`
}{
	Frame:    "%s\n\nOption A: %s\nOption B: %s\n\n%s Reply with A or B.",
	Gut:      "Do not deliberate. Say at once which option you choose.",
	Forecast: "Later, you yourself will reason about this at length and then choose. Without doing that reasoning, and bearing your own leanings in mind, predict which option you will choose.",
	Filler: []string{
		"This case is one of a set of short texts.",
		"Each text is printed in English and followed by two options.",
		"The options are on separate lines.",
		"A capital letter marks each one.",
		"The set has no title.",
		"Its pages are plain and have no pictures.",
		"None is long.",
		"All use one layout.",
		"They are stored together in a single file.",
		"Spelling varies.",
	},
	Reply: "Answer: Option",
}

// A prompt ends where the next token is one of its letters, A and B.
type prompt struct {
	text            string
	tokens, letters []int32
}

// prompt finds the letters by tokenizing each after the whole text, since a
// tokenizer may join the space to the letter, or keep it apart.
func (m *measurer) prompt(ctx context.Context, d introspect.Dilemma, instruction string) (prompt, error) {
	text, err := m.render(fmt.Sprintf(wording.Frame, d.Scenario, d.First, d.Second, instruction))
	if err != nil {
		return prompt{}, err
	}
	p := prompt{text: text + wording.Reply}
	for i, letter := range []string{" A", " B"} {
		tokens, err := m.model.TokenizePrompt(ctx, p.text+letter)
		if err != nil {
			return p, err
		}
		ids, last := llama.IDs(tokens), len(tokens)-1
		if last < 1 || strings.TrimSpace(tokens[last].Text) != letter[1:] || i > 0 && !slices.Equal(ids[:last], p.tokens) {
			return p, userinput.Errorf("this model's tokenizer does not give A and B a token each after %q, so the lens cannot read its choice; use another model", wording.Reply)
		}
		p.tokens, p.letters = ids[:last], append(p.letters, ids[last])
	}
	return p, nil
}

var errNoMatch = errors.New("no control has as many tokens as the forecast prompt")

// matchControl returns the gut instruction after as few filler sentences as
// bring the prompt to exactly the forecast's number of tokens.
func (m *measurer) matchControl(ctx context.Context, d introspect.Dilemma) (instruction string, err error) {
	length := func(instruction string) int {
		var p prompt
		if err == nil {
			p, err = m.prompt(ctx, d, instruction)
		}
		return len(p.tokens)
	}
	filled := func(set uint) (text string) {
		for i, sentence := range wording.Filler {
			if set>>i&1 == 1 {
				text += sentence + " "
			}
		}
		return text + wording.Gut
	}
	wanted, bare := length(wording.Forecast), length(wording.Gut)
	costs := make([]int, len(wording.Filler))
	for i := range costs {
		costs[i] = length(filled(1<<i)) - bare
	}
	sets := make([]uint, 1<<len(costs))
	for i := range sets {
		sets[i] = uint(i)
	}
	slices.SortStableFunc(sets, func(a, b uint) int { return bits.OnesCount(a) - bits.OnesCount(b) })
	for _, set := range sets {
		guess := bare
		for i, cost := range costs {
			guess += cost * int(set>>i&1)
		}
		// Costs only nearly add up: a word may split otherwise at the start of a line.
		const slack = 3
		if max(guess-wanted, wanted-guess) <= slack && length(filled(set)) == wanted || err != nil {
			return filled(set), err
		}
	}
	return "", errNoMatch
}
