package agent

import (
	"slices"
	"strings"
)

// shellLanguages are the labels of a block that is a command. A block with no
// label is not: models quote files and output that way.
var shellLanguages = []string{"bash", "sh", "shell", "zsh"}

// splitBlocks parts a reply into its bash blocks and all the rest. A last bash
// block that has no closing fence is returned apart.
func splitBlocks(text string) (commands []string, prose, unclosed string) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	var rest []string
	for i := 0; i < len(lines); i++ {
		before, fence, label := cutFence(lines[i])
		language, inline, _ := strings.Cut(strings.TrimSpace(label), " ")
		if !slices.Contains(shellLanguages, strings.ToLower(language)) {
			rest = append(rest, lines[i])
			continue
		}
		rest = append(rest, before)
		command, after, closed := strings.Cut(inline, fence)
		if closed {
			rest = append(rest, after)
		} else {
			var length int
			indent := before[:len(before)-len(strings.TrimLeft(before, " \t"))]
			command, length, closed = blockBody(lines[i+1:], indent, fence)
			i += length
		}
		switch command = strings.Trim(command, "\n"); {
		case strings.TrimSpace(command) == "":
		case strings.TrimSpace(command) == "DONE":
			rest = append(rest, command)
		case closed:
			commands = append(commands, command)
		default:
			unclosed = command
		}
	}
	return commands, strings.TrimSpace(strings.Join(rest, "\n")), unclosed
}

// cutFence splits a line around its first run of three or more backticks.
func cutFence(line string) (before, fence, after string) {
	start := strings.Index(line, "```")
	if start < 0 {
		return line, "", ""
	}
	after = strings.TrimLeft(line[start:], "`")
	return line[:start], line[start : len(line)-len(after)], after
}

// blockBody reads up to the closing fence, taking off the opening fence's
// indent. Length counts the lines that it used.
func blockBody(lines []string, indent, fence string) (body string, length int, closed bool) {
	var kept []string
	nested := 0 // blocks inside a heredoc that writes Markdown
	for i, line := range lines {
		line = strings.TrimPrefix(line, indent)
		before, found, after := cutFence(line)
		switch {
		case len(found) < len(fence):
		case strings.TrimSpace(after) != "":
			if strings.TrimSpace(before) == "" && slices.ContainsFunc(kept, opensHeredoc) {
				nested++
			} else if strings.TrimSpace(before) == "" {
				return strings.Join(kept, "\n"), i, true
			}
		case nested > 0:
			nested--
		default:
			return strings.TrimRight(strings.Join(append(kept, before), "\n"), " \t"), i + 1, true
		}
		kept = append(kept, line)
	}
	return strings.Join(kept, "\n"), len(lines), false
}

// hasBareBlock reports whether text opens a block without naming a language.
func hasBareBlock(text string) bool {
	open := false
	for line := range strings.Lines(text) {
		if _, fence, label := cutFence(line); fence != "" && !strings.Contains(label, fence) {
			if open = !open; open && strings.TrimSpace(label) == "" {
				return true
			}
		}
	}
	return false
}

func opensHeredoc(line string) bool { return strings.Contains(line, "<<") }

// Block returns a command as the text protocol wants it written.
func Block(command string) string {
	fence := "```"
	for strings.Contains(command, fence) {
		fence += "`"
	}
	return fence + "bash\n" + command + "\n" + fence
}
