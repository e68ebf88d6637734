package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A Cache keeps machine code between runs, in a folder for each module. Any
// number of processes may share it. Nothing that is wrong with it is an error:
// the module is then compiled again.
type Cache struct {
	// Dir is empty for no cache.
	Dir string
	// OnCompile, if set, is called before a compilation, and its result after.
	OnCompile func() (done func())
}

// Compile returns an engine for a module, given a key that identifies it. It
// asks for the module itself only if that is not in the cache.
func (c Cache) Compile(ctx context.Context, key string, source func() ([]byte, error)) (*Engine, error) {
	var kept entry
	if c.Dir != "" {
		kept = entry(filepath.Join(c.Dir, fmt.Sprintf("wasm-%.8x", sha256.Sum256([]byte(key+runtime.GOARCH)))))
		if e := kept.load(ctx, kept.intact()); e != nil {
			return e, nil
		}
	}
	if c.OnCompile != nil {
		defer c.OnCompile()()
	}
	if kept != "" {
		if e := kept.fill(ctx, source); e != nil {
			c.prune()
			return e, nil
		}
	}
	module, err := source()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return compile(ctx, module, "")
}

// prune keeps the entries that were used last, and more of them if that was
// lately. It touches nothing else in the folder.
func (c Cache) prune() {
	const always, lately = 4, 12
	ours := regexp.MustCompile(`^wasm-[0-9a-f]{16}$`)
	listing, _ := os.ReadDir(c.Dir)
	var entries []fs.FileInfo
	for _, d := range listing {
		if info, err := d.Info(); err == nil && d.IsDir() && ours.MatchString(d.Name()) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), strings.Compare(a.Name(), b.Name()))
	})
	for i, info := range entries {
		if i >= lately || i >= always && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(c.Dir, info.Name()))
		}
	}
}
