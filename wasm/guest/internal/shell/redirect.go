package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// mostFDs is the usual limit on open files.
const mostFDs = 1024

// savedFDs holds what redirections have displaced.
type savedFDs []savedFD

type savedFD struct {
	fd     int
	stream *proc.Stream
}

// replace puts a stream at a descriptor, taking over the caller's hold on it.
func (s *savedFDs) replace(p *proc.Proc, fd int, stream *proc.Stream) {
	old := p.FD(fd)
	if old != nil {
		old.Retain()
	}
	*s = append(*s, savedFD{fd, old})
	p.SetFD(fd, stream)
}

func (s *savedFDs) restore(p *proc.Proc) {
	for _, saved := range slices.Backward(*s) {
		p.SetFD(saved.fd, saved.stream)
	}
	*s = nil
}

// keep makes the redirections last.
func (s *savedFDs) keep() {
	if s == nil {
		return
	}
	for _, saved := range *s {
		if saved.stream != nil {
			saved.stream.Release()
		}
	}
	*s = nil
}

func (sh *shell) freeFD(fd int) int {
	for sh.p.FD(fd) != nil {
		fd++
	}
	return fd
}

// redirect applies redirections, and stops with a message at one that fails.
func (sh *shell) redirect(redirs []*script.Redirect, saved *savedFDs) bool {
	for _, r := range redirs {
		var err error
		if !sh.attempt(func() { err = sh.redirectOne(r, saved) }) {
			return false
		}
		if err != nil {
			sh.errorf("%v", err)
			return false
		}
	}
	return true
}

func (sh *shell) redirectOne(r *script.Redirect, saved *savedFDs) error {
	stream, both, err := sh.redirectionStream(r, saved)
	if err != nil {
		return err
	}
	fd := failed(r.Op[0] != '<')
	name, named := strings.CutPrefix(strings.TrimSuffix(r.FD, "}"), "{")
	switch {
	case named && stream == nil:
		if fd, err = strconv.Atoi(sh.load(sh.locateText(name))); err != nil {
			return fmt.Errorf("%s: ambiguous redirect", name)
		}
	case named:
		fd = sh.freeFD(10)
	case r.FD != "":
		// A number that is too large comes out as the largest.
		fd, _ = strconv.Atoi(r.FD)
	}
	if fd >= mostFDs || fd < 0 {
		sh.p.Use(stream).Close()
		return fmt.Errorf("%d: %w", fd, vfs.EBADF)
	}
	if named {
		// Such a descriptor outlives the command.
		if sh.p.SetFD(fd, stream); stream != nil {
			sh.store(sh.locateText(name), strconv.Itoa(fd), false)
		}
		return nil
	}
	if saved.replace(sh.p, fd, stream); both {
		saved.replace(sh.p, 2, stream.Retain())
	}
	return nil
}

// redirectionStream returns what a redirection leads to, which is nil for a
// close, and whether it is for standard error as well.
func (sh *shell) redirectionStream(r *script.Redirect, saved *savedFDs) (stream *proc.Stream, both bool, err error) {
	switch {
	case r.Body != nil:
		return proc.Text(sh.text(r.Body)), false, nil
	case r.Op == "<<<":
		return proc.Text(sh.text(r.Word) + "\n"), false, nil
	}
	targets := sh.fields(r.Word)
	if len(targets) != 1 {
		return nil, false, fmt.Errorf("%s: ambiguous redirect", r.Word.Source)
	}
	target := targets[0]
	if r.Op != ">&" && r.Op != "<&" {
		stream, err = sh.open(target, strings.TrimPrefix(r.Op, "&"))
		return stream, r.Op[0] == '&', err
	}
	number, move := strings.CutSuffix(target, "-")
	switch fd, err := strconv.Atoi(number); {
	case target == "-":
		return nil, false, nil
	case err != nil && r.Op == ">&" && (r.FD == "" || r.FD == "1"):
		stream, err = sh.open(target, ">")
		return stream, true, err
	case err != nil:
		return nil, false, fmt.Errorf("%s: ambiguous redirect", target)
	case sh.p.FD(fd) == nil:
		return nil, false, fmt.Errorf("%s: %w", strings.TrimSuffix(r.Word.Source, "-"), vfs.EBADF)
	default:
		if stream = sh.p.FD(fd).Retain(); move {
			saved.replace(sh.p, fd, nil)
		}
		return stream, false, nil
	}
}

func (sh *shell) open(name, op string) (*proc.Stream, error) {
	if strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/") {
		return nil, fmt.Errorf("%s: Network is unreachable", name)
	}
	flag := vfs.Write | vfs.Create | vfs.Truncate
	switch op {
	case "<":
		flag = vfs.Read
	case "<>":
		flag = vfs.Read | vfs.Write | vfs.Create
	case ">>":
		flag = vfs.Write | vfs.Create | vfs.Append
	}
	if op == ">" && sh.options.on[noclobber] {
		if info, err := sh.p.Stat(name); err == nil && info.Mode.IsRegular() {
			return nil, fmt.Errorf("%s: cannot overwrite existing file", name)
		}
	}
	f, err := sh.p.OpenFile(name, flag, 0o666)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f.Detach(), nil
}
