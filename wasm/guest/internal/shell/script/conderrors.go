package script

import (
	"slices"
	"strings"
)

// conditionError words an error that lies within a [[, or else returns nil.
func (s *source) conditionError(failed outcome) *Error {
	const opener = "[[ "
	start := strings.LastIndex(s.text[:min(failed.at+len(opener), len(s.text))], opener)
	// In a string or a comment anything may follow the brackets.
	if start < 0 || strings.Contains(s.text[start:max(start, failed.at)], " ]]") || s.viable(start+len(opener), "; ") {
		return nil
	}
	c := condChecker{text: s.text, at: start + len(opener)}
	if message := c.check(); message != "" && c.token != "" {
		return &Error{Line: s.lineAt(failed.at), Message: message}
	}
	return nil
}

// A condChecker reads a condition as bash does, to stop at the same token.
type condChecker struct {
	text string
	at   int
	// token is "" at the end of the text.
	token string
}

// next reads a token, past blanks and whatever else is to be skipped.
func (c *condChecker) next(skipped ...string) {
	for c.token = ""; c.at < len(c.text); c.token = "" {
		c.token = tokenAt(c.text, c.at)
		c.at += len(c.token)
		if !slices.Contains([]string{" ", "\t", "\\\n"}, c.token) && !slices.Contains(skipped, c.token) {
			return
		}
	}
}

func (c *condChecker) atWord() bool {
	return c.token != "" && c.token != "]]" && !strings.ContainsAny(c.token[:1], "\n;&|<>()")
}

func (c *condChecker) among(tokens string) bool {
	return slices.Contains(strings.Fields(tokens), c.token)
}

func (c *condChecker) shown() string { return "`" + strings.Replace(c.token, "\n", "newline", 1) + "'" }

// check returns the complaint about the condition, or "".
func (c *condChecker) check() string {
	const general = "syntax error in conditional expression"
	for {
		if c.next("!", "(", "\n"); c.token == "]]" {
			return general
		}
		if message := c.term(); message != "" {
			return message
		}
		if c.token == ")" || c.token == "\n" {
			c.next(")", "\n")
		}
		switch {
		case c.token == "]]":
			return ""
		case c.atWord():
			return general
		case !c.among("&& ||"):
			return general + ": unexpected token " + c.shown()
		}
	}
}

// term checks one test, and stops on the token after it.
func (c *condChecker) term() string {
	if !c.atWord() {
		return "unexpected token " + c.shown() + " in conditional command"
	}
	kind := "unary"
	if len(c.token) != 2 || c.token[0] != '-' {
		switch c.next(); {
		case c.among("]] && || )"):
			return ""
		case c.among("= == != =~ < > -eq -ne -lt -le -gt -ge -nt -ot -ef"):
			kind = "binary"
		case c.atWord():
			return "conditional binary operator expected"
		default:
			return "unexpected token " + c.shown() + ", conditional binary operator expected"
		}
	}
	isRegexp := c.token == "=~"
	if c.next(); !c.atWord() && (!isRegexp || c.token != "(") {
		return "unexpected argument " + c.shown() + " to conditional " + kind + " operator"
	}
	// A pattern runs on through its groups.
	if isRegexp || strings.HasPrefix(c.text[c.at:], "(") {
		c.at = max(c.at, Find(c.text, c.at-len(c.token), " \t\n;"))
	}
	c.next()
	return ""
}
