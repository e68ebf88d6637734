package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
)

// A context is the quoting rules of the place where a word stands.
type context uint8

const (
	unquoted     context = iota
	doubleQuoted         // between double quotes
	quotedArg            // the default in "${a:-default}", and arithmetic
	document             // a here-document or a prompt
)

// A place is what the reading of a word needs to know of its surroundings.
type place struct{ line, depth int }

// ParseWord reads text as one word, blanks and operators included.
func ParseWord(text string, line int) *Word { return place{line: line}.word(text, unquoted) }

// ParseDocument reads text as the body of a here-document.
func ParseDocument(text string, line int) *Word { return place{line: line}.word(text, document) }

// ParseElements reads what stands between the parentheses of a=(...).
func ParseElements(text string, line int) []*Assign { return place{line: line}.elements(text) }

func (at place) word(text string, ctx context) *Word {
	l := lexer{place: at, text: text}
	return l.word(ctx)
}

type lexer struct {
	place
	text  string
	pos   int
	parts []Part
	// parsed holds the substitutions that the grammar has read, by offset.
	parsed map[int]substitution
}

type substitution struct {
	stmts []*syntax.Stmt
	end   int
	from  *lowerer
}

func (l *lexer) word(ctx context) *Word {
	if l.depth++; l.depth > deepest {
		l.malformed("expansions are nested too deeply")
	}
	l.read(ctx)
	return &Word{Parts: l.parts, Source: l.text, Braces: ctx == unquoted && mayHaveBraces(l.text)}
}

func (l *lexer) literal(text string, quoted bool) {
	// Short runs are joined, so that most words have one part.
	if n := len(l.parts) - 1; n >= 0 && l.parts[n].Kind == Literal && l.parts[n].Quoted == quoted && len(l.parts[n].Text) < 256 {
		l.parts[n].Text += text
		return
	}
	l.parts = append(l.parts, Part{Text: text, Quoted: quoted})
}

func (l *lexer) malformed(message string) {
	l.parts = append(l.parts, Part{Kind: Malformed, Text: message})
	l.pos = len(l.text)
}

// read reads to the end of the text or, in double quotes, past the closing one.
func (l *lexer) read(ctx context) {
	quoted := ctx != unquoted
	for l.pos < len(l.text) {
		rest := l.text[l.pos:]
		switch c := rest[0]; {
		case c == '\\':
			l.backslash(ctx)
		case c == '$':
			l.dollar(ctx)
		case c == '`':
			l.backquotes(ctx)
		case c == '"' && ctx == doubleQuoted:
			l.pos++
			return
		case c == '"' && ctx != document:
			if l.pos++; strings.HasPrefix(rest, `""`) {
				l.literal("", true)
			}
			l.read(doubleQuoted)
		case c == '\'' && !quoted && strings.Contains(rest[1:], "'"):
			text, _, _ := strings.Cut(rest[1:], "'")
			l.literal(text, true)
			l.pos += len(text) + 2
		case !quoted && strings.HasPrefix(rest, "<(") && l.parsed[l.pos].from != nil:
			l.substitution(ReadFrom, false)
		case !quoted && strings.HasPrefix(rest, ">(") && l.parsed[l.pos].from != nil:
			l.substitution(WriteTo, false)
		default:
			n := strings.IndexAny(rest[1:], "\\$`\"'<>") + 1
			if n == 0 {
				n = len(rest)
			}
			l.literal(rest[:n], quoted)
			l.pos += n
		}
	}
}

func (l *lexer) backslash(ctx context) {
	escapable := [...]string{doubleQuoted: "$`\\\"", quotedArg: "$`\\\"}", document: "$`\\"}[ctx]
	next := l.text[l.pos+1 : min(l.pos+2, len(l.text))]
	switch {
	case next == "\n":
		l.pos += 2
	case next != "" && (ctx == unquoted || strings.Contains(escapable, next)):
		l.literal(next, true)
		l.pos += 2
	default:
		l.literal(`\`, true)
		l.pos++
	}
}

func (l *lexer) backquotes(ctx context) {
	end := findUnescaped(l.text, l.pos+1, '`')
	if end < 0 {
		l.malformed("bad substitution: no closing \"`\" in " + l.text[l.pos:])
		return
	}
	pairs := []string{`\\`, `\`, `\$`, `$`, "\\`", "`"}
	if ctx == doubleQuoted {
		pairs = append(pairs, `\"`, `"`)
	}
	text := strings.NewReplacer(pairs...).Replace(l.text[l.pos+1 : end])
	l.parts = append(l.parts, Part{Kind: Backquoted, Quoted: ctx != unquoted, Text: text})
	l.pos = end + 1
}

func (l *lexer) dollar(ctx context) {
	quoted := ctx != unquoted
	rest := l.text[l.pos+1:]
	arithmetic := func(from, end, after int) {
		l.parts = append(l.parts, Part{Kind: Arithmetic, Quoted: quoted, Expr: l.place.word(rest[from:end], quotedArg)})
		l.pos += 1 + end + after
	}
	switch n := max(NameLength(rest), specialLength(rest)); {
	case n > 0:
		param := &Param{Name: rest[:n], Source: l.text[l.pos : l.pos+1+n]}
		l.parts = append(l.parts, Part{Kind: Parameter, Quoted: quoted, Param: param})
		l.pos += 1 + n
	case strings.HasPrefix(rest, "{"):
		l.braced(quoted)
	case strings.HasPrefix(rest, "((") && arithmeticEnd(rest, 2) >= 0:
		arithmetic(2, arithmeticEnd(rest, 2), 2)
	case strings.HasPrefix(rest, "("):
		l.substitution(Command, quoted)
	case strings.HasPrefix(rest, "[") && Find(rest, 1, "]") >= 0:
		arithmetic(1, Find(rest, 1, "]"), 1)
	case strings.HasPrefix(rest, "'") && (ctx == unquoted || ctx == quotedArg) && findUnescaped(rest, 1, '\'') >= 0:
		end := findUnescaped(rest, 1, '\'')
		text, _ := escape.Decode(rest[1:end], escape.Dollar)
		text, _, _ = strings.Cut(text, "\x00")
		l.literal(text, true)
		l.pos += end + 2
	case strings.HasPrefix(rest, `"`) && !quoted:
		l.pos++
	default:
		l.literal("$", quoted)
		l.pos++
	}
}

// specialLength is 1 if text starts with a parameter such as $? or $1.
func specialLength(text string) int {
	if text != "" && strings.IndexByte("@*#?-$!0123456789", text[0]) >= 0 {
		return 1
	}
	return 0
}

// substitution reads $(...), <(...) or >(...).
func (l *lexer) substitution(kind Kind, quoted bool) {
	if known, ok := l.parsed[l.pos]; ok {
		l.parts = append(l.parts, Part{Kind: kind, Quoted: quoted, Body: known.from.stmts(known.stmts)})
		l.pos = known.end
		return
	}
	from := l.pos + 2
	end := Find(l.text, from, ")")
	if end < 0 {
		l.malformed("unexpected EOF while looking for matching `)'")
		return
	}
	script := parse(l.text[from:end], l.place)
	if script.Err != nil {
		// As with backquotes, the error is reported when the command runs.
		l.parts = append(l.parts, Part{Kind: Backquoted, Quoted: quoted, Text: l.text[from:end]})
	} else {
		l.parts = append(l.parts, Part{Kind: kind, Quoted: quoted, Body: script.Stmts()})
	}
	l.pos = end + 1
}

// assign reads an assignment, or with no name an element of a list. It returns
// nil if text is neither. The value's word is made by value, from its offset.
func (at place) assign(text string, value func(offset int) *Word) *Assign {
	n := NameLength(text)
	a := &Assign{Name: text[:n], Source: text}
	if strings.HasPrefix(text[n:], "[") {
		end := subscriptEnd(text, n)
		if end < 0 {
			return nil
		}
		a.Index, n = at.word(text[n+1:end], unquoted), end+1
	}
	if a.Append = strings.HasPrefix(text[n:], "+="); a.Append {
		n++
	}
	if !strings.HasPrefix(text[n:], "=") || a.Name == "" && a.Index == nil {
		return nil
	}
	if rest := text[n+1:]; a.Name != "" && strings.HasPrefix(rest, "(") && strings.HasSuffix(rest, ")") {
		a.Elements = at.elements(rest[1 : len(rest)-1])
	} else {
		a.Value = value(n + 1)
	}
	return a
}

func (at place) elements(text string) (elements []*Assign) {
	for _, source := range splitWords(text) {
		value := func(offset int) *Word { return at.word(source[offset:], unquoted) }
		var element *Assign
		if source[0] == '[' {
			element = at.assign(source, value)
		}
		if element == nil {
			element = &Assign{Value: value(0), Source: source}
		}
		elements = append(elements, element)
	}
	return elements
}
