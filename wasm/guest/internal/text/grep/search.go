package grep

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// A search is grep's pass over one file.
type search struct {
	*grep
	name        string
	count       int
	lastPrinted int
	// width is that of line numbers and offsets.
	width int
	// withheld is set once a line has been kept back for not being text.
	withheld bool
}

type line struct {
	text           []byte
	number, offset int
}

// The marks that follow a prefix, for selected lines and for context.
const selected, nearby = ":", "-"

func (s *search) run(r *lines.Reader) {
	s.scan(r)
	r.GiveBack()
	if err := r.Err(); err != nil {
		s.complain(s.name, err)
	}
	s.matched = s.matched || s.count > 0
	switch {
	case s.listing == listCount:
		if s.names != nil && *s.names {
			s.printName(selected)
		}
		s.p.Printf("%d\n", s.count)
	case s.listing == listMatching && s.count > 0, s.listing == listOthers && s.count == 0:
		s.printName("\n")
	case s.withheld && s.binaryFiles != "without-match":
		s.p.Errorf("%s: binary file matches", s.name)
	}
}

func (s *search) scan(r *lines.Reader) {
	hasNUL := func(data []byte) bool {
		return s.binaryFiles != "text" && s.delimiter != 0 && bytes.IndexByte(data, 0) >= 0
	}
	binary := hasNUL(r.Peek())
	var recent []line
	var current line
	for owed := 0; s.count != s.most || owed > 0; current.offset += len(current.text) + 1 {
		var ok bool
		if current.text, ok = r.Next(); !ok {
			return
		}
		current.number++
		if binary = binary || hasNUL(current.text); binary {
			if s.scanBinary(current.text) {
				return
			}
			owed = 0
			continue
		}
		switch {
		case s.count != s.most && s.re.Match(current.text) != s.invert:
			if s.found() {
				return
			}
			if s.listing == listLines {
				s.printGroup(recent, current)
				recent, owed = recent[:0], s.after
			}
		case owed > 0:
			owed--
			s.print(current, nearby)
		case s.before > 0:
			recent = append(recent[max(0, len(recent)+1-s.before):], line{bytes.Clone(current.text), current.number, current.offset})
		}
	}
}

// found counts a selected line, and reports whether the file needs no more.
func (s *search) found() (done bool) {
	if s.listing == listNothing {
		s.p.Exit(0)
	}
	s.count++
	return s.listing == listMatching || s.listing == listOthers
}

// scanBinary searches part of a binary file, in which NUL also ends a line.
func (s *search) scanBinary(text []byte) (done bool) {
	if s.binaryFiles == "without-match" {
		s.count = 0
		return true
	}
	for part := range bytes.SplitSeq(text, []byte{0}) {
		if s.count != s.most && s.re.Match(part) != s.invert {
			if s.withheld = s.listing == listLines; s.found() || s.withheld {
				return true
			}
		}
	}
	return false
}

func (s *search) printGroup(before []line, l line) {
	if max(s.before, s.after) >= 0 && s.printed && l.number-len(before) != s.lastPrinted+1 && s.separator != "" {
		s.paint(markColour, strings.TrimSuffix(s.separator, "\n"))
		s.p.Print("\n")
	}
	for _, earlier := range before {
		s.print(earlier, nearby)
	}
	s.print(l, selected)
}

func (s *search) print(l line, mark string) {
	s.printed, s.lastPrinted = true, l.number
	if !s.onlyMatching && !s.printPrefix(l, mark) {
		return
	}
	done := 0
	if (s.onlyMatching || s.coloured) && (mark == selected) != s.invert {
		for from := 0; from < len(l.text); {
			match := s.re.Find(l.text, from)
			if match == nil {
				break
			}
			part := l.text[match[0]:match[1]]
			switch from = match[1]; {
			case len(part) == 0:
				_, width := utf8.DecodeRune(l.text[from:])
				from += width
			case !s.onlyMatching:
				s.p.Write(l.text[done:match[0]])
				s.paint(matchColour, string(part))
				done = from
			case s.printPrefix(line{part, l.number, l.offset + match[0]}, mark):
				s.paint(matchColour, string(part))
				lines.Print(s.p, nil, s.delimiter)
			}
		}
	}
	if !s.onlyMatching {
		lines.Print(s.p, l.text[done:], s.delimiter)
	}
}

// printPrefix starts a line of output, unless what would follow is not text.
func (s *search) printPrefix(l line, mark string) bool {
	if s.binaryFiles != "text" && !s.bytewise && !utf8.Valid(l.text) {
		s.withheld = true
		return false
	}
	if s.names != nil && *s.names {
		s.printName(mark)
	}
	if s.numbers {
		s.paint(numberColour, s.padded(l.number))
		s.paint(markColour, mark)
	}
	if s.offsets {
		s.paint(numberColour, s.padded(l.offset))
		s.paint(markColour, mark)
	}
	if s.tabbed && len(l.text) > 0 && (s.numbers || s.offsets || s.names != nil && *s.names) {
		s.p.Print("\t")
	}
	return true
}

func (s *search) padded(n int) string { return fmt.Sprintf("%*d", s.width, n) }

func (s *search) printName(mark string) {
	s.paint(nameColour, s.name)
	switch {
	case s.nullNames:
		s.p.Print("\x00")
	case mark == "\n":
		s.p.Print(mark)
	default:
		s.paint(markColour, mark)
	}
}

const matchColour, nameColour, numberColour, markColour = "01;31", "35", "32", "36"

func (s *search) paint(colour, text string) {
	if s.coloured {
		text = "\x1b[" + colour + "m\x1b[K" + text + "\x1b[m\x1b[K"
	}
	s.p.Print(text)
}
