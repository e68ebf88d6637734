package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
)

// answer exports a function "f" that returns 42.
const answer = "\x00asm\x01\x00\x00\x00\x01\x05\x01\x60\x00\x01\x7f\x03\x02\x01\x00\x07\x05\x01\x01f\x00\x00\x0a\x06\x01\x04\x00\x41\x2a\x0b"

// use reports whether the module had to be compiled.
func use(t *testing.T, dir string) (compiled bool) {
	t.Helper()
	cache := Cache{Dir: dir, OnCompile: func() func() { return func() { compiled = true } }}
	e, err := cache.Compile(t.Context(), "key", func() ([]byte, error) { return []byte(answer), nil })
	if err != nil {
		t.Error(err)
		return false
	}
	defer e.Close()
	instance, err := e.InstantiateModule(t.Context(), e.Module, wazero.NewModuleConfig())
	if err != nil {
		t.Error(err)
		return false
	}
	if got, err := instance.ExportedFunction("f").Call(t.Context()); err != nil || got[0] != 42 {
		t.Errorf("f gave %v, %v", got, err)
	}
	return compiled
}

func TestDamageAnywhereIsMended(t *testing.T) {
	dir := t.TempDir()
	if !use(t, dir) || use(t, dir) {
		t.Fatal("want one compilation and then none")
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*", "code", "*", "*"))
	if len(files) != 1 {
		t.Fatalf("the cache holds %q", files)
	}
	whole, _ := os.ReadFile(files[0])
	damages := [][]byte{nil, whole[:len(whole)/2]}
	for i := 0; i < len(whole); i += 7 {
		damaged := append([]byte(nil), whole...)
		damaged[i] ^= 0x55
		damages = append(damages, damaged)
	}
	for i, damaged := range damages {
		if err := os.WriteFile(files[0], damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if !use(t, dir) || use(t, dir) {
			t.Errorf("damage %d: want one compilation and then none", i)
		}
	}
}

// The outline must not be compiled in place of code that is missing.
func TestCodeForAnotherProcessorIsKept(t *testing.T) {
	dir := t.TempDir()
	use(t, dir)
	files, _ := filepath.Glob(filepath.Join(dir, "*", "code", "*", "*"))
	if err := os.Rename(files[0], files[0]+"0"); err != nil {
		t.Fatal(err)
	}
	e := entry(filepath.Join(files[0], "..", "..", ".."))
	sums, _ := e.checksums(outlineOf([]byte(answer)))
	if err := os.WriteFile(e.path(checksumsFile), []byte(sums), 0o600); err != nil || e.intact() == nil {
		t.Fatal("the entry is not intact", err)
	}
	if !use(t, dir) || use(t, dir) || len(codeFiles(e.path(codeFolder))) != 2 {
		t.Error("want one compilation, and both files kept")
	}
}

func TestUnusableFolderIsSurvived(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"", file, filepath.Join(file, "below")} {
		if !use(t, dir) {
			t.Errorf("%q: no compilation was announced", dir)
		}
	}
	readOnly := t.TempDir()
	if err := os.Chmod(readOnly, 0o500); err != nil {
		t.Fatal(err)
	}
	use(t, readOnly)
}

func TestSharedCache(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() { use(t, dir) })
	}
	group.Wait()
	if use(t, dir) {
		t.Error("the cache was left cold")
	}
}

func TestPruningKeepsTheLatestAndWhatIsNotOurs(t *testing.T) {
	dir := t.TempDir()
	names := []string{"notes"}
	for i := range 6 {
		names = append(names, fmt.Sprintf("wasm-%016x", i))
	}
	for i, name := range names {
		used := time.Now().AddDate(0, 0, i-len(names))
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(filepath.Join(dir, name), used, used); err != nil {
			t.Fatal(err)
		}
	}
	use(t, dir)
	for i, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != (i == 0 || i > 3) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
