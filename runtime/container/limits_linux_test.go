package container

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

func TestLimitsStopACommand(t *testing.T) {
	t.Parallel()
	limits := sandbox.Limits{Memory: 48 << 20, Disk: 8 << 20, Processes: 20, Output: 1 << 20}
	for name, c := range map[string]struct {
		within, beyond string
		want           sandbox.Stop
	}{
		"memory":    {`python3 -c 'x = b"1" * (20 << 20)'`, `python3 -c 'x = b"1" * (80 << 20)'; sleep 600`, sandbox.StoppedMemory},
		"processes": {`for i in {1..18}; do sleep 600 & done`, `f() { f | f & }; f; sleep 600`, sandbox.StoppedProcesses},
		"output":    {`head -c 1M /dev/zero`, `trap '' PIPE; yes`, sandbox.StoppedOutput},
	} {
		t.Run(name, func(t *testing.T) {
			b := start(t, sharedRuntime(t), sandbox.Spec{Limits: limits})
			if out, result := run(t, b, "echo kept >file; "+c.within); result.Status != 0 {
				t.Errorf("within the limit: %+v, %.200q", result, out)
			}
			if out, result := run(t, b, c.beyond); result.Stopped != c.want || result.Status != 137 || len(out) > 1<<20 {
				t.Errorf("beyond the limit: %+v after %d bytes: %.200q", result, len(out), out)
			}
			expect(t, b, `cat file; ps -u agent -o comm=; true`, "kept\nbash\nps\n")
		})
	}
}

func TestTimeoutKillsWhatLeftTheSession(t *testing.T) {
	t.Parallel()
	b := start(t, sharedRuntime(t), sandbox.Spec{})
	result, err := b.Exec(t.Context(), sandbox.Command{Script: `trap '' TERM HUP; setsid nohup sleep 600 & sleep 600`, Timeout: time.Second})
	if err != nil || result.Stopped != sandbox.StoppedTime || result.Status != 124 || !result.Unrepeatable {
		t.Errorf("got %+v, %v", result, err)
	}
	expect(t, b, `pgrep -c sleep; true`, "0\n")
}

func TestOrphansDoNotUseUpTheProcessLimit(t *testing.T) {
	t.Parallel()
	b := start(t, sharedRuntime(t), sandbox.Spec{Limits: sandbox.Limits{Processes: 20}})
	expect(t, b, `for i in {1..60}; do pid=$(true & echo $!); while [[ -e /proc/$pid ]]; do sleep 0.001; done; done`, "")
}

func TestDiskHoldsEverywhere(t *testing.T) {
	t.Parallel()
	const disk = 4 << 20
	b := start(t, sharedRuntime(t), sandbox.Spec{
		Limits: sandbox.Limits{Disk: disk, Memory: 32 << 20},
		Files:  []sandbox.File{{Path: "/opt/large", Data: make([]byte, 2*disk), Mode: 0o644, Root: true}},
	})
	expect(t, b, `for dir in ~ /tmp /var/tmp; do head -c 3M /dev/zero >$dir/fill; done 2>/dev/null; cat {~,/tmp,/var/tmp}/fill | wc -c`, fmt.Sprintln(disk))
	if err := b.WriteFile(t.Context(), sandbox.File{Path: "new/note", Data: []byte("fits\n"), Mode: 0o644}); err != nil {
		t.Fatal(err)
	}
	expect(t, b, `cat new/note; echo more 2>&1 >another | grep -o 'No space'`, "fits\nNo space\n")
	expect(t, b, `head -c 9M /dev/zero 2>&1 >/dev/shm/fill | grep -o 'No space'`, "No space\n")
	expect(t, b, `touch {1..3000} 2>&1 | grep -o 'No space' | uniq`, "No space\n")
}

func TestCPUIsLimitedToOneCore(t *testing.T) {
	t.Parallel()
	b := start(t, sharedRuntime(t), sandbox.Spec{}).(*box)
	var quota string
	for _, dir := range cgroupDirs(b.instance.container.ID()) {
		for _, name := range []string{"cpu.max", "cpu.cfs_quota_us"} {
			if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				quota = strings.Fields(string(data))[0]
			}
		}
	}
	if quota != fmt.Sprint(cpuPeriod) {
		t.Errorf("the kernel's quota is %q for each %d", quota, cpuPeriod)
	}
}

func TestHostsLoopbackIsOutOfReach(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	b := start(t, sharedRuntime(t), sandbox.Spec{})
	port := listener.Addr().(*net.TCPAddr).Port
	expect(t, b, fmt.Sprintf(`(: </dev/tcp/127.0.0.1/%d) 2>/dev/null || echo refused; tail -n +2 /proc/net/route`, port), "refused\n")
}

func TestBothCgroupVersionsAreRead(t *testing.T) {
	for version, files := range map[string]map[string]string{
		"v1": {
			"memory/cgroup.procs": "", "pids/cgroup.procs": "",
			"memory/containerd-x/memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 2\n",
			"pids/containerd-x/pids.events":          "max 3\n",
		},
		"v2": {
			"cgroup.controllers":         "cpuset io memory pids\n",
			"containerd-x/memory.events": "low 0\nhigh 0\nmax 9\noom 4\noom_kill 2\noom_group_kill 0\n",
			"containerd-x/pids.events":   "max 3\n",
		},
	} {
		root := testkit.Tree(t, files)
		if killed, refused, err := findCgroup(root, "x").breaches(); killed != 2 || refused != 3 || err != nil {
			t.Errorf("%s: killed %d, refused %d, %v", version, killed, refused, err)
		}
		if missing := missingControllers(root); fmt.Sprint(missing) != "[cpu]" {
			t.Errorf("%s: missing controllers are %v", version, missing)
		}
	}
}
