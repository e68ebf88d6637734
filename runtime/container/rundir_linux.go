package container

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/containerd/containerd/v2/core/mount"
	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

// stateRoot holds a runDir for each Runtime on the machine.
const stateRoot = "/run/mirrorbox"

// A runDir holds a Runtime's mounts, pipes and private daemon. Its name starts
// the names of the Runtime's containers and cgroups. The Runtime keeps a lock
// in it, which the kernel drops however the process ends: that tells a live
// run from a dead one.
type runDir string

var runName = regexp.MustCompile(`^[0-9a-f]{16}$`)

func (d runDir) id() string              { return filepath.Base(string(d)) }
func (d runDir) join(name string) string { return filepath.Join(string(d), name) }

// claimRunDir removes what dead runs left under root, and makes a new runDir.
func claimRunDir(ctx context.Context, root string, notify func(string)) (runDir, *flock.Flock, error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", nil, err
	}
	// Without this, a folder not yet locked would pass for a dead run's.
	turn := flock.New(filepath.Join(root, "lock"))
	if _, err := turn.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return "", nil, err
	}
	defer turn.Close()
	entries, err := os.ReadDir(root)
	if err != nil {
		return "", nil, err
	}
	for _, entry := range entries {
		if old := runDir(filepath.Join(root, entry.Name())); runName.MatchString(entry.Name()) && old.dead() {
			notify("removing what a killed run left")
			if err := old.remove(); err != nil {
				notify(fmt.Sprintf("could not remove all of %s: %v", old, err))
			}
		}
	}
	var id [8]byte
	_, _ = rand.Read(id[:]) // it never fails
	dir := runDir(filepath.Join(root, hex.EncodeToString(id[:])))
	if err := os.Mkdir(string(dir), 0o700); err != nil {
		return "", nil, err
	}
	lock := flock.New(dir.join("lock"))
	return dir, lock, lock.Lock()
}

// dead reports whether the run is certainly over.
func (d runDir) dead() bool {
	lock := flock.New(d.join("lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return free || errors.Is(err, fs.ErrNotExist)
}

// remove ends the run's processes, and removes its cgroups, mounts and files.
// It needs no daemon, and works from any state in which a run can die.
func (d runDir) remove() error {
	if err := errors.Join(poll(d.killDaemons), removeCgroups(d.id()+"-*")); err != nil {
		return err
	}
	return removeMounted(string(d))
}

// removeMounted removes a folder, and the mounts under it first.
func removeMounted(dir string) error {
	if err := mount.UnmountRecursive(dir, unix.MNT_DETACH); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(dir)
}

// killDaemons kills the run's private daemon, its shims and their OCI
// runtimes, and fails if there were any. Each is known by an option that
// points into the run's folder.
func (d runDir) killDaemons() error {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return err
	}
	var found error
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || !d.owns(commandLine(pid)) {
			continue
		}
		process, _ := os.FindProcess(pid) // a handle that a reused number cannot fool
		if args := commandLine(pid); d.owns(args) {
			found = fmt.Errorf("process %d (%s) does not end", pid, args[0])
			_ = process.Kill() // the next call sees whether it worked
			if id := optionValue(args, "-id"); id != "" {
				// A shim's socket is the one thing outside the folder.
				sum := sha256.Sum256([]byte(filepath.Join(optionValue(args, "-address"), namespace, id)))
				_ = os.Remove(fmt.Sprintf("/run/containerd/s/%x", sum))
			}
		}
		_ = process.Release()
	}
	return found
}

func (d runDir) owns(args []string) bool {
	if strings.HasPrefix(optionValue(args, "--root"), d.join("runc")) {
		return true
	}
	return strings.HasPrefix(filepath.Base(args[0]), "containerd") &&
		(optionValue(args, "--config") == d.join("containerd.toml") || optionValue(args, "-address") == d.join("containerd.sock"))
}

// commandLine returns at least one string, which is empty if the process is gone.
func commandLine(pid int) []string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.Split(string(data), "\x00")
}

func optionValue(args []string, option string) string {
	if i := slices.Index(args, option); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}
