package text

import (
	"cmp"
	"strconv"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// A pairing holds what comm and join share: two inputs that should be sorted.
type pairing struct {
	p         *proc.Proc
	delimiter *byte
	names     []string
	readers   [2]*lines.Reader
	// By default, order is checked only once a line has had no partner.
	always, never, unpaired bool
	disordered              [2]bool
}

func newPairing(p *proc.Proc, opts *getopt.Set) *pairing {
	pair := &pairing{p: p, delimiter: lines.Delimiter(opts)}
	opts.Flag("check-order", "fail at once on input that is not sorted", func() { pair.always, pair.never = true, false })
	opts.Flag("nocheck-order", "do not check that the input is sorted", func() { pair.always, pair.never = false, true })
	return pair
}

// run parses the options, and calls merge with the two files open.
func (pair *pairing) run(opts *getopt.Set, merge func()) int {
	p := pair.p
	switch pair.names = opts.Parse(); len(pair.names) {
	case 0:
		opts.Usagef("missing operand")
	case 1:
		opts.Usagef("missing operand after %s", quote.Locale(p.Args[len(p.Args)-1]))
	}
	lines.AtMost(opts, pair.names, 2)
	for i, name := range pair.names {
		f := lines.MustOpen(p, name)
		defer f.Close()
		pair.readers[i] = lines.NewReader(f, *pair.delimiter)
	}
	if merge(); pair.disordered != [2]bool{} {
		p.Fatalf(1, "input is not in sorted order")
	}
	return 0
}

func (pair *pairing) next(side int) (string, bool) {
	line, ok := pair.readers[side].Next()
	if err := pair.readers[side].Err(); err != nil {
		pair.p.Fatalf(1, "%s: %v", quote.IfNeeded(pair.names[side]), err)
	}
	return string(line), ok
}

// disorder reports a line that is out of order, if that is being checked.
func (pair *pairing) disorder(side int, format string, args ...any) {
	if pair.always {
		pair.p.Fatalf(1, format, args...)
	} else if !pair.never && pair.unpaired && !pair.disordered[side] {
		pair.p.Errorf(format, args...)
		pair.disordered[side] = true
	}
}

type comparer struct {
	*pairing
	hidden [3]bool
	joiner string
	totals [3]int
	// recent holds each file's last two lines, the current one first.
	recent [2][2]string
	more   [2]bool
}

func comm(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... FILE1 FILE2", "Compare two sorted files line by line.")
	c := comparer{pairing: newPairing(p, opts), joiner: "\t"}
	var total bool
	opts.Bool(&c.hidden[0], "1", "hide the lines that only FILE1 has")
	opts.Bool(&c.hidden[1], "2", "hide the lines that only FILE2 has")
	opts.Bool(&c.hidden[2], "3", "hide the lines that both have")
	opts.Func("output-delimiter", "STRING", "part the columns by STRING", func(v string) { c.joiner = cmp.Or(v, "\x00") })
	opts.Bool(&total, "total", "print a summary")
	return c.run(opts, func() {
		if c.merge(); total {
			for _, n := range c.totals {
				p.Print(strconv.Itoa(n) + c.joiner)
			}
			lines.Print(p, []byte("total"), *c.delimiter)
		}
	})
}

func (c *comparer) advance(side int) {
	var line string
	if line, c.more[side] = c.next(side); c.more[side] {
		c.recent[side] = [2]string{line, c.recent[side][0]}
	}
	if c.recent[side][0] < c.recent[side][1] {
		c.disorder(side, "file %d is not in sorted order", side+1)
	}
}

func (c *comparer) merge() {
	c.advance(0)
	c.advance(1)
	for c.more[0] || c.more[1] {
		column := 2
		if a, b := c.recent[0][0], c.recent[1][0]; !c.more[1] || c.more[0] && a < b {
			column = 0
		} else if !c.more[0] || a > b {
			column = 1
		}
		c.unpaired = c.unpaired || column != 2
		if c.totals[column]++; !c.hidden[column] {
			for _, hidden := range c.hidden[:column] {
				if !hidden {
					c.p.Print(c.joiner)
				}
			}
			lines.Print(c.p, []byte(c.recent[column%2][0]), *c.delimiter)
		}
		for side := range 2 {
			if column == side || column == 2 {
				c.advance(side)
			}
		}
	}
}
