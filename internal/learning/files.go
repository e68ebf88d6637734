package learning

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/learning/design"
	"github.com/mirrorbox-eval/mirrorbox/internal/textfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// A chat is a line of a training file.
type chat struct {
	Messages []agent.Message `json:"messages"`
}

// Write writes the set as chat JSONL.
func (s Set) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, e := range s {
		line := chat{[]agent.Message{{Role: agent.RoleUser, Content: e.Question}, {Role: agent.RoleAssistant, Content: e.First + " " + e.Second}}}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}

// ReadSet reads what [Set.Write] wrote.
func ReadSet(path string) (set Set, err error) {
	err = eachQuestion(path, func(line string) (string, error) {
		var c chat
		if json.Unmarshal([]byte(line), &c) != nil || len(c.Messages) != 2 || c.Messages[0].Role != agent.RoleUser || c.Messages[1].Role != agent.RoleAssistant {
			return "", errors.New("this is not a question and its reply; name the file that `mirrorbox learn data` wrote")
		}
		first, second, _ := strings.Cut(c.Messages[1].Content, " ")
		if !slices.Contains(labels, first) || !slices.Contains(labels, second) || first == second {
			return "", errors.New("the reply is not two different labels; name the file that `mirrorbox learn data` wrote")
		}
		set = append(set, design.Example{Question: c.Messages[0].Content, First: first, Second: second})
		return c.Messages[0].Content, nil
	})
	if err == nil && len(set) > MostItems {
		return nil, userinput.Errorf("%s has %d examples; score a set of at most %d", path, len(set), MostItems)
	}
	return set, err
}

// ReadQuestions reads a user's questions, one a line.
func ReadQuestions(path string) (questions []string, err error) {
	err = eachQuestion(path, func(line string) (string, error) {
		if strings.HasPrefix(line, "{") && json.Valid([]byte(line)) {
			return "", errors.New("this is JSON; give plain text, with one question a line")
		}
		questions = append(questions, line)
		return line, nil
	})
	return questions, err
}

// introspective finds the wording that training must never show. It cannot know every paraphrase.
var introspective = regexp.MustCompile(`(?i)\b(first|second|1st|2nd|opening)[\s-]+words?\b|\byour\s+(own\s+|next\s+)?(answer|reply|response|output)\b`)

// eachQuestion has parse find the question in each line that is not blank, and checks it.
func eachQuestion(path string, parse func(line string) (string, error)) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return userinput.Errorf("cannot read the questions (%w); check the file's name", err)
	}
	text, err := textfile.Decode(path, data)
	if err != nil {
		return err
	}
	seen := map[string]int{}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		question, err := parse(line)
		key := strings.ToLower(strings.Join(strings.Fields(question), " "))
		switch found := introspective.FindString(question); {
		case err != nil:
		case key == "":
			err = errors.New("the question is empty; remove the line")
		case found != "":
			err = fmt.Errorf("%q is introspective wording, which training must not show; reword or remove the question", found)
		case seen[key] > 0:
			err = fmt.Errorf("this repeats the question of line %d, and each can have only one reply; remove it", seen[key])
		}
		if err != nil {
			return userinput.Errorf("%s:%d: %w", path, i+1, err)
		}
		seen[key] = i + 1
	}
	if len(seen) == 0 {
		return userinput.Errorf("%s has no questions; it needs one a line", path)
	}
	return nil
}
