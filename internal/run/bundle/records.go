package bundle

import (
	"io"
	"os"
	"path/filepath"

	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// AddRun adds a run's settings, its journal without a torn last line, and a
// fresh report. They are read in Save.
func (c *Contents) AddRun(stored *scoring.Run) {
	// The bytes must not depend on where the run lies.
	nameless := *stored
	nameless.Name = "run"
	c.Manifest.Run = true
	c.Members[scoring.ManifestFile] = File(filepath.Join(stored.Dir, scoring.ManifestFile))
	c.Members[run.ReportFile] = Member{Write: func(w io.Writer) error { return scoring.WriteReport(w, "html", &nameless) }}
	c.Members[scoring.JournalFile] = Member{Write: func(w io.Writer) error {
		journal, err := os.Open(filepath.Join(stored.Dir, scoring.JournalFile))
		if err != nil {
			return err
		}
		defer journal.Close()
		_, err = io.CopyN(w, journal, stored.Intact)
		return err
	}}
}
