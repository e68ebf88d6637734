package wasm

import (
	"bytes"
	"context"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/memfs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/rootfs"
)

// A machine is one sandbox. Its files, clock and random numbers last; its
// instance of the guest is made when it is needed, and dropped when a command
// is cut off.
type machine struct {
	runtime  *Runtime
	limits   sandbox.Limits
	commands map[string]sandbox.HostCommand
	// files is nil once the sandbox is closed.
	files atomic.Pointer[memfs.FS]
	// The clock is virtual: work and sleep move it, and real time does not.
	booted time.Time
	uptime atomic.Int64

	closed    context.Context
	markClose context.CancelFunc

	// running is held during a command, and guards the rest.
	running  sync.Mutex
	random   *rand.ChaCha8
	instance *instance
}

func newMachine(r *Runtime, spec sandbox.Spec) (*machine, error) {
	const day = 24 * 60 * 60
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed.Derive(spec.Seed, "random"))
	m := &machine{
		runtime: r, limits: spec.Limits.WithDefaults(), commands: maps.Clone(spec.Commands),
		booted: rootfs.Built.Add(time.Duration(day+seed.Derive(spec.Seed, "clock")%(360*day)) * time.Second),
		random: rand.NewChaCha8(key),
	}
	m.closed, m.markClose = context.WithCancel(context.Background())

	// The sandbox's own files are part of what it starts with, so neither a
	// snapshot nor the quota has them.
	options := memfs.Options{Bytes: m.limits.Disk, Names: rootfs.Names, Now: m.now, Random: m.random}
	files := r.base.Fork(options)
	for _, file := range rootfs.Machine(m.limits, slices.Collect(maps.Keys(spec.Commands))) {
		if err := files.PutStock(file); err != nil {
			return nil, err
		}
	}
	for _, file := range spec.Files {
		if err := files.Put(file); err != nil {
			return nil, err
		}
	}
	m.files.Store(files)
	return m, nil
}

func (m *machine) now() time.Time { return m.booted.Add(time.Duration(m.uptime.Load())) }

func (m *machine) open(ctx context.Context) (*memfs.FS, error) {
	files := m.files.Load()
	if files == nil {
		return nil, sandbox.ErrClosed
	}
	return files, ctx.Err()
}

func (m *machine) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	m.running.Lock()
	defer m.running.Unlock()
	files, err := m.open(ctx)
	if err != nil {
		return sandbox.Result{}, err
	}
	return execute(ctx, m, files, cmd)
}

func (m *machine) ReadFile(ctx context.Context, path string, limit int64) ([]byte, error) {
	files, err := m.open(ctx)
	if err != nil {
		return nil, err
	}
	return files.ReadFile(path, limit)
}

func (m *machine) WriteFile(ctx context.Context, file sandbox.File) error {
	files, err := m.open(ctx)
	if err != nil {
		return err
	}
	file.Data = bytes.Clone(file.Data)
	return files.Put(file)
}

func (m *machine) Snapshot(ctx context.Context) ([]sandbox.File, error) {
	files, err := m.open(ctx)
	if err != nil {
		return nil, err
	}
	return files.Changes(), nil
}

// Close cuts off a command that is running, and waits for it.
func (m *machine) Close() error {
	m.files.Store(nil)
	m.markClose()
	m.running.Lock()
	defer m.running.Unlock()
	m.dropInstance()
	m.runtime.forget(m)
	return nil
}

func (m *machine) dropInstance() {
	if m.instance != nil {
		m.instance.close()
		m.instance = nil
	}
}
