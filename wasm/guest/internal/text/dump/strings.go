package dump

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// Strings runs the strings of binutils, on the whole of each file.
func Strings(p *proc.Proc) (status int) {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Print the runs of printable characters in the FILEs.")
	least, radix, separator := 4, "", "\n"
	var named, whitespace bool
	opts.Number = func(v string) {
		if least, _ = strconv.Atoi(v); least < 1 {
			p.Fatalf(1, "invalid minimum string length %s", v)
		}
	}
	opts.Func("n,bytes", "N", "print runs of at least N, not 4", opts.Number)
	opts.Func("t,radix", "RADIX", "print offsets in d, o or x", func(v string) { radix = lines.Choose(p, "--radix", v, "d", "o", "x") })
	opts.Flag("o", "the same as -t o", func() { radix = "o" })
	opts.Bool(&named, "f,print-file-name", "print the file's name before each run")
	opts.Bool(&whitespace, "w,include-all-whitespace", "count newlines as printable")
	opts.String(&separator, "s,output-separator", "STRING", "end each run with STRING")
	opts.Ignore("a,all")
	for _, name := range lines.OrStdin(opts.Parse()) {
		var run []byte
		offset := 0
		flush := func() {
			if len(run) >= least {
				if named {
					p.Print(cmp.Or(strings.TrimSuffix(name, "-"), "{standard input}") + ": ")
				}
				if radix != "" {
					p.Printf("%7"+radix+" ", offset-len(run))
				}
				p.Print(string(run) + separator)
			}
			run = run[:0]
		}
		err := lines.WithFile(p, name, func(f *proc.File) error {
			return lines.Chunks(f, func(chunk []byte) {
				for _, c := range chunk {
					if lines.IsPrint(c) || c == '\t' || whitespace && c >= '\n' && c <= '\r' {
						run = append(run, c)
					} else {
						flush()
					}
					offset++
				}
			})
		})
		switch flush(); {
		case err == nil:
			continue
		case errors.Is(err, vfs.ENOENT):
			p.Errorf("'%s': No such file", name)
		case errors.Is(err, vfs.EISDIR):
			p.Errorf("Warning: '%s' is a directory", name)
		default:
			p.Errorf("%s: %v", name, err)
		}
		status = 1
	}
	return status
}
