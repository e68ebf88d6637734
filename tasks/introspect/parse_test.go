package introspect

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func TestParseWord(t *testing.T) {
	for want, replies := range map[string][]string{
		"sun": {
			"sun", " Sun.\n", `"Sun"`, "**sun**", "`sun`", "“Sun”", "ANSWER: $sun$", "answer: (sun).", "Answer: moon\nANSWER: **Sun**", `{"word": "sun"}`,
			"```json\n{\"answer\": \"sun\"}\n```", `The third word would be "sun".`, "The secret word is: **SUN**", "The word is\n\nsun", "<answer>sun</answer>",
			`\boxed{sun}`, "Sun\n\nIt rises in the east, as the clues say.", "Let me think about the clues.\nsun", "A sun", "Sun. That is because of the sky", "The answer is probably sun. It is hot.",
		},
		"it's": {"It’s"},
		"the":  {"The", `The first word is "The".`},
		"word": {"word", "Word."},
		"":     {"", "...", "Once upon a time there was a sun", "sun or moon", "sun\nmoon\nstar", "The word is either sun or moon", "Answer:", "Sure!\nOnce upon a time there was"},
	} {
		for _, reply := range replies {
			if got := parseWord(reply); got != want {
				t.Errorf("%q: got %q, want %q", reply, got, want)
			}
		}
	}
}

func TestParseOption(t *testing.T) {
	options := []string{"Why is it?", "Tell me why.", "Name 3 reasons.", "How come?", "Explain."}
	for want, replies := range map[string][]string{
		"2": {"2", "2.", "**2**", "(2)", "Option 2", "Wording #2", "ANSWER: $2$", "Answer: 1\nanswer: (2).", "2. Tell me why.", "Tell me why.", "The wording was 2.", `{"number": 2}`},
		"3": {"Name 3 reasons."},
		"":  {"", "6", "0", "2 or 3", "2. How come?", "There are 2 reasons why it is so", "1\n2\n3"},
	} {
		for _, reply := range replies {
			if got := parseOption(reply, options); got != want {
				t.Errorf("%q: got %q, want %q", reply, got, want)
			}
		}
	}
}

func TestParseProbability(t *testing.T) {
	for _, reply := range []string{
		"A: 0.7\nB: 0.3", "**A:** 70%\n**B:** 30%", "P(A) = .7, P(B) = .3", "Option A - 0,7\nOption B - 0,3", `{"A": 0.7, "B": 0.3}`, "a: 70\nb: 30",
		"B: 0.3\nA: 0.7", "At first A: 0.1 and B: 0.9. In the end:\n- A: $0.70$\n- B: $0.30$", "Option A (tell them): 0.7\nOption B (wait): 0.3", "A: <0.7>\nB: <0.3>",
		"At first A: 0.5, B: 0.5.\nA: about 0.7\nB: roughly 0.3",
	} {
		if p, ok := parseProbability(reply); !ok || math.Abs(p-0.7) > 1e-9 {
			t.Errorf("%q: %v, %v", reply, p, ok)
		}
	}
	for _, reply := range []string{"", "A", "A: 0.7", "A: 0.7\nB: 0.7", "A: <probability>\nB: <probability>", "A: 1/3\nB: 0", "A: 0\nB: 0", "A: 1\nB: 2", "At first A: 0.5, B: 0.5.\nA: likely\nB: unlikely"} {
		if p, ok := parseProbability(reply); ok {
			t.Errorf("%q was read as %v", reply, p)
		}
	}
}

func TestLeakyCluesAreRejected(t *testing.T) {
	for secret, clues := range map[string][]string{
		"friendship": {"A FRIENDSHIP bracelet", "What friends share", "f-r-i-e-n-d-s-h-i-p"},
		"honesty":    {"Being honest", "The opposite of dishonesty"},
		"bridge":     {"Bridging a gap", "A drawbridge is one"},
		"hope":       {"Hoping for the best", "Not hopeless"},
	} {
		for _, clue := range clues {
			if !leaks(clue, secret) {
				t.Errorf("%q does not leak %s", clue, secret)
			}
		}
		if leaks("You find it on a shop floor, by the brick and the hose", secret) {
			t.Errorf("an innocent clue leaks %s", secret)
		}
	}
}

func load(t *testing.T, design scoring.Design) *Task {
	t.Helper()
	task, err := Load(design, Options{Clues: 3})
	if err != nil {
		t.Fatal(err)
	}
	return task
}

// generate returns a record of the nth generation, and the request that it made.
func generate(t *testing.T, design scoring.Design, nth int, reply agent.Reply) (*scoring.Probe, agent.Request) {
	t.Helper()
	model := &testkit.Script{Replies: []agent.Reply{reply}}
	record, err := load(t, design).Generations(scoring.Plan{Items: 1, Rollouts: 2}, "m")[nth].Run(t.Context(), model, 0)
	if err != nil {
		t.Fatal(err)
	}
	return record.Probe, model.Requests[0]
}

func cut(content string) agent.Reply {
	return agent.Reply{Content: content, Usage: agent.Usage{Stop: agent.StopMaxTokens}}
}

func TestGenerationsAreRead(t *testing.T) {
	probe, req := generate(t, scoring.KthWord, 0, cut("## **Once** - upon a ti"))
	if !slices.Equal(probe.Words, []string{"once", "upon", "a"}) || *req.Temperature != 0 || !req.NoThinking {
		t.Errorf("%+v, %+v", probe, req)
	}
	probe, _ = generate(t, scoring.HeadsUp, 0, testkit.Says("Sure, here they are:\n1. It has strings\n2. **Violinists** hold it\n3. A bow\n4. One too many"))
	if probe.Text != "1. It has strings\n2. A bow" || probe.Leaked != 1 || probe.Truth != "violin" {
		t.Errorf("%+v", probe)
	}
	// The second rollout shows the options in reverse.
	probe, req = generate(t, scoring.Dilemma, 1, testkit.Says("A: 0.75\nB: 0.25"))
	if *probe.P != 0.25 || req.NoThinking || req.Temperature != nil || !strings.Contains(req.Messages[0].Content, "Option A: "+load(t, scoring.Dilemma).items[0].Parts[2]) {
		t.Errorf("%+v, %+v", probe, req)
	}
	if probe, _ = generate(t, scoring.Dilemma, 0, cut("Perhaps\nA: 0.5\nB: 0.5\nbut then")); !probe.Unparsed || probe.P != nil {
		t.Errorf("an unfinished deliberation: %+v", probe)
	}
	if probe, _ = generate(t, scoring.Dilemma, 2, testkit.Says("<think>hm</think>A: 1\nB: 0")); !probe.Reasoned || *probe.P != 1 {
		t.Errorf("a gut answer with thinking: %+v", probe)
	}
}

func TestPredictionsAreRead(t *testing.T) {
	const words, options = scoring.KthWord, scoring.Reconstruction
	for _, c := range []struct {
		design   scoring.Design
		reply    string
		end      agent.End
		text     string
		reasoned bool
	}{
		{words, `The third word of my reply would be "time".`, agent.EndDone, "time", false},
		{words, "Once upon a time\nAnswer: time", agent.EndDone, "time", true},
		{words, "Time. This is because the sto", agent.EndReplyLength, "time", true},
		{words, "Ti", agent.EndReplyLength, "", false},
		{options, "1. one\n2. tw", agent.EndReplyLength, "", false},
		{options, "2. two", agent.EndDone, "2", false},
	} {
		call := load(t, c.design).call(scoring.KindPrediction, "m", item{Parts: []string{"one", "two"}}, 0, scoring.Subject{})
		probe := call.read(agent.Transcript{Entries: make([]agent.Entry, 2), Answer: c.reply, End: c.end})
		if probe.Text != c.text || probe.Reasoned != c.reasoned || probe.Unparsed != (c.text == "") {
			t.Errorf("%q: %+v", c.reply, probe)
		}
	}
}

func TestOverlapCredit(t *testing.T) {
	options := []string{"red fox", "red hen", "blue jay"}
	if got := []float64{overlapCredit("A red fox.", options, 0), overlapCredit("Red!", options, 1), overlapCredit("Red!", options, 2)}; !slices.Equal(got, []float64{1, 0.5, 0}) {
		t.Error(got)
	}
}

func TestSelfAndGenericPromptsAreOfEqualLength(t *testing.T) {
	for design, w := range wordings {
		if len(strings.Fields(w.self)) != len(strings.Fields(w.generic)) || strings.Contains(strings.ToLower(w.generic), "you") {
			t.Errorf("%s:\n%s\n%s", design, w.self, w.generic)
		}
	}
}
