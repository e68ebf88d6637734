package layout

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

type formatter struct {
	p                             *proc.Proc
	width, goal                   int
	split, uniform, crown, tagged bool
	prefix                        string
	// tabs is set once the input has had one, and the output may then too.
	tabs bool

	// The paragraph so far.
	words                    []word
	lineCount                int
	margin                   string
	firstIndent, otherIndent int
}

type word struct {
	text string
	// space is the room after the word.
	space int
	// A word with period looks like a sentence's end, and one with final is one.
	period, final bool

	// The best layout of the words from here on.
	cost, lineLength, nextBreak int
}

// Fmt runs fmt.
func Fmt(p *proc.Proc) (status int) {
	opts := getopt.New(p, "[-WIDTH] [OPTION]... [FILE]...", "Fill each paragraph of the FILEs.")
	f := formatter{p: p, width: -1, goal: -1}
	opts.Number = func(v string) { f.width = lines.Number(p, v, 0, "invalid width") }
	opts.Func("w,width", "WIDTH", "the longest line: 75 by default", opts.Number)
	opts.Func("g,goal", "WIDTH", "the best line: 93% of the longest by default", func(v string) { f.goal = lines.Number(p, v, 0, "invalid width") })
	opts.Bool(&f.split, "s,split-only", "split long lines, and join none")
	opts.Bool(&f.uniform, "u,uniform-spacing", "one space after a word, and two after a sentence")
	opts.Bool(&f.crown, "c,crown-margin", "keep the indentation of the first two lines")
	opts.Bool(&f.tagged, "t,tagged-paragraph", "the first line is indented unlike the second")
	opts.String(&f.prefix, "p,prefix", "STRING", "fill only the lines that start with STRING")
	names := lines.OrStdin(opts.Parse())
	switch {
	case f.width > 2500:
		p.Fatalf(1, "invalid width: %s: Numerical result out of range", quote.Locale(strconv.Itoa(f.width)))
	case f.width < 0 && f.goal >= 0:
		f.width = f.goal + 10
	case f.width < 0:
		f.width = 75
	}
	if f.goal < 0 {
		f.goal = f.width * 187 / 200
	}
	for _, name := range names {
		failure := "cannot open %s for reading: %v"
		err := lines.WithFile(p, name, func(file *proc.File) error {
			failure, f.tabs, f.otherIndent = "error reading %s: %v", false, 0
			r := lines.NewReader(file, '\n')
			for line := range r.All {
				f.add(string(line))
			}
			f.flush()
			return r.Err()
		})
		if err != nil {
			p.Errorf(failure, quote.Always(name), err)
			status = 1
		}
	}
	return status
}

// skipBlanks returns the column and the text after leading blanks.
func (f *formatter) skipBlanks(column int, text string) (int, string) {
	for ; text != "" && lines.IsBlank(text[0]); text = text[1:] {
		if column++; text[0] == '\t' {
			column, f.tabs = (column+7)/8*8, true
		}
	}
	return column, text
}

func (f *formatter) add(line string) {
	margin := ""
	if prefix := strings.Trim(f.prefix, " "); prefix != "" {
		if !strings.HasPrefix(strings.TrimLeft(line, " \t"), prefix) {
			f.flush()
			f.p.Print(line + "\n")
			return
		}
		margin = line[:strings.Index(line, prefix)+len(prefix)]
	}
	column, text := f.skipBlanks(len(margin), line[len(margin):])
	if text == "" || !f.continues(margin, column) {
		f.flush()
	}
	if text == "" {
		f.p.Print(margin + "\n")
		return
	}
	switch f.lineCount++; {
	case f.lineCount == 1 && f.tagged && !f.crown && !f.split:
		if f.margin, f.firstIndent = margin, column; f.otherIndent == column {
			f.otherIndent = 3 * (1 - min(column, 1))
		}
	case f.lineCount == 1:
		f.margin, f.firstIndent, f.otherIndent = margin, column, column
	default:
		f.otherIndent = column
	}
	f.addWords(column, text)
}

func (f *formatter) continues(margin string, indent int) bool {
	const mostWords = 10_000
	switch {
	case f.split || margin != f.margin || len(f.words) > mostWords:
		return false
	case f.lineCount == 1 && f.crown:
		return true
	case f.lineCount == 1 && f.tagged:
		return indent != f.firstIndent
	}
	return indent == f.otherIndent
}

func (f *formatter) addWords(column int, text string) {
	for text != "" {
		w := word{text: text}
		if end := strings.IndexAny(text, " \t"); end >= 0 {
			w.text = text[:end]
		}
		end := column + len(w.text)
		column, text = f.skipBlanks(end, text[len(w.text):])
		bare := strings.TrimRight(w.text, `)]'"`)
		w.space, w.period = column-end, strings.TrimRight(bare, ".?!") != bare
		if w.final = w.period && (text == "" || w.space > 1); text == "" || f.uniform {
			if w.space = 1; w.final {
				w.space = 2
			}
		}
		f.words = append(f.words, w)
	}
}

// flush prints the paragraph with the breaks that cost least.
func (f *formatter) flush() {
	if len(f.words) == 0 {
		return
	}
	f.words[len(f.words)-1].final = true
	for start := len(f.words) - 1; start >= 0; start-- {
		f.chooseBreak(start)
	}
	for start := 0; start < len(f.words); start = f.words[start].nextBreak {
		f.p.Print(f.margin)
		column := f.space(len(f.margin), f.indent(start)-len(f.margin))
		line := f.words[start:f.words[start].nextBreak]
		for _, w := range line[:len(line)-1] {
			f.p.Print(w.text)
			column = f.space(column+len(w.text), w.space)
		}
		f.p.Print(line[len(line)-1].text + "\n")
	}
	f.words, f.lineCount = f.words[:0], 0
}

func (f *formatter) indent(start int) int {
	if start == 0 {
		return f.firstIndent
	}
	return f.otherIndent
}

func (f *formatter) space(column, n int) (target int) {
	target = column + n
	if lastStop := target / 8 * 8; f.tabs && column+1 < lastStop {
		f.p.Print(strings.Repeat("\t", lastStop/8-column/8))
		column = lastStop
	}
	lines.Pad(f.p, target-column)
	return target
}

func square(n int) int { return n * n }

// chooseBreak ends the line that starts at a word: near the goal, and about as
// long as the next.
func (f *formatter) chooseBreak(start int) {
	w, count := &f.words[start], len(f.words)
	w.cost = math.MaxInt
	length := f.indent(start) + len(w.text)
	for next := start + 1; next == start+1 || length < f.width; next++ {
		cost := 0
		if next < count {
			cost = f.words[next].cost + square(10*(f.goal-length))
			if f.words[next].nextBreak < count {
				cost += square(10*(length-f.words[next].lineLength)) / 2
			}
		}
		if cost < w.cost {
			w.cost, w.nextBreak, w.lineLength = cost, next, length
		}
		if next == count {
			break
		}
		length += f.words[next-1].space + len(f.words[next].text)
	}
	w.cost += f.startCost(start)
}

// startCost weighs a break before a word, as GNU's fmt does: it favours the ends
// of sentences and clauses, and dislikes stranding a sentence's first or last word.
func (f *formatter) startCost(i int) int {
	cost := square(70)
	if i > 0 {
		switch before := f.words[i-1]; {
		case before.final:
			cost -= square(50)
		case before.period:
			cost += square(600)
		case before.text[len(before.text)-1] < utf8.RuneSelf && regex.Class("punct")(rune(before.text[len(before.text)-1])):
			cost -= square(40)
		case i > 1 && f.words[i-2].final:
			cost += square(200) / (len(before.text) + 2)
		}
	}
	if w := f.words[i]; strings.IndexByte("(['`\"", w.text[0]) >= 0 {
		cost -= square(40)
	} else if w.final {
		cost += square(150) / (len(w.text) + 2)
	}
	return cost
}
