package sandboxtest

import (
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// timesOut checks that a command does. Its script prints "started" once it has
// done what the check needs, and gets more time until it has.
func (b *box) timesOut(cmd sandbox.Command) outcome {
	b.t.Helper()
	for cmd.Timeout = 300 * time.Millisecond; ; cmd.Timeout *= 2 {
		got := b.exec(cmd)
		if got.Stopped != sandbox.StoppedTime || got.Status != 124 || cmd.Timeout > patience {
			b.t.Fatalf("%s\ngave %+v, want partial output and a timeout", cmd.Script, got)
		}
		if strings.Contains(got.stdout, "started") {
			return got
		}
	}
}

// stops checks that one of some limits ends a script, briefly, and that the
// sandbox goes on with its files.
func (b *box) stops(script string, limits ...sandbox.Stop) {
	b.t.Helper()
	b.write(text("witness", "kept"))
	got := b.run(script)
	if !slices.Contains(limits, got.Stopped) || got.Status != 137 || len(got.stderr) > 16<<10 {
		b.t.Errorf("%s\ngave %+v, stderr %.500q\nwant a stop for %s", script, got.Result, got.stderr, limits)
	}
	b.works()
	b.holds("witness", "kept")
}

// heartbeat starts a job that writes for as long as it lives.
const heartbeat = "rm -f beat; (trap '' TERM HUP; while :; do echo >> beat; sleep 0.01; done) & until [ -s beat ]; do sleep 0.01; done; "

func (b *box) hasNoHeartbeat() {
	b.t.Helper()
	b.prints("rm beat; sleep 0.3; ls", "")
}

// A counter is a writer that keeps nothing.
type counter struct{ bytes int64 }

func (w *counter) Write(data []byte) (int, error) {
	w.bytes += int64(len(data))
	return len(data), nil
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

var limitChecks = checks{
	"time": func(c *check) {
		b := c.empty()
		for _, script := range []string{
			"while :; do :; done", "sleep 999", "sleep 999 | cat", "yes > /dev/null", "awk 'BEGIN { while (1) {} }'",
			"trap '' TERM INT; while :; do sleep 1; done", "cat",
		} {
			b.timesOut(sandbox.Command{Script: "echo started; " + script, Stdin: c.blocked()})
			b.works()
		}
	},
	"time of the spec": func(c *check) {
		b := c.limited(sandbox.Limits{Time: 100 * time.Millisecond})
		if got := b.run("sleep 20"); got.Stopped != sandbox.StoppedTime {
			c.Errorf("gave %+v", got)
		}
		b.gives(sandbox.Command{Script: "sleep 0.2; echo done", Timeout: patience}, "done\n")
	},
	"a timeout ends the children": func(c *check) {
		b := c.empty()
		b.timesOut(sandbox.Command{Script: heartbeat + "echo started; sleep 999"})
		b.hasNoHeartbeat()
	},
	"a job does not outlive its command": func(c *check) {
		b := c.empty()
		for _, script := range []string{"sleep 999 & echo ok", heartbeat + "echo ok"} {
			if got := b.run(script); got.stdout != "ok\n" || got.Status != 0 || got.Stopped != "" || !got.JobsEnded {
				c.Errorf("%s\ngave %+v", script, got)
			}
		}
		b.hasNoHeartbeat()
		b.works()
	},
	"a busy job can be killed": func(c *check) {
		c.empty().prints("yes > /dev/null & sleep 0.2; kill $!; wait $!; echo $?; yes | head -n 1", "143\ny\n")
	},
	"output": func(c *check) {
		const limit = 1 << 20
		b := c.limited(sandbox.Limits{Output: limit})
		for _, script := range []string{"yes", "yes >&2", "yes & yes >&2", "cat /dev/zero"} {
			var stdout, stderr counter
			got := b.exec(sandbox.Command{Script: script, Stdout: &stdout, Stderr: &stderr})
			if total := stdout.bytes + stderr.bytes; got.Stopped != sandbox.StoppedOutput || got.Status != 137 || total > limit || total < limit/2 {
				c.Errorf("%s gave %+v after %d bytes", script, got.Result, total)
			}
			b.works()
		}
		b.prints("head -c 1048576 /dev/zero", string(make([]byte, limit)))
	},
	"memory": func(c *check) {
		b, before := c.limited(sandbox.Limits{Memory: 64 << 20}), liveHeap()
		b.stops("x=0123456789; while :; do x=$x$x; done", sandbox.StoppedMemory)
		b.stops(`awk 'BEGIN { s = sprintf("%10000s", ""); for (;;) a[n++] = s n }'; sleep 100`, sandbox.StoppedMemory)
		if grown := liveHeap() - before; grown > 32<<20 {
			c.Errorf("the host still holds %d MB", grown>>20)
		}
	},
	"recursion": func(c *check) {
		b := c.limited(sandbox.Limits{Memory: 128 << 20})
		// Bash dies of it, and another shell may refuse to go deeper.
		if got := b.run("f() { f; }; f"); got.Status == 0 || got.Stopped == sandbox.StoppedTime || len(got.stderr) > 1024 {
			c.Errorf("gave %+v, stderr %.500q", got.Result, got.stderr)
		}
		b.works()
	},
	"processes": func(c *check) {
		b := c.limited(sandbox.Limits{Processes: 32})
		b.prints("for i in {1..10}; do sleep 0.05 & done; wait; for i in {1..50}; do (:); done", "")
		b.stops("while :; do sleep 999 & done", sandbox.StoppedProcesses)
		b.stops("f() { f | f & }; f; sleep 100", sandbox.StoppedProcesses)
		b.stops("echo 'bash again; true' > again; bash again; sleep 100", sandbox.StoppedProcesses)
	},
	"disk": func(c *check) {
		const limit = 4 << 20
		b := c.limited(sandbox.Limits{Disk: limit})
		b.prints("head -c 2000000 /dev/zero > half", "")
		b.fails("cat /dev/zero > /tmp/rest", "No space left on device")
		b.fails("head -c 100000 /dev/zero > more", "No space left on device")
		var total int
		for _, file := range b.snapshot() {
			total += len(file.Data)
		}
		if total > limit {
			c.Errorf("the files hold %d bytes", total)
		}
		notice := everyByte(100_000)
		b.write(text("from/the/host", notice))
		b.holds("from/the/host", notice)
		b.works()
		b.prints("rm half /tmp/rest; head -c 2000000 /dev/zero > again", "")
	},
}
