package sandboxtest

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

func (b *box) cannotRead(path string, limit int64, want error) {
	b.t.Helper()
	if data, err := b.ReadFile(b.t.Context(), path, limit); !errors.Is(err, want) {
		b.t.Errorf("ReadFile %s gave %.100q, %v; want %v", path, data, err, want)
	}
}

var fileChecks = checks{
	"round trips": func(c *check) {
		b := c.empty()
		for path, content := range map[string]string{
			"lines": "one\n# two\n\n", "emoji": "🪞 héllo", "binary": everyByte(1024), "empty": "",
			"a space": "x", "new/relative/parents": "x", "/tmp/new/absolute/parents": "x",
		} {
			b.write(text(path, "to be replaced"))
			b.write(text(path, content))
			b.holds(path, content)
			b.prints("cat '"+path+"'; cp '"+path+"' copy", content)
			b.holds(sandbox.Home+"/copy", content)
		}
	},
	"large file": func(c *check) {
		b, content := c.empty(), everyByte(50<<20)
		b.write(text("large", content))
		b.prints("cp large copy; wc -c < copy", "52428800\n")
		b.holds("copy", content)
	},
	"content is copied": func(c *check) {
		b, file := c.empty(), text("f", "old")
		b.write(file)
		copy(file.Data, "new")
		read, _ := b.ReadFile(c.Context(), "f", 3)
		copy(read, "new")
		b.prints("cat f", "old")
	},
	"files of the spec": func(c *check) {
		b := c.start(sandbox.Spec{Files: []sandbox.File{
			{Path: "bin/tool", Data: []byte("#!/bin/bash\necho ran\n"), Mode: 0o750},
			{Path: "private", Mode: fs.ModeDir | 0o700},
			{Path: "/etc/task/fixed", Data: []byte("root's"), Mode: 0o644, Root: true},
			{Path: "/etc/task/secret", Data: []byte("hidden"), Mode: 0o600, Root: true},
			text("/etc/task/open", "mine"), link("shortcut", "bin/tool"),
		}})
		b.prints("./shortcut; stat -c '%n %a %U' bin bin/tool private /etc/task /etc/task/fixed /etc/task/open",
			"ran\nbin 755 agent\nbin/tool 750 agent\nprivate 700 agent\n/etc/task 755 root\n/etc/task/fixed 644 root\n/etc/task/open 644 agent\n")
		b.prints("echo ' too' >> /etc/task/open; cat /etc/task/open", "mine too\n")
		b.fails("echo x > /etc/task/fixed", "Permission denied")
		b.fails("cat /etc/task/secret", "Permission denied")
		b.fails("rm -f /etc/task/open", "Permission denied")
		b.fails("chmod 666 /etc/task/fixed", "Operation not permitted")
		b.holds("/etc/task/secret", "hidden")
	},
	"failed reads": func(c *check) {
		b := c.empty()
		b.prints("mkdir folder; echo 12345 > six; ln -s nowhere dangling; ln -s loop loop", "")
		for _, path := range []string{"missing", "https://example.invalid/x", "dangling", "loop", "six/below", "/no/such/folder"} {
			b.cannotRead(path, 100, fs.ErrNotExist)
		}
		b.cannotRead("folder", 100, sandbox.ErrNotRegular)
		b.cannotRead("six", 5, sandbox.ErrTooLarge)
		b.holds("six", "12345\n")
	},
	"reads do not hang on a device": func(c *check) {
		b := c.empty()
		b.prints("ln -s /dev/zero endless; mkfifo pipe 2>/dev/null; true", "")
		for _, path := range []string{"endless", "pipe"} {
			if _, err := b.ReadFile(c.Context(), path, 100); !errors.Is(err, sandbox.ErrNotRegular) && !errors.Is(err, fs.ErrNotExist) {
				c.Errorf("ReadFile %s: %v", path, err)
			}
		}
	},
	"reads follow links": func(c *check) {
		b := c.empty()
		b.prints("mkdir -p a/b; echo x > a/f; ln -s a/b deep; ln -s $PWD/a/f /tmp/absolute; ln -s ../f a/b/relative", "")
		for _, path := range []string{"/tmp/absolute", "a/b/relative", "deep/relative"} {
			b.holds(path, "x\n")
		}
	},
	"permissions bind the user and not the host": func(c *check) {
		b := c.empty()
		b.prints("mkdir d; echo old > d/f; chmod 000 d/f", "")
		b.fails("cat d/f", "Permission denied")
		b.fails("echo x > d/f", "Permission denied")
		b.prints("chmod 000 d", "")
		b.holds("d/f", "old\n")
		b.write(text("d/f", "new"))
		b.holds("d/f", "new")
	},
	"writes replace whatever is there": func(c *check) {
		b := c.empty()
		b.prints(`echo safe > target; mkdir -p folder/deep elsewhere; ln -s target link; ln target hard
			echo x > file; ln -s elsewhere detour; ln -s loop loop`, "")
		for _, path := range []string{"folder", "link", "hard", "file/below", "detour/f", "loop/f"} {
			b.write(text(path, "new"))
			b.holds(path, "new")
		}
		b.prints("cat target; ls elsewhere; test ! -L link", "safe\n")
	},
	"writes between commands are seen": func(c *check) {
		b := c.empty()
		b.fails("cat f", "No such file")
		for _, content := range []string{"one", "two"} {
			b.write(text("f", content))
			b.prints("cat f", content)
		}
	},
	"snapshot": func(c *check) {
		b := c.start(sandbox.Spec{Files: []sandbox.File{
			text("kept", "1"), text("gone", "2"), {Path: "/opt/fixed", Data: []byte("3"), Mode: 0o600, Root: true},
		}})
		b.prints("rm gone; mkdir -m 700 empty; echo -n 4 > /tmp/made; chmod 000 /tmp/made; ln -s kept link", "")
		files := b.snapshot()
		byPath := func(a, b sandbox.File) int { return strings.Compare(a.Path, b.Path) }
		if !slices.IsSortedFunc(files, byPath) {
			c.Error("the snapshot is not sorted")
		}
		want := []sandbox.File{
			{Path: sandbox.Home + "/empty", Mode: fs.ModeDir | 0o700},
			text(sandbox.Home+"/kept", "1"), link(sandbox.Home+"/link", "kept"),
			{Path: "/opt/fixed", Data: []byte("3"), Mode: 0o600, Root: true}, {Path: "/tmp/made", Data: []byte("4")},
		}
		// A runtime may list the folders above these, too.
		got := slices.DeleteFunc(slices.Clone(files), func(f sandbox.File) bool {
			return f.Mode.IsDir() && slices.ContainsFunc(want, func(w sandbox.File) bool { return strings.HasPrefix(w.Path, f.Path+"/") })
		})
		if !slices.EqualFunc(got, want, func(a, b sandbox.File) bool {
			return a.Path == b.Path && string(a.Data) == string(b.Data) && a.Mode == b.Mode && a.Root == b.Root
		}) {
			c.Errorf("snapshot %.1000v\nwant %v", got, want)
		}

		b.prints("echo -n 5 1<> kept; cat kept", "5")
		twin := c.start(sandbox.Spec{Files: files})
		twin.prints("ls; cat link; echo -n 6 1<> kept; touch /tmp/new", "empty\nkept\nlink\n1")
		b.holds("kept", "5")
		c.start(sandbox.Spec{Files: files}).holds("kept", "1")
	},
}
