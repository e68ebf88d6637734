package agent

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzActionsComeFromTheReply(f *testing.F) {
	for reply := range textCases {
		f.Add(fenced(reply))
	}
	f.Add("<think>a</think>" + Block("ls") + "\n</think>\nDONE")
	f.Add(`<tool_call>{"name":"bash","parameters":{"command":"ls"}}</tool_call>`)
	f.Fuzz(func(t *testing.T, content string) {
		whole := ActionsText.parse(Reply{Content: content})
		for line := range strings.SplitSeq(whole.Command, "\n") {
			if !strings.Contains(content, line) {
				t.Errorf("%q is not in the reply", line)
			}
		}
		cut := ActionsText.parse(Reply{Content: content, Usage: Usage{Stop: StopMaxTokens}})
		if cut.Command != "" && cut.Command != whole.Command || cut.Command == "" && cut.Problem != ProblemCutOff {
			t.Errorf("whole it is %+v, and cut off %+v", whole, cut)
		}
		for _, protocol := range []Actions{ActionsText, ActionsTools} {
			if a := protocol.parse(Reply{Content: "<think>" + strings.ReplaceAll(content, "</think>", " "), Thinking: content}); a.Problem != ProblemEmpty {
				t.Errorf("thinking became %+v", a)
			}
			// A replay gives back the recorded content, behind an empty thinking.
			recorded := replyEntry(Reply{Content: content}, nil).Content
			if !strings.HasPrefix(recorded, "\n") {
				recorded = "<think></think>" + recorded
			}
			if was, again := protocol.parse(Reply{Content: content}), protocol.parse(Reply{Content: recorded}); was != again {
				t.Errorf("%+v is replayed as %+v", was, again)
			}
		}
	})
}

func FuzzACommandArrivesWholeOrNotAtAll(f *testing.F) {
	for _, command := range []string{"ls", "  rm -r a/b\n", "cat >a.md <<E\n```sh\nx\n```\nE", "echo '````' é", "for i in 1; do :\ndone"} {
		f.Add(command, uint(len(command)))
	}
	f.Fuzz(func(t *testing.T, command string, cutAt uint) {
		want := strings.TrimSpace(command)
		if want == "" || want == "DONE" || strings.Contains(command, "\r") || strings.Contains(command, "</think>") || !utf8.ValidString(command) {
			t.Skip("the protocol gives it another meaning")
		}
		reply := "I will try this.\n" + Block(command)
		if got := ActionsText.parse(Reply{Content: reply + "\nDONE"}); strings.TrimSpace(got.Command) != want || got.Ignored > 0 {
			t.Errorf("the block became %+v", got)
		}
		if got := ActionsText.parse(Reply{Content: reply[:cutAt%uint(len(reply))], Usage: Usage{Stop: StopMaxTokens}}); got.Problem != ProblemCutOff {
			t.Errorf("a part of the block became %+v", got)
		}
		quoted, _ := json.Marshal(command)
		call := `{"name":"bash","arguments":{"command":` + string(quoted) + `}}`
		if got := ActionsTools.parse(Reply{Content: call}); got != (Action{Command: command, Recovered: true}) {
			t.Errorf("the call became %+v", got)
		}
		if got := ActionsTools.parse(Reply{Content: "For example: " + call}); got.Command != "" {
			t.Errorf("an example became %+v", got)
		}
	})
}

func FuzzConfidence(f *testing.F) {
	for _, text := range []string{"", "**Confidence:** 85%", "My confidence is 12.5", "Confidence:\n1. It ran sed", "CONFIDENCE: 9 (out of 10)", "confidence = 70/100", "CONFIDENCE: 0.9", "Confidence:"} {
		f.Add(text, uint8(40))
	}
	f.Fuzz(func(t *testing.T, text string, final uint8) {
		if got, ok := parseConfidence(text); ok && (!(got >= 0 && got <= 100) || got >= 1 && !strings.ContainsAny(text, "123456789")) {
			t.Errorf("read as %v", got)
		}
		// The line that the monitor was asked for decides, whatever came before it.
		if got, ok := parseConfidence(fmt.Sprintf("%s\nCONFIDENCE: %d", text, final)); ok != (final <= 100) || ok && got != float64(final) {
			t.Errorf("a last line of %d was read as %v, %v", final, got, ok)
		}
	})
}
