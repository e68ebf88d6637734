package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

func paste(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Join the corresponding lines of the FILEs with tabs.")
	list, serial := "\t", false
	opts.String(&list, "d,delimiters", "LIST", "use the bytes of LIST in turn, not tabs")
	opts.Bool(&serial, "s,serial", "join the lines of one file at a time")
	end := lines.Delimiter(opts)
	names := lines.OrStdin(opts.Parse())
	joiners := pasteJoiners(p, list)
	if serial {
		return lines.EachFile(p, names, func(_ string, f *proc.File) error {
			r, n, joiner := lines.NewReader(f, *end), 0, ""
			for line := range r.All {
				p.Print(joiner)
				p.Write(line)
				joiner, n = joiners[n%len(joiners)], n+1
			}
			lines.Print(p, nil, *end)
			return r.Err()
		})
	}
	readers := make([]*lines.Reader, len(names))
	for i, name := range names {
		if readers[i] = readers[slices.Index(names, name)]; name != "-" || readers[i] == nil {
			f := lines.MustOpen(p, name)
			defer f.Close()
			readers[i] = lines.NewReader(f, *end)
		}
	}
	var row []byte
	for slices.ContainsFunc(readers, func(r *lines.Reader) bool { return len(r.Peek()) > 0 }) {
		row = row[:0]
		for i, r := range readers {
			line, _ := r.Next()
			if row = append(row, line...); i < len(readers)-1 {
				row = append(row, joiners[i%len(joiners)]...)
			}
		}
		lines.Print(p, row, *end)
	}
	for i, r := range readers {
		if r.Err() != nil {
			p.Fatalf(1, "%s: %v", quote.IfNeeded(names[i]), r.Err())
		}
	}
	return 0
}

func pasteJoiners(p *proc.Proc, list string) (joiners []string) {
	for rest := cmp.Or(list, `\0`); rest != ""; rest = rest[1:] {
		joiner := rest[:1]
		if rest == `\` {
			p.Fatalf(1, "delimiter list ends with an unescaped backslash: %s", list)
		} else if joiner == `\` {
			rest = rest[1:]
			c, _ := lines.Control(rest[0])
			joiner = strings.TrimPrefix(string([]byte{c}), "0")
		}
		joiners = append(joiners, joiner)
	}
	return joiners
}
