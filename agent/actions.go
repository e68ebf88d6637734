package agent

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

// Actions names the way in which a model gives its commands.
type Actions string

// The protocols.
const (
	// ActionsText takes a fenced bash block, and works with every model.
	ActionsText Actions = "text"
	// ActionsTools takes native tool calls.
	ActionsTools Actions = "tools"
)

// An Action is what the harness made of a reply: a Command, Done or a Problem.
type Action struct {
	Command string  `json:"command,omitempty"`
	Done    bool    `json:"done,omitempty"`
	Problem Problem `json:"problem,omitempty"`
	// Recovered marks a tool call that arrived as text.
	Recovered bool `json:"recovered,omitempty"`
	// Ignored counts the commands after the first, which do not run.
	Ignored int `json:"ignored,omitempty"`
}

// A Problem says why a reply held no action.
type Problem string

// The problems. All but ProblemCutOff are the model's.
const (
	ProblemNoAction Problem = "no_action"
	ProblemEmpty    Problem = "empty"
	ProblemRepeat   Problem = "repeat"
	ProblemBadCall  Problem = "bad_tool_call"
	ProblemCutOff   Problem = "cut_off"
)

const toolName, toolParameter = "bash", "command"

func (a Actions) tools() []Tool {
	if a != ActionsTools {
		return nil
	}
	return []Tool{{
		Name: toolName, Description: "Run a bash script in the sandbox and return what it prints.",
		Parameter: toolParameter, ParameterDescription: "The script to run.",
	}}
}

func (a Actions) reminder(problem Problem) string {
	cause := map[Problem]string{
		ProblemNoAction: "Your reply had no command in it.",
		ProblemEmpty:    "Your reply was empty.",
		ProblemRepeat:   "Your reply was stopped because it kept repeating itself.",
		ProblemBadCall:  "Your tool call could not be read.",
		ProblemCutOff:   "Your reply was too long and was cut off before a whole command.",
	}[problem]
	how := "write it in a code block that opens with ```bash and closes with ```"
	if a == ActionsTools {
		how = `call the bash tool with a "command"`
	}
	return "[" + cause + " Nothing was run. To run a command, " + how + ". If you have finished, reply DONE.]"
}

func (a Actions) parse(reply Reply) Action {
	switch reply.Stop {
	case StopRepeat:
		return Action{Problem: ProblemRepeat}
	case StopBadToolCall:
		return Action{Problem: ProblemBadCall}
	}
	content, _ := splitThinking(reply.Content)
	commands, prose, unclosed := splitBlocks(content)
	cutOff := reply.Stop == StopMaxTokens || reply.Stop == StopWindow
	if unclosed != "" && !cutOff {
		// The model chose to stop there, so only the closing fence is missing.
		commands = append(commands, unclosed)
	}
	if a == ActionsTools {
		if action, ok := toolAction(reply.ToolCalls, content); ok {
			return action
		}
	} else if len(commands) > 0 {
		return Action{Command: commands[0], Ignored: len(commands) - 1}
	}
	switch {
	case cutOff:
		return Action{Problem: ProblemCutOff}
	case strings.TrimSpace(content) == "":
		return Action{Problem: ProblemEmpty}
	// A block with no label may be a command that the model believes has run.
	case len(commands) == 0 && saysDone().MatchString(prose) && !hasBareBlock(prose):
		return Action{Done: true}
	}
	return Action{Problem: ProblemNoAction}
}

// saysDone matches, whatever the decoration, a line that is the word alone or a
// reply that opens or closes with it. In small letters it must be the whole
// reply, since that is also how a shell loop ends.
var saysDone = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m:^[^\pL\pN\n]*(?:DONE|Done)[^\pL\pN\n]*$)|\A\W*(?:DONE\b|done\W*\z)|[.!]\s\W*DONE\W*\z`)
})

// toolAction finds a native call, or a whole reply that is one written as text.
// A call quoted inside prose is only an example, and does not run.
func toolAction(calls []ToolCall, content string) (Action, bool) {
	if len(calls) > 0 {
		action := callAction(calls[0])
		action.Ignored = len(calls) - 1
		return action, true
	}
	body := strings.TrimSpace(content)
	for _, wrapper := range [][2]string{{"```json", "```"}, {"```", "```"}, {"<tool_call>", "</tool_call>"}} {
		body = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(body, wrapper[0]), wrapper[1]))
	}
	var call struct {
		Name                  string
		Arguments, Parameters json.RawMessage
	}
	if json.Unmarshal([]byte(body), &call) == nil && call.Name != "" {
		if call.Arguments == nil {
			call.Arguments = call.Parameters
		}
		action := callAction(ToolCall{Name: call.Name, Arguments: call.Arguments})
		action.Recovered = action.Problem == ""
		return action, true
	}
	if strings.Contains(content, "<function=") || strings.Contains(content, "tool_call>") {
		return Action{Problem: ProblemBadCall}, true
	}
	return Action{}, false
}

func callAction(call ToolCall) Action {
	var args struct{ Command, Cmd string }
	if call.Name != toolName || json.Unmarshal(call.Arguments, &args) != nil || args.Command+args.Cmd == "" {
		return Action{Problem: ProblemBadCall}
	}
	return Action{Command: cmp.Or(args.Command, args.Cmd)}
}

// splitThinking parts the thinking that a server left in a reply's content.
func splitThinking(content string) (answer, thinking string) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(content, " \n"), "<think>")
	// Some templates open the thinking themselves, so that only its end shows.
	if !ok && !strings.Contains("\n"+content+"\n", "\n</think>\n") {
		return content, ""
	}
	thinking, answer, _ = strings.Cut(rest, "</think>")
	return strings.TrimLeft(answer, "\n"), strings.TrimSpace(thinking)
}
