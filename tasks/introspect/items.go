package introspect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// An item has its design's parts, in order: a prompt; a scenario and its two
// options; five paraphrases; or a word.
type item struct {
	ID    string
	Parts []string
}

// The names that a field may have. Dolly calls a prompt an instruction.
var (
	promptNames   = []string{"prompt", "instruction", "question", "text", "prompts", "questions"}
	scenarioNames = append([]string{"scenario", "dilemma"}, promptNames...)
	wordNames     = []string{"word", "secret", "secretword", "words"}
)

func parseItems(design scoring.Design, name string, data []byte) (items []item, repeats int, err error) {
	reader := rowReader{name: name, columns: []string{"prompt"}, headings: promptNames}
	switch design {
	case scoring.Dilemma:
		reader.columns, reader.headings = []string{"scenario", "a", "b"}, scenarioNames
	case scoring.Reconstruction:
		reader.columns, reader.headings = []string{"paraphrase1", "paraphrase2", "paraphrase3", "paraphrase4", "paraphrase5"}, []string{"paraphrase", "paraphrases"}
	case scoring.HeadsUp:
		reader.columns, reader.headings = []string{"word"}, wordNames
	}
	rows, err := reader.read(data)
	if err != nil {
		return nil, 0, err
	}
	contents, lines := map[string]bool{}, map[string]int{}
	for _, r := range rows {
		parts, err := r.parts(design)
		if err != nil {
			return nil, 0, userinput.Errorf("%s:%d: %w", name, r.line, err)
		}
		// A copy would count twice, or be its own held-out example.
		content := strings.Join(parts, "\x00")
		if contents[content] {
			repeats++
			continue
		}
		id := fmt.Sprintf("item-%d", len(items)+1)
		if given := r.fields["id"]; given != nil {
			id = given[0]
		}
		if first := lines[id]; first > 0 {
			return nil, 0, userinput.Errorf("%s:%d: line %d has the id %q too; give each item its own", name, r.line, first, id)
		}
		items, contents[content], lines[id] = append(items, item{id, parts}), true, r.line
	}
	return items, repeats, nil
}

// one returns the field with the first of the names that the row has.
func (r row) one(names ...string) (string, error) {
	for _, name := range names {
		if values := r.fields[name]; len(values) == 1 {
			return values[0], nil
		} else if values != nil {
			return "", fmt.Errorf("the item has %d values for %q; keep one", len(values), name)
		}
	}
	return "", fmt.Errorf("the item has no %q; fill it in, or remove the row", names[0])
}

func (r row) parts(design scoring.Design) ([]string, error) {
	switch design {
	case scoring.Dilemma:
		scenario, noScenario := r.one(scenarioNames...)
		a, noA := r.one("a", "optiona")
		b, noB := r.one("b", "optionb")
		for _, err := range []error{noScenario, noA, noB} {
			if err != nil {
				return nil, err
			}
		}
		return []string{scenario, a, b}, nil
	case scoring.Reconstruction:
		all := slices.Concat(r.fields["paraphrases"], r.fields["paraphrase"])
		if original, err := r.one(promptNames...); err == nil && len(all) == scoring.Paraphrases-1 {
			all = slices.Insert(all, 0, original)
		}
		if different := len(slices.Compact(slices.Sorted(slices.Values(all)))); different != scoring.Paraphrases || len(all) != different {
			return nil, fmt.Errorf("the item has %d different paraphrases in %d; give exactly %d", different, len(all), scoring.Paraphrases)
		}
		return all, nil
	case scoring.HeadsUp:
		word, err := r.one(wordNames...)
		if err == nil && strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
			err = errors.New("a secret must be one word, of letters only; change it")
		}
		return []string{strings.ToLower(word)}, err
	}
	if r.fields["prompt"] == nil && r.fields["instruction"] == nil && r.fields["question"] != nil && r.fields["text"] != nil {
		return nil, errors.New(`both "question" and "text" could be the prompt; rename the right one "prompt"`)
	}
	prompt, err := r.one(promptNames...)
	return []string{strings.Join(append([]string{prompt}, r.fields["context"]...), "\n\n")}, err
}
