package container

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// channelMount is where a container sees its channel, read-only.
const channelMount = "/run/sandbox"

const (
	// longestArgument is the most that Linux passes in one argument, less room to spare.
	longestArgument = 120 << 10
	longestRequest  = 4 << 20
	mostOpenCalls   = 64
	mostGaps        = 100
)

// A channel is the folder through which the host and the scripts in inside/
// talk, using nothing but what bash has built in. The container writes lines
// to the pipe "calls", each short enough to arrive whole:
//
//	gap NAME   a command was not found
//	call ID    a host command: the host makes the pipes ID.request and ID.reply
//
// The agent can write there too, and gains nothing that the commands do not give.
type channel struct {
	dir   string
	calls *os.File
	// lifeline is never written. When it closes, as it does if this process is
	// killed, the container's first process ends, and all the others with it.
	lifeline *os.File
}

func openChannel(dir string) (_ *channel, err error) {
	c := &channel{dir: dir}
	if err := errors.Join(c.put("init", initScript), c.put("bashenv", bashenvScript)); err != nil {
		return nil, err
	}
	if c.calls, err = makePipe(filepath.Join(dir, "calls"), os.O_RDWR, 0o622); err == nil {
		c.lifeline, err = makePipe(filepath.Join(dir, "lifeline"), os.O_RDWR, 0o644)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *channel) close() { closeAll(c.calls, c.lifeline) }

func (c *channel) put(name, content string) error {
	file := filepath.Join(c.dir, name)
	return errors.Join(os.WriteFile(file, []byte(content), 0o644), os.Chmod(file, 0o644))
}

// setCommand writes the script that turns into cmd's shell. As a file it can
// hold any bytes, which a process's JSON description cannot.
func (c *channel) setCommand(bash string, cmd sandbox.Command) error {
	var launch strings.Builder
	launch.WriteString("umask 022\n") // runc passes on the daemon's, whatever it is told
	if sameWriter(cmd.Stdout, cmd.Stderr) {
		launch.WriteString("exec 2>&1\n")
	}
	if cmd.Dir != "" {
		dir := printable.Quote(absolute(cmd.Dir))
		fmt.Fprintf(&launch, "cd %s 2>/dev/null || exec -a bash %s -c 'cd \"$1\"' bash %[1]s\nunset OLDPWD\n", dir, bash)
	}
	script := strings.ReplaceAll(cmd.Script, "\x00", "")
	_ = os.Remove(filepath.Join(c.dir, "script")) // an earlier command's, if any
	if len(script) > longestArgument {
		if err := c.put("script", script); err != nil {
			return err
		}
		script = `eval "$(<` + channelMount + `/script)"`
	}
	fmt.Fprintf(&launch, "exec -a bash %s -c -- %s\n", bash, printable.Quote(script))
	return c.put("command", launch.String())
}

// A listener serves a channel for the length of one command.
type listener struct {
	*channel
	commands map[string]sandbox.HostCommand
	running  context.Context // the command's
	fail     context.CancelCauseFunc

	// ctx also ends when the command's processes have. A host command that is
	// under way by then gets to finish.
	ctx       context.Context
	cancel    context.CancelFunc
	last      string // the line that ends the listening, which the agent cannot guess
	reading   sync.WaitGroup
	answering sync.WaitGroup
	open      chan struct{} // a token for each call under way
	turn      sync.Mutex    // keeps host commands from overlapping
	gaps      []sandbox.Gap
}

// listen calls fail with the error of a host command.
func (c *channel) listen(ctx context.Context, commands map[string]sandbox.HostCommand, fail context.CancelCauseFunc) *listener {
	l := &listener{channel: c, commands: commands, running: ctx, fail: fail, last: rand.Text(), open: make(chan struct{}, mostOpenCalls)}
	l.ctx, l.cancel = context.WithCancel(ctx)
	l.reading.Go(l.readCalls)
	return l
}

// finish returns the gaps. The command's processes must be gone.
func (l *listener) finish() []sandbox.Gap {
	l.cancel()
	if _, err := l.calls.WriteString("\n" + l.last + "\n"); err != nil {
		l.calls.Close() // ends the reading too
	}
	l.reading.Wait()
	l.answering.Wait()
	return l.gaps
}

var callID = regexp.MustCompile(`^[0-9]{1,30}$`)

func (l *listener) readCalls() {
	for lines := bufio.NewReader(l.calls); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			l.fail(fmt.Errorf("listening to the container: %w", err))
			return
		}
		switch kind, what, _ := strings.Cut(string(line), " "); {
		case kind == l.last:
			return
		case kind == "gap":
			gap := sandbox.Gap{Kind: sandbox.GapNotFound, What: strings.ToValidUTF8(what, "?")}
			if len(l.gaps) < mostGaps && !slices.Contains(l.gaps, gap) {
				l.gaps = append(l.gaps, gap)
			}
		case kind == "call" && callID.MatchString(what):
			select {
			case l.open <- struct{}{}:
				l.answering.Go(func() {
					l.serve(filepath.Join(l.dir, what))
					<-l.open
				})
			case <-l.ctx.Done():
			}
		}
	}
}

// serve answers one call. A caller that breaks off, or sends nonsense, gets nothing.
func (l *listener) serve(prefix string) {
	// The caller waits for the request pipe, and opens both before it writes.
	reply, err := makePipe(prefix+".reply", os.O_RDWR, 0o644)
	if err != nil {
		return
	}
	defer reply.Close()
	defer os.Remove(reply.Name())
	request, err := makePipe(prefix+".request", os.O_RDWR, 0o622)
	if err != nil {
		return
	}
	defer request.Close()
	defer os.Remove(request.Name())
	defer context.AfterFunc(l.ctx, func() { closeAll(request, reply) })()
	words, err := readRequest(bufio.NewReader(io.LimitReader(request, longestRequest)))
	if err != nil {
		return
	}
	if answer, ok := l.answer(words[0], words[1:]); ok {
		// Bash cannot hold a zero byte, so printf's %b restores it.
		escape := strings.NewReplacer(`\`, `\\`, "\x00", `\0000`)
		stdout, stderr := escape.Replace(answer.Stdout), escape.Replace(answer.Stderr)
		_, _ = fmt.Fprintf(reply, "%d %d %d\n%s%s", answer.Status&0xff, len(stdout), len(stderr), stdout, stderr)
	}
}

func (l *listener) answer(name string, args []string) (sandbox.Answer, bool) {
	l.turn.Lock()
	defer l.turn.Unlock()
	command := l.commands[name]
	if command == nil || l.ctx.Err() != nil {
		return sandbox.Answer{}, false
	}
	answer, err := command(l.running, args)
	if err != nil {
		l.fail(err) // unless the command was stopped already, which may be the reason
	}
	return answer, err == nil
}

// readRequest reads the number of arguments, the command's name and the
// arguments, each ended by a zero byte, and returns all but the number.
func readRequest(r *bufio.Reader) ([]string, error) {
	field, err := r.ReadString(0)
	if err != nil {
		return nil, err
	}
	count, err := strconv.ParseUint(field[:len(field)-1], 10, 20)
	if err != nil {
		return nil, err
	}
	var words []string
	for range count + 1 {
		if field, err = r.ReadString(0); err != nil {
			return nil, err
		}
		words = append(words, field[:len(field)-1])
	}
	return words, nil
}
