// Package shell holds the bash interpreter and the programs that are also its
// builtins. A subshell is a process of package proc with a copy of the state.
package shell

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// A shell is one shell process.
type shell struct {
	state
	p *proc.Proc

	// breaks and continues count the loops still to be left.
	breaks, continues   int
	returning, aborting bool
	// last, if it comes to run a program, may run it in this very process.
	last *script.Stmt
	// pipes are the descriptors of the current process substitutions.
	pipes []int
	// lastPipe is the latest process substitution, for wait.
	lastPipe *proc.Proc
	// quiet is a pipeline's stage, whose failure is for the parent to act on.
	quiet *script.Stmt
	// exitStatus is what the shell is ending with, during the EXIT trap.
	exitStatus int
	exiting    bool
	// paramsSet is set when the builtin set replaces the parameters.
	paramsSet bool
	// substituted is set when a command substitution has set the status.
	substituted bool

	// pending are the signals whose traps have yet to run.
	pending []proc.Signal
	// wake, if set, interrupts the builtin that is waiting.
	wake func()
	// freshJob is set until a new job has had a moment to start.
	freshJob bool
	regexps  map[string]*regex.Regexp
}

// state is what a subshell inherits.
type state struct {
	builtins map[string]*builtin
	dialect  dialect
	// name is $0, and input is the letter in $- that says where commands come from.
	name, input string
	params      []string
	scopes      []scope
	// foreign holds the inherited NAME=value pairs whose names are not valid.
	foreign []string
	// stdin is the shell's first standard input, which jobs may not read.
	stdin *proc.Stream
	// forked is set in any subshell, and subshells counts those that bash does.
	forked bool
	// owner marks the variables that no other shell can see.
	owner     *byte
	functions map[string]function
	// aliases is replaced and never changed. Commands see lineAliases, which is
	// how it stood when their line was read.
	aliases, lineAliases map[string]string
	hashed               map[string]hashedCommand
	traps                map[trapID]string
	// parentTraps is what trap shows in a subshell that has set none.
	parentTraps map[trapID]string
	options     options
	limits      map[byte]string
	dirs        []string
	jobs        []*job

	status, pid, lastJob int
	pipeStatus           []int
	lastArg              string
	// command is $BASH_COMMAND.
	command *script.Stmt
	// optionOffset is getopts' place within a cluster such as -abc.
	optionOffset int
	random       generator
	started      time.Time

	file   string
	line   int
	frames []frame
	// lenient is above 0 where a failure is being tested, so set -e is off.
	lenient                          int
	loops, depth, subshells, tracing int
	// inTrap is the trap that is running, if any.
	inTrap trapID
}

// A dialect is the program that the code is standing in for.
type dialect uint8

const (
	asBash dialect = iota
	asSh
	// asUtility is a builtin that runs from PATH, such as /usr/bin/printf.
	asUtility
)

// deepest bounds the nesting of functions, eval and source together.
const deepest = 2000

// where is the start of an error message.
func (sh *shell) where() string {
	name := sh.file
	if name == "" {
		name = sh.name
	}
	switch sh.dialect {
	case asUtility:
		return ""
	case asSh:
		return fmt.Sprintf("%s: %d: ", sh.name, sh.line)
	}
	return fmt.Sprintf("%s: line %d: ", name, sh.line)
}

func (sh *shell) errorf(format string, args ...any) {
	sh.p.Eprintf("%s%s\n", sh.where(), fmt.Sprintf(format, args...))
}

// abort drops the rest of the current line of commands.
func (sh *shell) abort() {
	sh.aborting = true
	panic("abort")
}

func (sh *shell) abortf(format string, args ...any) {
	sh.errorf(format, args...)
	sh.abort()
}

// abandon is an abort that also drops the rest of the script that -c gave.
func (sh *shell) abandon() {
	if sh.input == "c" {
		sh.exit(1)
	}
	sh.abort()
}

// fatalf ends the shell over a parameter that must be set.
func (sh *shell) fatalf(format string, args ...any) {
	sh.errorf(format, args...)
	switch {
	case sh.dialect == asSh:
		sh.exit(2)
	case sh.input == "c" && !sh.forked && !sh.options.on[errexit]:
		sh.exit(127)
	}
	sh.exit(1)
}

// unsupported reports and counts something that bash has and this shell lacks.
func (sh *shell) unsupported(feature string) int {
	sh.p.Gap("bash " + feature)
	sh.errorf("%s is not supported in this sandbox", feature)
	return 2
}

// exit runs the EXIT trap and ends the process.
func (sh *shell) exit(status int) {
	sh.status = status
	sh.runExitTrap()
	sh.p.Exit(status & 0xff)
}

// live is the whole life of a shell process.
func (sh *shell) live(body func()) int {
	// This call is for a fatal signal.
	defer sh.runExitTrap()
	sh.attempt(body)
	sh.runPendingTraps()
	sh.runExitTrap()
	return sh.status
}

// attempt runs body, and catches an abort.
func (sh *shell) attempt(body func()) (ok bool) {
	lenient, loops := sh.lenient, sh.loops
	defer func() {
		// To recover other panics and raise them again at each level of a deep
		// recursion would take quadratic time.
		if sh.aborting && recover() != nil {
			sh.aborting, sh.status, sh.lenient, sh.loops = false, 1, lenient, loops
		}
	}()
	body()
	return true
}

// fork returns a process that has not started. Making one takes a real shell
// long enough for an earlier job to get going, and scripts lean on that.
func (sh *shell) fork() *proc.Proc {
	if sh.freshJob {
		sh.freshJob = false
		sh.p.Sleep(200 * time.Microsecond)
	}
	return sh.p.Fork()
}

// subshell returns a copy of the shell, to be started.
func (sh *shell) subshell() *shell {
	sub := &shell{p: sh.fork(), state: sh.state}
	sh.owner, sub.owner = new(byte), new(byte)
	sub.scopes = slices.Clone(sh.scopes)
	for i := range sub.scopes {
		sub.scopes[i].vars = maps.Clone(sub.scopes[i].vars)
	}
	sub.functions, sub.hashed, sub.limits = maps.Clone(sh.functions), maps.Clone(sh.hashed), maps.Clone(sh.limits)
	sub.dirs, sub.frames, sub.pipeStatus = slices.Clone(sh.dirs), slices.Clone(sh.frames), slices.Clone(sh.pipeStatus)
	sub.jobs = inheritedJobs(sh.jobs)
	sub.subshells, sub.forked = sh.subshells+1, true
	sub.random = generator{}
	sub.inheritTraps()
	return sub
}

// start runs body as the subshell.
func (sh *shell) start(sub *shell, body func()) {
	if err := sub.p.Start(func(*proc.Proc) int { return sub.live(body) }); err != nil {
		sh.cannotFork(err)
	}
}

func (sh *shell) cannotFork(err error) {
	sh.p.Eprintf("%s: fork: %v\n", sh.name, err)
	sh.exit(254)
}

// finish runs statements as all that is left for a subshell to do.
func (sh *shell) finish(stmts []*script.Stmt) {
	if len(stmts) > 0 {
		sh.last = stmts[len(stmts)-1]
	}
	sh.list(stmts)
}

// nest counts one more level of functions, eval or source, until the result is
// called.
func (sh *shell) nest(name string) func() {
	const message = "%s: maximum function nesting level exceeded (%d)"
	if sh.depth >= deepest {
		// Bash would go on until it crashed, so no caller carries on here either.
		sh.errorf(message, name, deepest)
		sh.exit(1)
	}
	if setting := sh.get("FUNCNEST"); setting != "" {
		if n, _ := strconv.Atoi(setting); n > 0 && sh.depth >= n {
			sh.abortf(message, name, n)
		}
	}
	sh.depth++
	return func() { sh.depth-- }
}

// failed turns a truth into a status.
func failed(failure bool) int {
	if failure {
		return 1
	}
	return 0
}

// put sets an entry of a map that may be nil.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
