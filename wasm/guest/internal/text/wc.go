package text

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// The things that wc counts, in the order that it prints them.
const (
	countLines = iota
	countWords
	countChars
	countBytes
	countWidest
	kindsOfCount
)

type counts [kindsOfCount]int64

func wc(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Print the newline, word and byte counts of each FILE.")
	var shown [kindsOfCount]bool
	var list string
	opts.Bool(&shown[countLines], "l,lines", "count newlines")
	opts.Bool(&shown[countWords], "w,words", "count words")
	opts.Bool(&shown[countChars], "m,chars", "count characters")
	opts.Bool(&shown[countBytes], "c,bytes", "count bytes")
	opts.Bool(&shown[countWidest], "L,max-line-length", "print the width of the widest line")
	opts.String(&list, "files0-from", "FILE", "read names from FILE, each ended by NUL")
	names := opts.Parse()
	if shown == [kindsOfCount]bool{} {
		shown[countLines], shown[countWords], shown[countBytes] = true, true, true
	}
	if list != "" {
		names = lines.NamesFrom(p, list, 1)
	}
	var kinds []int
	for kind, wanted := range shown {
		if wanted {
			kinds = append(kinds, kind)
		}
	}
	width := 1
	if (len(kinds) > 1 || len(names) > 1) && list != "-" {
		width = countWidth(p, lines.OrStdin(names))
	}
	report := func(c counts, name string) {
		var cells []string
		for _, kind := range kinds {
			cells = append(cells, fmt.Sprintf("%*d", width, c[kind]))
		}
		if len(names) > 0 {
			cells = append(cells, name)
		}
		p.Print(strings.Join(cells, " ") + "\n")
	}
	var total counts
	failed := 0
	status := lines.EachFile(p, names, func(name string, f *proc.File) error {
		c := counter{detailed: shown[countWords] || shown[countChars] || shown[countWidest], bytewise: lines.Bytewise(p)}
		if err := lines.Chunks(f, c.add); err != nil {
			p.Errorf("%s: %v", quote.IfNeeded(name), err)
			failed = 1
		}
		report(c.counts, name)
		for kind := range countWidest {
			total[kind] += c.counts[kind]
		}
		total[countWidest] = max(total[countWidest], c.counts[countWidest])
		return nil
	})
	if len(names) > 1 {
		report(total, "total")
	}
	return status | failed
}

// countWidth makes room for the files' total size, or for 7 digits if unknown.
func countWidth(p *proc.Proc, names []string) int {
	least, total := 1, int64(0)
	for _, name := range names {
		if name == "-" {
			name = "/dev/stdin"
		}
		if info, err := p.Stat(name); err == nil && info.Mode.IsRegular() {
			total += info.Size
		} else if err == nil {
			least = 7
		}
	}
	return max(least, len(strconv.FormatInt(total, 10)))
}

type counter struct {
	counts
	detailed, bytewise, inWord bool
	column                     int64
	// partial is the start of a character that the last chunk cut.
	partial []byte
}

func (c *counter) add(chunk []byte) {
	c.counts[countBytes] += int64(len(chunk))
	c.counts[countLines] += int64(bytes.Count(chunk, []byte{'\n'}))
	if !c.detailed {
		return
	}
	if len(c.partial) > 0 {
		chunk = append(c.partial, chunk...)
	}
	for len(chunk) > 0 && (c.bytewise || utf8.FullRune(chunk)) {
		r, width := utf8.DecodeRune(chunk)
		if c.bytewise && r >= utf8.RuneSelf {
			r, width = 0, 1
		}
		if chunk = chunk[width:]; r != utf8.RuneError || width > 1 {
			c.character(r)
		}
	}
	c.partial = bytes.Clone(chunk)
}

func (c *counter) character(r rune) {
	c.counts[countChars]++
	switch r {
	case '\n', '\r', '\f':
		c.column = 0
	case '\t':
		c.column += 8 - c.column%8
	default:
		c.column += int64(lines.Width(r))
	}
	c.counts[countWidest] = max(c.counts[countWidest], c.column)
	if unicode.IsSpace(r) {
		c.inWord = false
	} else if !c.inWord && !unicode.IsControl(r) {
		c.inWord = true
		c.counts[countWords]++
	}
}
