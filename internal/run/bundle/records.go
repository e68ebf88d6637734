package bundle

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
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
// fresh report, by way of a folder that must last until Save.
func (c *Contents) AddRun(stored *scoring.Run, staging string) error {
	// The report names the run's folder, so it is made from a copy with a fixed name.
	copied := *stored
	copied.Dir = filepath.Join(staging, "run")
	journal, err := os.Open(filepath.Join(stored.Dir, scoring.JournalFile))
	if err != nil {
		return err
	}
	defer journal.Close()
	if err := os.Mkdir(copied.Dir, 0o755); err != nil {
		return err
	}
	err = atomicfile.Write(filepath.Join(copied.Dir, scoring.JournalFile), func(w io.Writer) error {
		_, err := io.CopyN(w, journal, stored.Intact)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot copy the records (%w); set TMPDIR to a folder with room", err)
	}
	c.Manifest.Run = true
	c.Members[scoring.ManifestFile] = File(filepath.Join(stored.Dir, scoring.ManifestFile))
	c.Members[scoring.JournalFile] = File(filepath.Join(copied.Dir, scoring.JournalFile))
	c.Members[ReportFile] = Member{Write: func(w io.Writer) error { return scoring.WriteReport(w, "html", &copied) }}
	return nil
}
