package container

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/containerd/containerd/v2/client"
	"github.com/containerd/containerd/v2/pkg/archive"
	"github.com/containerd/errdefs"
	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

const (
	namespace = "mirrorbox"
	// runLabel gives a container's runDir.
	runLabel = "mirrorbox.run"
)

// A Runtime starts sandboxes from one image.
type Runtime struct {
	description    sandbox.Description
	image          rootImage
	imageInUse     io.Closer
	dir            runDir
	lock           *flock.Flock
	client         *client.Client
	version        string // the daemon's
	handler        handler
	handlerOptions any
	serial         atomic.Int64

	open  sync.RWMutex // read-locked while a sandbox starts
	mu    sync.Mutex
	boxes map[*box]bool // nil once closed
}

// New connects to containerd, or starts one that lasts until Close. It removes
// what killed runs left, and tries a sandbox, so that it fails if none can work.
// The context bounds only the call.
func New(ctx context.Context, opts Options) (*Runtime, error) {
	return newIn(ctx, stateRoot, opts)
}

func newIn(ctx context.Context, root string, opts Options) (*Runtime, error) {
	if opts.Notify == nil {
		opts.Notify = func(string) {}
	}
	address, err := check(opts)
	if err != nil {
		return nil, err
	}
	img := opts.Image
	switch {
	case img == nil:
		return nil, userinput.Errorf("the containerd runtime needs an image: run `mirrorbox images build`")
	case img.OS != images.Linux:
		return nil, userinput.Errorf("image %s is for %s: use it with --runtime wasm, or choose a Linux image", img.Name, img.OS)
	case img.Architecture != runtime.GOARCH:
		return nil, userinput.Errorf("image %s is for %s, and this machine is %s: build or import one for it", img.Name, img.Architecture, runtime.GOARCH)
	}
	r := &Runtime{
		description: sandbox.Description{Name: "containerd", Digest: img.Digest, Image: img.Name, ImageDigest: img.Digest},
		handler:     parseHandler(opts.OCIRuntime),
		boxes:       map[*box]bool{},
	}
	if err := r.prepare(ctx, root, address, opts); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Runtime) prepare(ctx context.Context, root, address string, opts Options) (err error) {
	if r.dir, r.lock, err = claimRunDir(ctx, root, opts.Notify); err != nil {
		return fmt.Errorf("making a folder for the containers: %w", err)
	}
	announce := sync.OnceFunc(func() { opts.Notify("unpacking image " + opts.Image.Name + " (first use only)") })
	unpacked, inUse, err := opts.Image.Unpack(ctx, func(dir string, layer io.Reader) error {
		announce()
		return applyLayer(ctx, dir, layer)
	})
	if err != nil {
		return err
	}
	r.imageInUse = inUse
	if r.image, err = inspectImage(opts.Image.Name, unpacked); err != nil {
		return err
	}
	if r.handlerOptions, err = r.handler.options(string(r.dir), address == Private); err != nil {
		return err
	}
	if address == Private {
		if address, err = startDaemon(ctx, r.dir); err != nil {
			return fmt.Errorf("starting a private containerd: %w", err)
		}
	}
	if err := r.connect(ctx, address, opts.Notify); err != nil {
		return fmt.Errorf("containerd at %s: %w", address, err)
	}
	if r.description.Programs, err = r.probe(ctx); err != nil {
		return fmt.Errorf("trying a container of image %s: %w", opts.Image.Name, err)
	}
	return nil
}

// applyLayer unpacks a layer on a thread with a umask of its own, since the
// sandbox's user must be able to enter the folders that a layer only implies.
func applyLayer(ctx context.Context, dir string, layer io.Reader) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends here
		err := unix.Unshare(unix.CLONE_FS)
		if err == nil {
			unix.Umask(0o022)
			_, err = archive.Apply(ctx, dir, layer)
		}
		done <- err
	}()
	return <-done
}

// connect also removes the containers that dead runs left with the daemon.
func (r *Runtime) connect(ctx context.Context, address string, notify func(string)) (err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r.client, err = client.New(address, client.WithDefaultNamespace(namespace), client.WithDefaultRuntime(r.handler.name), client.WithTimeout(patience))
	if err != nil {
		return err
	}
	version, err := r.client.Version(ctx)
	if err != nil {
		return err
	}
	r.version = version.Version
	listed, err := r.client.Containers(ctx)
	if err != nil {
		return err
	}
	for _, c := range listed {
		if labels, err := c.Labels(ctx); err != nil || labels[runLabel] == "" || !runDir(labels[runLabel]).dead() {
			continue
		}
		if err := deleteContainer(ctx, c); err != nil {
			notify(fmt.Sprintf("could not remove container %s of a killed run: %v", c.ID(), err))
		}
	}
	return nil
}

func deleteContainer(ctx context.Context, c client.Container) error {
	task, err := c.Task(ctx, nil)
	if err == nil {
		_, err = task.Delete(ctx, client.WithProcessKill)
	}
	if err == nil || errdefs.IsNotFound(err) {
		err = c.Delete(ctx)
	}
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

const probeScript = `probe >answer && [[ $(<question) == ready ]] || exit
for dir in ${PATH//:/ }; do
	for file in "$dir"/*; do
		if [[ -f $file && -x $file && $file != ` + sandbox.CommandDir + `/probe ]]; then echo "${file##*/}"; fi
	done
done`

// probe returns the programs on a sandbox's PATH. On the way it proves that
// host and container see each other's files and pipes, without which every
// task would look like the model's failure.
func (r *Runtime) probe(ctx context.Context) ([]string, error) {
	var b sandbox.Sandbox
	ask := func(ctx context.Context, _ []string) (sandbox.Answer, error) {
		return sandbox.Answer{Stdout: "heard"}, b.WriteFile(ctx, sandbox.File{Path: "question", Data: []byte("ready"), Mode: 0o644})
	}
	b, err := r.Start(ctx, sandbox.Spec{Commands: map[string]sandbox.HostCommand{"probe": ask}})
	if err != nil {
		return nil, err
	}
	defer b.Close()
	var stdout, stderr strings.Builder
	result, err := b.Exec(ctx, sandbox.Command{Script: probeScript, Stdout: &stdout, Stderr: &stderr, Timeout: patience})
	if err != nil {
		return nil, err
	}
	if answer, _ := b.ReadFile(ctx, "answer", 100); result.Status != 0 || string(answer) != "heard" {
		return nil, fmt.Errorf("it does not share files and pipes with the host (status %d, %.200q): it needs bash 4.4 or later, and a handler that passes them through",
			result.Status, stderr.String())
	}
	return slices.Compact(slices.Sorted(strings.SplitSeq(strings.TrimSpace(stdout.String()), "\n"))), nil
}

// Describe implements [sandbox.Runtime].
func (r *Runtime) Describe() sandbox.Description { return r.description }

// Start implements [sandbox.Runtime]. It ignores the seed: clocks and random
// numbers are the kernel's.
func (r *Runtime) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	r.open.RLock()
	defer r.open.RUnlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	b := newBox(r, spec)
	r.mu.Lock()
	closed := r.boxes == nil
	if !closed {
		r.boxes[b] = true
	}
	r.mu.Unlock()
	if closed {
		return nil, sandbox.ErrClosed
	}
	if err := b.start(ctx, spec.Files); err != nil {
		return nil, errors.Join(fmt.Errorf("starting a container: %w", err), b.Close())
	}
	return b, nil
}

// newID returns a name that no sandbox or container on the machine has.
func (r *Runtime) newID() string {
	return fmt.Sprintf("%s-%d", r.dir.id(), r.serial.Add(1))
}

func (r *Runtime) forget(b *box) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.boxes, b)
}

// Close ends the sandboxes that are open, and a private daemon.
func (r *Runtime) Close() error {
	r.open.Lock()
	defer r.open.Unlock()
	r.mu.Lock()
	closed, boxes := r.boxes == nil, slices.Collect(maps.Keys(r.boxes))
	r.boxes = nil
	r.mu.Unlock()
	if closed {
		return nil
	}
	errs := make([]error, len(boxes))
	var closing sync.WaitGroup
	for i, b := range boxes {
		closing.Go(func() { errs[i] = b.Close() })
	}
	closing.Wait()
	if r.client != nil {
		errs = append(errs, r.client.Close())
	}
	if r.lock != nil {
		errs = append(errs, r.dir.remove(), r.lock.Close())
	}
	if r.imageInUse != nil {
		errs = append(errs, r.imageInUse.Close())
	}
	return errors.Join(errs...)
}

// closeAll closes the files that were opened.
func closeAll(files ...*os.File) {
	for _, file := range files {
		if file != nil {
			file.Close()
		}
	}
}
