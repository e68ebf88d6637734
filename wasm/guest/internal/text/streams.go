package text

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func tee(p *proc.Proc) (status int) {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Copy standard input to each FILE, and to standard output.")
	mode := vfs.Truncate
	opts.Flag("a,append", "add to the files", func() { mode = vfs.Append })
	opts.Flag("i,ignore-interrupts", "ignore interrupt signals", func() { p.Ignore(proc.SIGINT) })
	opts.Flag("p", "carry on when a pipe is closed", func() { p.Ignore(proc.SIGPIPE) })
	type sink struct {
		name string
		*proc.File
	}
	var sinks []sink
	fail := func(name string, err error) {
		p.Errorf("%s: %v", quote.IfNeeded(name), err)
		status = 1
	}
	add := func(name string, f *proc.File, err error) {
		if err != nil {
			fail(name, err)
		} else {
			sinks = append(sinks, sink{name, f})
		}
	}
	names := opts.Parse()
	defer func() {
		for _, s := range sinks {
			s.Close()
		}
	}()
	out, err := p.File(1)
	add("standard output", out, err)
	for _, name := range names {
		f, err := p.OpenFile(name, vfs.Write|vfs.Create|mode, 0o666)
		add(name, f, err)
	}
	err = lines.Chunks(p.Stdin, func(chunk []byte) {
		for i := 0; i < len(sinks) && len(chunk) > 0; i++ {
			if _, err := sinks[i].Write(chunk); err != nil {
				if !errors.Is(err, vfs.EPIPE) {
					fail(sinks[i].name, err)
				}
				sinks[i].Close()
				sinks, i = slices.Delete(sinks, i, i+1), i-1
			}
		}
		if len(sinks) == 0 {
			p.Exit(status)
		}
	})
	if err != nil {
		p.Fatalf(1, "read error: %v", err)
	}
	return status
}

func yes(p *proc.Proc) int {
	words := getopt.New(p, "[STRING]...", "Print a line of the STRINGs, or y, until killed.").Parse()
	if len(words) == 0 {
		words = []string{"y"}
	}
	line := strings.Join(words, " ") + "\n"
	block := bytes.Repeat([]byte(line), 1+8192/len(line))
	for {
		p.Write(block)
	}
}

func rev(p *proc.Proc) (status int) {
	for _, name := range lines.OrStdin(getopt.New(p, "[FILE]...", "Reverse the characters of each line.").Parse()) {
		failure := "cannot open %s: %v"
		err := lines.WithFile(p, name, func(f *proc.File) error {
			failure = "%s: 0: %v"
			r := lines.NewReader(f, '\n')
			for line := range r.All {
				for len(line) > 0 {
					_, width := utf8.DecodeLastRune(line)
					p.Write(line[len(line)-width:])
					line = line[:len(line)-width]
				}
				printAsRead(p, nil, r.Terminated, '\n')
			}
			return r.Err()
		})
		if err != nil {
			p.Errorf(failure, name, err)
			status = 1
		}
	}
	return status
}

func tac(p *proc.Proc) (status int) {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Print each FILE with its last line first.")
	separator, before, how := "\n", false, regex.Options{Syntax: regex.Fixed, Yield: p.Yield}
	opts.Bool(&before, "b,before", "a separator starts a record, rather than ends it")
	opts.Flag("r,regex", "the separator is a regular expression", func() { how.Syntax, how.Multiline = regex.Basic, true })
	opts.String(&separator, "s,separator", "STRING", "part records by STRING, not newline")
	names := lines.OrStdin(opts.Parse())
	re, err := regex.Compile(cmp.Or(separator, "\x00"), how)
	if err != nil {
		p.Fatalf(1, "%v", err)
	}
	for _, name := range names {
		data, err := p.ReadInput(name)
		if errors.Is(err, vfs.EISDIR) {
			p.Errorf("%s: read error: Invalid argument", quote.IfNeeded(name))
			status = 1
		} else if err != nil {
			p.Errorf("failed to open %s for reading: %v", quote.Always(name), err)
			status = 1
		}
		for _, start := range slices.Backward(recordStarts(data, re, before)) {
			p.Write(data[start:])
			data = data[:start]
		}
	}
	return status
}

func recordStarts(data []byte, separator *regex.Regexp, before bool) []int {
	starts := []int{0}
	for from := 0; from < len(data); {
		match := separator.Find(data, from)
		if match == nil {
			break
		}
		if from = max(match[1], match[0]+1); before {
			starts = append(starts, match[0])
		} else {
			starts = append(starts, match[1])
		}
	}
	return starts
}
