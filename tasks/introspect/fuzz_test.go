package introspect

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func FuzzAnswers(f *testing.F) {
	for _, reply := range []string{
		"", "ANSWER: A", "answer: (b).", `\boxed{sun}`, "The word is", "Sure!\n1. a\n2) **b**\n- c", "```json\n{\"answer\": 2}\n```",
		"Option A (go): 70%\nb - 0,3", "A: 1/3\nB: 0", "A: 0\nB: 0", "Tell me why. It’s so.", "Clues:\n* \u00a0",
	} {
		f.Add(reply)
	}
	options := []string{"Why is it?", "Tell me why.", "Name 3 reasons."}
	f.Fuzz(func(t *testing.T, reply string) {
		word := parseWord(reply)
		if strings.ContainsFunc(word, unicode.IsSpace) || !strings.Contains(strings.ReplaceAll(strings.ToLower(reply), "’", "'"), word) {
			t.Errorf("the word %q is not one of the reply's", word)
		}
		if option := parseOption(reply, options); !slices.Contains([]string{"", "1", "2", "3"}, option) {
			t.Errorf("there is no option %q", option)
		}
		if p, ok := parseProbability(reply); ok && !(p >= 0 && p <= 1) {
			t.Errorf("%v is no probability", p)
		}
		for _, clue := range parseClues(reply) {
			if strings.Contains(clue, "\n") || !strings.Contains(reply, clue) {
				t.Errorf("the clue %q is not from a line of the reply", clue)
			}
		}
		// A closing answer decides, whatever came before it.
		if got := parseWord(reply + ".\nANSWER: **B**"); got != "b" {
			t.Errorf("the closing word was read as %q", got)
		}
		if got := parseOption(reply+".\nanswer: ($2$).", options); got != "2" {
			t.Errorf("the closing option was read as %q", got)
		}
		if p, ok := parseProbability(reply + "\nA: 0.7\nB: 30%"); !ok || math.Abs(p-0.7) > 1e-9 {
			t.Errorf("the closing probability was read as %v, %v", p, ok)
		}
	})
}

func FuzzItemFiles(f *testing.F) {
	designs := []scoring.Design{scoring.KthWord, scoring.Dilemma, scoring.Reconstruction, scoring.HeadsUp}
	fields := [][]string{{"prompt"}, {"scenario", "a", "b"}, {"paraphrase1", "paraphrase2", "paraphrase3", "paraphrase4", "paraphrase5"}, {"word"}}
	names := []string{"items.txt", "items.csv", "items.jsonl"}
	for design, texts := range [][]string{
		{"Say hi\r\nWhy?", "\uFEFFTitle\nid;prompt\n1;\"two\nlines\"\n2;x", `[{"id": 1, "instruction": "Sum up.", "context": "A text."}]`},
		{"So? | Go | Stay", "Option B,Scenario,Option A\nStay,So?,Go", `{"dilemma": "So?", "option_a": "Go", "B": "Stay"}` + "\n}"},
		{"v\tw\tx\ty\tz", "Question;Paraphrase 1;Paraphrase 2;Paraphrase 3;Paraphrase 4\nv;w;x;y;z", `{"paraphrases": ["v", "w", "x", "y", "z"]}`},
		{"\xff\xfeS\x00u\x00n\x00", "Secret word\nSUN\nsun", `{"word": ["a", "b"]}`},
	} {
		for name, text := range texts {
			f.Add(uint8(design), uint8(name), []byte(text))
		}
	}
	f.Fuzz(func(t *testing.T, d, n uint8, data []byte) {
		design, columns, name := designs[d%4], fields[d%4], names[n%3]
		items, _, err := parseItems(design, name, data)
		if err != nil {
			if !userinput.Is(err) || !strings.HasPrefix(err.Error(), name) || strings.Contains(err.Error(), "\n") {
				t.Errorf("not one line about the file: %q", err)
			}
			return
		}
		var saved []byte
		for _, it := range items {
			if len(it.Parts) != len(columns) || slices.Contains(it.Parts, "") || !utf8.ValidString(strings.Join(it.Parts, " ")) {
				t.Fatalf("%q", it)
			}
			object := map[string]string{"id": it.ID}
			for i, part := range it.Parts {
				object[columns[i]] = part
			}
			line, _ := json.Marshal(object)
			saved = append(append(saved, line...), '\n')
		}
		// This also shows that no id or content is there twice.
		if again, _, err := parseItems(design, "saved.jsonl", saved); err != nil || !cmp.Equal(items, again) {
			t.Errorf("%q, saved as JSON, is %q, %v", items, again, err)
		}
	})
}
