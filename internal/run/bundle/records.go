package bundle

import (
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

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

// AddRecords adds a run's settings, and its journal without a torn last line.
func (c *Contents) AddRecords(stored *scoring.Run) {
	c.Manifest.Run = true
	c.Members[scoring.ManifestFile] = File(filepath.Join(stored.Dir, scoring.ManifestFile))
	c.Members[scoring.JournalFile] = Member{Write: func(w io.Writer) error {
		file, err := os.Open(filepath.Join(stored.Dir, scoring.JournalFile))
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.CopyN(w, file, stored.Intact)
		return err
	}}
}
