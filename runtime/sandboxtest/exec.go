package sandboxtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// A tripwire is a writer that acts at its first write.
type tripwire struct {
	once sync.Once
	act  func()
}

func (w *tripwire) Write(data []byte) (int, error) {
	w.once.Do(w.act)
	return len(data), nil
}

// blocked returns a reader that gives nothing until the check ends.
func (c *check) blocked() io.Reader {
	r, w := io.Pipe()
	c.Cleanup(func() { _ = w.Close() })
	return r
}

var execChecks = checks{
	"description": func(c *check) {
		d := c.runtime.Describe()
		if d.Name == "" || d.Digest == "" || !slices.IsSorted(d.Programs) {
			c.Errorf("Describe gave %+v", d)
		}
		for _, name := range []string{"bash", "cat", "grep", "sed"} {
			if !slices.Contains(d.Programs, name) {
				c.Errorf("%s is not among the programs", name)
			}
		}
		c.empty().gives(sandbox.Command{
			Script: `while read -r name; do type -P -- "$name" >/dev/null || echo "$name"; done`,
			Stdin:  strings.NewReader(strings.Join(d.Programs, "\n") + "\n"),
		}, "")
	},
	"streams and status": func(c *check) {
		got := c.empty().run(`printf 'caf\303\251\n\n'; printf '\344\270\226' >&2; exit 70`)
		if got.stdout != "café\n\n" || got.stderr != "世" || got.Status != 70 || got.Stopped != "" || got.Unrepeatable || got.JobsEnded {
			c.Errorf("gave %+v", got)
		}
	},
	"one writer keeps the order": func(c *check) {
		var both, want strings.Builder
		c.empty().exec(sandbox.Command{Script: "for i in {1..200}; do echo o$i; echo e$i >&2; done", Stdout: &both, Stderr: &both})
		for i := range 200 {
			fmt.Fprintf(&want, "o%d\ne%[1]d\n", i+1)
		}
		if both.String() != want.String() {
			c.Errorf("gave %q", both.String())
		}
	},
	"no writers": func(c *check) {
		got, err := c.empty().Exec(c.Context(), sandbox.Command{Script: "seq 50000 && seq 50000 >&2"})
		if err != nil || got.Status != 0 {
			c.Errorf("gave %+v, %v", got, err)
		}
	},
	"streams by name": func(c *check) {
		got := c.empty().exec(sandbox.Command{Script: "cat /dev/stdin > /dev/stdout; echo e > /dev/stderr", Stdin: strings.NewReader("i\n")})
		if got.stdout != "i\n" || got.stderr != "e\n" {
			c.Errorf("gave %+v", got)
		}
	},
	"binary output": func(c *check) {
		c.empty().prints(`printf 'a\377\000b\033[2J\r\n'`, "a\xff\x00b\x1b[2J\r\n")
	},
	"a status is no limit": func(c *check) {
		b := c.empty()
		for script, want := range map[string]int{"kill -TERM $$": 143, "kill -KILL $$": 137, "exit 124": 124, "if": 2, "": 0} {
			if got := b.run(script); got.Status != want || got.Stopped != "" {
				c.Errorf("%q gave %+v, want status %d", script, got, want)
			}
		}
	},
	"missing and forbidden programs": func(c *check) {
		b := c.start(sandbox.Spec{Files: []sandbox.File{text("plain", "#!/bin/bash\n")}})
		if got := b.fails("./plain", "Permission denied"); got.Status != 126 {
			c.Errorf("a file that is not executable gave %+v", got)
		}
		got := b.fails("frobnicate", "frobnicate: command not found")
		if got.Status != 127 || !slices.Equal(got.Gaps, []sandbox.Gap{{Kind: sandbox.GapNotFound, What: "frobnicate"}}) {
			c.Errorf("a missing command gave %+v", got)
		}
		b.works()
	},
	"user and environment": func(c *check) {
		b := c.empty()
		b.prints("whoami; id -u; hostname; umask; ls -A . /tmp; test ! -t 0 -a ! -t 1",
			fmt.Sprintf("%s\n%d\n%s\n0022\n.:\n\n/tmp:\n", sandbox.User, sandbox.UID, sandbox.Hostname))
		got := strings.Split(b.run("env").stdout, "\n")
		for _, pair := range sandbox.Environment() {
			if !slices.Contains(got, pair) {
				c.Errorf("env lacks %s", pair)
			}
		}
		b.gives(sandbox.Command{Script: "printenv A TERM", Env: []string{"A= two  words $x=", "TERM=other"}}, " two  words $x=\nother\n")
	},
	"each command has a fresh shell": func(c *check) {
		b := c.empty()
		b.prints("echo kept > f; export A=1; cd /tmp; umask 077; ls() { echo mine; }", "")
		b.prints(`echo "[$A]"; pwd; umask; ls`, "[]\n"+sandbox.Home+"\n0022\nf\n")
	},
	"working folder": func(c *check) {
		b := c.start(sandbox.Spec{Files: []sandbox.File{text("sub/f", "")}})
		for dir, want := range map[string]string{"": sandbox.Home, "sub": sandbox.Home + "/sub", "/tmp": "/tmp", "/usr/bin": "/usr/bin"} {
			b.gives(sandbox.Command{Script: "pwd", Dir: dir}, want+"\n")
		}
		if got := b.exec(sandbox.Command{Script: "echo ran", Dir: "missing"}); got.Status == 0 || got.stdout != "" {
			c.Errorf("a missing folder gave %+v", got)
		}
	},
	"a locked home can be unlocked": func(c *check) {
		b := c.empty()
		b.prints("chmod 000 "+sandbox.Home, "")
		b.prints("chmod 755 "+sandbox.Home, "")
		b.prints("touch f; ls", "f\n")
	},
	"standard input": func(c *check) {
		b := c.empty()
		b.prints("cat", "")
		for _, input := range []string{"", "text\n", "$HOME `id` 'a' \"b\" \\n", everyByte(1 << 20)} {
			b.gives(sandbox.Command{Script: "cat", Stdin: strings.NewReader(input)}, input)
		}
		b.gives(sandbox.Command{Script: "wc -c", Stdin: strings.NewReader(everyByte(50 << 20))}, "52428800\n")
		b.gives(sandbox.Command{Script: "head -c 1 >/dev/null", Stdin: strings.NewReader(everyByte(1 << 20))}, "")
		b.gives(sandbox.Command{Script: "echo unread", Stdin: c.blocked()}, "unread\n")
	},
	"a long script": func(c *check) {
		c.empty().prints("printf %s"+strings.Repeat(" "+strings.Repeat("x", 64<<10), 16)+" | wc -c", "1048576\n")
	},
	"cancellation": func(c *check) {
		b := c.empty()
		for _, script := range []string{"while :; do :; done", "cat", "while :; do sleep 0.01; done | cat"} {
			ctx, cancel := context.WithCancel(c.Context())
			// Cancelled from elsewhere, it may find the command blocked.
			started := &tripwire{act: func() { go cancel() }}
			_, err := b.Exec(ctx, sandbox.Command{Script: "echo started; " + script, Stdin: c.blocked(), Stdout: started, Timeout: 1000 * patience})
			if cancel(); !errors.Is(err, context.Canceled) {
				c.Errorf("%s: Exec gave %v", script, err)
			}
			if _, err := b.Exec(ctx, sandbox.Command{Script: "touch ran"}); !errors.Is(err, context.Canceled) {
				c.Errorf("Exec, cancelled beforehand, gave %v", err)
			}
			b.prints("ls", "")
		}
	},
}

var hostCommandChecks = checks{
	"arguments and answer": func(c *check) {
		var calls [][]string
		b := c.start(sandbox.Spec{Commands: map[string]sandbox.HostCommand{
			"ask": func(_ context.Context, args []string) (sandbox.Answer, error) {
				calls = append(calls, args)
				return sandbox.Answer{Stdout: "100% \\n é\n\n", Stderr: "err", Status: len(args)}, nil
			},
		}})
		got := b.run(`ask 'a b' '' $'\n\377' -x`)
		if got.stdout != "100% \\n é\n\n" || got.stderr != "err" || got.Status != 4 {
			c.Errorf("gave %+v", got)
		}
		b.prints("command -v ask; bash -c ask 2>/dev/null | wc -l", sandbox.CommandDir+"/ask\n2\n")
		if want := [][]string{{"a b", "", "\n\xff", "-x"}, {}}; !slices.EqualFunc(calls, want, slices.Equal) {
			c.Errorf("calls %q, want %q", calls, want)
		}
		b.fails("rm -f "+sandbox.CommandDir+"/ask", "")
		c.empty().fails("ask", "command not found")
	},
	"they use the sandbox's files": func(c *check) {
		var b *box
		b = c.start(sandbox.Spec{Commands: map[string]sandbox.HostCommand{
			"shout": func(ctx context.Context, _ []string) (sandbox.Answer, error) {
				data, err := b.ReadFile(ctx, "in", 100)
				_, snapshotErr := b.Snapshot(ctx)
				return sandbox.Answer{}, errors.Join(err, snapshotErr, b.WriteFile(ctx, text("out", strings.ToUpper(string(data)))))
			},
		}})
		b.prints("echo one > in; shout; cat out; echo two > in; shout; cat out", "ONE\nTWO\n")
	},
	"calls never overlap": func(c *check) {
		var busy sync.Mutex
		count := 0
		c.start(sandbox.Spec{Commands: map[string]sandbox.HostCommand{
			"next": func(context.Context, []string) (sandbox.Answer, error) {
				if !busy.TryLock() {
					return sandbox.Answer{}, errors.New("two calls overlap")
				}
				defer busy.Unlock()
				count++
				return sandbox.Answer{Stdout: fmt.Sprintln(count)}, nil
			},
		}}).prints("for i in {1..6}; do next > out$i & done; wait; sort out*", "1\n2\n3\n4\n5\n6\n")
	},
	"an error ends the command": func(c *check) {
		broken := errors.New("broken")
		b := c.start(sandbox.Spec{Commands: map[string]sandbox.HostCommand{
			"break-down": func(context.Context, []string) (sandbox.Answer, error) { return sandbox.Answer{}, broken },
		}})
		if _, err := b.Exec(c.Context(), sandbox.Command{Script: "break-down; true"}); !errors.Is(err, broken) {
			c.Errorf("Exec gave %v", err)
		}
		b.works()
	},
}
