package text

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A followed file is one that tail -f watches.
type followed struct {
	name string
	// file is nil while the name stands for nothing.
	file *proc.File
}

type follower struct {
	*excerpt
	files         []followed
	byName, retry bool
	pid           int
	// current names the file that was printed last.
	current string
}

func tail(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Print the last 10 lines of each FILE.")
	t := follower{excerpt: newExcerpt(p, opts, "with +NUM, from number NUM on")}
	var follow bool
	opts.Bool(&follow, "f", "print what is added to the files, until killed")
	opts.Optional("follow", "HOW", "the same, by descriptor or by name", func(v string) {
		follow, t.byName = true, v != "" && lines.Choose(p, "--follow", v, "descriptor", "name") == "name"
	})
	opts.Flag("F", "the same as --follow=name --retry", func() { follow, t.byName, t.retry = true, true, true })
	opts.Bool(&t.retry, "retry", "wait for a file that is missing")
	opts.Func("pid", "PID", "stop following when process PID ends", func(v string) { t.pid = lines.Number(p, v, 0, "invalid PID") })
	opts.Func("s,sleep-interval", "N", "", func(string) {})
	opts.Number = func(digits string) { p.Fatalf(1, "option used in invalid context -- %c", digits[0]) }
	args := p.Args[1:]
	if len(args) < 2 || len(args) == 2 && (args[1] == "-" || !strings.HasPrefix(args[1], "-")) || len(args) == 3 && args[1] == "--" {
		args = modernCount(args, "+-")
	}
	names := lines.OrStdin(opts.ParseArgs(args))
	if t.count == 0 && t.sign != "+" && !follow {
		return 0
	}
	defer func() {
		for i := range t.files {
			t.files[i].replace(nil)
		}
	}()
	status := t.each(names, func(name string, f *proc.File) error {
		err := t.printEnd(f)
		if info, _ := f.Stat(); follow && err == nil && info.Mode.Type() != vfs.Pipe {
			t.files = append(t.files, followed{name, p.Use(f.Detach())})
		}
		t.current = name
		return err
	})
	for _, name := range names {
		if _, err := p.Stat(name); follow && t.retry && name != "-" && err != nil {
			t.files = append(t.files, followed{name: name})
		}
	}
	if len(t.files) > 0 {
		t.follow()
	} else if follow && status != 0 {
		p.Errorf("no files remaining")
	}
	return status
}

func (e *excerpt) printEnd(f *proc.File) error {
	if e.sign != "+" {
		last, err := e.splitLast(f, func([]byte) {})
		e.p.Write(last)
		return err
	}
	skip := max(e.count-1, 0)
	return lines.Chunks(f, func(chunk []byte) {
		if e.inBytes {
			n := min(skip, int64(len(chunk)))
			chunk, skip = chunk[n:], skip-n
		}
		for found := true; skip > 0 && found; {
			if _, chunk, found = bytes.Cut(chunk, []byte{*e.delimiter}); found {
				skip--
			}
		}
		e.p.Write(chunk)
	})
}

func (f *followed) replace(file *proc.File) {
	if f.file != nil {
		f.file.Close()
	}
	f.file = file
}

func (t *follower) follow() {
	const interval = 50 * time.Millisecond
	for alive := true; alive; {
		t.p.Sleep(interval)
		alive = t.pid == 0 || slices.ContainsFunc(t.p.System.Processes(), func(p *proc.Proc) bool { return p.PID == t.pid })
		for i := range t.files {
			f := &t.files[i]
			t.printNews(f)
			if f.file == nil || t.byName && f.name != "-" {
				t.reopen(f)
			}
		}
	}
}

func (t *follower) printNews(f *followed) {
	if f.file == nil {
		return
	}
	info, _ := f.file.Stat()
	if offset, _ := f.file.Seek(0, io.SeekCurrent); info.Size < offset {
		t.p.Errorf("%s: file truncated", quote.IfNeeded(inputName(f.name)))
		_, _ = f.file.Seek(0, io.SeekStart)
	}
	_ = lines.Chunks(f.file, func(chunk []byte) {
		if len(chunk) > 0 && t.current != f.name {
			t.current = f.name
			t.announce(f.name)
		}
		t.p.Write(chunk)
	})
}

// reopen turns to the file that a name now stands for.
func (t *follower) reopen(f *followed) {
	file, err := t.p.Open(f.name)
	if err != nil {
		if f.file != nil {
			t.p.Errorf("%s has become inaccessible: %v", quote.Always(f.name), err)
		}
		f.replace(nil)
		return
	}
	news := "appeared"
	if f.file != nil {
		was, _ := f.file.Stat()
		if now, _ := file.Stat(); now.Inode == was.Inode {
			file.Close()
			return
		}
		news = "been replaced"
	}
	f.replace(file)
	t.p.Errorf("%s has %s;  following new file", quote.Always(f.name), news)
	t.printNews(f)
}
