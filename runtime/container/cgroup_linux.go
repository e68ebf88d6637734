package container

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	cgroupRoot = "/sys/fs/cgroup"
	// cgroupPrefix also tells an agent, in /proc/1/cgroup, where it is running.
	cgroupPrefix = "containerd-"
)

// controllersV2 returns the controllers of cgroup v2, unless root has v1.
func controllersV2(root string) (controllers []string, ok bool) {
	data, err := os.ReadFile(filepath.Join(root, "cgroup.controllers"))
	return strings.Fields(string(data)), err == nil
}

func missingControllers(root string) []string {
	listed, v2 := controllersV2(root)
	return slices.DeleteFunc([]string{"memory", "pids", "cpu"}, func(name string) bool {
		if v2 {
			return slices.Contains(listed, name)
		}
		return exists(filepath.Join(root, name, "cgroup.procs"))
	})
}

// canLimitSwap is false on a cgroup v1 that does not count swap.
func canLimitSwap(root string) bool {
	_, v2 := controllersV2(root)
	return v2 || exists(filepath.Join(root, "memory", "memory.memsw.limit_in_bytes"))
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// A cgroup names the files in which the kernel counts a container's use.
type cgroup struct{ memoryEvents, pidsDir string }

func findCgroup(root, container string) cgroup {
	name := cgroupPrefix + container
	if _, v2 := controllersV2(root); v2 {
		return cgroup{filepath.Join(root, name, "memory.events"), filepath.Join(root, name)}
	}
	return cgroup{filepath.Join(root, "memory", name, "memory.oom_control"), filepath.Join(root, "pids", name)}
}

// breaches returns how many processes the kernel has killed for lack of
// memory, and how many it has refused to start.
func (c cgroup) breaches() (killed, refused int, err error) {
	if killed, err = readCounter(c.memoryEvents, "oom_kill"); err != nil {
		return 0, 0, err
	}
	refused, err = readCounter(filepath.Join(c.pidsDir, "pids.events"), "max")
	return killed, refused, err
}

// idle reports whether there is certainly nothing but the first process.
func (c cgroup) idle() bool {
	data, _ := os.ReadFile(filepath.Join(c.pidsDir, "pids.current"))
	return string(data) == "1\n"
}

func readCounter(file, key string) (int, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(string(data)) {
		if value, ok := strings.CutPrefix(line, key+" "); ok {
			return strconv.Atoi(strings.TrimSpace(value))
		}
	}
	return 0, fmt.Errorf("%s does not count %s", file, key)
}

// cgroupDirs returns, in every hierarchy, the cgroups of the containers whose
// names match a pattern.
func cgroupDirs(pattern string) []string {
	v2, _ := filepath.Glob(filepath.Join(cgroupRoot, cgroupPrefix+pattern))
	v1, _ := filepath.Glob(filepath.Join(cgroupRoot, "*", cgroupPrefix+pattern))
	return append(v2, v1...)
}

// removeCgroups removes those that cgroupDirs finds, killing what is in them.
func removeCgroups(pattern string) error {
	return poll(func() (busy error) {
		for _, dir := range cgroupDirs(pattern) {
			err := os.Remove(dir)
			if err == nil || errors.Is(err, fs.ErrNotExist) {
				continue
			}
			busy = err
			members, _ := os.ReadFile(filepath.Join(dir, "cgroup.procs"))
			for member := range strings.FieldsSeq(string(members)) {
				if pid, _ := strconv.Atoi(member); pid > 1 {
					_ = unix.Kill(pid, unix.SIGKILL) // the next round sees whether it worked
				}
			}
			// On v1 a frozen process does not die, and runc freezes now and then.
			if state := filepath.Join(dir, "freezer.state"); exists(state) {
				_ = os.WriteFile(state, []byte("THAWED"), 0)
			}
		}
		return busy
	})
}
