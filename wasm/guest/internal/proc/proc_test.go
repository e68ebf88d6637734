package proc

import (
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func start(t *testing.T, parent *Proc, fd int, stream *Stream, main Program) *Proc {
	t.Helper()
	child := parent.Fork()
	child.SetFD(fd, stream)
	if err := child.Start(main); err != nil {
		t.Fatal(err)
	}
	return child
}

func newInit() *Proc { return (&System{MaxProcesses: 4}).Init("/", nil, nil, nil, nil) }

func TestWriterDiesWhenItsReaderGoes(t *testing.T) {
	root := newInit()
	r, w := Pipe()
	writer := start(t, root, 1, w, func(p *Proc) int {
		for {
			p.Print("y\n")
		}
	})
	r.Release()
	if status := root.Wait(writer); status != 141 || writer.KilledBy() != SIGPIPE {
		t.Errorf("status %d, signal %d", status, writer.KilledBy())
	}
}

func TestReadThroughLeavesTheRest(t *testing.T) {
	f, data := newInit().Use(Text("one\ntwo\n")), make([]byte, 64)
	n, err := f.ReadThrough('\n', data)
	rest, errRest := io.ReadAll(f)
	if err := errors.Join(err, errRest); err != nil || string(data[:n]) != "one\n" || string(rest) != "two\n" {
		t.Errorf("read %q and then %q: %v", data[:n], rest, err)
	}
}

func TestAwaitInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root := newInit()
		r, w := Pipe()
		writer := start(t, root, 1, w, func(p *Proc) int {
			p.Sleep(time.Minute)
			p.Print("x")
			return 0
		})
		root.SetFD(0, r)
		if early, late := root.AwaitInput(0, time.Second), root.AwaitInput(0, time.Hour); early || !late {
			t.Errorf("ready within a second: %v; within an hour: %v", early, late)
		}
		root.Wait(writer)
	})
}

func TestParseSignal(t *testing.T) {
	for text, want := range map[string]Signal{"TERM": SIGTERM, "sigkill": SIGKILL, "13": SIGPIPE, "winch": SIGWINCH, "0": 0} {
		if got, ok := ParseSignal(text); !ok || got != want {
			t.Errorf("ParseSignal(%q) = %d, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "SIG", "99", "-1", "NOPE"} {
		if _, ok := ParseSignal(text); ok {
			t.Errorf("accepted %q", text)
		}
	}
}

func TestProcessesAreBounded(t *testing.T) {
	root := newInit()
	idle := func(p *Proc) int {
		p.Await(nil)
		return 0
	}
	var children []*Proc
	for range root.System.MaxProcesses {
		children = append(children, start(t, root, 0, nil, idle))
	}
	if err := root.Fork().Start(idle); !errors.Is(err, vfs.EAGAIN) {
		t.Errorf("one more gave %v", err)
	}
	for _, child := range children {
		child.Signal(SIGTERM)
		if status := root.Wait(child); status != 143 {
			t.Errorf("status %d", status)
		}
	}
}
