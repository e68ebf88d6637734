package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func (c *call) kill() (status int) {
	args, name := c.args, "TERM"
	switch {
	case len(args) == 0:
	case args[0] == "-l" || args[0] == "-L":
		return c.translateSignals(args[1:])
	case (args[0] == "-s" || args[0] == "-n") && len(args) > 1:
		name, args = args[1], args[2:]
	case args[0] != "--" && strings.HasPrefix(args[0], "-"):
		name, args = args[0][1:], args[1:]
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	sig, ok := proc.ParseSignal(name)
	switch {
	case !ok:
		return c.failf("%s: invalid signal specification", name)
	case len(args) == 0:
		return c.badUsage()
	case sig.Stops():
		return c.unsupported("stopping a process")
	}
	for _, arg := range args {
		targets := c.killTargets(arg)
		status |= failed(len(targets) == 0)
		for _, p := range targets {
			if sig != 0 {
				p.Signal(sig)
			}
		}
	}
	c.p.Yield()
	// What was killed has gone by the time of the next program.
	c.freshJob = sig != 0
	return status
}

// killTargets returns the processes that an argument names, or says why not.
func (c *call) killTargets(arg string) []*proc.Proc {
	if strings.HasPrefix(arg, "%") {
		if j := c.findJob(arg); j != nil {
			return j.procs
		}
		c.failf("%s: no such job", arg)
		return nil
	}
	pid, ok := parseInteger(arg)
	if !ok {
		c.failf("%s: arguments must be process or job IDs", cmp.Or(arg, "`'"))
		return nil
	}
	// All processes are of one group, which the first shell leads.
	targets := c.p.System.Processes()
	if pid != 0 && pid != -1 && pid != -int64(targets[0].PID) {
		targets = slices.DeleteFunc(targets, func(p *proc.Proc) bool { return int64(p.PID) != pid })
	}
	if len(targets) == 0 {
		c.failf("(%d) - %v", pid, vfs.ESRCH)
	}
	return targets
}

func (c *call) translateSignals(args []string) (status int) {
	if len(args) == 0 {
		return c.listSignals()
	}
	for _, arg := range args {
		n, isNumber := parseInteger(arg)
		if n > 128 {
			arg = strconv.FormatInt(n-128, 10)
		}
		switch sig, ok := proc.ParseSignal(arg); {
		case !ok:
			status = c.failf("%s: invalid signal specification", arg)
		case isNumber:
			c.printf("%s\n", cmp.Or(sig.Name(), "EXIT"))
		default:
			c.printf("%d\n", sig)
		}
	}
	return status
}

func (c *call) listSignals() int {
	for sig := proc.SIGHUP; sig.Name() != ""; sig++ {
		c.printf("%2d) SIG%s%s", sig, sig.Name(), map[bool]string{true: "\n", false: "\t"}[sig%5 == 0])
	}
	c.print("\n")
	return 0
}
