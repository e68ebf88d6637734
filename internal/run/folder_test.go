package run_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func TestAMergeFreesWhatAKilledOneLeft(t *testing.T) {
	const partial = ".episodes.jsonl.ABCD2345"
	part, err := scoring.Open(testkit.Tree(t, map[string]string{scoring.ManifestFile: `{"format": 1}`}))
	if err != nil {
		t.Fatal(err)
	}
	dir := testkit.Tree(t, map[string]string{partial: "{"})
	if _, err := run.Merge([]*scoring.Run{part}, dir, scoring.Launch{}, func(*scoring.Run) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(dir, partial)); err == nil {
		t.Errorf("%s is still there", partial)
	}
}
