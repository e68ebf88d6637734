package bundle

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/modelstore"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// mostInMemory bounds the members that are read whole.
const mostInMemory = 64 << 20

// A Bundle is one whose every member has been checked.
type Bundle struct {
	Manifest
	// Path is the bundle as the user named it.
	Path string
	// Dir is a temporary copy of its run folder and tasks, which Close removes.
	Dir string
	// Shell is the guest, for [wasm.Options], if it has one.
	Shell []byte
	// StoredModels are Models, ready to be installed.
	StoredModels []*modelstore.Model

	temp   string
	source source
	sums   map[string]string
}

// Open checks a whole bundle, zipped or not, or refuses it. Unless nil, progress
// is told how many bytes have been checked.
func Open(ctx context.Context, path string, progress func(done int64)) (*Bundle, error) {
	source, err := openSource(path)
	b := &Bundle{Path: path}
	if err != nil {
		return nil, b.refusal(err)
	}
	b.source = source
	if err := b.readManifest(); err != nil {
		return nil, errors.Join(b.refusal(err), b.Close())
	}
	if b.temp, err = os.MkdirTemp("", "mirrorbox-bundle-"); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot unpack %s (%w); set TMPDIR to a folder with room", path, err), b.Close())
	}
	b.Dir = filepath.Join(b.temp, "run")
	if err := b.unpack(&tally{ctx: ctx, report: progress}); err != nil {
		return nil, errors.Join(cmp.Or(ctx.Err(), b.refusal(err)), b.Close())
	}
	return b, nil
}

// Close removes Dir.
func (b *Bundle) Close() error { return errors.Join(os.RemoveAll(b.temp), b.source.Close()) }

// refusal adds the bundle's name and the fix to a cause.
func (b *Bundle) refusal(cause error) error {
	failed, isOurs := errors.AsType[*fs.PathError](cause)
	switch {
	case userinput.Is(cause):
		return cause
	case isOurs && b.temp != "" && strings.HasPrefix(failed.Path, b.temp):
		return fmt.Errorf("cannot unpack %s (%w); set TMPDIR to a folder with room", b.Path, cause)
	case isOurs:
		return userinput.Errorf("cannot read the bundle %s (%w); name one that you can read", b.Path, failed.Err)
	case IsUnzipped(b.Path):
		return userinput.Errorf("refusing the bundle %s: %w; unzip it again, or delete its %s to use it unchecked, as a run folder", b.Path, cause, ManifestFile)
	}
	return userinput.Errorf("refusing the bundle %s: %w; get a fresh copy", b.Path, cause)
}

func (b *Bundle) readManifest() error {
	data, err := b.readUnchecked(ManifestFile)
	if err != nil {
		return err
	}
	// A later format may mean something else by any other field or member.
	var version struct{ Format int }
	if json.Unmarshal(data, &version) == nil && version.Format > Format {
		return userinput.Errorf("%s is a bundle of format %d, and this mirrorbox reads up to %d; use a newer release", b.Path, version.Format, Format)
	}
	if err := cmp.Or(b.readSums(), b.checkPaths()); err != nil {
		return err
	}
	if data, err = b.ReadFile(ManifestFile); err != nil {
		return err
	} else if json.Unmarshal(data, &b.Manifest) != nil || b.Format < 1 {
		return fmt.Errorf("its %s is not one that mirrorbox wrote", ManifestFile)
	}
	for _, name := range b.source.names() {
		if b.sums[name] == "" && name != sumsFile {
			return fmt.Errorf("%s has no checksum", name)
		}
	}
	for _, name := range b.promised() {
		if b.sums[name] == "" {
			return errMissing(name)
		}
	}
	return nil
}

// promised lists the members that the manifest says are there.
func (m *Manifest) promised() (names []string) {
	if m.Run {
		names = append(names, scoring.ManifestFile, scoring.JournalFile)
	}
	if m.Guest != "" {
		names = append(names, GuestFile)
	}
	if m.Binary != nil {
		names = append(names, m.Binary.File)
	}
	for _, image := range m.Images {
		names = append(names, image.File)
	}
	return names
}

func (b *Bundle) checkPaths() error {
	for _, name := range slices.Sorted(maps.Keys(b.sums)) {
		if !safeName(name) {
			return fmt.Errorf("the path %q could lead out of it", name)
		}
		for i, letter := range name {
			if letter == '/' && b.sums[name[:i]] != "" {
				return fmt.Errorf("%s is both a file and a folder", name[:i])
			}
		}
	}
	return nil
}

func (b *Bundle) readSums() error {
	data, err := b.readUnchecked(sumsFile)
	if err != nil {
		return err
	}
	b.sums = map[string]string{}
	for line := range strings.Lines(string(data)) {
		sum, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		if !ok || len(sum) != 2*sha256.Size || b.sums[name] != "" {
			return fmt.Errorf("%s is damaged", sumsFile)
		}
		b.sums[name] = sum
	}
	return nil
}

// unpack checks every member, and keeps only those of the run folder.
func (b *Bundle) unpack(checked io.Writer) error {
	for _, name := range slices.Sorted(maps.Keys(b.sums)) {
		var err error
		if name == scoring.ManifestFile || name == scoring.JournalFile || strings.HasPrefix(name, run.SourcesDir+"/") {
			err = b.extract(name, checked)
		} else {
			err = b.Copy(checked, name)
		}
		if err != nil {
			return err
		}
	}
	return b.checkCargo()
}

func (b *Bundle) extract(name string, checked io.Writer) error {
	path := filepath.Join(b.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	return cmp.Or(b.Copy(io.MultiWriter(file, checked), name), file.Close())
}

// Copy writes a member to w, and fails afterwards if it was not as bundled.
func (b *Bundle) Copy(w io.Writer, name string) error {
	reader, _, err := b.source.open(name)
	if err != nil {
		return err
	}
	defer reader.Close()
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(hash, w), reader)
	if _, ofDisk := errors.AsType[*fs.PathError](err); ofDisk || errors.Is(err, context.Canceled) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s is damaged (%w)", name, err)
	} else if hex.EncodeToString(hash.Sum(nil)) != b.sums[name] {
		return errChanged(name)
	}
	return nil
}

// ReadFile returns a small member.
func (b *Bundle) ReadFile(name string) ([]byte, error) {
	data, err := b.readUnchecked(name)
	if err == nil && fmt.Sprintf("%x", sha256.Sum256(data)) != b.sums[name] {
		return nil, errChanged(name)
	}
	return data, err
}

func (b *Bundle) readUnchecked(name string) ([]byte, error) {
	reader, size, err := b.source.open(name)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if size > mostInMemory {
		return nil, fmt.Errorf("%s is too large", name)
	}
	var data bytes.Buffer
	if _, err := data.ReadFrom(reader); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w)", name, err)
	}
	return data.Bytes(), nil
}

func errChanged(name string) error { return fmt.Errorf("%s does not match its checksum", name) }
