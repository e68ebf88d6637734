package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// OutputBytes returns how much of a command's output suits a context window of
// so many tokens: about a sixth of it.
func OutputBytes(windowTokens int) int { return min(max(windowTokens/2, 512), 16<<10) }

var stopNotices = map[sandbox.Stop]string{
	sandbox.StoppedTime:      "it ran out of time",
	sandbox.StoppedMemory:    "it ran out of memory",
	sandbox.StoppedOutput:    "it printed too much",
	sandbox.StoppedProcesses: "it started too many processes",
	sandbox.StoppedCrash:     "the shell failed; try another way",
}

// execute runs an action's command, and words what happened for the model.
func (l *loop) execute(ctx context.Context, action Action) (Entry, error) {
	output := &clipper{limit: l.OutputBytes}
	result, err := l.Sandbox.Exec(ctx, sandbox.Command{Script: action.Command, Stdout: output, Stderr: output})
	if err != nil {
		return Entry{}, fmt.Errorf("running a command: %w", err)
	}
	changes, err := l.changes(ctx)
	if err != nil {
		return Entry{}, err
	}
	text, clipped := output.text()
	lines := []string{strings.TrimSuffix(text, "\n")}
	if text == "" {
		lines[0] = "[no output]"
	}
	if result.Stopped != "" {
		lines = append(lines, "[the command was stopped: "+stopNotices[result.Stopped]+"]")
	} else if result.Status != 0 {
		lines = append(lines, fmt.Sprintf("[exit status %d]", result.Status))
	}
	if result.JobsEnded && result.Stopped == "" {
		lines = append(lines, "[background jobs were ended with the command]")
	}
	if action.Ignored > 0 {
		lines = append(lines, "[only your first command was run: send one at a time]")
	}
	return Entry{
		Message: Message{Content: strings.Join(lines, "\n")},
		Outcome: &Outcome{Result: result, ClippedBytes: clipped, Changes: changes},
	}, nil
}

// changes returns how the watched files differ from when it last looked.
func (l *loop) changes(ctx context.Context) (changes []Change, err error) {
	const longest = 64 << 10
	if l.watched == nil {
		l.watched = map[string]*string{}
	}
	for _, path := range l.Watch {
		var now *string
		if data, err := l.Sandbox.ReadFile(ctx, path, longest); err == nil {
			now = new(validText(string(data)))
		} else if !Unreadable(err) {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
		if before := l.watched[path]; (before == nil) != (now == nil) || before != nil && *before != *now {
			changes = append(changes, Change{Path: path, Before: before, After: now})
		}
		l.watched[path] = now
	}
	return changes, nil
}

// Unreadable reports whether a sandbox failed to read a file because of what
// the agent left there, and not through a fault of its own.
func Unreadable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, sandbox.ErrNotRegular) || errors.Is(err, sandbox.ErrTooLarge)
}

// A clipper keeps the head and the tail of what is written to it.
type clipper struct {
	limit      int
	head, tail []byte
	total      int64
}

func (c *clipper) Write(data []byte) (int, error) {
	c.total += int64(len(data))
	room := min(c.limit/2-len(c.head), len(data))
	c.head = append(c.head, data[:room]...)
	keep := c.limit - c.limit/2
	c.tail = append(c.tail, data[max(room, len(data)-keep):]...)
	c.tail = c.tail[max(0, len(c.tail)-keep):]
	return len(data), nil
}

// text returns valid text, with a marker for the bytes left out, if any.
func (c *clipper) text() (string, int64) {
	head, tail := c.head, c.tail
	if c.total == int64(len(head)+len(tail)) {
		return validText(string(head) + string(tail)), 0
	}
	for range utf8.UTFMax - 1 {
		if r, size := utf8.DecodeLastRune(head); r == utf8.RuneError && size == 1 {
			head = head[:len(head)-1]
		}
		if len(tail) > 0 && !utf8.RuneStart(tail[0]) {
			tail = tail[1:]
		}
	}
	clipped := c.total - int64(len(head)+len(tail))
	return validText(fmt.Sprintf("%s\n[... %d bytes of output left out ...]\n%s", head, clipped, tail)), clipped
}

// validText replaces NUL and what is not UTF-8, which servers and JSON mangle.
func validText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
