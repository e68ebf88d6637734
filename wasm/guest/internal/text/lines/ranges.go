package lines

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

// A Range is a run of fields or bytes, counted from 1, with both ends in it.
type Range struct{ First, Last int }

// ParseRanges reads a list such as 1,3-5,8- and returns its ranges in order,
// with overlaps merged. The complaints speak of fields or else of positions.
func ParseRanges(opts *getopt.Set, list string, fields bool) []Range {
	units, badValue, badRange := "byte/character positions", "byte/character position", "byte or character range"
	if fields {
		units, badValue, badRange = "fields", "field value", "field range"
	}
	number := func(text string, absent int) int {
		if _, rest := CutDigits(text); rest != "" {
			opts.Usagef("invalid %s %s", badValue, quote.Locale(rest))
		}
		if text == "" {
			return absent
		}
		n, _ := strconv.Atoi(text)
		return n
	}
	var ranges []Range
	for item := range strings.SplitSeq(strings.NewReplacer(" ", ",", "\t", ",").Replace(list), ",") {
		first, last, dashed := strings.Cut(item, "-")
		if item == "-" {
			opts.Usagef("invalid range with no endpoint: -")
		} else if strings.Contains(last, "-") {
			opts.Usagef("invalid %s", badRange)
		} else if !dashed {
			last = first
		}
		r := Range{number(first, 1), number(last, math.MaxInt)}
		if item == "" || r.First == 0 {
			opts.Usagef("%s are numbered from 1", units)
		} else if r.Last < r.First {
			opts.Usagef("invalid decreasing range")
		}
		ranges = append(ranges, r)
	}
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.First, b.First) })
	merged := ranges[:1]
	for _, r := range ranges[1:] {
		if last := &merged[len(merged)-1]; r.First <= last.Last {
			last.Last = max(last.Last, r.Last)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// InRanges reports whether one of the ranges holds n.
func InRanges(ranges []Range, n int) bool {
	return slices.ContainsFunc(ranges, func(r Range) bool { return r.First <= n && n <= r.Last })
}
