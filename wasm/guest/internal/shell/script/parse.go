package script

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// A Script is the commands that come before any syntax error.
type Script struct {
	Lines []Line
	Err   *Error
	// Warning is about a here-document that the end of the source closed. It
	// belongs before the last line.
	Warning *Error
}

// A Line is the commands that bash reads before it runs the first of them.
type Line struct {
	Stmts []*Stmt
	// Source is the text up to the end of the line, since that of the last one.
	Source string
	// Extglob is the error that the line is, unless the option extglob is set.
	Extglob *Error
}

// Stmts returns the commands of all lines.
func (s *Script) Stmts() (stmts []*Stmt) {
	for _, line := range s.Lines {
		stmts = append(stmts, line.Stmts...)
	}
	return stmts
}

// Parse reads a script whose first line has the given number.
func Parse(source string, line int) *Script { return parse(source, place{line: line}) }

func parse(text string, at place) *Script {
	src := newSource(text, at)
	result := src.attempt(false)
	if errors.Is(result.err, errTooDeep) || at.depth > deepest {
		return &Script{Err: &Error{Line: at.line, Message: errTooDeep.Error()}}
	}
	if result.err != nil {
		result = src.attempt(true)
	}
	for result.err != nil && lacking(result.err) == "" {
		next, ok := src.repair(result)
		if !ok {
			break
		}
		result = next
	}
	script := &Script{Warning: src.warning}
	l := &lowerer{source: src}
	line, start := Line{}, 0
	for i, stmt := range result.stmts {
		if line.Stmts = append(line.Stmts, l.stmt(stmt)); l.err != nil {
			script.Err = l.err
			return script
		}
		cutShort := result.err != nil && i == len(result.stmts)-1 && result.within(stmt)
		if src.endsLine(stmt) && !cutShort {
			end := min(max(start, offset(stmt.End())), len(src.text))
			rest, _, _ := strings.Cut(src.text[end:], "\n")
			end += len(rest)
			line.Source, start = src.text[start:end]+"\n", min(end+1, len(src.text))
			line.Extglob, l.extglob = l.extglob, nil
			script.Lines, line = append(script.Lines, line), Line{}
		}
	}
	if result.err != nil {
		script.Err = src.describe(result)
	}
	return script
}

// A source is a script's text, and the copy of it that the grammar sees.
type source struct {
	place
	text string
	// masked has the same length as text.
	masked []byte
	// newlines is made when it is first needed.
	newlines []int
	warning  *Error
}

// filler is an ordinary character of a word, but not of a name.
const filler = '%'

func newSource(text string, at place) *source {
	text = strings.ReplaceAll(text, "\x00", "")
	src := &source{place: at, text: text, masked: []byte(text)}
	// The grammar drops carriage returns and refuses bytes that are not UTF-8.
	for i, r := range text {
		if r == '\r' || r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			src.masked[i] = filler
		}
	}
	// A backslash that ends the text has nothing to escape, and stands for itself.
	if trailing := len(text) - len(strings.TrimRight(text, `\`)); trailing%2 == 1 {
		src.masked[len(text)-1] = filler
	}
	if strings.Contains(text, "\\\n") {
		src.endComments()
	}
	return src
}

// endComments hides a backslash at the end of a comment, which the grammar
// would take to continue the line.
func (s *source) endComments() {
	end := 0
	for line := range strings.Lines(s.text) {
		if end += len(line); !strings.HasSuffix(line, "\\\n") {
			continue
		}
		for i := Find(line, 0, "#"); i >= 0; i = Find(line, i+1, "#") {
			// An odd quote mark suggests a string that began on an earlier line.
			if (i == 0 || strings.Contains(" \t;", line[i-1:i])) && strings.Count(line[i:], `"`)%2 == 0 {
				s.masked[end-2] = filler
			}
		}
	}
}

func (s *source) lineAt(offset int) int {
	if s.newlines == nil {
		s.newlines = []int{}
		for i := range len(s.text) {
			if s.text[i] == '\n' {
				s.newlines = append(s.newlines, i)
			}
		}
	}
	n, _ := slices.BinarySearch(s.newlines, offset)
	return s.line + n
}

// commandEnd returns where a statement ends, not counting here-documents.
func (s *source) commandEnd(stmt *syntax.Stmt) int {
	end := offset(stmt.Pos())
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		end = s.commandEnd(cmd.Y)
	case *syntax.FuncDecl:
		end = s.commandEnd(cmd.Body)
	case *syntax.TimeClause:
		if end = offset(cmd.End()); cmd.Stmt != nil {
			end = s.commandEnd(cmd.Stmt)
		}
	default:
		end = offset(cmd.End())
	}
	for _, r := range stmt.Redirs {
		if r.Word != nil {
			end = max(end, offset(r.Word.End()))
		}
	}
	return min(end, len(s.text))
}

// endsLine reports whether only blanks or a comment follow a statement.
func (s *source) endsLine(stmt *syntax.Stmt) bool {
	end := s.commandEnd(stmt)
	if stmt.Semicolon.IsValid() {
		end = offset(stmt.Semicolon) + 1
	}
	rest := strings.TrimLeft(s.text[end:], " \t")
	for strings.HasPrefix(rest, "\\\n") {
		rest = strings.TrimLeft(rest[2:], " \t")
	}
	return rest == "" || rest[0] == '\n' || rest[0] == '#'
}

func offset(pos syntax.Pos) int { return int(pos.Offset()) }

// An outcome is what the grammar made of a source.
type outcome struct {
	stmts []*syntax.Stmt
	err   error
	// at is where the error points, and reach how far the grammar had read.
	at, reach int
}

// within reports whether the error cut a statement short.
func (o outcome) within(stmt *syntax.Stmt) bool { return o.at < offset(stmt.End()) }

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// attempt parses the masked text. With trickle it also learns the reach.
func (s *source) attempt(trickle bool) (result outcome) {
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	input := &feeder{rest: s.masked, trickle: trickle}
	for stmt, err := range parser.StmtsSeq(io.MultiReader(input, bytes.NewReader([]byte{'\n'}))) {
		if err != nil {
			result.err = err
		} else {
			result.stmts = append(result.stmts, stmt)
		}
	}
	result.reach = len(s.masked) - len(input.rest)
	if e, ok := errors.AsType[syntax.ParseError](result.err); ok {
		result.at = offset(e.Pos)
	} else if e, ok := errors.AsType[syntax.LangError](result.err); ok {
		result.at = offset(e.Pos)
	}
	result.at = min(result.at, len(s.text))
	return result
}

// A feeder gives the grammar its text, if need be a byte at a time.
type feeder struct {
	rest    []byte
	trickle bool
	reads   int
}

var errTooDeep = errors.New("syntax error: commands are nested too deeply")

func (f *feeder) Read(data []byte) (int, error) {
	if len(f.rest) == 0 {
		return 0, io.EOF
	}
	// The grammar's recursion has no bound of its own, so look at the stack
	// between one block of a long text and the next.
	const mostFrames = 60000
	if f.reads++; f.reads > 1 && !f.trickle && runtime.Callers(mostFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	if f.trickle {
		_, size := utf8.DecodeRune(f.rest)
		data = data[:min(size, len(data))]
	}
	n := copy(data, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}
