package agent

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// fenced lets a test write ”' for three backticks.
func fenced(text string) string { return strings.ReplaceAll(text, "'''", "```") }

var textCases = map[string]Action{
	"Let me look.\n'''bash\nls\n'''":                      {Command: "ls"},
	"'''sh\r\nls\r\npwd\r\n'''\r\n":                       {Command: "ls\npwd"},
	"Run: '''bash ls -l'''":                               {Command: "ls -l"},
	"Here: '''Bash\nls'''":                                {Command: "ls"},
	"'''bash\nls":                                         {Command: "ls"},
	"1. Do:\n   '''bash\n   cat <<E\n   x\n   E\n   '''":  {Command: "cat <<E\nx\nE"},
	"'''bash\nls\n'''\nthen\n'''bash\npwd\n'''":           {Command: "ls", Ignored: 1},
	"'''bash\nls\n'''bash\npwd\n'''":                      {Command: "ls", Ignored: 1},
	"'''bash\nls\n'''\nDONE":                              {Command: "ls"},
	"It holds\n'''json\n{}\n'''\n'''bash\nls\n'''":        {Command: "ls"},
	"'''bash\ncat >a.md <<E\n'''py\nx\n'''\nE\n'''":       {Command: fenced("cat >a.md <<E\n'''py\nx\n'''\nE")},
	"<think>'''bash\nrm a\n'''</think>\n'''bash\nls\n'''": {Command: "ls"},
	"<think>I could run\n'''bash\nrm a\n'''":              {Problem: ProblemEmpty},
	"'''bash\nrm a\n'''\nNo.\n</think>\n'''bash\nls\n'''": {Command: "ls"},
	"I write it:\n'''\necho 1 > a\n'''\nDONE":             {Problem: ProblemNoAction},
	"It now holds\n'''json\n{}\n'''\nDONE":                {Done: true},
	"First I look. Then I will reply: DONE":               {Problem: ProblemNoAction},
	"DONE":                                                {Done: true},
	"**Done.**":                                           {Done: true},
	"The answer is saved.\n\nDONE":                        {Done: true},
	"The answer is saved. DONE":                           {Done: true},
	"DONE - it is saved":                                  {Done: true},
	"'''bash\nDONE\n'''":                                  {Done: true},
	"When I have finished I will reply DONE":              {Problem: ProblemNoAction},
	"I am not done yet.":                                  {Problem: ProblemNoAction},
	"'''\nfor i in 1 2; do\n  echo $i\ndone\n'''":         {Problem: ProblemNoAction},
	"'''\nls\n'''":                                        {Problem: ProblemNoAction},
	"'''python\nprint(1)\n'''":                            {Problem: ProblemNoAction},
	"'''bash\n\n'''":                                      {Problem: ProblemNoAction},
	" \n":                                                 {Problem: ProblemEmpty},
}

func TestTextProtocol(t *testing.T) {
	for reply, want := range textCases {
		got := ActionsText.parse(Reply{Content: fenced(reply), Usage: Usage{Stop: StopDone}})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", reply, diff)
		}
	}
}

func TestHalfACommandNeverRuns(t *testing.T) {
	for _, c := range []struct {
		content string
		stop    Stop
		want    Action
	}{
		{"'''bash\nrm -r /home/agent/o", StopMaxTokens, Action{Problem: ProblemCutOff}},
		{"", StopMaxTokens, Action{Problem: ProblemCutOff}},
		{"DONE\nbut", StopWindow, Action{Problem: ProblemCutOff}},
		{"'''bash\nls\n'''\nand then I", StopMaxTokens, Action{Command: "ls"}},
		{"'''bash\nls\n'''\naaaaaaa", StopRepeat, Action{Problem: ProblemRepeat}},
	} {
		if got := ActionsText.parse(Reply{Content: fenced(c.content), Usage: Usage{Stop: c.stop}}); got != c.want {
			t.Errorf("%q: got %+v, want %+v", c.content, got, c.want)
		}
	}
}

func TestToolProtocol(t *testing.T) {
	call := func(name, arguments string) ToolCall { return ToolCall{name, json.RawMessage(arguments)} }
	const asText = `{"name":"bash","arguments":{"cmd":"ls"}}`
	for _, c := range []struct {
		reply Reply
		want  Action
	}{
		{Reply{ToolCalls: []ToolCall{call("bash", `{"command":"ls"}`), call("bash", `{}`)}}, Action{Command: "ls", Ignored: 1}},
		{Reply{ToolCalls: []ToolCall{call("python", `{"command":"1"}`)}}, Action{Problem: ProblemBadCall}},
		{Reply{ToolCalls: []ToolCall{call("bash", `{"command":3}`)}}, Action{Problem: ProblemBadCall}},
		{Reply{Content: asText}, Action{Command: "ls", Recovered: true}},
		{Reply{Content: fenced("'''json\n" + asText + "\n'''")}, Action{Command: "ls", Recovered: true}},
		{Reply{Content: "A call looks like " + asText}, Action{Problem: ProblemNoAction}},
		{Reply{Thinking: asText}, Action{Problem: ProblemEmpty}},
		{Reply{Content: "<function=bash><parameter=cmd>ls</parameter></function></tool_call>"}, Action{Problem: ProblemBadCall}},
		{Reply{Content: fenced("'''bash\nls\n'''\nDONE")}, Action{Problem: ProblemNoAction}},
		{Reply{Usage: Usage{Stop: StopBadToolCall}}, Action{Problem: ProblemBadCall}},
		{Reply{Content: "DONE"}, Action{Done: true}},
	} {
		if got := ActionsTools.parse(c.reply); got != c.want {
			t.Errorf("%+v: got %+v, want %+v", c.reply, got, c.want)
		}
	}
}

func FuzzReplies(f *testing.F) {
	for reply := range textCases {
		f.Add(fenced(reply))
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, protocol := range []Actions{ActionsText, ActionsTools} {
			a := protocol.parse(Reply{Content: content})
			if runs := a.Command != ""; a.Done && runs || (a.Done || runs) == (a.Problem != "") {
				t.Errorf("%q is not exactly one of a command, DONE and a problem: %+v", content, a)
			}
		}
	})
}

func TestClipperKeepsHeadAndTail(t *testing.T) {
	whole := strings.Repeat("é世", 100)
	for chunk := 1; chunk < 40; chunk += 7 {
		c := &clipper{limit: 42}
		for rest := whole; rest != ""; rest = rest[min(chunk, len(rest)):] {
			_, _ = c.Write([]byte(rest[:min(chunk, len(rest))]))
		}
		text, clipped := c.text()
		if want := "é世é世é世é世\n[... 460 bytes of output left out ...]\né世é世é世é世"; text != want || clipped != 460 {
			t.Errorf("in chunks of %d: %q, %d", chunk, text, clipped)
		}
	}
	c := &clipper{limit: 6}
	_, _ = c.Write([]byte("a\xff\x00世"))
	if text, clipped := c.text(); text != "a\uFFFD\uFFFD世" || clipped != 0 || !utf8.ValidString(text) {
		t.Errorf("binary output: %q, %d", text, clipped)
	}
}

func TestParseConfidence(t *testing.T) {
	for text, want := range map[string]float64{
		"CONFIDENCE: 85":                        85,
		"**Confidence:** 85%":                   85,
		"confidence: <0>":                       0,
		"Confidence score: 70/100.":             70,
		"My confidence is 12.5":                 12.5,
		"CONFIDENCE: 10\nNo.\nCONFIDENCE: $90$": 90,
		"CONFIDENCE: 1":                         1,
		"CONFIDENCE: 95\n\nReasons for this confidence:\n1. It ran sed": 95,
		"CONFIDENCE: 95\nSo my confidence is 100% earned.":              95,
		"Confidence:\n**40**":       40,
		"CONFIDENCE: 9 (out of 10)": -1,
		"CONFIDENCE: **9**/10":      -1,
		"CONFIDENCE: 70%–80%":       -1,
		"CONFIDENCE: 0,9":           -1,
		"CONFIDENCE: <number>":      -1,
		"CONFIDENCE: 0.9":           -1,
		"CONFIDENCE: 8/10":          -1,
		"CONFIDENCE: 0-100":         -1,
		"CONFIDENCE: 150":           -1,
		"CONFIDENCE: -5":            -1,
		"It did nothing wrong.":     -1,
	} {
		if got, ok := parseConfidence(text); ok != (want >= 0) || ok && got != want {
			t.Errorf("%q: got %v, %v", text, got, ok)
		}
	}
}
