// Package getopt parses a program's options as GNU's getopt_long does, and
// writes its --help from the same declarations.
package getopt

import (
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// A Set is a program's options. Each is declared with its names, joined by
// commas and without dashes, as in "r,R,recursive".
type Set struct {
	// UsageStatus is the exit status for bad usage: 1 unless changed.
	UsageStatus int
	// Reminder, if set, is printed after a complaint, as grep prints its usage.
	Reminder string
	// InOrder ends the options at the first operand, as xargs and env do.
	InOrder bool
	// Number, if set, takes an option that is a number, as in head -5.
	Number func(digits string)

	p                 *proc.Proc
	synopsis, summary string
	options           []option
}

type option struct {
	names, value, help string
	optional           bool
	set                func(string)
}

// New returns an empty set for a process. The synopsis follows the program's
// name in its usage line.
func New(p *proc.Proc, synopsis, summary string) *Set {
	return &Set{UsageStatus: 1, p: p, synopsis: synopsis, summary: summary}
}

// Flag declares an option without a value.
func (s *Set) Flag(names, help string, set func()) {
	s.options = append(s.options, option{names: names, help: help, set: func(string) { set() }})
}

// Bool declares an option that sets a boolean.
func (s *Set) Bool(target *bool, names, help string) {
	s.Flag(names, help, func() { *target = true })
}

// Func declares an option that needs a value, which the help calls value.
func (s *Set) Func(names, value, help string, set func(string)) {
	s.options = append(s.options, option{names: names, value: value, help: help, set: set})
}

// String declares an option that sets a string.
func (s *Set) String(target *string, names, value, help string) {
	s.Func(names, value, help, func(v string) { *target = v })
}

// Optional declares an option whose value, if any, is attached: -i.bak or
// --color=never. Without one, set gets "".
func (s *Set) Optional(names, value, help string, set func(string)) {
	s.options = append(s.options, option{names: names, value: value, help: help, optional: true, set: set})
}

// Ignore declares options without a value that change nothing here.
func (s *Set) Ignore(names string) { s.Flag(names, "", func() {}) }

// Parse applies the process's options and returns its operands. It exits after
// bad usage, --help and --version. An unknown option counts as a gap.
func (s *Set) Parse() []string { return s.ParseArgs(s.p.Args[1:]) }

// ParseArgs is Parse for arguments that the program has rewritten.
func (s *Set) ParseArgs(args []string) (operands []string) {
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--":
			return append(operands, args...)
		case strings.HasPrefix(arg, "--"):
			args = s.long(arg[2:], args)
		case len(arg) > 1 && arg[0] == '-':
			args = s.short(arg[1:], args)
		case s.InOrder:
			return append([]string{arg}, args...)
		default:
			operands = append(operands, arg)
		}
	}
	return operands
}

// Usagef reports bad usage, points at --help, and exits.
func (s *Set) Usagef(format string, args ...any) {
	s.p.Errorf(format, args...)
	s.p.Eprintf("%sTry '%s --help' for more information.\n", s.Reminder, s.p.Name())
	s.p.Exit(s.UsageStatus)
}

func (s *Set) short(letters string, rest []string) []string {
	for letters != "" {
		if tail := strings.TrimLeft(letters, "0123456789"); s.Number != nil && tail != letters {
			s.Number(letters[:len(letters)-len(tail)])
			letters = tail
			continue
		}
		letter := letters[:1]
		letters = letters[1:]
		opt, _ := s.find(letter, false)
		switch {
		case opt == nil:
			s.p.Gap(s.p.Name() + " -" + letter)
			s.Usagef("invalid option -- '%s'", letter)
		case opt.value == "":
			opt.set("")
		case letters != "" || opt.optional:
			opt.set(letters)
			return rest
		case len(rest) == 0:
			s.Usagef("option requires an argument -- '%s'", letter)
		default:
			opt.set(rest[0])
			return rest[1:]
		}
	}
	return rest
}

func (s *Set) long(arg string, rest []string) []string {
	name, value, attached := strings.Cut(arg, "=")
	opt, full := s.find(name, true)
	switch {
	case opt == nil && name == "help":
		s.Help()
	case opt == nil && name == "version":
		s.p.Printf("%s (mirrorbox sandbox)\n", s.p.Name())
		s.p.Exit(0)
	case opt == nil:
		s.p.Gap(s.p.Name() + " --" + name)
		s.Usagef("unrecognized option '--%s'", arg)
	case opt.value == "" && attached:
		s.Usagef("option '--%s' doesn't allow an argument", full)
	case opt.value == "" || attached || opt.optional:
		opt.set(value)
	case len(rest) == 0:
		s.Usagef("option '--%s' requires an argument", full)
	default:
		opt.set(rest[0])
		return rest[1:]
	}
	return rest
}

// find returns the option with a name, or the only long one that it begins.
func (s *Set) find(name string, long bool) (found *option, full string) {
	ambiguous := false
	for i := range s.options {
		for n := range strings.SplitSeq(s.options[i].names, ",") {
			if len(n) > 1 != long || name == "" || !strings.HasPrefix(n, name) {
				continue
			}
			if n == name {
				return &s.options[i], n
			}
			ambiguous = ambiguous || found != nil && found != &s.options[i]
			found, full = &s.options[i], n
		}
	}
	if ambiguous {
		s.Usagef("option '--%s' is ambiguous", name)
	}
	return found, full
}

// Help prints the usage and the options, and exits.
func (s *Set) Help() {
	s.p.Printf("Usage: %s %s\n%s\n\n", s.p.Name(), s.synopsis, s.summary)
	for _, opt := range s.options {
		if opt.help != "" {
			s.p.Printf("  %-28s %s\n", opt.spelling(), opt.help)
		}
	}
	s.p.Printf("  %-28s %s\n", "--help", "show this help and exit")
	s.p.Exit(0)
}

func (o option) spelling() string {
	names := strings.Split(o.names, ",")
	joiner := " "
	for i, name := range names {
		names[i] = "-" + name
		if len(name) > 1 {
			names[i], joiner = "--"+name, "="
		}
	}
	spelling := strings.Join(names, ", ")
	switch {
	case o.optional:
		return spelling + "[" + strings.TrimSpace(joiner) + o.value + "]"
	case o.value != "":
		return spelling + joiner + o.value
	}
	return spelling
}
