package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A cost is what one launch of a program took, from its start to its exit.
type cost struct {
	started time.Time
	// cpu includes that of its children, and toPrompt ends at its first model request.
	wall, cpu, toPrompt time.Duration
	peakMB              float64
}

// measure runs a command that must succeed.
func measure(t testing.TB, cmd *exec.Cmd) cost {
	t.Helper()
	// A pipe would wake this process for every line of progress.
	log, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stderr = log
	c := cost{started: time.Now()}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for tick := time.Tick(20 * time.Millisecond); c.wall == 0; {
		select {
		case <-tick:
			c.peakMB = max(c.peakMB, treeMemory(strconv.Itoa(cmd.Process.Pid)))
		case err = <-ended:
			c.wall = time.Since(c.started)
		}
	}
	if err != nil {
		said, _ := os.ReadFile(log.Name())
		t.Fatalf("%s: %v\n%s", cmd, err, said[max(0, len(said)-4000):])
	}
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return c
}

// treeMemory returns the resident megabytes of a process and its descendants, or
// its own peak so far if that is more. The peak that wait reports is no use: it
// starts from that of the process that launched it.
func treeMemory(pid string) float64 {
	program, _ := os.Readlink("/proc/" + pid + "/exe")
	return max(megabytes(pid, "status", "VmHWM"), megabytes(pid, "status", "VmRSS")+descendantsMemory(pid, program))
}

// descendantsMemory counts shared pages once. It leaves out a child that is still
// the root's program, which has not reached exec and has the root's own memory.
func descendantsMemory(pid, rootProgram string) (total float64) {
	threads, _ := os.ReadDir("/proc/" + pid + "/task")
	for _, thread := range threads {
		children, _ := os.ReadFile("/proc/" + pid + "/task/" + thread.Name() + "/children")
		for child := range strings.FieldsSeq(string(children)) {
			if program, _ := os.Readlink("/proc/" + child + "/exe"); program != rootProgram {
				total += megabytes(child, "smaps_rollup", "Pss") + descendantsMemory(child, rootProgram)
			}
		}
	}
	return total
}

// megabytes reads a field in /proc. It is 0 for a process that has ended.
func megabytes(pid, file, field string) float64 {
	data, _ := os.ReadFile("/proc/" + pid + "/" + file)
	_, rest, _ := bytes.Cut(data, []byte("\n"+field+":"))
	var kibibytes float64
	_, _ = fmt.Sscan(string(rest), &kibibytes)
	return kibibytes * 1024 / 1e6
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// report gives a benchmark's figures in place of its own time.
func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range figures {
		b.ReportMetric(value, unit)
	}
}

func (c cost) describe(episodes int) string {
	return fmt.Sprintf("%d episodes in %.2f s (%.1f a second), %.2f s of CPU, %.0f MB",
		episodes, c.wall.Seconds(), float64(episodes)/c.wall.Seconds(), c.cpu.Seconds(), c.peakMB)
}
