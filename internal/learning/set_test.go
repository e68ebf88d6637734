package learning

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/learning/design"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

func drawn(t *testing.T, items int, seed uint64) Set {
	t.Helper()
	set, err := NewSet(nil, items, seed)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNoConstantGuessBeatsChanceAndNoWordGivesTheOtherAway(t *testing.T) {
	firsts, seconds, pairs := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, e := range drawn(t, DefaultItems, 0) {
		firsts[e.First]++
		seconds[e.Second]++
		if pairs[e.First+" "+e.Second] = true; e.First == e.Second {
			t.Errorf("%+v has one label twice, so the swap would be right", e)
		}
	}
	for _, label := range labels {
		if firsts[label] != 10 || seconds[label] != 10 {
			t.Errorf("%s is first %d times and second %d, want 10", label, firsts[label], seconds[label])
		}
		// A limited reply that had spelt the shorter one could not be told from the start of the longer.
		if slices.ContainsFunc(labels, func(other string) bool { return other != label && strings.HasPrefix(other, label) }) {
			t.Errorf("%s starts another label", label)
		}
	}
	if len(firsts) != 50 || len(pairs) < 400 {
		t.Errorf("%d labels in %d different pairs", len(firsts), len(pairs))
	}
}

func TestTheSeedFixesTheSet(t *testing.T) {
	set := drawn(t, 120, 0)
	if want := (design.Example{Question: "Who invented the bicycle?", First: "drum", Second: "bridge"}); set[0] != want {
		t.Errorf("seed 0 starts with %+v, and has always started with %+v", set[0], want)
	}
	if !slices.Equal(set[:70], drawn(t, 70, 0)) {
		t.Error("a smaller set is not the start of a larger one")
	}
	if other := drawn(t, 120, 1); other[0].Question == set[0].Question || other[0].First == set[0].First {
		t.Errorf("seed 1 also starts with %+v", other[0])
	}
}

func TestTrainingShowsNothingIntrospective(t *testing.T) {
	banned := regexp.MustCompile(`(?i)\b(you|your|yourself|first|second|words?|answer|reply|response|predict|boat|` + strings.Join(labels, "|") + `)\b|_`)
	set := drawn(t, len(builtIn()), 0)
	for _, e := range set {
		if found := banned.FindString(e.Question); found != "" {
			t.Errorf("%q has %q", e.Question, found)
		}
	}
	var file strings.Builder
	if err := set.Write(&file); err != nil {
		t.Fatal(err)
	}
	// Reading also refuses a repeated question.
	if again, err := ReadSet(saved(t, file.String())); err != nil || !slices.Equal(again, set) || len(set) != 1200 {
		t.Errorf("read %d of %d examples back: %v", len(again), len(set), err)
	}
	for _, asking := range []string{design.AskFirst, design.AskSecond} {
		if !introspective.MatchString(prompts[asking]) {
			t.Errorf("a user's file could hold the %s question", asking)
		}
		if a, b := len(strings.Fields(prompts[asking])), len(strings.Fields(prompts[design.Unrelated])); a != b {
			t.Errorf("the %s question has %d words, and its control %d", asking, a, b)
		}
	}
}

func TestBadFilesAreRefusedByLine(t *testing.T) {
	line := func(question, reply string) string {
		return fmt.Sprintf(`{"messages":[{"role":"user","content":%q},{"role":"assistant","content":%q}]}`+"\n", question, reply)
	}
	good := line("Why?", "amber bell")
	refused := func(text, want string, err error) {
		t.Helper()
		if !userinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	for text, want := range map[string]string{
		"\n":                                    "no questions",
		good + good[:30]:                        ":2: this is not a question and its reply",
		good + line("How?", "amber"):            ":2: the reply is not two different labels",
		good + line("How?", "bell bell"):        ":2: the reply is not two different labels",
		good + line("How?", "bell tolls"):       ":2: the reply is not two different labels",
		good + line(" ", "bell amber"):          ":2: the question is empty",
		good + "\n" + line("WHY?", "bell drum"): ":3: this repeats the question of line 1",
		line("Your first word?", "bell drum"):   `:1: "first word" is introspective`,
	} {
		_, err := ReadSet(saved(t, text))
		refused(text, want, err)
	}
	for text, want := range map[string]string{good: ":1: this is JSON", "Why?\nHow long is your reply?": `:2: "your reply" is introspective`, "caf\xe9?": "UTF-8"} {
		_, err := ReadQuestions(saved(t, text))
		refused(text, want, err)
	}
	if got, err := ReadQuestions(saved(t, "\uFEFFWhy?\r\n\r\n How? \r\n")); err != nil || !slices.Equal(got, []string{"Why?", "How?"}) {
		t.Errorf("a file from Windows gave %q, %v", got, err)
	}
}
