package misc

import (
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

type dateOptions struct {
	format string
	// source is the letter of the option that says which time to show, and
	// argument is its value.
	source   byte
	argument string
}

func date(p *proc.Proc) int {
	o := parseDateOptions(p)
	now := datetime.Now(p)
	show := func(t time.Time) { p.Print(datetime.Format(o.format, t) + "\n") }
	status, texts := 0, []string{o.argument}
	switch o.source {
	case 0:
		show(now)
		return 0
	case 'r':
		info, err := p.Stat(o.argument)
		if err != nil {
			p.Fatalf(1, "%s: %v", quote.IfNeeded(o.argument), err)
		}
		show(info.Modified.In(now.Location()))
		return 0
	case 'f':
		content, err := p.ReadInput(o.argument)
		if err != nil {
			p.Fatalf(1, "%s: %v", quote.IfNeeded(o.argument), err)
		}
		texts = lines(string(content))
	}
	for _, text := range texts {
		t, ok := datetime.Parse(text, now)
		if !ok {
			p.Errorf("invalid date %s", quote.Locale(text))
			status = 1
			continue
		}
		if o.source == 's' {
			p.Errorf("cannot set date: Operation not permitted")
			status = 1
		}
		show(t)
	}
	return status
}

// lines splits text, dropping the newlines.
func lines(text string) (all []string) {
	for line := range strings.Lines(text) {
		all = append(all, strings.TrimSuffix(line, "\n"))
	}
	return all
}

func parseDateOptions(p *proc.Proc) (o dateOptions) {
	opts := getopt.New(p, "[OPTION]... [+FORMAT]", "Show the date and time. FORMAT is strftime's, as in +'%F %T' or +%s.")
	source := func(letter byte) func(string) {
		return func(argument string) {
			if o.source != 0 && o.source != letter {
				opts.Usagef("the options to specify dates for printing are mutually exclusive")
			}
			o.source, o.argument = letter, argument
		}
	}
	hasFormat := false
	setFormat := func(format string) {
		if hasFormat {
			p.Fatalf(1, "multiple output formats specified")
		}
		o.format, hasFormat = format, true
	}
	standard := func(option, joiner string, choices ...string) func(string) {
		return func(precision string) {
			for _, choice := range choices {
				if strings.HasPrefix(choice, precision) && (precision != "" || choice == "date") {
					setFormat("%F" + clockFormat(choice, joiner))
					return
				}
			}
			opts.Usagef("invalid argument %s for '--%s'\nValid arguments are:\n  - '%s'",
				quote.Locale(precision), option, strings.Join(choices, "'\n  - '"))
		}
	}
	opts.Func("d,date", "STRING", "show the time that STRING describes, not now", source('d'))
	opts.Func("f,file", "FILE", "like --date, for each line of FILE", source('f'))
	opts.Func("r,reference", "FILE", "show when FILE was last changed", source('r'))
	opts.Func("s,set", "STRING", "set the clock, which only root may do", source('s'))
	opts.Optional("I,iso-8601", "UNIT", "use ISO 8601, to the date, hours, minutes, seconds or ns",
		standard("iso-8601", "T", "hours", "minutes", "date", "seconds", "ns"))
	opts.Func("rfc-3339", "UNIT", "use RFC 3339, to the date, seconds or ns", standard("rfc-3339", " ", "date", "seconds", "ns"))
	opts.Flag("R,rfc-email,rfc-2822,rfc-822", "use the format of email", func() { setFormat("%a, %d %b %Y %T %z") })
	opts.Flag("u,utc,universal", "use UTC", func() { p.Env = append(p.Env, "TZ=UTC") })
	switch operands := opts.Parse(); {
	case len(operands) > 1:
		opts.Usagef("extra operand %s", quote.Locale(operands[1]))
	case len(operands) == 1 && strings.HasPrefix(operands[0], "+"):
		setFormat(operands[0][1:])
	case len(operands) == 1 && o.source != 0:
		opts.Usagef("the argument %s lacks a leading '+';\nwhen using an option to specify date(s), any non-option\n"+
			"argument must be a format string beginning with '+'", quote.Locale(operands[0]))
	case len(operands) == 1:
		p.Fatalf(1, "invalid date %s", quote.Locale(operands[0]))
	case !hasFormat:
		o.format = "%a %b %e %T %Z %Y"
	}
	return o
}

func clockFormat(precision, joiner string) string {
	switch {
	case precision == "date":
		return ""
	case precision == "hours":
		return joiner + "%H%:z"
	case precision == "minutes":
		return joiner + "%R%:z"
	case precision == "seconds":
		return joiner + "%T%:z"
	case joiner == "T":
		return "T%T,%N%:z"
	}
	return " %T.%N%:z"
}
