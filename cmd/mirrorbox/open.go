package main

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/schollz/progressbar/v3"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// openRun opens the run in a folder or a bundle. A bundle's is a temporary
// copy, which lasts until the command ends.
func (c *cli) openRun(ctx context.Context, path string) (*scoring.Run, error) {
	if !bundle.Is(path) {
		stored, err := scoring.Open(path)
		if err == nil {
			return stored, nil
		} else if inner := runsIn(path); inner != nil {
			return nil, userinput.Errorf("%s is not a run folder, but holds some; name one, such as %s", path, inner[len(inner)-1])
		}
		return nil, err
	}
	b, err := c.openBundle(ctx, path)
	if err != nil {
		return nil, err
	} else if !b.Run {
		return nil, userinput.Errorf("%s is a kit, and holds no run; `mirrorbox run misr --bundle %[1]s` makes one with it", path)
	}
	stored, err := scoring.Open(b.Dir)
	if err != nil {
		return nil, err
	}
	stored.Name = path
	return stored, nil
}

// runsIn lists the run folders just inside a folder that is not one itself.
func runsIn(dir string) (runs []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() == scoring.ManifestFile {
			return nil
		} else if _, err := os.Stat(filepath.Join(dir, entry.Name(), scoring.ManifestFile)); err == nil {
			runs = append(runs, filepath.Join(dir, entry.Name()))
		}
	}
	return runs
}

// runtimesFor returns the runtimes for the run that openRun opened at path.
// The caller sets their flags, and closes them.
func (c *cli) runtimesFor(path string) *runtimes {
	return &runtimes{name: "wasm", from: c.bundles.get(path)}
}

// openBundle checks a bundle, the first time that it is named.
func (c *cli) openBundle(ctx context.Context, path string) (*bundle.Bundle, error) {
	if b := c.bundles.get(path); b != nil {
		return b, nil
	}
	// A pipe that closes, as into head, would end us before we had tidied up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	meter := c.newMeter("checking "+path, -1, progressbar.OptionShowBytes(true))
	b, err := bundle.Open(ctx, path, meter.set)
	meter.stop()
	if err != nil {
		return nil, err
	}
	c.bundles.add(b)
	return b, nil
}

// openBundles are those that a command has opened.
type openBundles struct {
	mu     sync.Mutex
	byPath map[string]*bundle.Bundle
}

func (o *openBundles) get(path string) *bundle.Bundle {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.byPath[path]
}

func (o *openBundles) add(b *bundle.Bundle) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byPath == nil {
		o.byPath = map[string]*bundle.Bundle{}
	}
	o.byPath[b.Path] = b
}

func (o *openBundles) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, b := range o.byPath {
		_ = b.Close() // it was only read
	}
	o.byPath = nil
}

// reword makes an error's message name a bundle, and not its temporary folder.
func (o *openBundles) reword(message string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, b := range o.byPath {
		message = strings.ReplaceAll(message, b.Dir, b.Path)
	}
	return message
}

// carriedImage returns the image that a bundle has under a name or a digest, or
// nil if it has none.
func (c *cli) carriedImage(ctx context.Context, b *bundle.Bundle, ref string) (*images.Image, error) {
	for _, entry := range b.Images {
		if ref != entry.Name && ref != entry.Digest {
			continue
		}
		if store, err := images.UserStore(); err == nil {
			if installed, err := store.Get(entry.Name); err == nil && installed.Digest == entry.Digest {
				return installed, nil
			}
		}
		defer c.waiting("unpacking the image " + entry.Name)()
		return b.InstallImage(ctx, entry, images.NewStore(filepath.Join(b.Dir, bundle.ImagesDir)))
	}
	return nil, nil
}
