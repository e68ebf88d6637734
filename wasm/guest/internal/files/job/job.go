// Package job holds what the file commands share in dealing with their user:
// failures that do not stop the work, questions, and checks of arguments.
package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
)

// A Job is a process that carries on after a failure, and remembers it.
type Job struct {
	*proc.Proc
	Status int
}

// New returns a job that has not failed.
func New(p *proc.Proc) *Job { return &Job{Proc: p} }

// Failf reports a failure, and returns false.
func (j *Job) Failf(format string, args ...any) bool {
	j.Errorf(format, args...)
	j.Status = max(j.Status, 1)
	return false
}

// Check reports whether err is nil. If not, it fails in the form
// "action 'name': error".
func (j *Job) Check(err error, action, name string) bool {
	return err == nil || j.Failf("%s %s: %v", action, quote.Always(name), err)
}

// CheckName is Check in the form "name: error".
func (j *Job) CheckName(err error, name string) bool {
	return err == nil || j.Failf("%s: %v", quote.IfNeeded(name), err)
}

// Confirm asks a question, and reports whether the next line of input says yes.
func (j *Job) Confirm(format string, args ...any) bool {
	j.Eprintf("%s: %s? ", j.Name(), fmt.Sprintf(format, args...))
	return j.ReadYes()
}

// ReadYes reads a line of input, and reports whether it says yes.
func (j *Job) ReadYes() (yes bool) {
	var b [1]byte
	for first := true; ; first = false {
		if n, _ := j.Stdin.Read(b[:]); n == 0 || b[0] == '\n' {
			return yes
		}
		yes = yes || first && (b[0] == 'y' || b[0] == 'Y')
	}
}

// Operands parses the options, and returns the operands: one or more.
func Operands(opts *getopt.Set) []string {
	operands := opts.Parse()
	if len(operands) == 0 {
		opts.Usagef("missing operand")
	}
	return operands
}

// AtMost exits if there are more than n operands.
func AtMost(opts *getopt.Set, operands []string, n int) {
	if len(operands) > n {
		opts.Usagef("extra operand %s", quote.Locale(operands[n]))
	}
}

// Terminator declares an option that ends lines with NUL, and returns the place
// where the end of a line is kept.
func Terminator(opts *getopt.Set, names string) *string {
	end := "\n"
	opts.Flag(names, "end each line with NUL, not a newline", func() { end = "\x00" })
	return &end
}

// Choose returns the choice that an option's value names or begins, or exits.
// A choice lists its synonyms, as in "never,no,none"; the first is returned.
func Choose(p *proc.Proc, option, value string, choices ...string) string {
	var found []string
	for _, choice := range choices {
		words := strings.Split(choice, ",")
		if slices.Contains(words, value) {
			return words[0]
		}
		if slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, value) }) {
			found = append(found, words[0])
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	problem := "invalid"
	if len(found) > 1 {
		problem = "ambiguous"
	}
	p.Errorf("%s argument %s for %s\nValid arguments are:", problem, quote.Locale(value), quote.Locale(option))
	for _, choice := range choices {
		p.Eprintf("  - '%s'\n", strings.ReplaceAll(choice, ",", "', '"))
	}
	p.Eprintf("Try '%s --help' for more information.\n", p.Name())
	p.Exit(1)
	return ""
}

// Units declares the options that choose how sizes are shown. blockSize holds
// the names of the one that takes a value.
func Units(p *proc.Proc, opts *getopt.Set, blockSize string, set func(size.Unit)) {
	opts.Flag("h,human-readable", "show sizes like 1K, 234M, 2G", func() { set(size.Unit{Bytes: 1024, Human: true}) })
	opts.Flag("si", "the same, in powers of 1000", func() { set(size.Unit{Bytes: 1000, Human: true}) })
	opts.Func(blockSize, "SIZE", "show sizes in units of SIZE", func(v string) {
		unit, err := size.ParseUnit(v)
		if err != nil {
			p.Fatalf(opts.UsageStatus, "invalid --block-size argument '%s'", v)
		}
		set(unit)
	})
}
