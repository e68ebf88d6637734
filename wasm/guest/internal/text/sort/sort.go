// Package sort is GNU sort, with byte-order collation.
package sort

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

const trouble = 2

type sorter struct {
	p    *proc.Proc
	keys []key
	// global holds the options for keys that have none, and for whole lines.
	global key
	// separator parts the fields, or is "" for runs of blanks.
	separator      string
	stable, unique bool
	delimiter      *byte
	salt           uint64
}

// A record is a line with its keys cut out and made ready to compare.
type record struct {
	text   string
	values []value
}

// Main runs sort.
func Main(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Print the lines of all FILEs, sorted.")
	opts.UsageStatus = trouble
	p.WriteFailed = func(err error) {
		p.Errorf("fflush failed: 'standard output': %v", err)
		p.Fatalf(trouble, "write error")
	}
	s := sorter{p: p, delimiter: lines.Delimiter(opts), global: key{endField: -1}}
	s.declareOrdering(opts)
	var check, output, list string
	var merge bool
	opts.Flag("c", "check that the input is sorted", func() { check = "diagnose-first" })
	opts.Flag("C", "the same, saying nothing", func() { check = "quiet" })
	opts.Optional("check", "HOW", "", func(v string) {
		check = lines.Choose(p, "--check", cmp.Or(v, "diagnose-first"), "quiet", "silent", "diagnose-first")
	})
	opts.Bool(&merge, "m,merge", "merge files that are sorted already")
	opts.String(&output, "o,output", "FILE", "write to FILE, which may be an input")
	opts.String(&list, "files0-from", "FILE", "read names from FILE, each ended by NUL")
	for _, tuning := range []string{"S,buffer-size", "T,temporary-directory", "parallel", "batch-size"} {
		opts.Func(tuning, "VALUE", "", func(string) {})
	}
	names := lines.OrStdin(opts.Parse())
	if list != "" {
		names = lines.NamesFrom(p, list, trouble)
	}
	s.settleKeys()
	if check != "" {
		return s.check(names, check == "diagnose-first")
	}
	var all []*record
	for _, name := range names {
		if records := s.read(name, "cannot read"); merge {
			all = s.merge(all, records)
		} else {
			all = append(all, records...)
		}
	}
	if !merge {
		all = s.sort(all)
	}
	if output != "" {
		if err := lines.Redirect(p, output); err != nil {
			p.Fatalf(trouble, "open failed: %s: %v", quote.IfNeeded(output), err)
		}
	}
	for i, r := range all {
		if !s.unique || i == 0 || s.compare(all[i-1], r) != 0 {
			p.Print(r.text)
			lines.Print(p, nil, *s.delimiter)
		}
	}
	return 0
}

func (s *sorter) declareOrdering(opts *getopt.Set) {
	for _, o := range [][2]string{
		{"b,ignore-leading-blanks", "ignore leading blanks"},
		{"d,dictionary-order", "compare only blanks, letters and digits"},
		{"f,ignore-case", "ignore case"},
		{"g,general-numeric-sort", "compare floating-point numbers"},
		{"h,human-numeric-sort", "compare amounts such as 2K and 1G"},
		{"i,ignore-nonprinting", "compare only printable characters"},
		{"M,month-sort", "compare the names of months"},
		{"n,numeric-sort", "compare decimal numbers"},
		{"R,random-sort", "shuffle, keeping equal keys together"},
		{"r,reverse", "reverse the order"},
		{"V,version-sort", "compare version numbers"},
	} {
		opts.Flag(o[0], o[1], func() { s.global.letters += o[0][:1] })
	}
	opts.Func("sort", "WORD", "general-numeric, human-numeric, month, numeric, random or version", func(v string) {
		words := []string{"general-numeric", "human-numeric", "month", "numeric", "random", "version"}
		s.global.letters += string(methods[slices.Index(words, lines.Choose(s.p, "--sort", v, words...))])
	})
	opts.Func("k,key", "KEYDEF", "sort by a key: F[.C][OPTS][,F[.C][OPTS]]", func(v string) { s.keys = append(s.keys, parseKey(s.p, v)) })
	opts.Func("t,field-separator", "SEP", "fields are parted by SEP, not by blanks", func(v string) {
		switch {
		case v == "":
			s.p.Fatalf(trouble, "empty tab")
		case v == `\0`:
			v = "\x00"
		case len(v) > 1:
			s.p.Fatalf(trouble, "multi-character tab %s", quote.Locale(v))
		}
		if s.separator != "" && s.separator != v {
			s.p.Fatalf(trouble, "incompatible tabs")
		}
		s.separator = v
	})
	opts.Bool(&s.stable, "s,stable", "keep the order of lines whose keys are equal")
	opts.Bool(&s.unique, "u,unique", "print only the first of the lines whose keys are equal")
}

func (s *sorter) settleKeys() {
	if len(s.keys) == 0 && strings.Trim(s.global.letters, "r") != "" {
		s.keys = []key{{endField: -1}}
	}
	for i := range s.keys {
		k := &s.keys[i]
		if k.letters == "" {
			k.letters, k.startBlanks, k.endBlanks = s.global.letters, s.global.has('b'), s.global.has('b')
		}
		if k.settle(s.p); k.method == 'R' {
			s.salt = s.p.System.Random()
		}
	}
	s.global.reverse = s.global.has('r')
}

func (s *sorter) read(name, failure string) []*record {
	data, err := s.p.ReadInput(name)
	if errors.Is(err, vfs.EISDIR) {
		failure = "read failed"
	}
	if err != nil {
		s.p.Fatalf(trouble, "%s: %s: %v", failure, quote.IfNeeded(name), err)
	}
	texts := lines.Split(string(data), *s.delimiter)
	storage, values := make([]record, len(texts)), make([]value, 0, len(texts)*len(s.keys))
	records := make([]*record, len(texts))
	for i, text := range texts {
		for j := range s.keys {
			k := &s.keys[j]
			values = append(values, k.prepare(k.extract(text, s.separator), s.salt))
		}
		storage[i] = record{text, values[i*len(s.keys):]}
		records[i] = &storage[i]
	}
	return records
}

func (s *sorter) compare(a, b *record) int {
	for i := range s.keys {
		if order := s.keys[i].compare(&a.values[i], &b.values[i]); order != 0 {
			return order
		}
	}
	if len(s.keys) > 0 && (s.stable || s.unique) {
		return 0
	}
	if s.global.reverse {
		a, b = b, a
	}
	return strings.Compare(a.text, b.text)
}

// sort is a merge sort, which is stable and makes few comparisons.
func (s *sorter) sort(records []*record) []*record {
	if len(records) <= 8 {
		slices.SortStableFunc(records, s.compare)
		return records
	}
	half := len(records) / 2
	return s.merge(s.sort(records[:half]), s.sort(records[half:]))
}

func (s *sorter) merge(a, b []*record) []*record {
	s.p.Yield()
	merged := make([]*record, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if s.compare(a[0], b[0]) <= 0 {
			merged, a = append(merged, a[0]), a[1:]
		} else {
			merged, b = append(merged, b[0]), b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

func (s *sorter) check(names []string, diagnose bool) int {
	if len(names) > 1 {
		s.p.Fatalf(trouble, "extra operand %s not allowed with -c", quote.Always(names[1]))
	}
	records := s.read(names[0], "open failed")
	for i := 1; i < len(records); i++ {
		if order := s.compare(records[i-1], records[i]); order > 0 || order == 0 && s.unique {
			if diagnose {
				s.p.Errorf("%s:%d: disorder: %s", names[0], i+1, records[i].text)
			}
			return 1
		}
	}
	return 0
}
