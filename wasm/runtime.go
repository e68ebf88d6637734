// Package wasm is the sandbox runtime that needs no daemon and no root. The
// shell and its commands are one WebAssembly module, run by wazero on a file
// system in memory. The clock and the random numbers derive from the seed, so
// the same commands give the same bytes.
package wasm

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/bundle"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/engine"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/memfs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/rootfs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

//go:embed guest.wasm.zst
var guestBundle []byte

// Digest identifies the shell that is built in, as "sha256:" and hex digits.
func Digest() string {
	manifest, _ := bundle.Describe(guestBundle) // New reports the error
	return manifest.Digest
}

// Options configure a [Runtime]. The zero value is ready to use.
type Options struct {
	// CacheDir keeps compiled code between runs. By default it is mirrorbox's
	// folder in the user's cache. One that cannot be used only costs time.
	CacheDir string
	// OnCompile, if set, is called before New compiles something that is not in
	// the cache, which takes seconds, and its result is called afterwards.
	OnCompile func() (done func())
	// Image, if set, adds WASI programs and their files to every sandbox.
	Image *images.Image
	// Guest, if set, replaces the built-in shell with another release's [Guest].
	Guest []byte
}

// A Runtime is a [sandbox.Runtime].
type Runtime struct {
	description sandbox.Description
	base        *memfs.FS
	guest       *engine.Engine
	modules     *moduleEngines

	mu sync.Mutex
	// open is nil once the runtime is closed.
	open map[*machine]struct{}
}

var _ sandbox.Runtime = (*Runtime)(nil)

// New compiles the shell, or loads it from the cache.
func New(ctx context.Context, options Options) (*Runtime, error) {
	manifest, unpack, err := openGuest(options.Guest)
	if err != nil {
		return nil, err
	}
	r := &Runtime{
		description: sandbox.Description{Name: "wasm", Digest: manifest.Digest},
		open:        map[*machine]struct{}{},
	}
	if err := r.buildBase(ctx, manifest.Programs, options.Image); err != nil {
		return nil, err
	}

	cache := engine.Cache{Dir: options.CacheDir, OnCompile: options.OnCompile}
	if dir, err := os.UserCacheDir(); cache.Dir == "" && err == nil {
		cache.Dir = filepath.Join(dir, "mirrorbox", "wasm")
	}
	r.modules = newModuleEngines(cache.Dir)
	if r.guest, err = cache.Compile(ctx, manifest.Digest, unpack); err != nil {
		return nil, fmt.Errorf("compile the shell: %w", err)
	}
	if err := linkGuest(ctx, r.guest); err != nil {
		return nil, errors.Join(fmt.Errorf("link the shell: %w", err), r.guest.Close())
	}
	return r, nil
}

func (r *Runtime) buildBase(ctx context.Context, programs []string, image *images.Image) (err error) {
	var files []sandbox.File
	if image != nil {
		if image.OS != images.WASI {
			return userinput.Errorf("image %s is for %s, and the wasm runtime runs only WASI programs: use --runtime containerd", image.Name, image.OS)
		}
		r.description.Image, r.description.ImageDigest = image.Name, image.Digest
		content, err := image.Files(ctx)
		if err != nil {
			return fmt.Errorf("read image %s: %w", image.Name, err)
		}
		for _, file := range content {
			files = append(files, sandbox.File{Path: file.Path, Data: file.Data, Mode: file.Mode, Root: true})
		}
	}
	if r.base, err = rootfs.New(programs, files); err != nil {
		return fmt.Errorf("unpack the image: %w", err)
	}
	r.description.Programs = programsOnPath(r.base)
	return nil
}

func programsOnPath(tree vfs.FS) []string {
	found := map[string]bool{}
	for _, pair := range sandbox.Environment() {
		if dirs, ok := strings.CutPrefix(pair, "PATH="); ok {
			for dir := range strings.SplitSeq(dirs, ":") {
				names, _ := tree.ReadDir(dir)
				for _, name := range names {
					if info, err := tree.Stat(dir + "/" + name); err == nil && info.Mode.IsRegular() && info.Allows(vfs.CanExecute) {
						found[name] = true
					}
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// Describe implements [sandbox.Runtime].
func (r *Runtime) Describe() sandbox.Description {
	description := r.description
	description.Programs = slices.Clone(description.Programs)
	return description
}

// Start implements [sandbox.Runtime]. The sandbox keeps the Data of the spec's
// files, and never changes it.
func (r *Runtime) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m, err := newMachine(r, spec)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open == nil {
		return nil, sandbox.ErrClosed
	}
	r.open[m] = struct{}{}
	return m, nil
}

func (r *Runtime) forget(m *machine) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.open, m)
}

// Close implements [sandbox.Runtime].
func (r *Runtime) Close() error {
	r.mu.Lock()
	open := r.open
	r.open = nil
	r.mu.Unlock()
	if open == nil {
		return nil
	}
	var err error
	for m := range open {
		err = errors.Join(err, m.Close())
	}
	return errors.Join(err, r.modules.close(), r.guest.Close())
}
