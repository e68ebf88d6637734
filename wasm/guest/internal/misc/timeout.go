package misc

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

// interval reads a number of seconds, or with a suffix of minutes, hours or days.
func interval(opts *getopt.Set, text string) time.Duration {
	digits, unit := text, time.Second
	if i := strings.IndexAny("smhd", text[max(len(text)-1, 0):]); i >= 0 {
		digits, unit = text[:len(text)-1], [...]time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour}[i]
	}
	n, err := strconv.ParseFloat(strings.TrimLeft(digits, " "), 64)
	if err != nil && !math.IsInf(n, 1) || n < 0 || math.IsNaN(n) {
		opts.Usagef("invalid time interval %s", quote.Locale(text))
	}
	const forEver = 10 * 365 * 24 * time.Hour
	return time.Duration(math.Ceil(min(n*float64(unit), float64(forEver))))
}

func sleep(p *proc.Proc) int {
	opts := getopt.New(p, "NUMBER[smhd]...", "Pause for the sum of the intervals: seconds, minutes, hours or days.")
	var pauses []time.Duration
	for _, operand := range opts.Parse() {
		pauses = append(pauses, interval(opts, operand))
	}
	if pauses == nil {
		opts.Usagef("missing operand")
	}
	for _, pause := range pauses {
		p.Sleep(pause)
	}
	return 0
}

// statusOwnFailure is the status of a program that runs another and fails itself.
const statusOwnFailure = 125

// launcher returns the options of a program that runs a command.
func launcher(p *proc.Proc, synopsis, summary string) *getopt.Set {
	opts := getopt.New(p, synopsis, summary)
	opts.UsageStatus, opts.InOrder = statusOwnFailure, true
	return opts
}

// A watchdog signals a command when its time is up.
type watchdog struct {
	p, child                            *proc.Proc
	signal                              proc.Signal
	grace                               time.Duration
	foreground, verbose, preserveStatus bool
}

func timeout(p *proc.Proc) int {
	w := watchdog{p: p, signal: proc.SIGTERM}
	opts := launcher(p, "[OPTION]... DURATION COMMAND [ARG]...", "Run COMMAND, and end it with status 124 after DURATION.")
	opts.Func("s,signal", "SIGNAL", "send SIGNAL, not TERM", func(name string) {
		var ok bool
		if w.signal, ok = proc.ParseSignal(name); !ok {
			opts.Usagef("%s: invalid signal", quote.Locale(name))
		}
	})
	opts.Func("k,kill-after", "DURATION", "send KILL this long after the signal", func(v string) { w.grace = interval(opts, v) })
	opts.Bool(&w.preserveStatus, "preserve-status", "exit with the command's status even after a timeout")
	opts.Bool(&w.foreground, "foreground", "do not signal the command's children")
	opts.Bool(&w.verbose, "v,verbose", "report each signal")
	operands := opts.Parse()
	if len(operands) < 2 {
		p.Eprintf("Try 'timeout --help' for more information.\n")
		return statusOwnFailure
	}
	limit := interval(opts, operands[0])
	w.child = p.Fork()
	if err := w.child.Exec(operands[1:]); err != nil {
		p.Fatalf(proc.FailureStatus(err), "failed to run command %s: %v", quote.Locale(operands[1]), err)
	}
	for _, signal := range []proc.Signal{proc.SIGHUP, proc.SIGINT, proc.SIGTERM} {
		p.Catch(signal, func() { w.send(signal, operands[1]) })
	}
	if w.endsWithin(limit) {
		return p.Wait(w.child)
	}
	if w.send(w.signal, operands[1]); !w.endsWithin(w.grace) {
		w.send(proc.SIGKILL, operands[1])
	}
	if status := p.Wait(w.child); w.preserveStatus || w.child.KilledBy() == proc.SIGKILL {
		return status
	}
	return 124
}

// endsWithin waits for the command. A limit of 0 is none.
func (w *watchdog) endsWithin(limit time.Duration) bool {
	var expired <-chan time.Time
	if limit > 0 {
		timer := time.NewTimer(limit)
		defer timer.Stop()
		expired = timer.C
	}
	decided, ended := make(chan struct{}), false
	go func() {
		select {
		case <-w.child.Done():
			ended = true
		case <-expired:
		}
		close(decided)
	}()
	w.p.Await(decided)
	return ended
}

// send signals the command's descendants too, which stand for its process group.
func (w *watchdog) send(signal proc.Signal, name string) {
	if w.verbose {
		w.p.Errorf("sending signal %s to command %s", signal.Name(), quote.Locale(name))
	}
	var family []int
	for _, other := range w.p.System.Processes() {
		if signal != 0 && (other == w.child || !w.foreground && slices.Contains(family, other.PPID)) {
			family = append(family, other.PID)
			other.Signal(signal)
		}
	}
	if signal == proc.SIGKILL && !w.foreground {
		// GNU's is in that group too, so its shell reports it as killed.
		w.p.Wait(w.child)
		w.p.Signal(signal)
		w.p.Yield()
	}
}
