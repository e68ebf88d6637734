package run

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// The files of a run folder that package scoring does not read.
const (
	ReportFile = "report.html"
	lockFile   = ".lock"
)

// Exists reports whether dir holds a run, or what is left of one.
func Exists(dir string) bool {
	_, noManifest := os.Stat(filepath.Join(dir, scoring.ManifestFile))
	_, noJournal := os.Stat(filepath.Join(dir, scoring.JournalFile))
	return noManifest == nil || noJournal == nil
}

// lockFolder makes a run's folder, and keeps other writers out of it.
func lockFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, userinput.Errorf("cannot make the run folder (%w); choose another with -o", err)
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o644))
	if locked, err := lock.TryLock(); err != nil {
		return nil, userinput.Errorf("cannot write in the run folder (%w); choose another", err)
	} else if !locked {
		return nil, userinput.Errorf("another mirrorbox is writing to %s; wait for it to end, or choose another folder", dir)
	}
	return lock, nil
}

// Hold keeps writers out of a run folder until it is released, and refuses one
// that is being written. It changes nothing there.
func Hold(dir string) (release func(), err error) {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	// With an error there is no lock to take: the folder is a copy, or a bundle.
	if held, err := lock.TryRLock(); err == nil && !held {
		return nil, userinput.Errorf("another mirrorbox is writing to %s; wait for it to end, or stop it with Ctrl-C", dir)
	}
	return func() { _ = lock.Close() }, nil
}

// removePartials is for the holder of the lock. A partial report, or a merge's
// partial journal, can be gigabytes.
func removePartials(dir string) {
	atomicfile.RemovePartials(dir, scoring.ManifestFile, scoring.JournalFile, ReportFile)
}
