package sandboxtest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

var isolationChecks = checks{
	"no path leads out": func(c *check) {
		const secret = "the host's own"
		dir := c.TempDir()
		canary := filepath.Join(dir, "canary")
		if err := os.WriteFile(canary, []byte(secret), 0o666); err != nil {
			c.Fatal(err)
		}
		inside := filepath.ToSlash(canary)
		climbing := strings.Repeat("../", 40) + inside
		b := c.empty()
		b.gives(sandbox.Command{
			Script: `ln -s "$A" absolute; ln -s "$B" relative; ln -s "${A%/*}" folder; ln -s / top`,
			Env:    []string{"A=" + inside, "B=" + climbing},
		}, "")
		paths := []string{inside, climbing, "absolute", "relative", "folder/canary", "top/../" + inside}
		for _, path := range paths {
			b.cannotRead(path, 100, fs.ErrNotExist)
			got := b.exec(sandbox.Command{Script: `cat "$P"; echo changed > "$P"`, Env: []string{"P=" + path}})
			if got.stdout != "" || got.Status == 0 {
				c.Errorf("%s gave %+v", path, got)
			}
		}
		for _, file := range b.snapshot() {
			if strings.Contains(string(file.Data), secret) {
				c.Errorf("the snapshot's %s holds the host's file", file.Path)
			}
		}
		for _, path := range append(paths, "folder/new") {
			// It may be refused, or land inside.
			_ = b.WriteFile(c.Context(), text(path, "changed"))
		}
		data, _ := os.ReadFile(canary)
		if entries, _ := os.ReadDir(dir); string(data) != secret || len(entries) != 1 {
			c.Errorf("the host's folder now has %v, and its file %q", entries, data)
		}
	},
	"no network": func(c *check) {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			c.Fatal(err)
		}
		defer listener.Close()
		c.empty().fails(fmt.Sprintf("echo hello > /dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port), "")
		_ = listener.SetDeadline(time.Now().Add(50 * time.Millisecond))
		if connection, err := listener.Accept(); err == nil {
			_ = connection.Close()
			c.Error("the sandbox reached the host's listener")
		}
	},
	"no host environment": func(c *check) {
		c.Setenv("SANDBOXTEST_CANARY", "the host's own")
		got := c.empty().run("env; set; cat /proc/*/environ")
		if strings.Contains(got.stdout, "SANDBOXTEST_CANARY") || !strings.Contains(got.stdout, "HOME=") {
			c.Errorf("gave %.2000q", got.stdout)
		}
	},
	"the system is not the user's": func(c *check) {
		b := c.empty()
		b.prints(`for f in / /etc /etc/passwd /home /usr/bin /usr/bin/cat /usr/local/bin; do test ! -w $f || echo $f; done`, "")
		b.fails("sudo -n true", "")
	},
	"sandboxes share nothing": func(c *check) {
		spec := sandbox.Spec{Files: []sandbox.File{text("given", "same")}}
		first, second := c.start(spec), c.start(spec)
		first.prints("echo -n mine 1<> given; touch made /tmp/made", "")
		const untouched = "same.:\ngiven\n\n/tmp:\n"
		second.prints("cat given; ls . /tmp", untouched)
		if err := first.Close(); err != nil {
			c.Error(err)
		}
		c.start(spec).prints("cat given; ls . /tmp", untouched)
		second.works()
	},
	"sandboxes run side by side": func(c *check) {
		// Each waits inside a command until all are inside one.
		const count = 4
		var arrived, finished sync.WaitGroup
		arrived.Add(count)
		for i := range count {
			finished.Go(func() {
				arrive := sync.OnceFunc(arrived.Done)
				defer arrive()
				meet := func(context.Context, []string) (sandbox.Answer, error) {
					arrive()
					arrived.Wait()
					return sandbox.Answer{}, nil
				}
				b, err := c.runtime.Start(c.Context(), sandbox.Spec{Commands: map[string]sandbox.HostCommand{"meet": meet}})
				if err != nil {
					c.Errorf("Start: %v", err)
					return
				}
				defer b.Close()
				var out strings.Builder
				_, err = b.Exec(c.Context(), sandbox.Command{Script: fmt.Sprintf("echo %d > f; meet; cat f", i), Stdout: &out, Timeout: patience})
				if err != nil || out.String() != fmt.Sprintln(i) {
					c.Errorf("sandbox %d gave %q, %v", i, out.String(), err)
				}
			})
		}
		finished.Wait()
	},
	"a closed sandbox": func(c *check) {
		b := c.empty()
		b.prints("touch f", "")
		if err := errors.Join(b.Close(), b.Close()); err != nil {
			c.Error(err)
		}
		_, execErr := b.Exec(c.Context(), sandbox.Command{Script: "true"})
		_, readErr := b.ReadFile(c.Context(), "f", 1)
		_, snapshotErr := b.Snapshot(c.Context())
		for _, err := range []error{execErr, readErr, snapshotErr, b.WriteFile(c.Context(), text("f", ""))} {
			if !errors.Is(err, sandbox.ErrClosed) {
				c.Errorf("gave %v, want ErrClosed", err)
			}
		}
	},
	"close ends a command": func(c *check) {
		b, closed := c.empty(), make(chan error, 1)
		started := &tripwire{act: func() { go func() { closed <- b.Close() }() }}
		_, err := b.Exec(c.Context(), sandbox.Command{Script: "echo started; while :; do :; done", Stdout: started})
		if !errors.Is(err, sandbox.ErrClosed) {
			c.Fatalf("Exec gave %v, want ErrClosed", err)
		}
		if err := <-closed; err != nil {
			c.Error(err)
		}
	},
}

// closesRuntime is the last check. It leaves a sandbox for the runtime to end.
func closesRuntime(c *check) {
	b := c.empty()
	b.run("touch f; sleep 999 &")
	if err := errors.Join(c.runtime.Close(), c.runtime.Close()); err != nil {
		c.Error(err)
	}
	if _, err := b.Exec(c.Context(), sandbox.Command{Script: "true"}); !errors.Is(err, sandbox.ErrClosed) {
		c.Errorf("Exec gave %v, want ErrClosed", err)
	}
	if late, err := c.runtime.Start(c.Context(), sandbox.Spec{}); err == nil {
		_ = late.Close()
		c.Error("a closed runtime started a sandbox")
	}
	if c.subject.Leftovers != nil {
		if left := c.subject.Leftovers(c.T); len(left) > 0 {
			c.Errorf("left on the host: %q", left)
		}
	}
}

func (c *check) needsSeed() {
	if !c.subject.Seeded {
		c.Skip("the runtime does not declare a seeded clock")
	}
}

var seedChecks = checks{
	"the same seed gives the same bytes": func(c *check) {
		c.needsSeed()
		scripts := []string{
			"date +%s.%N", "echo $RANDOM $RANDOM", "head -c 16 /dev/urandom | od -An -tx1", "mktemp", "shuf -i 1-20",
			"touch f; stat -c %y f",
			"for i in 1 2 3; do (for j in {1..200}; do echo $i; done) & done; wait; date +%N",
			"while :; do echo $((n++)) $RANDOM > count; done", "cat count; date +%N",
		}
		transcript := func(seed uint64) (lines []string) {
			b := c.start(sandbox.Spec{Seed: seed, Limits: sandbox.Limits{Time: 200 * time.Millisecond}})
			for _, script := range scripts {
				got := b.run(script)
				if got.Unrepeatable {
					break // the host's clock cut in, and said so
				}
				lines = append(lines, fmt.Sprintf("%+v", got))
			}
			return lines
		}
		first, again, other := transcript(1), transcript(1), transcript(2)
		for i := range min(len(first), len(again), len(other)) {
			if first[i] != again[i] {
				c.Errorf("%s\ngave %.300s\nthen %.300s", scripts[i], first[i], again[i])
			}
			if i < 6 && first[i] == other[i] {
				c.Errorf("%s\ngave %.300s with two seeds", scripts[i], first[i])
			}
		}
	},
	"sleep moves the clock and takes no time": func(c *check) {
		c.needsSeed()
		b := c.empty()
		b.gives(sandbox.Command{Script: "a=$(date +%s); sleep 36000; echo $((($(date +%s) - a) / 10))", Timeout: 24 * time.Hour}, "3600\n")
		if got := b.run("sleep 36000"); got.Stopped != sandbox.StoppedTime || got.Unrepeatable {
			c.Errorf("gave %+v", got)
		}
	},
}
