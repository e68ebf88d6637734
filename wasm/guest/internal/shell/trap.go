package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
)

// A trapID is a signal's number, or one of the shell's own events.
type trapID int

const (
	noTrap trapID = 0
	// trapExit is signal 0 to the user.
	trapExit  trapID = -1
	trapDebug trapID = 100 + iota
	trapErr
	trapReturn
)

var eventNames = map[trapID]string{trapExit: "EXIT", trapDebug: "DEBUG", trapErr: "ERR", trapReturn: "RETURN"}

func parseTrap(text string) (trapID, bool) {
	for id, name := range eventNames {
		if strings.EqualFold(text, name) {
			return id, true
		}
	}
	sig, ok := proc.ParseSignal(text)
	return cmp.Or(trapID(sig), trapExit), ok
}

func (id trapID) String() string { return cmp.Or(eventNames[id], "SIG"+proc.Signal(id).Name()) }

// inherited reports whether functions and subshells keep an event's trap.
func (sh *shell) inherited(id trapID) bool {
	return id == trapErr && sh.options.on[errtrace] || (id == trapDebug || id == trapReturn) && sh.options.on[functrace]
}

// inheritTraps drops the traps that a new subshell does not keep.
func (sh *shell) inheritTraps() {
	outer := sh.traps
	if sh.traps = nil; len(outer) > 0 && sh.parentTraps == nil {
		sh.parentTraps = maps.Clone(outer)
	}
	for id, action := range outer {
		if action == "" || sh.inherited(id) {
			put(&sh.traps, id, action)
		}
	}
}

// hideTraps takes away the traps that a function does not inherit.
func (sh *shell) hideTraps() (hidden map[trapID]string) {
	for _, id := range [...]trapID{trapDebug, trapErr, trapReturn} {
		if action, ok := sh.traps[id]; ok && !sh.inherited(id) {
			put(&hidden, id, action)
			delete(sh.traps, id)
		}
	}
	return hidden
}

func (sh *shell) restoreTraps(hidden map[trapID]string) {
	for id, action := range hidden {
		if _, replaced := sh.traps[id]; !replaced {
			put(&sh.traps, id, action)
		}
	}
}

func (sh *shell) runTrap(id trapID) {
	if len(sh.traps) == 0 {
		return
	}
	if action := sh.traps[id]; action != "" && sh.inTrap != id {
		sh.runAction(id, action)
	}
}

// runAction runs a trap's commands, and leaves $? as it was.
func (sh *shell) runAction(id trapID, action string) {
	status, outer, pipeStatus, lastArg := sh.status, sh.inTrap, slices.Clone(sh.pipeStatus), sh.lastArg
	line := 1
	if id >= trapDebug {
		line = sh.line
	}
	sh.inTrap = id
	defer func() { sh.inTrap = outer }()
	if sh.evaluate(action, "trap", line); !sh.returning {
		sh.status, sh.pipeStatus, sh.lastArg = status, pipeStatus, lastArg
	}
}

func (sh *shell) runExitTrap() {
	action := sh.traps[trapExit]
	if action == "" || sh.inTrap == trapExit && sh.exiting {
		return
	}
	delete(sh.traps, trapExit)
	sh.exiting, sh.exitStatus = true, sh.status
	sh.breaks, sh.continues, sh.returning, sh.depth, sh.last = 0, 0, false, 0, nil
	sh.tracing--
	sh.attempt(func() { sh.runAction(trapExit, action) })
}

func (sh *shell) runPendingTraps() {
	for len(sh.pending) > 0 && !sh.interrupted() && sh.inTrap != trapID(sh.pending[0]) {
		sig := sh.pending[0]
		sh.pending = sh.pending[1:]
		sh.runTrap(trapID(sig))
	}
}

// childEnded runs the trap on CHLD when the shell has waited for a process.
func (sh *shell) childEnded() { sh.runTrap(trapID(proc.SIGCHLD)) }

// setTrap sets an action, of which "-" is the default and "" ignores a signal.
func (sh *shell) setTrap(id trapID, action string) {
	sh.parentTraps = nil
	if put(&sh.traps, id, action); action == "-" {
		delete(sh.traps, id)
	}
	switch sig := proc.Signal(id); {
	case eventNames[id] != "":
	case action == "-":
		sh.p.Catch(sig, nil)
	case action == "":
		sh.p.Ignore(sig)
	default:
		sh.p.Catch(sig, func() {
			if !slices.Contains(sh.pending, sig) {
				sh.pending = append(sh.pending, sig)
			}
			if sh.wake != nil {
				sh.wake()
			}
		})
	}
}

func (c *call) trap() (status int) {
	if c.has('l') {
		return c.listSignals()
	}
	action, names, showing := "-", c.args, c.has('p') || len(c.args) == 0
	if !showing {
		_, isSignal := parseTrap(names[0])
		if _, isNumber := parseInteger(names[0]); !isSignal || !isNumber && len(names) > 1 {
			action, names = names[0], names[1:]
		}
		if len(names) == 0 {
			return c.badUsage()
		}
	}
	shown := c.traps
	if c.parentTraps != nil {
		shown = c.parentTraps
	}
	if len(names) == 0 {
		for _, id := range slices.Sorted(maps.Keys(shown)) {
			names = append(names, id.String())
		}
	}
	for _, name := range names {
		id, ok := parseTrap(name)
		switch old, trapped := shown[id]; {
		case !ok:
			status = c.failf("%s: invalid signal specification", name)
		case !showing:
			c.setTrap(id, action)
		case trapped:
			c.printf("trap -- %s %s\n", escape.Plain(old), id)
		}
	}
	return status
}
