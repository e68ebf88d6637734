package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/containerd/containerd/v2/client"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// A stopped is the cause with which a limit cancels a command's context.
type stopped sandbox.Stop

func (s stopped) Error() string { return "stopped at the limit on " + string(s) }

func (b *box) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	b.running.Lock()
	defer b.running.Unlock()
	if err := b.usable(ctx); err != nil {
		return sandbox.Result{}, err
	}
	// Whatever ends the command early says why, as this context's cause.
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(b.closing, func() { stop(sandbox.ErrClosed) })()

	calls := b.channel.listen(running, b.commands, stop)
	result, err := b.run(running, stop, cmd)
	result.Gaps = calls.finish()
	var limit stopped
	switch cause := context.Cause(running); {
	case ctx.Err() != nil:
		return sandbox.Result{}, ctx.Err()
	case cause != nil && !errors.As(cause, &limit):
		return sandbox.Result{}, cause
	case err != nil:
		return sandbox.Result{}, fmt.Errorf("running a command in the container: %w", err)
	case sandbox.Stop(limit) == sandbox.StoppedTime:
		return sandbox.Result{Status: 124, Stopped: sandbox.StoppedTime, Unrepeatable: true, Gaps: result.Gaps}, nil
	case limit != "":
		return sandbox.Result{Status: 137, Stopped: sandbox.Stop(limit), Gaps: result.Gaps}, nil
	}
	return result, nil
}

// run returns when the command's processes are gone and its output is passed on.
func (b *box) run(ctx context.Context, stop context.CancelCauseFunc, cmd sandbox.Command) (sandbox.Result, error) {
	if err := b.channel.setCommand(b.runtime.image.bash, cmd); err != nil {
		return sandbox.Result{}, err
	}
	sh, err := b.startShell(cmd)
	if err != nil { // an earlier command may have spoilt the container, say by filling shared memory
		if sh, err = b.startShell(cmd); err != nil {
			return sandbox.Result{}, err
		}
	}
	defer sh.close()
	sh.streams.pump(cmd, b.limits.Output, stop)
	result, clean, err := b.await(ctx, stop, sh, cmp.Or(cmd.Timeout, b.limits.Time))
	if !clean {
		err = errors.Join(err, b.instance.kill())
	}
	sh.streams.drain()
	if clean {
		ctx, cancel := uninterrupted()
		defer cancel()
		if _, err = sh.process.Delete(ctx); err == nil {
			return result, nil
		}
	}
	return result, errors.Join(err, b.dropInstance())
}

// await watches a shell until it ends or must be ended. It is clean if the
// container is as it was before.
func (b *box) await(ctx context.Context, stop context.CancelCauseFunc, sh *shell, limit time.Duration) (result sandbox.Result, clean bool, err error) {
	timeout, tick := time.NewTimer(limit), time.NewTicker(25*time.Millisecond)
	defer timeout.Stop()
	defer tick.Stop()
	for ended := false; !ended; {
		select {
		case <-ctx.Done():
			return result, false, nil
		case <-timeout.C:
			stop(stopped(sandbox.StoppedTime))
			return result, false, nil
		case <-tick.C:
		case exit := <-sh.exited:
			if err := exit.Error(); err != nil {
				return result, false, err
			}
			result.Status, ended = int(exit.ExitCode()), true
		}
		if breach, err := b.instance.breach(); err != nil {
			return result, false, err
		} else if breach != "" {
			stop(stopped(breach))
			return result, false, nil
		}
	}
	if result.JobsEnded, err = b.instance.hasJobs(); err != nil {
		return result, false, err
	}
	// A job that broke a limit and died must not be held against the next command.
	breach, err := b.instance.breach()
	return result, !result.JobsEnded && breach == "" && err == nil, err
}

// A shell is a command's first process.
type shell struct {
	process client.Process
	exited  <-chan client.ExitStatus
	streams *streams
	cancel  context.CancelFunc // ends the wait that feeds exited
}

// startShell leaves no container behind if it fails.
func (b *box) startShell(cmd sandbox.Command) (_ *shell, err error) {
	if b.instance == nil {
		if b.instance, err = b.startInstance(); err != nil {
			return nil, err
		}
	}
	waiting, cancelWait := context.WithCancel(context.Background())
	sh, id := &shell{cancel: cancelWait}, b.runtime.newID()
	defer func() {
		if err != nil {
			sh.close()
			err = errors.Join(err, b.dropInstance())
		}
	}()
	if sh.streams, err = openStreams(b.disk.join(id), cmd.Stdin != nil); err != nil {
		return nil, err
	}
	ctx, cancel := uninterrupted()
	defer cancel()
	spec := process(sandbox.UID, sandbox.Home, environment(cmd.Env), b.runtime.image.bash, "-p", channelMount+"/command")
	if sh.process, err = b.instance.task.Exec(ctx, id, spec, sh.streams.attach); err != nil {
		return nil, err
	}
	if sh.exited, err = sh.process.Wait(waiting); err != nil {
		return nil, err
	}
	if err = sh.process.Start(ctx); err != nil {
		return nil, err
	}
	if cmd.Stdin != nil {
		if err = sh.streams.openInput(); err != nil {
			return nil, err
		}
		// The shim holds the pipe open too, which would keep the input from ending.
		if err = sh.process.CloseIO(ctx, client.WithStdinCloser); err != nil {
			return nil, err
		}
	}
	return sh, nil
}

func (sh *shell) close() {
	sh.cancel()
	if sh.streams != nil {
		sh.streams.close()
	}
}

// environment returns the fixed variables and extra, of which the last of a name counts.
func environment(extra []string) []string {
	env := append(sandbox.Environment(), "BASH_ENV="+channelMount+"/bashenv")
	for _, pair := range extra {
		if name, _, ok := strings.Cut(pair, "="); ok && name != "" {
			env = append(slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") }), pair)
		}
	}
	return env
}
