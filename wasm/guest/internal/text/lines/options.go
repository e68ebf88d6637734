package lines

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

// Delimiter declares -z, and returns where the line delimiter will be.
func Delimiter(opts *getopt.Set) *byte {
	delimiter := byte('\n')
	opts.Flag("z,zero-terminated", "lines end with NUL, not newline", func() { delimiter = 0 })
	return &delimiter
}

// Number reads an option's value, or exits with a complaint such as "invalid
// width" if it is not a whole number from least to a billion or so.
func Number(p *proc.Proc, value string, least int, complaint string) int {
	n, err := strconv.ParseInt(strings.TrimLeft(value, " \t"), 10, 32)
	if errors.Is(err, strconv.ErrSyntax) {
		p.Fatalf(1, "%s: %s", complaint, quote.Locale(value))
	} else if err != nil || int(n) < least {
		p.Fatalf(1, "%s: %s: Numerical result out of range", complaint, quote.Locale(value))
	}
	return int(n)
}

// Choose returns the choice that a long option's value is, or alone begins.
func Choose(p *proc.Proc, option, value string, choices ...string) string {
	if slices.Contains(choices, value) {
		return value
	}
	begun := slices.DeleteFunc(slices.Clone(choices), func(c string) bool { return !strings.HasPrefix(c, value) })
	if len(begun) != 1 {
		p.Errorf("invalid argument %s for %s\nValid arguments are:", quote.Locale(value), quote.Locale(option))
		for _, choice := range choices {
			p.Eprintf("  - %s\n", quote.Locale(choice))
		}
		p.Eprintf("Try '%s --help' for more information.\n", p.Name())
		p.Exit(1)
	}
	return begun[0]
}

// AtMost refuses operands beyond a number.
func AtMost(opts *getopt.Set, operands []string, most int) {
	if len(operands) > most {
		opts.Usagef("extra operand %s", quote.Locale(operands[most]))
	}
}

// CutDigits splits text after its leading digits.
func CutDigits(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}
