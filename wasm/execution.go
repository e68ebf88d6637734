package wasm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/abi"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/memfs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// What things cost on the sandbox's clock: about what they take on a slow
// machine. Recorded runs depend on these.
const (
	// The steps are those of the shell and of CPython.
	guestStepTime  = 32 * time.Nanosecond
	moduleStepTime = 16 * time.Nanosecond
	wordTime       = 4 * time.Nanosecond
	callTime       = 500 * time.Nanosecond
	// turnTime passes before each command.
	turnTime = time.Second
	// stepsPerReport is how far a module runs before the host can stop it.
	stepsPerReport = 1 << 14
)

// An execution is one command in progress. Only one goroutine runs it at a time.
type execution struct {
	ctx     context.Context
	machine *machine
	files   *memfs.FS
	cmd     sandbox.Command

	// timeLeft is on the sandbox's clock. The deadline is on the host's, in
	// case that runs far ahead: on a loaded machine, or while Stdin blocks.
	timeLeft   time.Duration
	deadline   time.Time
	outputLeft int64

	reply   []byte
	handles handles[vfs.File]
	modules handles[*module]
	// lastWords is the start of what Go's runtime printed, if it gave up.
	lastWords []byte

	result sandbox.Result
	err    error
}

type executionKey struct{}

func current(ctx context.Context) *execution { return ctx.Value(executionKey{}).(*execution) }

func execute(ctx context.Context, m *machine, files *memfs.FS, cmd sandbox.Command) (sandbox.Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(m.closed, func() { cancel(sandbox.ErrClosed) })()

	if !path.IsAbs(cmd.Dir) {
		cmd.Dir = sandbox.Home + "/" + cmd.Dir
	}
	cmd.Dir = path.Clean(cmd.Dir)
	if info, err := files.Stat(cmd.Dir); err != nil || !info.Mode.IsDir() {
		if cmd.Stderr != nil {
			_, _ = fmt.Fprintf(cmd.Stderr, "bash: cd: %s: %v\n", cmd.Dir, cmp.Or[error](err, vfs.ENOTDIR))
		}
		return sandbox.Result{Status: 1}, nil
	}

	x := &execution{machine: m, files: files, cmd: cmd, outputLeft: m.limits.Output}
	x.ctx = context.WithValue(ctx, executionKey{}, x)
	x.handles.items = map[int32]vfs.File{}
	x.modules.items = map[int32]*module{}
	m.uptime.Add(int64(turnTime))
	x.run()
	for _, mod := range x.modules.items {
		mod.end()
	}
	for _, file := range x.handles.items {
		_ = file.Close()
	}
	if x.err != nil {
		return sandbox.Result{}, x.err
	}
	return x.result, nil
}

func (x *execution) run() {
	m := x.machine
	if m.instance == nil {
		x.setTimeLimit(time.Hour) // starting up is not the command's doing
		var err error
		if m.instance, err = x.startGuest(); err != nil {
			if !x.halted() {
				x.err = fmt.Errorf("start the shell: %w", err)
			}
			return
		}
	}
	x.setTimeLimit(cmp.Or(x.cmd.Timeout, m.limits.Time))
	status, err := m.instance.run(x)
	if err != nil {
		x.explain(err)
		m.dropInstance()
		return
	}
	x.result.Status, x.result.JobsEnded = status&0xff, status&abi.JobsEnded != 0
	// Linear memory never shrinks, and an idle sandbox should be small.
	if len(m.instance.memory.Bytes()) > largestIdleMemory {
		m.dropInstance()
	}
}

func (x *execution) setTimeLimit(limit time.Duration) {
	const year = 365 * 24 * time.Hour
	x.timeLeft = min(limit, year)
	x.deadline = time.Now().Add(2*x.timeLeft + 2*time.Second)
}

// explain turns the guest's death into a result, unless the host caused it.
func (x *execution) explain(err error) {
	if x.halted() {
		return
	}
	cause := cmp.Or(string(x.lastWords), err.Error())
	if strings.Contains(cause, "out of memory") || strings.Contains(cause, "stack overflow") {
		x.setStopped(sandbox.StoppedMemory)
		return
	}
	x.addGap(sandbox.GapUnsupported, "the shell crashed: "+cause)
	x.setStopped(sandbox.StoppedCrash)
}

// errHalt is the panic that unwinds a module from within a host call.
var errHalt = errors.New("halted by the host")

func (x *execution) halted() bool { return x.err != nil || x.result.Stopped != "" }

func (x *execution) setStopped(reason sandbox.Stop) {
	x.result.Stopped, x.result.Status = reason, 137
	if reason == sandbox.StoppedTime {
		x.result.Status = 124
	}
}

// stop ends the command with a result. It does not return.
func (x *execution) stop(reason sandbox.Stop) {
	x.setStopped(reason)
	panic(errHalt)
}

// fail ends the command with an error. It does not return.
func (x *execution) fail(err error) {
	x.err = err
	panic(errHalt)
}

// spend moves the sandbox's clock.
func (x *execution) spend(d time.Duration) {
	x.machine.uptime.Add(int64(min(d, max(x.timeLeft, 0))))
	if d > x.timeLeft {
		x.stop(sandbox.StoppedTime)
	}
	x.timeLeft -= d
}

// checkHost ends the command if the host has given up on it.
func (x *execution) checkHost() {
	if err := x.ctx.Err(); err != nil {
		if errors.Is(context.Cause(x.ctx), sandbox.ErrClosed) {
			err = sandbox.ErrClosed
		}
		x.fail(err)
	}
	if time.Until(x.deadline) <= 0 {
		x.result.Unrepeatable = true
		x.stop(sandbox.StoppedTime)
	}
}

// refuel is the import that the meter adds to every module.
func (x *execution) refuel(stack []uint64, stepTime time.Duration) {
	x.spend(time.Duration(stepsPerReport-int64(int32(stack[0]))) * stepTime)
	x.checkHost()
	stack[0] = stepsPerReport
}

// refund gives back the real time that work of the host's own has taken.
func (x *execution) refund(start time.Time) { x.deadline = x.deadline.Add(time.Since(start)) }

// allowMemory holds the guest and its modules together to the limit.
func (x *execution) allowMemory(growth int64) bool {
	if in := x.machine.instance; in != nil {
		growth += int64(len(in.memory.Bytes()))
	}
	for _, mod := range x.modules.items {
		growth += int64(len(mod.memory.Bytes()))
	}
	if growth > x.machine.limits.Memory {
		x.stop(sandbox.StoppedMemory)
	}
	return true
}

func (x *execution) addGap(kind sandbox.GapKind, what string) {
	const mostGaps, longest = 64, 160
	if what, _, _ = strings.Cut(what, "\n"); len(x.result.Gaps) < mostGaps {
		what = strings.Clone(strings.ToValidUTF8(what[:min(len(what), longest)], "?"))
		x.result.Gaps = append(x.result.Gaps, sandbox.Gap{Kind: kind, What: what})
	}
}

func (x *execution) request() []byte {
	env := sandbox.Environment()
	for _, pair := range x.cmd.Env {
		name, _, _ := strings.Cut(pair, "=")
		env = append(slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") }), pair)
	}
	return abi.Pack(append([]string{x.cmd.Script, x.cmd.Dir}, env...)...)
}

// readStdin reads on another goroutine, which is left behind if it blocks.
func (x *execution) readStdin(data []byte) (int, error) {
	if x.cmd.Stdin == nil {
		return 0, io.EOF
	}
	var n int
	var err error
	buffer, done := make([]byte, min(len(data), 64<<10)), make(chan struct{})
	go func() {
		defer close(done)
		n, err = io.ReadAtLeast(x.cmd.Stdin, buffer, 1)
	}()
	for {
		select {
		case <-done:
			return copy(data, buffer[:n]), err
		case <-x.ctx.Done():
		case <-time.After(time.Until(x.deadline)):
		}
		x.checkHost()
	}
}

func (x *execution) writeOutput(w io.Writer, data []byte) (int, error) {
	allowed := data[:min(int64(len(data)), x.outputLeft)]
	x.outputLeft -= int64(len(allowed))
	if w != nil && len(allowed) > 0 {
		_, err := w.Write(allowed)
		if x.checkHost(); err != nil {
			return 0, vfs.EPIPE
		}
	}
	if len(allowed) < len(data) {
		x.stop(sandbox.StoppedOutput)
	}
	return len(data), nil
}

// handles numbers things for the guest, above the three standard streams.
type handles[T any] struct {
	items map[int32]T
	last  int32
}

func (h *handles[T]) add(item T) int64 {
	h.last = max(h.last, 2) + 1
	h.items[h.last] = item
	return int64(h.last)
}
