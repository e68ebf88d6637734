package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

func (sh *shell) defineStandardVariables() {
	globals := sh.scopes[0].vars
	define := func(name, value string, a attrs) { globals[name] = &variable{attrs: a, set: true, text: value} }
	fallback := func(name, value string) {
		if globals[name] == nil {
			define(name, value, 0)
		}
	}
	define("IFS", whitespace, 0)
	define("OPTIND", "1", attrInteger)
	define("PPID", strconv.Itoa(sh.p.PPID), attrInteger|attrReadonly)
	sh.adoptDirectory(sh.get("PWD"))
	define("PWD", sh.p.Dir, attrExport)
	fallback("PATH", defaultPath)
	fallback("PS4", "+ ")
	if sh.dialect == asSh {
		return
	}
	level, _ := strconv.Atoi(sh.get("SHLVL"))
	define("SHLVL", strconv.Itoa(level+1), attrExport)
	define("BASH", "/usr/bin/bash", 0)
	define("BASH_VERSION", version, 0)
	define("UID", strconv.Itoa(sandbox.UID), attrInteger|attrReadonly)
	define("EUID", strconv.Itoa(sandbox.UID), attrInteger|attrReadonly)
	define("OPTERR", "1", 0)
	fallback("HOSTNAME", sandbox.Hostname)
	fallback("HOSTTYPE", "x86_64")
	fallback("MACHTYPE", machine)
	fallback("OSTYPE", "linux-gnu")
	fallback("SHELL", "/bin/bash")
	fallback("TERM", "dumb")
	if globals["OLDPWD"] == nil {
		globals["OLDPWD"] = &variable{attrs: attrExport}
	}
	dynamic := func(a attrs, names ...string) {
		shared := &variable{attrs: a | attrDynamic}
		for _, name := range names {
			globals[name] = shared
		}
	}
	dynamic(0, "_", "BASH_ARGV0", "BASH_COMMAND", "BASH_SUBSHELL", "EPOCHREALTIME", "EPOCHSECONDS", "LINENO", "SECONDS")
	dynamic(attrInteger, "BASHPID", "RANDOM", "SRANDOM")
	dynamic(attrReadonly, "BASHOPTS", "SHELLOPTS")
	dynamic(attrIndexed, "BASH_LINENO", "BASH_SOURCE", "DIRSTACK", "FUNCNAME", "GROUPS", "PIPESTATUS")
	dynamic(attrIndexed|attrReadonly, "BASH_VERSINFO")
}

// compute returns the present value of a dynamic variable.
func (sh *shell) compute(name string, a attrs) *variable {
	v := &variable{attrs: a, set: true}
	if !v.is(attrIndexed) {
		v.text = sh.computeScalar(name)
		return v
	}
	for i, value := range sh.computeList(name) {
		v.elements = append(v.elements, element{int64(i), value})
	}
	return v
}

func (sh *shell) computeScalar(name string) string {
	var n int64
	switch name {
	case "_":
		return sh.lastArg
	case "BASH_ARGV0":
		return sh.name
	case "BASH_COMMAND":
		return sh.command.String()
	case "BASHOPTS", "SHELLOPTS":
		shopt := name == "BASHOPTS"
		return strings.Join(slices.DeleteFunc(optionNames(shopt), func(name string) bool {
			on, _ := sh.options.get(name, shopt)
			return !on
		}), ":")
	case "EPOCHREALTIME":
		now := time.Now()
		return fmt.Sprintf("%d.%06d", now.Unix(), now.Nanosecond()/1000)
	case "BASH_SUBSHELL":
		n = int64(sh.subshells)
	case "BASHPID":
		n = int64(sh.p.PID)
	case "EPOCHSECONDS":
		n = time.Now().Unix()
	case "LINENO":
		n = int64(sh.line)
	case "SECONDS":
		n = int64(time.Since(sh.started) / time.Second)
	case "RANDOM":
		n = sh.random.next(sh.p.System)
	case "SRANDOM":
		n = int64(uint32(sh.p.System.Random()))
	}
	return strconv.FormatInt(n, 10)
}

func (sh *shell) computeList(name string) (list []string) {
	switch name {
	case "BASH_VERSINFO":
		return []string{"5", "2", "15", "1", "release", machine}
	case "DIRSTACK":
		return sh.dirStack()
	case "GROUPS":
		return []string{strconv.Itoa(sandbox.UID)}
	case "PIPESTATUS":
		for _, status := range sh.pipeStatus {
			list = append(list, strconv.Itoa(status))
		}
		return list
	}
	for _, f := range slices.Backward(sh.frames) {
		switch {
		case name == "BASH_SOURCE":
			list = append(list, f.file)
		case name == "BASH_LINENO":
			list = append(list, strconv.Itoa(f.line))
		case sh.functionScope() > 0:
			list = append(list, f.name)
		}
	}
	return list
}

// changed lets the shell act on an assignment.
func (sh *shell) changed(name, value string, dynamic bool) {
	switch {
	case name == "PATH":
		sh.hashed = nil
	case name == "OPTIND":
		sh.optionOffset = 0
	case !dynamic:
	case name == "BASH_ARGV0":
		sh.name = value
	case name == "RANDOM":
		n, _ := parseInteger(value)
		sh.random = generator{seed: uint32(n), seeded: true}
	case name == "SECONDS":
		n, _ := parseInteger(value)
		sh.started = time.Now().Add(-time.Duration(n) * time.Second)
	}
}

// A generator gives the numbers of $RANDOM, the same as bash's for a seed: the
// minimal standard of Park and Miller, folded to 15 bits, with no repeats.
type generator struct {
	seed   uint32
	seeded bool
	last   int64
}

func (g *generator) next(system *proc.System) int64 {
	const modulus = 1<<31 - 1
	if !g.seeded {
		g.seed, g.seeded = uint32(system.Random()), true
	}
	for previous := g.last; g.last == previous; {
		g.seed = uint32(uint64(cmp.Or(g.seed, 123459876)) * 16807 % modulus)
		g.last = int64((g.seed>>16 ^ g.seed) & 0x7fff)
	}
	return g.last
}
