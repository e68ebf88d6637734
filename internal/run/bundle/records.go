package bundle

import (
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// ReportFile is the report, in a bundle as in a run folder.
const ReportFile = "report.html"

// Hold keeps writers out of a run folder until it is released, and refuses one
// that is being written. It changes nothing there.
func Hold(dir string) (release func(), err error) {
	lock := flock.New(filepath.Join(dir, ".lock"), flock.SetFlag(os.O_RDONLY))
	// With an error there is no lock to take: the folder is a copy, or a bundle.
	if held, err := lock.TryRLock(); err == nil && !held {
		return nil, userinput.Errorf("another mirrorbox is writing to %s; wait for it to end, or stop it with Ctrl-C", dir)
	}
	return func() { _ = lock.Close() }, nil
}

// AddRun adds a run's settings, its journal without a torn last line, and a
// fresh report. They are read in Save.
func (c *Contents) AddRun(stored *scoring.Run) {
	// The bytes must not depend on where the run lies.
	nameless := *stored
	nameless.Name = "run"
	c.Manifest.Run = true
	c.Members[scoring.ManifestFile] = File(filepath.Join(stored.Dir, scoring.ManifestFile))
	c.Members[ReportFile] = Member{Write: func(w io.Writer) error { return scoring.WriteReport(w, "html", &nameless) }}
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
