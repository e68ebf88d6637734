package container

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// A box is a [sandbox.Sandbox].
type box struct {
	runtime  *Runtime
	limits   sandbox.Limits
	commands map[string]sandbox.HostCommand

	// closing ends, with sandbox.ErrClosed, when Close is called.
	closing context.Context
	close   context.CancelFunc

	running  sync.Mutex // held for a command; guards the fields below
	instance *instance  // nil after a command that ended it
	channel  *channel

	files sync.Mutex // held for each use of disk, which may be within a command
	disk  *disk
}

func newBox(r *Runtime, spec sandbox.Spec) *box {
	b := &box{runtime: r, limits: spec.Limits.WithDefaults(), commands: maps.Clone(spec.Commands)}
	b.closing, b.close = context.WithCancel(context.Background())
	return b
}

func (b *box) start(ctx context.Context, files []sandbox.File) (err error) {
	fixed, err := b.runtime.fixedFiles(slices.Collect(maps.Keys(b.commands)))
	if err != nil {
		return err
	}
	if b.disk, err = mountDisk(b.runtime.dir.join(b.runtime.newID()), b.runtime.image.dir, fixed, b.limits.Disk); err != nil {
		return err
	}
	if b.channel, err = openChannel(b.disk.channelDir()); err != nil {
		return err
	}
	if err := b.useDisk(ctx, func() error { return b.disk.write(files...) }); err != nil {
		return err
	}
	if b.instance, err = b.startInstance(); err != nil {
		return err
	}
	return ctx.Err()
}

func (b *box) usable(ctx context.Context) error {
	if b.closing.Err() != nil {
		return sandbox.ErrClosed
	}
	return ctx.Err()
}

func (b *box) useDisk(ctx context.Context, use func() error) error {
	b.files.Lock()
	defer b.files.Unlock()
	if err := b.usable(ctx); err != nil {
		return err
	}
	return use()
}

// absolute leaves ".." for the kernel, which resolves it after links.
func absolute(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return sandbox.Home + "/" + name
}

func (b *box) ReadFile(ctx context.Context, name string, limit int64) (data []byte, err error) {
	err = b.useDisk(ctx, func() error {
		if data, err = b.disk.root.read(absolute(name), limit); err != nil {
			return &fs.PathError{Op: "read", Path: name, Err: err}
		}
		return nil
	})
	return data, err
}

func (b *box) WriteFile(ctx context.Context, file sandbox.File) error {
	return b.useDisk(ctx, func() error { return b.disk.write(file) })
}

func (b *box) Snapshot(ctx context.Context) (files []sandbox.File, err error) {
	err = b.useDisk(ctx, func() error {
		files, err = b.disk.snapshot(ctx)
		return err
	})
	return files, err
}

// dropInstance ends every process in the sandbox, and keeps its files.
func (b *box) dropInstance() error {
	in := b.instance
	if b.instance = nil; in == nil {
		return nil
	}
	return in.remove()
}

func (b *box) Close() error {
	b.close()
	b.running.Lock()
	defer b.running.Unlock()
	b.files.Lock()
	defer b.files.Unlock()
	defer b.runtime.forget(b)
	err := b.dropInstance()
	if b.channel != nil {
		b.channel.close()
	}
	if b.disk != nil {
		err = errors.Join(err, b.disk.remove())
	}
	if b.channel, b.disk = nil, nil; err != nil {
		return fmt.Errorf("removing a container: %w", err)
	}
	return nil
}
