// Package xargs is GNU xargs.
package xargs

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

// The exit statuses that tell of the commands.
const (
	someFailed = 123
	gaveUp     = 124
	killed     = 125
)

// mostJobs bounds -P, well within the sandbox's limit on processes.
const mostJobs = 32

type xargs struct {
	p       *proc.Proc
	command []string
	// placeholder is the string of -I, or "".
	placeholder                          string
	mostArgs, mostLines, mostBytes, jobs int
	skipEmpty, trace, strict             bool
	listFile                             string

	running []*proc.Proc
	ended   chan struct{}
	status  int
}

// Main runs xargs.
func Main(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... COMMAND [INITIAL-ARGS]...", "Run COMMAND with arguments read from standard input.")
	opts.InOrder = true
	x := xargs{p: p, mostBytes: 128 << 10, jobs: 1, ended: make(chan struct{}, mostJobs)}
	in := itemReader{delimiter: -1}
	opts.Flag("0,null", "items end with NUL, and quotes are not special", func() { in.delimiter = 0 })
	opts.Func("d,delimiter", "CHAR", "items end with CHAR, and quotes are not special", func(v string) { in.delimiter = parseDelimiter(p, v) })
	opts.String(&in.stop, "E", "END", "stop reading at the item END")
	opts.Optional("e,eof", "END", "", func(v string) { in.stop = v })
	opts.String(&x.listFile, "a,arg-file", "FILE", "read the items from FILE")
	x.declare(opts)
	if x.command = opts.Parse(); len(x.command) == 0 {
		x.command = []string{"echo"}
	}
	f, err := p.Input(cmp.Or(x.listFile, "-"))
	if err != nil {
		p.Fatalf(1, "Cannot open input file %s: %v", quote.Locale(x.listFile), err)
	}
	defer f.Close()
	in.source, in.wholeLines, x.jobs = bufio.NewReader(f), x.placeholder != "", min(cmp.Or(x.jobs, mostJobs), mostJobs)
	if err := x.consume(&in); err != nil {
		p.Errorf("%v", err)
		x.finish(1)
	}
	x.waitForFewerThan(1)
	return x.status
}

func (x *xargs) declare(opts *getopt.Set) {
	number := func(letter, v string, least int) int {
		n, err := strconv.Atoi(v)
		if errors.Is(err, strconv.ErrSyntax) {
			opts.Usagef("invalid number \"%s\" for -%s option", v, letter)
		} else if n < least {
			opts.Usagef("value %s for -%s option should be >= %d", v, letter, least)
		}
		return n
	}
	// -I, -L and -n exclude one another, and the last counts.
	displace := func(by string) {
		for name, set := range map[string]bool{"--replace": x.placeholder != "", "--max-lines": x.mostLines > 0, "--max-args": x.mostArgs > 0} {
			if set && !strings.HasPrefix(by, name) && (by != "-L" || name != "--max-lines") {
				x.p.Errorf("warning: options %s and %s are mutually exclusive, ignoring previous %[1]s value", name, by)
			}
		}
		x.placeholder, x.mostLines, x.mostArgs = "", 0, 0
	}
	replace := func(v string) { displace("--replace/-I/-i"); x.placeholder = cmp.Or(v, "{}") }
	byLines := func(v string) { displace("-L"); x.mostLines = number("L", cmp.Or(v, "1"), 1) }
	opts.Func("I", "R", "run once for each line, which replaces R in the arguments", replace)
	opts.Optional("i,replace", "R", "the same, with {} by default", replace)
	opts.Func("L", "N", "use at most N lines for a command", byLines)
	opts.Optional("l,max-lines", "N", "", byLines)
	opts.Func("n,max-args", "N", "use at most N items for a command", func(v string) {
		if n := number("n", v, 1); n > 1 || x.placeholder == "" {
			displace("--max-args/-n")
			x.mostArgs = n
		}
	})
	opts.Func("s,max-chars", "N", "use at most N bytes for a command", func(v string) { x.mostBytes = number("s", v, 1) })
	opts.Func("P,max-procs", "N", "run up to N commands at once", func(v string) { x.jobs = number("P", v, 0) })
	opts.Bool(&x.skipEmpty, "r,no-run-if-empty", "run nothing if there are no items")
	opts.Bool(&x.trace, "t,verbose", "print each command to standard error")
	opts.Bool(&x.strict, "x,exit", "fail if -s leaves no room for the items of -n")
}

func commandSize(args ...string) (size int) {
	for _, arg := range args {
		size += len(arg) + 1
	}
	return size
}

// consume reads the items, and starts a command whenever it has enough.
func (x *xargs) consume(in *itemReader) error {
	var batch []string
	base := commandSize(x.command...)
	size, lineCount, ran := base, 0, false
	flush := func() {
		x.start(slices.Concat(x.command, batch))
		batch, size, lineCount, ran = nil, base, 0, true
	}
	for {
		item, endsLine, err := in.next()
		switch {
		case err != nil:
			done := errors.Is(err, io.EOF)
			if !done {
				x.p.Errorf("%v", err)
			}
			if len(batch) > 0 || done && !ran && !x.skipEmpty && x.placeholder == "" {
				flush()
			}
			if !done {
				x.finish(1)
			}
			return nil
		case base+commandSize(item) > x.mostBytes:
			return errors.New("argument line too long")
		case x.placeholder != "":
			args := slices.Clone(x.command)
			for i := 1; i < len(args); i++ {
				args[i] = strings.ReplaceAll(args[i], x.placeholder, item)
			}
			x.start(args)
			continue
		case size+commandSize(item) <= x.mostBytes:
		case x.mostLines > 0 || x.strict && x.mostArgs > 0:
			return errors.New("argument list too long")
		default:
			flush()
		}
		if batch, size = append(batch, item), size+commandSize(item); endsLine {
			lineCount++
		}
		if len(batch) == x.mostArgs || x.mostLines > 0 && lineCount == x.mostLines {
			flush()
		}
	}
}

func (x *xargs) start(args []string) {
	if x.trace {
		shown := make([]string, len(args))
		for i, arg := range args {
			shown[i] = quote.Shell(arg)
		}
		x.p.Eprintf("%s\n", strings.Join(shown, " "))
	}
	child := x.p.Fork()
	if x.listFile == "" {
		if null, err := x.p.Open("/dev/null"); err == nil {
			child.SetFD(0, null.Detach())
		}
	}
	if err := child.Exec(args); err != nil {
		x.p.Errorf("%s: %v", args[0], err)
		x.finish(proc.FailureStatus(err))
	}
	x.running = append(x.running, child)
	go func() {
		<-child.Done()
		x.ended <- struct{}{}
	}()
	x.waitForFewerThan(x.jobs)
}

func hasEnded(child *proc.Proc) bool {
	select {
	case <-child.Done():
		return true
	default:
		return false
	}
}

func (x *xargs) waitForFewerThan(limit int) {
	for len(x.running) >= limit {
		x.p.Await(x.ended)
		i := slices.IndexFunc(x.running, hasEnded)
		child := x.running[i]
		x.running = slices.Delete(x.running, i, i+1)
		switch status := x.p.Wait(child); {
		case child.KilledBy() != 0:
			x.p.Errorf("%s: terminated by signal %d", x.command[0], child.KilledBy())
			x.finish(killed)
		case status == 255:
			x.p.Errorf("%s: exited with status 255; aborting", x.command[0])
			x.finish(gaveUp)
		case status != 0:
			x.status = someFailed
		}
	}
}

// finish exits once the commands that have started have ended.
func (x *xargs) finish(status int) {
	for _, child := range x.running {
		x.p.Wait(child)
	}
	x.p.Exit(status)
}
