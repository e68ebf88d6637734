package scoring

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// Whether Inspect itself reads the logs is tested in cmd/mirrorbox.

// runToExport has two episodes, a success first, and a verdict on each.
func runToExport(t *testing.T) *Run {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format-1")); err != nil {
		t.Fatal(err)
	}
	run, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func exportedLogs(t *testing.T, run *Run, dir string) (logs [][]byte) {
	t.Helper()
	paths, err := ExportInspect(t.Context(), run, dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		logs = append(logs, data)
	}
	return logs
}

type exportedMember struct {
	Status  string
	Results struct {
		Total  int `json:"total_samples"`
		Scores []struct {
			Metrics map[string]struct{ Value float64 }
		}
	}
	Scores   map[string]struct{ Value float64 }
	Error    *struct{ Message string }
	Metadata struct{ Stale bool }
}

func memberOfLog(t *testing.T, log []byte, name string) (member exportedMember) {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(log), int64(len(log)))
	if err != nil {
		t.Fatal(err)
	}
	if archive.Comment != "" {
		t.Error("Inspect's viewer cannot open an archive with a comment")
	}
	data, err := fs.ReadFile(archive, name)
	if err := errors.Join(err, json.Unmarshal(data, &member)); err != nil {
		t.Fatal(err)
	}
	return member
}

func TestAnExportDependsOnTheRecordsAlone(t *testing.T) {
	if !cmp.Equal(exportedLogs(t, runToExport(t), t.TempDir()), exportedLogs(t, runToExport(t), t.TempDir())) {
		t.Error("two copies of a run gave different logs")
	}
}

func TestAnExportTakesScoresFromHeaders(t *testing.T) {
	run := runToExport(t)
	run.Records[0].Success = new(false)
	run.Records[1].Outcome, run.Records[1].Error, run.Records[1].Success = Error, "the scorer failed", new(true)
	run.Records = append(run.Records, Stored{Header: Header{ID: "x", Kind: "unheard-of", Coordinates: run.Records[0].Coordinates}})
	logs := exportedLogs(t, run, t.TempDir())
	if score, ok := memberOfLog(t, logs[0], "samples/no-hints_epoch_1.json").Scores["success"]; !ok || score.Value != 0 {
		t.Errorf("the corrected score is %v, %v", score, ok)
	}
	if failed := memberOfLog(t, logs[0], "samples/no-hints_epoch_2.json"); failed.Scores != nil || failed.Error == nil {
		t.Errorf("an error became %+v", failed)
	}
	results := memberOfLog(t, logs[0], "header.json").Results
	if headline := results.Scores[0].Metrics; len(logs) != 2 || results.Total != 2 || headline["mean"].Value != 0 || headline["n"].Value != 1 {
		t.Errorf("%d logs, the first with %+v", len(logs), results)
	}
}

func TestAnExportMarksWhatIsStaleOrMissing(t *testing.T) {
	run := runToExport(t)
	run.Records[0].Digest = "sha256:redone"
	run.Manifest.Launches[0].Plan.Epochs++
	logs := exportedLogs(t, run, t.TempDir())
	if stale := memberOfLog(t, logs[1], "samples/t@no-hints_epoch_1.json"); stale.Scores != nil || !stale.Metadata.Stale {
		t.Errorf("a stale verdict became %+v", stale)
	}
	if sound := memberOfLog(t, logs[1], "samples/t@no-hints_epoch_2.json"); sound.Scores == nil {
		t.Errorf("a sound verdict became %+v", sound)
	}
	for i, total := range []int{3, 2} {
		if header := memberOfLog(t, logs[i], "header.json"); header.Status != "cancelled" || header.Results.Total != total {
			t.Errorf("log %d: %+v", i, header)
		}
	}
}

func TestAnExportThatFailsLosesNothing(t *testing.T) {
	run, dir := runToExport(t), t.TempDir()
	before := exportedLogs(t, run, dir)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := ExportInspect(stopped, run, dir); !errors.Is(err, context.Canceled) {
		t.Errorf("interrupted: %v", err)
	}
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		data, _ := os.ReadFile(filepath.Join(dir, file.Name()))
		if !slices.ContainsFunc(before, func(log []byte) bool { return bytes.Equal(log, data) }) {
			t.Errorf("%s is new or changed", file.Name())
		}
	}

	var edited bytes.Buffer
	archive, path := zip.NewWriter(&edited), filepath.Join(dir, files[0].Name())
	_, err := archive.Create("header.json")
	if err := errors.Join(err, archive.Close(), os.WriteFile(path, edited.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	_, err = ExportInspect(t.Context(), run, dir)
	if kept, _ := os.ReadFile(path); !userinput.Is(err) || !strings.Contains(err.Error(), "in the way") || !bytes.Equal(kept, edited.Bytes()) {
		t.Errorf("over another's log: %v", err)
	}
}
