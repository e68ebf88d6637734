package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An Error is a syntax error, in bash's words.
type Error struct {
	Line    int
	Message string
	// Quote is the offending line, if bash would show it.
	Quote string
	// Incomplete is set if more lines could mend the error.
	Incomplete bool
	// InList is set for an error in name=(...), which has a status of its own.
	InList bool
	// Unsupported names a construct that bash accepts and the grammar lacks.
	Unsupported string
}

// unexpected returns the error for the token at an offset.
func (s *source) unexpected(at int, token string) *Error {
	line, _, _ := strings.Cut(s.text[strings.LastIndexByte(s.text[:at], '\n')+1:], "\n")
	return &Error{Line: s.lineAt(at), Message: "syntax error near unexpected token `" + token + "'", Quote: line}
}

func (s *source) describe(failed outcome) *Error {
	text := failed.err.Error()
	for _, lack := range [][2]string{
		{"inline variables cannot be arrays", "an array assignment before a command"},
		{"not allowed in heredoc words", "an expansion in a here-document's delimiter"},
		{"cannot form a statement alone", "! without a command"},
		{"`function foo(`", "function NAME (...)"},
	} {
		if strings.Contains(text, lack[0]) {
			return &Error{Line: s.lineAt(failed.at), Message: lack[1] + " is not supported in this sandbox", Unsupported: lack[1]}
		}
	}
	if start := strings.LastIndex(s.text[:min(failed.at+2, len(s.text))], "[["); start >= 0 &&
		!strings.Contains(s.text[start:max(start, failed.at)], "]]") && strings.Contains(s.text[start:], "]]") {
		return s.conditionError(start, failed)
	}
	for _, opener := range []string{"${", "$(("} {
		if i := strings.LastIndex(s.text[:min(failed.at+len(opener), len(s.text))], opener); i >= 0 && skip(s.text, i, 0) < 0 {
			return s.endOfFile(outcome{at: i})
		}
	}
	if s.runsOut() {
		return s.endOfFile(failed)
	}
	return s.firstBadToken(failed)
}

// runsOut reports whether the error is only that the text ends too soon.
func (s *source) runsOut() bool {
	// Blank lines keep a bad last token from looking like the end.
	const padding = "\n\n\n\n"
	padded := *s
	padded.text, padded.masked = s.text+padding, append(s.masked[:len(s.masked):len(s.masked)], padding...)
	result := padded.attempt(true)
	return syntax.IsIncomplete(result.err) && result.reach == len(padded.text)
}

func (s *source) endOfFile(failed outcome) *Error {
	e := &Error{Line: s.lineAt(len(s.text)-1) + 1, Message: "syntax error: unexpected end of file", Incomplete: true}
	rest := s.text[failed.at:]
	for _, pair := range [][2]string{
		{`"`, `"`}, {"'", "'"}, {"$'", "'"}, {"`", "`"}, {"${", "}"}, {"((", ")"}, {"$((", ")"}, {"$(", ")"}, {"<(", ")"}, {"[[", "]]"},
	} {
		if strings.HasPrefix(rest, pair[0]) {
			e.Message = "unexpected EOF while looking for matching `" + pair[1] + "'"
			if pair[0] != "$(" && pair[0] != "<(" {
				e.Line = s.lineAt(failed.at)
			}
			return e
		}
	}
	if strings.HasPrefix(rest, "(") && strings.HasSuffix(s.text[:failed.at], "=") {
		e.Line, e.Message, e.InList = s.lineAt(failed.at), "unexpected EOF while looking for matching `)'", true
	}
	return e
}

// firstBadToken finds the token at which the grammar stopped. The error itself
// often points to the start of the construct.
func (s *source) firstBadToken(failed outcome) *Error {
	at, token := failed.at, "newline"
	for i := failed.at; i < len(s.text); {
		next := tokenAt(s.text, i)
		if i > failed.at && i >= failed.reach-1 && (i >= failed.reach || !s.viable(i)) {
			if i < failed.reach && s.viable(i) {
				at, token = i, next
			}
			break
		}
		if strings.Trim(next, " \t") != "" {
			at, token = i, next
			if !s.viable(i + len(next)) {
				break
			}
		}
		i += len(next)
	}
	if token == "\n" || s.viable(min(at+len(token), len(s.text))) && at+len(token) >= len(strings.TrimRight(s.text, " \t")) {
		token = "newline"
	}
	return s.unexpected(at, token)
}

// viable reports whether the first n bytes can begin a script.
func (s *source) viable(n int) bool {
	for _, ending := range []string{" ", " x ", " ) ", " in ", " ; "} {
		prefix := *s
		prefix.text, prefix.masked = s.text[:n]+ending, append(s.masked[:n:n], ending...)
		if prefix.attempt(false).err == nil || prefix.runsOut() {
			return true
		}
	}
	return false
}

// tokenAt returns the operator, blank or word that starts at i.
func tokenAt(text string, i int) string {
	for op := range strings.SplitSeq(";;& <<< <<- &>> ;; ;& && || >> << >& <& &> |& >| <>", " ") {
		if strings.HasPrefix(text[i:], op) {
			return op
		}
	}
	end := Find(text, i, " \t\n;&|<>()")
	if end < 0 {
		return text[i:]
	}
	return text[i:max(end, i+1)]
}

// conditionError words an error between [[ and ]].
func (s *source) conditionError(start int, failed outcome) *Error {
	e := &Error{Line: s.lineAt(failed.at), Message: "syntax error in conditional expression"}
	inside, _, _ := strings.Cut(s.text[start+2:], "]]")
	switch words := splitWords(inside); {
	case len(words) == 1 && len(words[0]) == 2 && words[0][0] == '-':
		e.Message = "unexpected argument `]]' to conditional unary operator"
	case len(words) == 2 && strings.ContainsAny(words[1][:1], "=!<>-"):
		e.Message = "unexpected argument `]]' to conditional binary operator"
	case strings.Contains(failed.err.Error(), "not a valid test operator") && len(words) < 4:
		e.Message = "conditional binary operator expected"
	}
	return e
}
