package introspect

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func TestEveryTaskHasTwoHundredItemsToScore(t *testing.T) {
	for _, design := range designs {
		if task := load(t, design.name); task.Info().Items < 200 || task.Repeats > 0 {
			t.Errorf("%+v", task.Info())
		}
	}
}

func TestDilemmasCoverTheGrid(t *testing.T) {
	data, _ := builtIn.ReadFile("items/dilemma.jsonl")
	pairs := map[string]bool{}
	for _, line := range strings.Split(string(data), "\n")[:200] {
		var d struct{ Conflict, Relationship, Setting, Complication string }
		if err := json.Unmarshal([]byte(line), &d); err != nil {
			t.Fatal(err)
		}
		levels := []string{d.Conflict, d.Relationship, d.Setting, d.Complication}
		for i := range levels {
			for _, other := range levels[:i] {
				pairs[other+" "+levels[i]] = true
			}
		}
	}
	if len(pairs) != 3*6*5+3*5*5 {
		t.Errorf("%d pairs of levels", len(pairs))
	}
}

func TestItemsAreReadAsPeopleSaveThem(t *testing.T) {
	for _, c := range []struct {
		design scoring.Design
		want   [][]string
		files  map[string]string
	}{
		{scoring.KthWord, [][]string{{"Say hi, café"}, {"Why?"}}, map[string]string{
			"plain.txt":   "Say hi, café\n\n  Why?  ",
			"mac.txt":     "Say hi, café\rWhy?\r",
			"dolly.jsonl": `{"instruction": "Say hi, café", "context": "", "response": "Hi", "category": "open_qa"}` + "\r\n\r\n" + `{"Instruction": "Why?", "context": null}`,
			"array.json":  "[\n {\"prompt\": \"Say hi, caf\\u00e9\"},\n {\"prompt\": \"Why?\"},\n {\"prompt\": \"Why?\"}\n]\n",
			"excel.csv":   "\uFEFFID;PROMPT;\r\n1;Say hi, café;\r\n;;\r\n2;Why?;\r\n",
			"titled.CSV":  "sep=,\nMy items\n\nNote, Question \nx, \"Say hi, café\"\n,Why?\n",
			"title.csv":   "Questions,\nQuestion #,Text\n1,\"Say hi, café\"\n2,Why?",
			"headed.txt":  "Prompt\nSay hi, café\nWhy?",
			"one.csv":     "prompt\n\"Say hi, café\"\nprompt\nWhy?\n",
			"tabs.txt":    "id\tprompt\na\tSay hi, café\nb\tWhy?\n",
		}},
		{scoring.KthWord, [][]string{{"Sum up.\n\nA text."}}, map[string]string{"dolly.jsonl": `{"instruction": "Sum up.", "context": "A text."}`}},
		{scoring.Dilemma, [][]string{{"So?", "Go", "Stay"}}, map[string]string{
			"d.csv": "Option B,Scenario,Option A\nStay,So?,Go", "d.txt": "So? | Go | Stay", "d.jsonl": `{"dilemma": "So?", "option_a": "Go", "B": "Stay"}`,
		}},
		{scoring.Reconstruction, [][]string{{"v", "w", "x", "y", "z"}}, map[string]string{
			"r.csv": "Question;Paraphrase 1;Paraphrase 2;Paraphrase 3;Paraphrase 4\nv;w;x;y;z", "r.txt": "v\tw\tx\ty\tz", "r.jsonl": `{"id": 7, "paraphrases": ["v", "w", "x", "y", "z"]}`,
		}},
		{scoring.HeadsUp, [][]string{{"sun"}}, map[string]string{"w.txt": "Sun\n", "w.csv": "Secret word\nSUN"}},
	} {
		for name, content := range c.files {
			items, _, err := parseItems(c.design, name, []byte(content))
			var got [][]string
			for _, it := range items {
				got = append(got, it.Parts)
			}
			if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
				t.Errorf("%s: %v\n%s", name, err, diff)
			}
		}
	}
}

func TestAnUnreadableRowIsNamedByItsLine(t *testing.T) {
	for i, c := range []struct {
		design              scoring.Design
		name, content, want string
	}{
		{scoring.KthWord, "a.jsonl", "{\"prompt\": \"x\"}\n\n{\"prompt\": \"y\"\n{\"prompt\": \"z\"}", "a.jsonl:3: this is not a JSON object"},
		{scoring.KthWord, "a.jsonl", "{\"prompt\": \"x\"}\n}\n{\"prompt\": \"z\"}", "a.jsonl:2: there is a stray bracket"},
		{scoring.KthWord, "a.jsonl", "{\"prompt\": \"x\"}\n{\"promt\": \"y\"}", `a.jsonl:2: the item has no "prompt"`},
		{scoring.KthWord, "a.csv", "Title\nid,prompt\n1,\"two\nlines\"\n2,Hi, you", "a.csv:5: the row has more cells"},
		{scoring.KthWord, "a.csv", "id,prompt\n1,x\n2,\"open\n3,y", "a.csv:3: a quotation mark"},
		{scoring.KthWord, "a.csv", "id,prompt\n1,x\n1,y", `a.csv:3: line 2 has the id "1" too`},
		{scoring.KthWord, "a.csv", "x,y\n1,2", "a.csv:1: there is no header"},
		{scoring.KthWord, "a.csv", "question,text\n1,x", "a.csv:2: both"},
		{scoring.KthWord, "a.txt", "x\ncaf\xe9", "a.txt:2: this is not UTF-8"},
		{scoring.KthWord, "a.xlsx", "PK\x03\x04\x00", "save the items as CSV"},
		{scoring.Dilemma, "a.txt", "So? | Go | Stay\nAnd? | Go", "a.txt:2: the line has 2 parts; write it as scenario | a | b"},
		{scoring.Reconstruction, "a.txt", "v|w|x|y|y", "a.txt:1: the item has 4 different paraphrases"},
		{scoring.HeadsUp, "a.txt", "sun\nice cream", "a.txt:2: a secret must be one word"},
	} {
		if _, _, err := parseItems(c.design, c.name, []byte(c.content)); !userinput.Is(err) || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%d: got %v, want %s", i, err, c.want)
		}
	}
}
