package text

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"strconv"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

type uniquer struct {
	p                              *proc.Proc
	delimiter                      *byte
	counted, repeated, unique, all bool
	fold                           bool
	fields, skipped, compared      int
	// spacing says where blank lines go between groups.
	spacing string
	grouped bool
	printed bool
}

func uniq(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [INPUT [OUTPUT]]", "Merge adjacent lines that match.")
	u := uniquer{p: p, delimiter: lines.Delimiter(opts), compared: math.MaxInt}
	amount := func(target *int, of string) func(string) {
		return func(v string) {
			var err error
			if *target, err = strconv.Atoi(v); errors.Is(err, strconv.ErrSyntax) || *target < 0 {
				p.Fatalf(1, "%s: invalid number of %s", v, of)
			}
		}
	}
	opts.Bool(&u.counted, "c,count", "put its number of occurrences before each line")
	opts.Bool(&u.repeated, "d,repeated", "print only repeated lines, once each")
	opts.Bool(&u.all, "D", "print all repeated lines")
	opts.Optional("all-repeated", "METHOD", "the same, with blank lines: none, prepend or separate", func(v string) {
		u.all, u.spacing = true, lines.Choose(p, "--all-repeated", cmp.Or(v, "none"), "none", "prepend", "separate")
	})
	opts.Optional("group", "METHOD", "print all lines, with blank ones: prepend, append, separate or both", func(v string) {
		u.grouped, u.spacing = true, lines.Choose(p, "--group", cmp.Or(v, "separate"), "prepend", "append", "separate", "both")
	})
	opts.Bool(&u.unique, "u,unique", "print only lines that are not repeated")
	opts.Bool(&u.fold, "i,ignore-case", "ignore case")
	opts.Number = amount(&u.fields, "fields to skip")
	opts.Func("f,skip-fields", "N", "do not compare the first N fields", opts.Number)
	opts.Func("s,skip-chars", "N", "do not compare the first N bytes", amount(&u.skipped, "bytes to skip"))
	opts.Func("w,check-chars", "N", "compare no more than N bytes", amount(&u.compared, "bytes to compare"))
	names := lines.OrStdin(opts.Parse())
	lines.AtMost(opts, names, 2)
	if u.grouped && (u.counted || u.repeated || u.all || u.unique) {
		opts.Usagef("--group is mutually exclusive with -c/-d/-D/-u")
	} else if u.all && u.counted {
		opts.Usagef("printing all duplicated lines and repeat counts is meaningless")
	}
	f := lines.MustOpen(p, names[0])
	defer f.Close()
	if len(names) == 2 && names[1] != "-" {
		if err := lines.Redirect(p, names[1]); err != nil {
			p.Fatalf(1, "%s: %v", quote.IfNeeded(names[1]), err)
		}
	}
	r := lines.NewReader(f, *u.delimiter)
	if u.filter(r); r.Err() != nil {
		p.Fatalf(1, "error reading %s", quote.Always(names[0]))
	}
	return 0
}

func (u *uniquer) key(line []byte) []byte {
	for i := 0; i < u.fields && len(line) > 0; i++ {
		line = bytes.TrimLeft(line, " \t")
		for len(line) > 0 && !lines.IsBlank(line[0]) {
			line = line[1:]
		}
	}
	line = line[min(u.skipped, len(line)):]
	if line = line[:min(u.compared, len(line))]; u.fold {
		return []byte(lines.Upper(string(line)))
	}
	return line
}

func (u *uniquer) filter(r *lines.Reader) {
	// Unless a group's size matters, its first line is printed at once.
	eager := !u.counted && !u.repeated && !u.unique && !u.all
	var kept []byte
	count := 0
	finish := func() {
		if eager || count == 0 || count == 1 && (u.repeated || u.all) || count > 1 && u.unique {
			return
		}
		if u.counted {
			u.p.Printf("%7d ", count)
		}
		lines.Print(u.p, kept, *u.delimiter)
	}
	for line := range r.All {
		if count == 0 || !bytes.Equal(u.key(line), u.key(kept)) {
			finish()
			count = 0
		}
		if count++; u.grouped && count == 1 || u.all && count == 2 {
			u.startGroup()
		}
		if u.grouped || eager && count == 1 {
			lines.Print(u.p, line, *u.delimiter)
		} else if u.all && count > 1 {
			lines.Print(u.p, kept, *u.delimiter)
		}
		if count == 1 || u.all {
			kept = append(kept[:0], line...)
		}
	}
	finish()
	if u.printed && (u.spacing == "append" || u.spacing == "both") {
		lines.Print(u.p, nil, *u.delimiter)
	}
}

func (u *uniquer) startGroup() {
	if u.spacing == "prepend" || u.spacing == "both" || u.printed && (u.spacing == "separate" || u.spacing == "append") {
		lines.Print(u.p, nil, *u.delimiter)
	}
	u.printed = true
}
