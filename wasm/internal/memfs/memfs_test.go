package memfs

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

var small = Options{Bytes: 1000, Names: 20, Now: time.Now}

func tree(t *testing.T, options Options, files ...sandbox.File) *FS {
	t.Helper()
	f := New(options)
	for _, file := range append(files, sandbox.File{Path: "/w", Mode: fs.ModeDir | 0o755}) {
		if err := f.Put(file); err != nil {
			t.Fatal(err)
		}
	}
	f.Seal()
	return f.Fork(options)
}

func write(f *FS, path string, flag vfs.Flag, content string) error {
	file, err := f.Open(path, vfs.Write|vfs.Create|flag, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.WriteString(file, content)
	return err
}

func expect(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func holds(t *testing.T, f *FS, path, want string) {
	t.Helper()
	if got, err := f.ReadFile(path, 1<<20); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestForksAndSnapshotsKeepTheirContent(t *testing.T) {
	parent := tree(t, small)
	open, err := parent.Open("/w/f", vfs.Write|vfs.Create, 0o644)
	expect(t, err, nil)
	_, _ = io.WriteString(open, "one")
	child := parent.Fork(small)
	_, _ = io.WriteString(open, "two")
	snapshot := parent.Changes()
	expect(t, write(parent, "/w/f", 0, "ONE"), nil)
	expect(t, write(child, "/w/f", vfs.Append, "three"), nil)
	expect(t, child.Rename("/w/f", "/w/g"), nil)
	holds(t, parent, "/w/f", "ONEtwo")
	holds(t, child, "/w/g", "onethree")
	if len(snapshot) != 1 || string(snapshot[0].Data) != "onetwo" {
		t.Errorf("snapshot %v", snapshot)
	}
}

func TestQuotaCountsAFileUntilItsLastUse(t *testing.T) {
	f := tree(t, small)
	expect(t, write(f, "/w/a", 0, strings.Repeat("x", 1001)), vfs.ENOSPC)
	holds(t, f, "/w/a", strings.Repeat("x", 1000))
	expect(t, f.Link("/w/a", "/w/b"), nil)
	open, _ := f.Open("/w/a", vfs.Read|vfs.Write, 0)
	expect(t, open.Truncate(1001), vfs.ENOSPC)
	for _, free := range []func() error{
		func() error { return f.Unlink("/w/a") }, func() error { return f.Unlink("/w/b") }, open.Close,
	} {
		expect(t, write(f, "/w/c", 0, "x"), vfs.ENOSPC)
		expect(t, f.Symlink("x", "/w/d"), vfs.ENOSPC)
		expect(t, free(), nil)
	}
	expect(t, write(f, "/w/c", 0, "x"), nil)
	if used, total := f.Usage(); used != 1 || total != 1000 {
		t.Errorf("usage %d of %d", used, total)
	}
}

func TestQuotaOfNames(t *testing.T) {
	f := tree(t, small)
	for i := range small.Names {
		expect(t, f.Mkdir("/w/"+string(rune('a'+i)), 0o755), nil)
	}
	expect(t, write(f, "/w/more", 0, ""), vfs.ENOSPC)
	expect(t, f.Rename("/w/a", "/w/b/a"), nil)
	expect(t, f.Put(sandbox.File{Path: "/w/b"}), nil)
	expect(t, write(f, "/w/more", 0, ""), nil)
}

func TestTruncationFreesMemory(t *testing.T) {
	f := tree(t, small)
	open, _ := f.Open("/w/f", vfs.Write|vfs.Create, 0o644)
	expect(t, errors.Join(open.Truncate(1000), open.Truncate(1)), nil)
	if n, _ := f.find("/w/f", 0); cap(n.data) > 100 {
		t.Errorf("one byte holds %d", cap(n.data))
	}
}

func TestPermissions(t *testing.T) {
	f := tree(t, small,
		sandbox.File{Path: "/tmp", Mode: fs.ModeDir | fs.ModeSticky | 0o777, Root: true},
		sandbox.File{Path: "/tmp/theirs", Mode: 0o644, Root: true},
		sandbox.File{Path: "/w/theirs", Mode: 0o644, Root: true},
		sandbox.File{Path: "/w/shut/f", Mode: 0o644},
		sandbox.File{Path: "/w/shut", Mode: fs.ModeDir | 0o600},
	)
	expect(t, f.Unlink("/tmp/theirs"), vfs.EPERM)
	expect(t, f.Rename("/tmp/theirs", "/w/x"), vfs.EPERM)
	expect(t, f.Link("/tmp/theirs", "/w/x"), vfs.EPERM)
	expect(t, f.Chmod("/tmp/theirs", 0o666), vfs.EPERM)
	expect(t, f.Chtimes("/tmp/theirs", time.Now(), time.Now(), true), vfs.EACCES)
	expect(t, write(f, "/w/theirs", vfs.Truncate, ""), vfs.EACCES)
	expect(t, f.Unlink("/w/theirs"), nil)
	expect(t, f.Mkdir("/new", 0o755), vfs.EACCES)
	expect(t, f.Rename("/w", "/tmp/w"), vfs.EACCES)
	expect(t, write(f, "/w/shut/f", 0, ""), vfs.EACCES)
	holds(t, f, "/w/shut/f", "")
}

func TestPutFollowsOnlyRootsLinks(t *testing.T) {
	f := tree(t, small, sandbox.File{Path: "/bin", Data: []byte("w"), Mode: fs.ModeSymlink, Root: true})
	expect(t, f.Symlink("/w", "/w/mine"), nil)
	expect(t, f.Put(sandbox.File{Path: "/bin/f", Data: []byte("1")}), nil)
	expect(t, f.Put(sandbox.File{Path: "/w/mine/f", Data: []byte("2")}), nil)
	holds(t, f, "/w/f", "1")
	expect(t, f.Put(sandbox.File{Path: "/"}), fs.ErrInvalid)
	expect(t, f.Put(sandbox.File{Path: strings.Repeat("x", 256)}), vfs.ENAMETOOLONG)
}

func TestConcurrentUse(t *testing.T) {
	f := tree(t, small)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 50 {
				expect(t, write(f, "/w/f", vfs.Append, "x"), nil)
				expect(t, write(f.Fork(small), "/w/f", 0, "y"), nil)
				f.Changes()
			}
		})
	}
	group.Wait()
	holds(t, f, "/w/f", strings.Repeat("x", 200))
}
