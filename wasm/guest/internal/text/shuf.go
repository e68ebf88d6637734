package text

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// A deck is what shuf draws from. A range is never laid out in full.
type deck struct {
	size uint64
	card func(index uint64) string
}

func deckOf(cards []string) deck {
	return deck{uint64(len(cards)), func(i uint64) string { return cards[i] }}
}

func shuf(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]", "Print the lines of FILE in a random order.")
	var echo, repeat bool
	var span, output string
	count := uint64(math.MaxUint64)
	opts.Bool(&echo, "e,echo", "take the operands as the lines")
	opts.String(&span, "i,input-range", "LO-HI", "take the numbers LO to HI as the lines")
	opts.Func("n,head-count", "COUNT", "print at most COUNT lines", func(v string) {
		n, err := strconv.ParseUint(v, 10, 64)
		if errors.Is(err, strconv.ErrSyntax) {
			p.Fatalf(1, "invalid line count: %s", quote.Locale(v))
		}
		count = min(count, n)
	})
	opts.String(&output, "o,output", "FILE", "write to FILE")
	opts.Bool(&repeat, "r,repeat", "let lines repeat")
	delimiter := lines.Delimiter(opts)
	operands := opts.Parse()
	d := deckOf(operands)
	switch {
	case echo && span != "":
		opts.Usagef("cannot combine -e and -i options")
	case span != "":
		lines.AtMost(opts, operands, 0)
		d = rangeDeck(p, span)
	case !echo:
		lines.AtMost(opts, operands, 1)
		var cards []string
		if lines.Each(p, operands, *delimiter, func(line []byte, _ bool) { cards = append(cards, string(line)) }) != 0 {
			return 1
		}
		d = deckOf(cards)
	}
	if output != "" {
		if err := lines.Redirect(p, output); err != nil {
			p.Fatalf(1, "%s: %v", quote.IfNeeded(output), err)
		}
	}
	if !repeat {
		count = min(count, d.size)
	} else if d.size == 0 && count > 0 {
		p.Fatalf(1, "no lines to repeat")
	}
	// A card that is drawn gives its place to the last one.
	moved := map[uint64]uint64{}
	at := func(place uint64) uint64 { return cmp.Or(moved[place], place) }
	for range count {
		place, _ := bits.Mul64(p.System.Random(), d.size)
		lines.Print(p, []byte(d.card(at(place))), *delimiter)
		if !repeat {
			d.size--
			moved[place] = at(d.size)
		}
	}
	return 0
}

func rangeDeck(p *proc.Proc, span string) deck {
	from, to, _ := strings.Cut(span, "-")
	low, errLow := strconv.ParseUint(from, 10, 63)
	high, errHigh := strconv.ParseUint(to, 10, 63)
	if errLow != nil || errHigh != nil || high+1 < low {
		p.Fatalf(1, "invalid input range: %s", quote.Locale(span))
	}
	return deck{high + 1 - low, func(i uint64) string { return strconv.FormatUint(low+i, 10) }}
}
