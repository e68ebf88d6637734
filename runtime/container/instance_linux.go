package container

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/containerd/containerd/v2/client"
	"github.com/containerd/containerd/v2/pkg/cio"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// An instance is a running container on a sandbox's files.
type instance struct {
	container client.Container
	task      client.Task
	cgroup    cgroup
}

// uninterrupted returns the context for a request that changes the daemon's
// state. Cancelling one halfway would leave things that nobody knows of.
func uninterrupted() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), 2*patience)
}

func (b *box) startInstance() (*instance, error) {
	ctx, cancel := uninterrupted()
	defer cancel()
	r, id := b.runtime, b.runtime.newID()
	container, err := r.client.NewContainer(ctx, id,
		client.WithRuntime(r.handler.name, r.handlerOptions),
		client.WithContainerLabels(map[string]string{runLabel: string(r.dir)}),
		client.WithSpec(b.containerSpec(id)))
	if err != nil {
		return nil, err
	}
	in := &instance{container: container, cgroup: findCgroup(cgroupRoot, id)}
	if in.task, err = container.NewTask(ctx, cio.NullIO); err == nil {
		err = in.task.Start(ctx)
	}
	if err == nil {
		_, err = in.breach()
	}
	if err != nil {
		return nil, errors.Join(err, in.remove())
	}
	return in, nil
}

// breach names the limit that the kernel has had to enforce, if any. An
// instance is not used again after one, so its counters start at zero.
func (in *instance) breach() (sandbox.Stop, error) {
	killed, refused, err := in.cgroup.breaches()
	switch {
	case err != nil:
		return "", fmt.Errorf("reading the container's limits: %w", err)
	case killed > 0:
		return sandbox.StoppedMemory, nil
	case refused > 0:
		return sandbox.StoppedProcesses, nil
	}
	return "", nil
}

// hasJobs reports whether a command left processes behind. They get a moment,
// since the likes of `tee >(wc)` end just after their shell.
func (in *instance) hasJobs() (bool, error) {
	ctx, cancel := uninterrupted()
	defer cancel()
	for range 10 {
		if in.cgroup.idle() {
			return false, nil
		}
		time.Sleep(5 * time.Millisecond)
	}
	// The cgroup also counts a handler's own processes.
	processes, err := in.task.Pids(ctx)
	return len(processes) > 1, err
}

// kill ends the first process. The kernel ends all the others before it lets
// that one go, however fast they multiply.
func (in *instance) kill() error {
	ctx, cancel := uninterrupted()
	defer cancel()
	exited, err := in.task.Wait(ctx)
	if err != nil {
		return err
	}
	if err := in.task.Kill(ctx, syscall.SIGKILL); err != nil {
		if status, _ := in.task.Status(ctx); status.Status != client.Stopped {
			return err
		}
	}
	return (<-exited).Error()
}

func (in *instance) remove() error {
	ctx, cancel := uninterrupted()
	defer cancel()
	// Even with the daemon gone, no process may outlive the container.
	return errors.Join(deleteContainer(ctx, in.container), removeCgroups(in.container.ID()))
}
