package text

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// An excerpt holds the options that head and tail share.
type excerpt struct {
	p         *proc.Proc
	delimiter *byte
	count     int64
	inBytes   bool
	// sign is the "+" or "-" before the count, if there was one.
	sign           string
	quiet, verbose bool
	announced      bool
}

func newExcerpt(p *proc.Proc, opts *getopt.Set, countHelp string) *excerpt {
	e := &excerpt{p: p, count: 10, delimiter: lines.Delimiter(opts)}
	setter := func(unit string) func(string) {
		return func(v string) {
			digits := strings.TrimSpace(v)
			if e.sign = ""; strings.HasPrefix(digits, "+") || strings.HasPrefix(digits, "-") {
				e.sign, digits = digits[:1], digits[1:]
			}
			var err error
			if e.count, err = size.Parse(digits); errors.Is(err, size.ErrInvalid) {
				p.Fatalf(1, "invalid number of %s: %s", unit, quote.Locale(strings.TrimPrefix(v, "-")))
			} else if err != nil {
				p.Fatalf(1, "invalid number of %s: %s: %v", unit, quote.Locale(digits), err)
			}
			e.inBytes = unit == "bytes"
		}
	}
	opts.Func("n,lines", "NUM", "print NUM lines, not 10; "+countHelp, setter("lines"))
	opts.Func("c,bytes", "NUM", "print NUM bytes; "+countHelp, setter("bytes"))
	opts.Flag("q,quiet,silent", "never print file names", func() { e.quiet, e.verbose = true, false })
	opts.Flag("v,verbose", "always print file names", func() { e.quiet, e.verbose = false, true })
	return e
}

// modernCount rewrites a first argument such as -5 or -5c as -n 5 or -c 5.
func modernCount(args []string, signs string) []string {
	if len(args) == 0 || len(args[0]) < 2 || !strings.Contains(signs, args[0][:1]) {
		return args
	}
	digits, letters := lines.CutDigits(args[0][1:])
	if digits == "" || strings.Trim(letters, "clfqv") != "" {
		return args
	}
	modern := []string{"-n", strings.TrimPrefix(args[0][:1], "-") + digits}
	for _, letter := range letters {
		if letter == 'c' {
			modern[0] = "-c"
		} else if letter != 'l' {
			modern = append(modern, "-"+string(letter))
		}
	}
	return append(modern, args[1:]...)
}

func inputName(name string) string {
	if name == "-" {
		return "standard input"
	}
	return name
}

func (e *excerpt) announce(name string) {
	if !e.verbose {
		return
	}
	if e.announced {
		e.p.Print("\n")
	}
	e.p.Printf("==> %s <==\n", inputName(name))
	e.announced = true
}

// each prints part of every file, under its name if there are several.
func (e *excerpt) each(names []string, print func(name string, f *proc.File) error) (status int) {
	e.verbose = e.verbose || !e.quiet && len(names) > 1
	for _, name := range names {
		failure := "cannot open %s for reading: %v"
		err := lines.WithFile(e.p, name, func(f *proc.File) error {
			failure = "error reading %s: %v"
			e.announce(name)
			return print(name, f)
		})
		if err != nil {
			e.p.Errorf(failure, quote.Always(inputName(name)), err)
			status = 1
		}
	}
	return status
}

// splitLast hands early all but the last count units of a file, and returns those.
func (e *excerpt) splitLast(f *proc.File, early func([]byte)) ([]byte, error) {
	var held []byte
	trim := func() {
		start := len(held) - int(min(e.count, int64(len(held))))
		if !e.inBytes {
			start = len(held)
			for n := e.count; n > 0 && start > 0; n-- {
				start = bytes.LastIndexByte(held[:start-1], *e.delimiter) + 1
			}
		}
		early(held[:start])
		held = held[:copy(held, held[start:])]
	}
	threshold := 0
	err := lines.Chunks(f, func(chunk []byte) {
		if held = append(held, chunk...); len(held) > threshold {
			trim()
			threshold = 2 * len(held)
		}
	})
	trim()
	return held, err
}

func head(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Print the first 10 lines of each FILE.")
	e := newExcerpt(p, opts, "with -NUM, all but the last NUM")
	opts.Number = func(digits string) { opts.Usagef("invalid trailing option -- %c", digits[0]) }
	names := lines.OrStdin(opts.ParseArgs(modernCount(p.Args[1:], "-")))
	return e.each(names, func(_ string, f *proc.File) error {
		if e.sign == "-" {
			_, err := e.splitLast(f, p.Write)
			return err
		}
		if e.inBytes {
			return lines.Chunks(io.LimitReader(f, e.count), p.Write)
		}
		r := lines.NewReader(f, *e.delimiter)
		for range e.count {
			line, ok := r.Next()
			if !ok {
				break
			}
			printAsRead(p, line, r.Terminated, *e.delimiter)
		}
		r.GiveBack()
		return r.Err()
	})
}

func printAsRead(p *proc.Proc, line []byte, terminated bool, delimiter byte) {
	if terminated {
		lines.Print(p, line, delimiter)
	} else {
		p.Write(line)
	}
}
