package bundle

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// fixture is a bundle of format 1, which every later release must open. It has
// a scripted run, a tiny image and a stand-in for a model. Never write it again.
var fixture = filepath.Join("testdata", "format-1.zip")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// privateTemp returns the folder in which Open will unpack.
func privateTemp(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	return dir
}

func TestFormat1OpensZippedOrNot(t *testing.T) {
	unzipped, temp := t.TempDir(), privateTemp(t)
	archive := must(zip.OpenReader(fixture))
	defer archive.Close()
	if err := errors.Join(os.CopyFS(unzipped, archive), os.WriteFile(filepath.Join(unzipped, "tasks", "stray.zip"), nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{fixture, unzipped} {
		b, err := Open(t.Context(), path, nil)
		if err != nil || !Is(path) {
			t.Fatal(path, err)
		}
		stored, sources := must(scoring.Open(b.Dir)), must(b.Sources())
		if len(stored.Records) != 1 || len(sources.Tasks) != 1 || len(b.StoredModels) != 1 || len(b.Images) != 1 {
			t.Errorf("%s has %d records, %+v and %+v", path, len(stored.Records), sources, b.Manifest)
		}
		if err := b.Close(); err != nil || len(must(os.ReadDir(temp))) > 0 {
			t.Errorf("%s left files behind: %v", path, err)
		}
	}

	journal := filepath.Join(unzipped, scoring.JournalFile)
	if err := os.WriteFile(journal, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	refused(t, unzipped, "episodes.jsonl does not match its checksum; unzip it again")
	if err := errors.Join(os.Remove(journal), os.Symlink("README.md", journal)); err == nil {
		refused(t, unzipped, "is a link")
	}
}

func refused(t *testing.T, path, want string) {
	t.Helper()
	temp := privateTemp(t)
	if _, err := Open(t.Context(), path, nil); !userinput.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a refusal with %q", err, want)
	}
	if left := must(os.ReadDir(temp)); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

type entry struct {
	name, data string
	mode       fs.FileMode
}

type entries []entry

func (es entries) at(prefix string) *entry {
	return &es[slices.IndexFunc(es, func(e entry) bool { return strings.HasPrefix(e.name, prefix) })]
}

// summed gives the entries checksums that match, as one who meant it would.
func (es entries) summed() entries {
	var sums strings.Builder
	for _, e := range es {
		if e.name != sumsFile {
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256([]byte(e.data)), e.name)
		}
	}
	es.at(sumsFile).data = sums.String()
	return es
}

func (es entries) with(name string) entries { return append(es, entry{name: name, data: "text"}) }

func (es entries) without(prefix string) entries {
	return slices.DeleteFunc(es, func(e entry) bool { return strings.HasPrefix(e.name, prefix) })
}

func (es entries) edited(prefix, old, now string) entries {
	es.at(prefix).data = strings.Replace(es.at(prefix).data, old, now, 1)
	return es
}

func fixtureEntries() (es entries) {
	archive := must(zip.OpenReader(fixture))
	defer archive.Close()
	for _, file := range archive.File {
		es = append(es, entry{name: file.Name, data: string(must(fs.ReadFile(archive, file.Name)))})
	}
	return es
}

// save writes the entries, and after them members that are only headers.
func (es entries) save(t *testing.T, claims ...*zip.FileHeader) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, e := range es {
		header := &zip.FileHeader{Name: e.name}
		header.SetMode(e.mode)
		must(io.WriteString(must(archive.CreateHeader(header)), e.data))
	}
	for _, header := range claims {
		must(archive.CreateRaw(header))
	}
	path := filepath.Join(t.TempDir(), "edited.zip")
	if err := errors.Join(archive.Close(), os.WriteFile(path, packed.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestABadBundleIsRefusedWhole(t *testing.T) {
	sound := fixtureEntries
	rezipped := append(sound(), entry{name: "tasks/", mode: fs.ModeDir}).save(t)
	if err := must(Open(t.Context(), rezipped, nil)).Close(); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		want string
		entries
	}{
		{"episodes.jsonl does not match", sound().edited("episodes", `"success":`, `"Success":`)},
		{"report.html does not match", sound().edited("report", "", " ")},
		{"bundle.json does not match", sound().edited("bundle.json", "", " ")},
		{"episodes.jsonl is missing", sound().without("episodes")},
		{"episodes.jsonl is missing", sound().without("episodes").summed()},
		{"bundle.json is missing", sound().without("bundle.json")},
		{"SHA256SUMS is damaged", sound().edited(sumsFile, "  ", " ")},
		{"extra has no checksum", sound().with("extra")},
		{"run.json twice", sound().with("run.json")},
		{"both a file and a folder", sound().with("tasks").summed()},
		{"could lead out", sound().with("tasks/../../outside").summed()},
		{"could lead out", sound().with("/outside").summed()},
		{"could lead out", sound().with(`tasks\..\outside`).summed()},
		{"could lead out", sound().with("C:outside").summed()},
		{"could lead out", sound().edited(sumsFile, "  tasks/", "  tasks/../../")},
		{"is a link", append(sound(), entry{"tasks/link", "..", fs.ModeSymlink}).summed()},
		{"format 2, and this mirrorbox reads up to 1", sound().edited("bundle.json", `"format": 1`, `"format": 2`)},
		{"has a blob that does not match", sound().edited("models/blobs/", "", " ").summed()},
		{"does not match its digest", sound().edited("models/manifests/", "", " ").summed()},
		{"is damaged (its blobs/", sound().without("models/blobs/").summed()},
		{"the guest has no readable manifest", sound().with(GuestFile).edited("bundle.json", "{", `{"guest": "sha256:0",`).summed()},
	} {
		refused(t, test.save(t), test.want)
	}
	refused(t, sound().save(t, &zip.FileHeader{Name: "tasks/huge", UncompressedSize64: 1 << 40}), "far more than its own size")

	whole, cut := must(os.ReadFile(fixture)), filepath.Join(t.TempDir(), "cut.zip")
	for _, size := range []int{0, len(whole) / 2, len(whole) - 1} {
		if err := os.WriteFile(cut, whole[:size], 0o644); err != nil {
			t.Fatal(err)
		}
		refused(t, cut, "cut short")
	}
}

func TestAFailedSaveKeepsWhatWasThere(t *testing.T) {
	dir := testkit.Tree(t, map[string]string{"old.zip": "old"})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for ctx, member := range map[context.Context]Member{t.Context(): File(filepath.Join(dir, "absent")), ended: Bytes([]byte("text"))} {
		contents := Contents{Members: map[string]Member{"file": member}}
		_, _, err := contents.Save(ctx, filepath.Join(dir, "old.zip"), nil)
		if err == nil || len(must(os.ReadDir(dir))) != 1 || string(must(os.ReadFile(filepath.Join(dir, "old.zip")))) != "old" {
			t.Errorf("got %v, and %v", err, must(os.ReadDir(dir)))
		}
	}
}

// Zeros also compress too well for a reader to accept, so they must be stored.
func TestAMemberPast4GB(t *testing.T) {
	if !testkit.Full() {
		t.Skip("it writes 4 GB; `make test-full` runs it")
	}
	const megabytes = 4100
	contents := Contents{Members: map[string]Member{"large": {Write: func(w io.Writer) (err error) {
		for i, block := 0, make([]byte, 1<<20); i < megabytes && err == nil; i++ {
			_, err = w.Write(block)
		}
		return err
	}}}}
	path := filepath.Join(t.TempDir(), "large.zip")
	if _, _, err := contents.Save(t.Context(), path, nil); err != nil {
		t.Fatal(err)
	}
	var checked int64
	if err := must(Open(t.Context(), path, func(done int64) { checked = done })).Close(); err != nil || checked < megabytes<<20 {
		t.Errorf("checked %d bytes: %v", checked, err)
	}
}

func TestHoldAndAWriterExcludeEachOther(t *testing.T) {
	dir := t.TempDir()
	writer := flock.New(filepath.Join(dir, ".lock"))
	must(writer.TryLock())
	if _, err := run.Hold(dir); !userinput.Is(err) {
		t.Errorf("a folder that is being written gave %v", err)
	}
	_ = writer.Unlock()
	defer must(run.Hold(dir))()
	if must(writer.TryLock()) {
		t.Error("a writer got into a held folder")
	}
}
