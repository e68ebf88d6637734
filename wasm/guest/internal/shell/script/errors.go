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

// lacking names the construct behind an error, if bash accepts it.
func lacking(err error) string {
	switch text := err.Error(); {
	case strings.Contains(text, "inline variables cannot be arrays"):
		return "an array assignment before a command"
	case strings.Contains(text, "not allowed in heredoc words"):
		return "an expansion in a here-document's delimiter"
	}
	return ""
}

func (s *source) describe(failed outcome) *Error {
	if what := lacking(failed.err); what != "" {
		return &Error{Line: s.lineAt(failed.at), Message: what + " is not supported in this sandbox", Unsupported: what}
	}
	if e := s.overlooked(failed); e != nil {
		return e
	}
	if e := s.conditionError(failed); e != nil {
		return e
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

// overlooked finds a mistake that the grammar passed on its way to the error:
// an else with no then, or a function's brace with no blank after it.
func (s *source) overlooked(failed outcome) *Error {
	from := 0
	if n := len(failed.stmts) - 1; n > 0 {
		from = offset(failed.stmts[n].Pos())
	}
	for i := from; i < failed.reach; i++ {
		switch rest := s.text[i:]; {
		case strings.HasPrefix(rest, "else") && tokenAt(rest, 0) == "else" && !s.viable(i, "fi") && s.viable(i, "true"):
			return s.unexpected(i, "else")
		case rest[0] == '{' && tokenAt(rest, 0) != "{" && strings.HasSuffix(strings.TrimRight(s.text[:i], " "), "()") && !s.viable(i, "; "):
			return s.unexpected(i, tokenAt(rest, 0))
		}
	}
	return nil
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
	const lookahead = 64
	from := max(failed.at, strings.LastIndexByte(s.text[:max(0, failed.reach-2)], '\n')+1)
	for i := from; i < failed.reach; {
		token := tokenAt(s.text, i)
		end := i + len(token)
		if strings.Trim(token, " \t") != "" && end+lookahead >= failed.reach && !s.viable(end, "") {
			if token == "\n" {
				token = "newline"
			}
			return s.unexpected(i, token)
		}
		i = end
	}
	if failed.reach < len(s.text) && failed.at < len(s.text) {
		return s.unexpected(failed.at, tokenAt(s.text, failed.at))
	}
	return s.unexpected(len(strings.TrimSuffix(s.text, "\n")), "newline")
}

// viable reports whether the first n bytes, and then more, can begin a script.
func (s *source) viable(n int, more string) bool {
	for _, ending := range []string{" ", " x ", " ) ", " in ", " ; "} {
		prefix, ending := *s, more+ending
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
