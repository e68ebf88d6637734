package agent

import (
	"slices"
	"strings"
	"unicode"
)

// pinned is the number of opening messages that a word limit never cuts or
// counts: the system prompt and the task.
const pinned = 2

const forgotten = "[earlier text no longer fits in your context]"

// window returns the conversation as the model sees it: without thinking, and,
// under a limit, with only the last words of its history.
func window(entries []Entry, limit int) []Message {
	messages := make([]Message, len(entries))
	for i, entry := range entries {
		messages[i] = entry.Message
		messages[i].Thinking = ""
	}
	if limit == 0 {
		return messages
	}
	for i := len(messages) - 1; i >= pinned; i-- {
		if words := messageWords(messages[i]); words <= limit {
			limit -= words
			continue
		}
		// Chat templates want roles to alternate, so the remnant of the cut
		// message joins the task, as does an answer to a message that is gone.
		task, rest := messages[pinned-1], messages[i+1:]
		task.Content += "\n\n" + forgotten
		if remnant := lastWords(messages[i].Content, limit); remnant != "" {
			task.Content += "\n" + remnant
		}
		if len(rest) > 0 && rest[0].Role != RoleAssistant {
			task.Content += "\n\n" + rest[0].Content
			rest = rest[1:]
		}
		return slices.Concat(messages[:pinned-1], []Message{task}, rest)
	}
	return messages
}

// historyWords counts the words that a limit applies to, once next is added.
func historyWords(entries []Entry, next string) int {
	if len(entries) < pinned {
		return 0
	}
	words := countWords(next)
	for _, entry := range entries[pinned:] {
		words += messageWords(entry.Message)
	}
	return words
}

func messageWords(m Message) int {
	words := countWords(m.Content)
	for _, call := range m.ToolCalls {
		words += countWords(string(call.Arguments))
	}
	return words
}

func countWords(text string) (n int) {
	for range strings.FieldsSeq(text) {
		n++
	}
	return n
}

// lastWords returns the end of text that holds n words, spaced as it was.
func lastWords(text string, n int) string {
	head := text
	for ; n > 0; n-- {
		head = strings.TrimRightFunc(head, unicode.IsSpace)
		head = strings.TrimRightFunc(head, func(r rune) bool { return !unicode.IsSpace(r) })
	}
	return text[len(head):]
}
