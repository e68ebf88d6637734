package script

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// A patch inserts text at from, and hides text[from:to] from the grammar.
type patch struct {
	from, to int
	fill     byte
	// keep lists the characters that stay as they are.
	keep   string
	insert string
}

// repair looks for a construct around an error that bash would not have looked
// into, hides it, and returns the outcome if the grammar then gets further.
func (s *source) repair(failed outcome) (outcome, bool) {
	const mostTries = 8
	if s.closeDocument(failed) {
		return s.attempt(true), true
	}
	tries := 0
	for i := min(failed.at, len(s.text)-1); i >= 0 && tries < mostTries; i-- {
		p, ok := s.patchAt(i, failed.at)
		if !ok {
			continue
		}
		tries++
		trial := s.patched(p)
		if bytes.Equal(trial.masked, s.masked) {
			continue
		}
		if result := trial.attempt(true); result.err == nil || result.at != failed.at && result.reach >= p.to {
			*s = *trial
			return result, true
		}
	}
	return failed, false
}

func (s *source) patched(p patch) *source {
	trial := *s
	trial.masked = slices.Clone(s.masked)
	if p.insert != "" {
		trial.text, trial.newlines = s.text[:p.from]+p.insert+s.text[p.from:], nil
		trial.masked = slices.Insert(trial.masked, p.from, []byte(p.insert)...)
	}
	for i := p.from; i < p.to; i++ {
		if strings.IndexByte(p.keep, trial.masked[i]) < 0 {
			trial.masked[i] = p.fill
		}
	}
	return &trial
}

// patchAt returns the patch for a construct that starts at i and holds at.
func (s *source) patchAt(i, at int) (patch, bool) {
	text, rest := s.text, s.text[i:]
	hide := func(last int) (patch, bool) { return patch{from: i, to: last + 1, fill: filler}, last >= at }
	switch {
	case s.masked[i] != text[i]:
	case strings.HasPrefix(rest, "${"):
		if end := Find(text, i+2, "}"); end >= 0 {
			return hide(end)
		}
		return hide(findUnescaped(text, i+2, '}'))
	case strings.HasPrefix(rest, "$(("):
		return hide(skip(text, i, 0))
	case strings.HasPrefix(rest, "$["):
		return hide(Find(text, i+2, "]"))
	case rest[0] == '`' && strings.Count(text[:i], "`")%2 == 0:
		return hide(skip(text, i, 0))
	case strings.HasPrefix(rest, "((") && !strings.HasSuffix(text[:i], "$"):
		return s.parenthesesPatch(i, at)
	case rest[0] == '[':
		return s.bracketPatch(i, at)
	case strings.HasPrefix(rest, "<<"):
		if doc, ok := s.documentAt(i); ok && doc.from <= at && (doc.to < 0 || at < doc.to) {
			if doc.to < 0 {
				doc.to = len(text)
			}
			return patch{from: doc.from, to: doc.to, fill: filler, keep: "\n"}, true
		}
	case strings.HasPrefix(rest, "(") && strings.HasSuffix(text[:i], "="):
		// A list may be an argument of these, wherever they stand.
		words := strings.Fields(text[strings.LastIndexAny(text[:i], "\n;&|")+1 : i])
		if slices.ContainsFunc(words, func(word string) bool { return word == "eval" || declares(word) }) {
			return hide(Find(text, i+1, ")"))
		}
	case strings.HasPrefix(rest, "function ") && i == at:
		return patch{from: i + max(0, strings.IndexByte(rest, '(')), insert: "()"}, strings.Contains(rest, "(")
	case rest[0] == '!' && i == at && strings.ContainsAny((strings.TrimLeft(rest[1:], " \t") + "\n")[:1], ";\n"):
		return patch{from: i + 1, insert: " :"}, true
	case strings.HasPrefix(rest, "! ") && i == at && strings.HasSuffix(text[:i], "time "):
		return patch{from: i, to: i + 1, fill: ' '}, true
	case strings.HasPrefix(rest, "! ! ") && at <= i+2:
		return patch{from: i, to: i + 3, fill: ' '}, true
	case i == 0 || strings.IndexByte(" \t\n;&|(", text[i-1]) >= 0:
		// With its name hidden, a clause is read as a simple command.
		if name := rest[:NameLength(rest)]; (name == "let" || declares(name)) && !strings.Contains(text[i:at], "\n") {
			return patch{from: i, to: i + 1, fill: filler}, true
		}
	}
	return patch{}, false
}

func (s *source) parenthesesPatch(i, at int) (patch, bool) {
	end := arithmeticEnd(s.text, i+2)
	if end < 0 {
		return patch{from: i + 1, insert: " "}, Find(s.text, i+1, ")") >= at
	}
	p := patch{from: i + 2, to: end, fill: '1'}
	if strings.HasSuffix(strings.TrimRight(s.text[:i], " \t"), "for") {
		p.keep = ";"
	}
	if end == i+2 {
		p.insert, p.to = " ", end+1
	}
	return p, end+1 >= at
}

// bracketPatch hides an assignment's subscript, or a pattern in a list.
func (s *source) bracketPatch(i, at int) (patch, bool) {
	inList := i > 0 && strings.IndexByte(" \t\n(", s.text[i-1]) >= 0
	end := subscriptEnd(s.text, i)
	switch {
	case end >= 0 && inList:
		return patch{from: i, to: end + 1, fill: filler}, end >= at
	case end >= 0:
		return patch{from: i + 1, to: end, fill: '1'}, end >= at
	}
	end = Find(s.text, i+1, " \t\n;&|<>()")
	return patch{from: i, to: i + 1, fill: filler}, inList && end >= at && strings.Contains(s.text[i:end], "]")
}

// A hereDocument's body is text[from:to]; to is -1 if nothing closes it.
type hereDocument struct {
	delim    string
	from, to int
}

// documentAt describes the here-document whose operator is at i.
func (s *source) documentAt(i int) (doc hereDocument, ok bool) {
	rest, dash := strings.CutPrefix(s.text[i+2:], "-")
	rest = strings.TrimLeft(rest, " \t")
	doc.delim, _ = delimiter(rest[:wordEnd(rest, 0, " \t\n;&|<>)")])
	doc.from = len(s.text)
	if n := strings.IndexByte(s.text[i:], '\n'); n >= 0 {
		doc.from = i + n + 1
	}
	doc.to = documentEnd(s.text, doc.from, doc.delim, dash)
	return doc, doc.delim != "" && !strings.HasSuffix(s.text[:i], "<")
}

// closeDocument supplies the delimiter that a here-document lacks.
func (s *source) closeDocument(failed outcome) bool {
	n := strings.Index(s.text[failed.at:], "<<")
	if n < 0 || !strings.Contains(failed.err.Error(), "unclosed here-document") {
		return false
	}
	doc, ok := s.documentAt(failed.at + n)
	if !ok || doc.to >= 0 || strings.Contains(doc.delim, "\n") {
		return false
	}
	s.warning = &Error{
		Line:       s.lineAt(len(s.text) - 1),
		Message:    fmt.Sprintf("warning: here-document at line %d delimited by end-of-file (wanted `%s')", s.lineAt(failed.at), doc.delim),
		Incomplete: true,
	}
	// Within $(...) the closing parenthesis may follow the delimiter.
	if i := strings.Index(s.text[doc.from-1:], "\n"+doc.delim+")"); i >= 0 && strings.Contains(s.text[:failed.at], "$(") {
		end := doc.from + i + len(doc.delim)
		s.warning.Line = s.lineAt(end)
		*s = *s.patched(patch{from: end, insert: "\n"})
		return true
	}
	more := doc.delim + "\n"
	if !strings.HasSuffix(s.text, "\n") {
		more = "\n" + more
	}
	s.text, s.masked, s.newlines = s.text+more, append(s.masked, newSource(more, s.place).masked...), nil
	return true
}
