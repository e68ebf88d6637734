package shell

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// startStages starts the stages of a pipeline. The first reads input, if that
// is not nil. If the pipeline is open, its end is returned for one more stage.
func (sh *shell) startStages(stages []*script.Stmt, input *proc.Stream, open bool, prepare func(*shell)) (procs []*proc.Proc, output *proc.Stream) {
	for i, stage := range stages {
		sub := sh.subshell()
		if input != nil {
			sub.p.SetFD(0, input)
		}
		if input = nil; open || i < len(stages)-1 {
			var w *proc.Stream
			input, w = proc.Pipe()
			sub.p.SetFD(1, w)
		}
		if _, simple := stage.Cmd.(*script.Simple); simple {
			sub.subshells--
		}
		sub.last = stage
		prepare(sub)
		sh.start(sub, func() { sub.stmt(stage) })
		procs = append(procs, sub.p)
	}
	return procs, input
}

func (sh *shell) pipeline(stages []*script.Stmt) int {
	last, open := stages[len(stages)-1], sh.options.on[lastpipe]
	if open {
		stages = stages[:len(stages)-1]
	}
	for _, stage := range stages {
		if _, simple := stage.Cmd.(*script.Simple); simple {
			sh.announce(stage)
		}
	}
	procs, output := sh.startStages(stages, nil, open, func(sub *shell) {
		delete(sub.traps, trapDebug)
		if _, simple := sub.last.Cmd.(*script.Simple); simple {
			sub.quiet = sub.last
		}
	})
	statuses := make([]int, len(procs), len(procs)+1)
	if open {
		statuses = append(statuses, sh.runWithInput(last, output))
	}
	for i, p := range procs[:len(procs)-1] {
		statuses[i] = sh.p.Wait(p)
	}
	statuses[len(procs)-1] = sh.waitFor(procs[len(procs)-1], last)
	sh.pipeStatus = statuses
	return sh.pipelineStatus(statuses)
}

func (sh *shell) runWithInput(s *script.Stmt, input *proc.Stream) int {
	var saved savedFDs
	defer saved.restore(sh.p)
	saved.replace(sh.p, 0, input)
	sh.stmt(s)
	return sh.status
}

func (sh *shell) pipelineStatus(statuses []int) int {
	for _, status := range slices.Backward(statuses) {
		if status != 0 || !sh.options.on[pipefail] {
			return status
		}
	}
	return 0
}

// waitFor waits for a process, and says so if a signal killed it.
func (sh *shell) waitFor(p *proc.Proc, s *script.Stmt) int {
	status := sh.p.Wait(p)
	sh.reportDeath(p, s)
	sh.childEnded()
	return status
}

func (sh *shell) reportDeath(p *proc.Proc, s *script.Stmt) {
	switch sig := p.KilledBy(); sig {
	case 0, proc.SIGINT, proc.SIGPIPE:
	case proc.SIGTERM:
		sh.p.Eprintf("%s\n", sig.Description())
	default:
		sh.errorf("%5d %-24s%s", p.PID, sig.Description(), s)
	}
}

// substitute returns what commands print, less the final newlines.
func (sh *shell) substitute(part *script.Part) string {
	sub := sh.subshell()
	r, w := proc.Pipe()
	output := sh.p.Use(r)
	defer output.Close()
	sub.p.SetFD(1, w)
	sub.tracing++
	sub.options.on[errexit] = sh.options.on[errexit] && sh.options.on[inheritErrexit]
	sh.start(sub, func() {
		parsed := &script.Script{Lines: []script.Line{{Stmts: part.Body}}}
		if part.Kind == script.Backquoted {
			parsed = script.Parse(part.Text, sub.line)
		}
		switch body := parsed.Stmts(); {
		case parsed.Err != nil:
			sub.runScript(parsed, "command substitution")
		case len(body) == 0:
			sub.status = 0
		case readsFile(body):
			sub.copyFile(body[0].Redirs)
		default:
			sub.lineAliases = sub.aliases
			sub.finish(body)
		}
	})
	// A pipe's only error is its end.
	data, _ := io.ReadAll(output)
	sh.status, sh.substituted = sh.p.Wait(sub.p), true
	text := string(data)
	if strings.Contains(text, "\x00") {
		sh.errorf("warning: command substitution: ignored null byte in input")
		text = strings.ReplaceAll(text, "\x00", "")
	}
	return strings.TrimRight(text, "\n")
}

// readsFile recognises $(< file).
func readsFile(body []*script.Stmt) bool {
	simple, ok := body[0].Cmd.(*script.Simple)
	redirs := body[0].Redirs
	return ok && len(body) == 1 && len(simple.Words)+len(simple.Assigns) == 0 && len(redirs) == 1 && redirs[0].Op == "<"
}

func (sh *shell) copyFile(redirs []*script.Redirect) {
	var saved savedFDs
	defer saved.keep()
	if sh.status = failed(!sh.redirect(redirs, &saved)); sh.status == 0 {
		// Bash too is silent about a folder.
		_, _ = io.Copy(sh.p.Stdout, sh.p.Stdin)
	}
}

// processSubstitution starts <(...) or >(...), and returns the pipe's name.
func (sh *shell) processSubstitution(part *script.Part) string {
	sub := sh.subshell()
	ours, theirs := proc.Pipe()
	if part.Kind == script.ReadFrom {
		sub.p.SetFD(1, theirs)
	} else {
		ours, theirs = theirs, ours
		sub.p.SetFD(0, theirs)
	}
	for _, fd := range sh.pipes {
		sub.p.SetFD(fd, nil)
	}
	fd := sh.highFD()
	sh.p.SetFD(fd, ours)
	sh.pipes = append(sh.pipes, fd)
	sub.tracing++
	sh.start(sub, func() { sub.finish(part.Body) })
	sh.lastJob, sh.lastPipe = sub.p.PID, sub.p
	return "/dev/fd/" + strconv.Itoa(fd)
}

// highFD returns a free descriptor that scripts are unlikely to name.
func (sh *shell) highFD() int {
	for fd := 63; fd > 9; fd-- {
		if sh.p.FD(fd) == nil {
			return fd
		}
	}
	return sh.freeFD(64)
}

// closePipes closes the process substitutions after the first n.
func (sh *shell) closePipes(n int) {
	for _, fd := range sh.pipes[n:] {
		sh.p.SetFD(fd, nil)
	}
	sh.pipes = sh.pipes[:n]
}

func (sh *shell) coproc(s *script.Stmt, c *script.Coproc) {
	input, toChild := proc.Pipe()
	procs, fromChild := sh.startStages([]*script.Stmt{c.Body}, input, true, func(*shell) {})
	var fds []string
	for _, end := range []*proc.Stream{fromChild, toChild} {
		fd := sh.highFD()
		sh.p.SetFD(fd, end)
		fds = append(fds, strconv.Itoa(fd))
	}
	sh.addJob(procs, s)
	sh.status = failed(!sh.setList(c.Name, fds) || !sh.set(c.Name+"_PID", strconv.Itoa(sh.lastJob)))
}
