package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/container"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

// runtimes holds the flags that choose a sandbox, and the runtimes that they
// have opened: one for each image.
type runtimes struct {
	name, image, ociRuntime string
	opened                  map[string]sandbox.Runtime
	// from, if set, is a bundle whose shell and images come before this machine's.
	from *bundle.Bundle
}

func (r *runtimes) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&r.name, "runtime", "wasm", "the sandbox: wasm or containerd")
	flags.StringVar(&r.image, "image", "", "an image's `NAME` or digest (default: none for wasm, \"default\" for containerd)")
	flags.StringVar(&r.ociRuntime, "oci-runtime", "", "a containerd `HANDLER` in place of runc, such as io.containerd.runsc.v1")
}

func (r *runtimes) check() error {
	if r.ociRuntime != "" && r.name == "wasm" {
		return userinput.Errorf("--oci-runtime is for containers; add --runtime containerd")
	}
	return oneOf("runtime", r.name, "wasm", "containerd")
}

// targets gives each task its runtime, or refuses one that it cannot serve.
func (r *runtimes) targets(ctx context.Context, c *cli, selected []*tasks.Task) (targets []run.Target, err error) {
	for _, task := range selected {
		runtime, err := r.open(ctx, c, task.ImageName())
		if err != nil && task.ImageName() != "" {
			return nil, userinput.Errorf("%s asks for the image %q: %w", task.Info().ID, task.ImageName(), err)
		} else if err != nil {
			return nil, err
		}
		if err := task.Check(runtime.Describe()); err != nil {
			return nil, err
		}
		targets = append(targets, run.Target{Task: task, Runtime: runtime})
	}
	return targets, nil
}

// open returns the runtime for an image, or for the flags' if that is empty.
func (r *runtimes) open(ctx context.Context, c *cli, image string) (runtime sandbox.Runtime, err error) {
	image = cmp.Or(image, r.image)
	if runtime := r.opened[image]; runtime != nil {
		return runtime, nil
	}
	if r.name == "wasm" {
		runtime, err = r.openWasm(ctx, c, image)
	} else {
		runtime, err = r.openContainerd(ctx, c, cmp.Or(image, images.Default))
	}
	if err != nil {
		return nil, err
	}
	if r.opened == nil {
		r.opened = map[string]sandbox.Runtime{}
	}
	r.opened[image] = runtime
	return runtime, nil
}

func (r *runtimes) Close() (err error) {
	for _, runtime := range r.opened {
		err = errors.Join(err, runtime.Close())
	}
	return err
}

func openWasm(ctx context.Context, c *cli, imageName string) (sandbox.Runtime, error) {
	return new(runtimes).openWasm(ctx, c, imageName)
}

func (r *runtimes) openWasm(ctx context.Context, c *cli, imageName string) (sandbox.Runtime, error) {
	options := wasm.Options{OnCompile: func() func() { return c.waiting("compiling the sandbox, which is needed only once") }}
	if r.from != nil && r.from.Shell != nil {
		if options.Guest = r.from.Shell; r.from.Guest != wasm.Digest() && r.opened == nil {
			c.notef("using the shell in %s, %.19s, which is not this release's: what it does is vouched for only by the bundle", r.from.Path, r.from.Guest)
		}
	}
	if imageName != "" {
		image, err := r.findImage(ctx, c, imageName, images.WASI, "containerd")
		if err != nil {
			return nil, err
		}
		options.Image = image
	}
	return wasm.New(ctx, options)
}

func (r *runtimes) openContainerd(ctx context.Context, c *cli, imageName string) (_ sandbox.Runtime, err error) {
	options := container.Options{OCIRuntime: r.ociRuntime, Notify: c.notify}
	if err := container.Check(options); err != nil {
		return nil, err
	}
	if options.Image, err = r.findImage(ctx, c, imageName, images.Linux, "wasm"); err != nil {
		return nil, err
	}
	return container.New(ctx, options)
}

// findImage prefers the image in the bundle.
func (r *runtimes) findImage(ctx context.Context, c *cli, name, system, otherRuntime string) (*images.Image, error) {
	if r.from != nil {
		if image, err := c.carriedImage(ctx, r.from, name); image != nil || err != nil {
			return forSystem(image, err, system, otherRuntime)
		}
	}
	return findImage(name, system, otherRuntime)
}

// findImage returns one of the user's images.
func findImage(name, system, otherRuntime string) (*images.Image, error) {
	store, err := images.UserStore()
	if err != nil {
		return nil, err
	}
	image, err := store.Get(name)
	return forSystem(image, err, system, otherRuntime)
}

// forSystem passes on an image for one system, or names the runtime for the other.
func forSystem(image *images.Image, err error, system, otherRuntime string) (*images.Image, error) {
	if err == nil && image.OS != system {
		return nil, userinput.Errorf("the image %s is for %s; use --runtime %s", image.Name, image.OS, otherRuntime)
	}
	return image, err
}
