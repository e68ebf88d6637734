package engine

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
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

// Compile returns an engine for a module, given its "sha256:" digest.
func (c Cache) Compile(ctx context.Context, module []byte, digest string) (*Engine, error) {
	var kept entry
	if c.Dir != "" {
		kept = entry(filepath.Join(c.Dir, "wasm-"+strings.TrimPrefix(digest, "sha256:")[:16]))
		if e := kept.load(ctx, module); e != nil {
			return e, nil
		}
	}
	if c.OnCompile != nil {
		defer c.OnCompile()()
	}
	if kept != "" {
		if e := kept.fill(ctx, module); e != nil {
			c.prune()
			return e, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return compile(ctx, module, "")
}

// An entry is a module's folder: wazero's files under code, their checksums,
// and a lock.
type entry string

func (e entry) path(name string) string { return filepath.Join(string(e), name) }

func (e entry) load(ctx context.Context, module []byte) *Engine {
	recorded, err := os.ReadFile(e.path("checksums"))
	if err != nil || len(recorded) == 0 || string(recorded) != e.checksums() {
		return nil
	}
	engine, err := compile(ctx, module, e.path("code"))
	if err != nil {
		return nil
	}
	// Another processor or version of wazero adds a file of its own.
	if sums := e.checksums(); sums != string(recorded) {
		_ = os.WriteFile(e.path("checksums"), []byte(sums), 0o600)
	}
	now := time.Now()
	_ = os.Chtimes(string(e), now, now)
	return engine
}

// fill compiles into the entry, unless another process does so first.
func (e entry) fill(ctx context.Context, module []byte) *Engine {
	if os.MkdirAll(string(e), 0o700) != nil {
		return nil
	}
	// A holder that was suspended must not hold everyone else for ever.
	waiting, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	lock := flock.New(e.path("lock"))
	defer lock.Close()
	if locked, _ := lock.TryLockContext(waiting, 50*time.Millisecond); !locked {
		return nil
	}
	if engine := e.load(ctx, module); engine != nil {
		return engine
	}
	if ctx.Err() != nil || os.RemoveAll(e.path("checksums")) != nil || os.RemoveAll(e.path("code")) != nil {
		return nil
	}
	engine, err := compile(ctx, module, e.path("code"))
	if err != nil {
		return nil
	}
	_ = os.WriteFile(e.path("checksums"), []byte(e.checksums()), 0o600)
	return engine
}

// checksums covers the size and the head of each file. wazero checks the code
// itself, but would jump wherever a damaged table before it pointed.
func (e entry) checksums() string {
	const head = 1 << 20
	var sums strings.Builder
	err := filepath.WalkDir(e.path("code"), func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		sum := crc32.NewIEEE()
		if _, err := io.Copy(sum, io.LimitReader(file, head)); err != nil {
			return err
		}
		// The last bytes say which tables follow the code.
		const tail = 8
		size, err := file.Seek(-tail, io.SeekEnd)
		if err == nil {
			_, err = io.Copy(sum, file)
		}
		fmt.Fprintf(&sums, "%08x %d %s\n", sum.Sum32(), size+tail, d.Name())
		return err
	})
	if err != nil {
		return ""
	}
	return sums.String()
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
