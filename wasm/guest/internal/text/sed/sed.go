// Package sed is GNU sed.
package sed

import (
	"errors"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// The exit statuses of failure.
const (
	badUsage = 1
	badInput = 2
	badIO    = 4
)

type settings struct {
	quiet, separate, inPlace, followLinks, unbuffered bool
	backup                                            string
	delimiter                                         byte
	wrap                                              int
}

// Main runs sed.
func Main(p *proc.Proc) int {
	p.WriteFailed = func(err error) { p.Fatalf(badIO, "couldn't flush stdout: %v", err) }
	set := settings{delimiter: '\n', wrap: 70}
	reader := parser{how: regex.Options{Bytes: lines.Bytewise(p), Picky: true, Yield: p.Yield}}
	var sources []source
	opts := getopt.New(p, "[OPTION]... {script-only-if-no-other-script} [input-file]...", "Edit a stream of text with a script.")
	opts.Bool(&set.quiet, "n,quiet,silent", "print only what the script asks for")
	opts.Func("e,expression", "SCRIPT", "add SCRIPT to the commands", func(v string) { sources = append(sources, source{text: v}) })
	opts.Func("f,file", "FILE", "add the script in FILE to the commands", func(v string) {
		data, err := p.ReadInput(v)
		if err != nil {
			p.Fatalf(badIO, "couldn't open file %s: %v", v, err)
		}
		sources = append(sources, source{text: string(data), file: v})
	})
	opts.Flag("E,r,regexp-extended", "use extended regular expressions", func() { reader.how.Syntax = regex.Extended })
	opts.Optional("i,in-place", "SUFFIX", "edit files in place, with a backup if SUFFIX is given", func(v string) {
		set.inPlace, set.separate, set.backup = true, true, v
	})
	opts.Bool(&set.followLinks, "follow-symlinks", "edit in place the file that a link names")
	opts.Bool(&set.separate, "s,separate", "treat files as separate streams")
	opts.Flag("z,null-data,zero-terminated", "lines end with NUL, not newline", func() { set.delimiter, reader.how.NulLines = 0, true })
	opts.Func("l,line-length", "N", "wrap the output of l at N columns", func(v string) { set.wrap, _ = strconv.Atoi(v) })
	opts.Bool(&set.unbuffered, "u,unbuffered", "read no more input than is needed")
	opts.Bool(&reader.sandbox, "sandbox", "refuse the commands e, r and w")
	opts.Ignore("b,binary")
	files := opts.Parse()
	if len(sources) == 0 {
		if len(files) == 0 {
			p.Eprintf("Usage: sed [OPTION]... {script-only-if-no-other-script} [input-file]...\n")
			return badUsage
		}
		sources, files = []source{{text: files[0]}}, files[1:]
	}
	script, err := reader.parse(sources)
	if errors.Is(err, regex.ErrBareClass) || errors.Is(err, errNoLabel) {
		p.Fatalf(badIO, "%v", err)
	} else if err != nil {
		p.Fatalf(badUsage, "%v", err)
	}
	if first, _, _ := strings.Cut(sources[0].text, "\n"); first == "#n" {
		set.quiet = true
	}
	if set.inPlace && len(files) == 0 {
		p.Fatalf(badIO, "no input files")
	}
	e := &editor{p: p, settings: set, script: script, bytewise: reader.how.Bytes, pending: lines.OrStdin(files)}
	return e.run()
}
