package engine

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// An entry is a module's folder in the cache.
//
// Given a module whose code it has, wazero still validates every function,
// which is most of the time to launch. So the entry keeps the module's outline,
// in which the functions are empty, and files the real code under the name at
// which wazero looks for the outline's.
type entry string

const (
	outlineFile   = "outline.wasm"
	codeFolder    = "code"
	checksumsFile = "checksums"
	scratchFolder = "scratch"
)

func (e entry) path(name string) string { return filepath.Join(string(e), name) }

// intact returns the outline, if the entry is as it was written.
func (e entry) intact() (outline []byte) {
	recorded, err := os.ReadFile(e.path(checksumsFile))
	if err != nil {
		return nil
	}
	outline, _ = os.ReadFile(e.path(outlineFile))
	if sums, err := e.checksums(outline); err != nil || sums != string(recorded) {
		return nil
	}
	return outline
}

func (e entry) load(ctx context.Context, outline []byte) *Engine {
	if outline == nil {
		return nil
	}
	// With a cancelled context wazero loads code but makes none, so that it
	// can never compile the outline itself.
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	engine, err := compile(ctx, outline, e.path(codeFolder))
	if err != nil {
		return nil
	}
	now := time.Now()
	_ = os.Chtimes(string(e), now, now)
	return engine
}

// fill compiles into the entry, unless another process does so first.
func (e entry) fill(ctx context.Context, source func() ([]byte, error)) *Engine {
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
	// An intact entry that does not load holds code for other processors.
	if outline := e.intact(); outline == nil {
		if os.RemoveAll(e.path(codeFolder)) != nil {
			return nil
		}
	} else if engine := e.load(ctx, outline); engine != nil {
		return engine
	}
	module, err := source()
	if err != nil || os.RemoveAll(e.path(scratchFolder)) != nil {
		return nil
	}
	defer os.RemoveAll(e.path(scratchFolder))
	dir := filepath.Join(e.path(scratchFolder), "module")
	engine, err := compile(ctx, module, dir)
	if err != nil {
		return nil
	}
	if files := codeFiles(dir); len(files) == 1 {
		_ = e.keep(ctx, outlineOf(module), filepath.Join(dir, files[0]))
	}
	return engine
}

// keep files a module's code under its outline's name.
func (e entry) keep(ctx context.Context, outline []byte, code string) error {
	dir := filepath.Join(e.path(scratchFolder), "outline")
	hollow, err := compile(ctx, outline, dir)
	if err != nil {
		return err
	}
	files := codeFiles(dir)
	if err := hollow.Close(); err != nil || len(files) != 1 {
		return err
	}
	target := filepath.Join(e.path(codeFolder), files[0])
	err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.Rename(code, target), os.WriteFile(e.path(outlineFile), outline, 0o600))
	if err != nil {
		return err
	}
	sums, err := e.checksums(outline)
	if err != nil {
		return err
	}
	return os.WriteFile(e.path(checksumsFile), []byte(sums), 0o600)
}

// codeFiles lists a cache of wazero's, which has a folder for each version.
func codeFiles(dir string) (files []string) {
	versions, _ := os.ReadDir(dir)
	for _, version := range versions {
		entries, _ := os.ReadDir(filepath.Join(dir, version.Name()))
		for _, file := range entries {
			files = append(files, filepath.Join(version.Name(), file.Name()))
		}
	}
	return files
}

func (e entry) checksums(outline []byte) (string, error) {
	var sums strings.Builder
	fmt.Fprintf(&sums, "%08x %s\n", crc32.ChecksumIEEE(outline), outlineFile)
	for _, name := range codeFiles(e.path(codeFolder)) {
		sum, err := checksumOfEnds(filepath.Join(e.path(codeFolder), name))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&sums, "%08x %s\n", sum, name)
	}
	return sums.String(), nil
}

// checksumOfEnds covers the tables before and after the code. wazero checks the
// code itself, but would jump wherever a damaged table pointed.
func checksumOfEnds(path string) (uint32, error) {
	const head, tail = 1 << 20, 8
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, headErr := io.Copy(sum, io.LimitReader(file, head))
	offset, seekErr := file.Seek(-tail, io.SeekEnd)
	_, tailErr := io.Copy(sum, file)
	fmt.Fprint(sum, offset)
	return sum.Sum32(), errors.Join(headErr, seekErr, tailErr)
}

// outlineOf returns a valid module with every function's body made a trap.
func outlineOf(module []byte) []byte {
	const header, codeSection = 8, 10
	const trap = "\x03\x00\x00\x0b" // three bytes: no locals, unreachable, end
	outline := append([]byte(nil), module[:header]...)
	for rest := module[header:]; len(rest) > 0; {
		id := rest[0]
		size, width := binary.Uvarint(rest[1:])
		content := rest[1+width:][:size]
		rest = rest[1+width+len(content):]
		if id == codeSection {
			count, _ := binary.Uvarint(content)
			content = append(binary.AppendUvarint(nil, count), strings.Repeat(trap, int(count))...)
		}
		outline = append(binary.AppendUvarint(append(outline, id), uint64(len(content))), content...)
	}
	return outline
}
