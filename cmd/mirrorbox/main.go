// Command mirrorbox measures, offline, how well a local model reasons about
// itself. This package holds the flags, the printing and the exit statuses.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// The exit statuses, apart from 0.
const (
	statusFailed      = 1
	statusUsage       = 2
	statusInterrupted = 130
)

// An exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A cli is one invocation. Results go to stdout, and all else to stderr.
type cli struct {
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer
	// onInterrupt, while it is set, takes Ctrl-C in place of the whole program.
	onInterrupt atomic.Pointer[context.CancelFunc]

	mu sync.Mutex
	// showing is the meter that holds the terminal's last line, if one does.
	showing *meter

	bundles openBundles
}

func main() {
	c := &cli{args: os.Args[1:], stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(c.execute(c.watchSignals()))
}

// watchSignals returns a context that the first signal ends. The second exits.
func (c *cli) watchSignals() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		for sig := range signals {
			if local := c.onInterrupt.Load(); local != nil && sig == os.Interrupt {
				(*local)()
			} else if ctx.Err() == nil {
				cancel()
			} else {
				c.bundles.close()
				os.Exit(statusInterrupted)
			}
		}
	}()
	return ctx
}

func (c *cli) execute(ctx context.Context) int {
	defer c.bundles.close()
	root := c.rootCommand()
	root.SetArgs(c.args)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return statusInterrupted
	}
	c.notef("mirrorbox: %s", strings.ReplaceAll(c.bundles.reword(err.Error()), "\n", "; "))
	if userinput.Is(err) {
		return statusUsage
	}
	return statusFailed
}

// notef writes a line to standard error, above the meter if one is showing.
func (c *cli) notef(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	text := printable.Text(fmt.Sprintf(format, args...)) + "\n"
	if c.showing != nil {
		// The bar would put off drawing itself again, so its last line is repeated.
		_ = c.showing.bar.Clear()
		text += c.showing.bar.String()
	}
	_, _ = io.WriteString(c.stderr, text)
}

// notify is notef for the packages that report through a callback.
func (c *cli) notify(message string) { c.notef("%s", message) }

// printf writes a result, in which text from models and tasks stays text.
func (c *cli) printf(format string, args ...any) {
	_, _ = io.WriteString(c.stdout, printable.Text(fmt.Sprintf(format, args...)))
}

// closing closes something at the end of a command, and keeps its error.
func closing(closer io.Closer, err *error) {
	if closeErr := closer.Close(); *err == nil {
		*err = closeErr
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
