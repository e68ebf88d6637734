package jq

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2"
	"github.com/dlclark/regexp2/syntax"
)

// mostRegexes bounds the cache of compiled expressions.
const mostRegexes = 100

type expression struct {
	*regexp2.Regexp
	// names holds each group's name, or nil.
	names []value
}

// matches returns the objects that match/2 gives.
func (m *machine) matches(in value, args []value) (value, error) {
	s, ok := in.(string)
	if !ok {
		return nil, errorf("%s cannot be matched, as it is not a string", describe(in))
	}
	source, ok := args[0].(string)
	if !ok {
		return nil, errorf("%s is not a string", describe(args[0]))
	}
	flags, ok := args[1].(string)
	if !ok && args[1] != nil {
		return nil, errorf("%s is not a string", describe(args[1]))
	}
	re, err := m.regex(source, flags)
	if err != nil {
		return nil, err
	}
	found, text := []value{}, []rune(s)
	// The only error is a timeout, and none is set.
	for match, _ := re.FindRunesMatch(text); match != nil; match, _ = re.FindNextMatch(match) {
		if m.p.Yield(); match.Length == 0 && strings.Contains(flags, "n") {
			continue
		}
		captures := make([]value, len(re.names))
		for i, name := range re.names {
			captures[i] = span(match.GroupByNumber(i+1)).put("name", name)
		}
		found = append(found, span(&match.Group).put("captures", captures))
		if !strings.Contains(flags, "g") || match.Index+max(match.Length, 1) >= len(text) {
			break
		}
	}
	return found, nil
}

func span(g *regexp2.Group) *object {
	if g == nil || len(g.Captures) == 0 {
		return newObject("offset", -1.0, "string", nil, "length", 0.0)
	}
	return newObject("offset", float64(g.Index), "length", float64(g.Length), "string", g.String())
}

func (m *machine) regex(source, flags string) (*expression, error) {
	if strings.Trim(flags, "gixnpsl") != "" {
		return nil, errorf("%s is not a valid modifier string", flags)
	} else if strings.Contains(flags, "l") {
		m.p.Unsupported("the regular expression flag l")
	}
	key := flags + "/" + source
	if re := m.regexes[key]; re != nil {
		return re, nil
	}
	var options regexp2.RegexOptions = regexp2.RE2
	for i, option := range []regexp2.RegexOptions{regexp2.IgnoreCase, regexp2.IgnorePatternWhitespace, regexp2.Singleline} {
		if strings.Contains(flags, "ixp"[i:i+1]) {
			options |= option
		}
	}
	source, names := translate(source)
	re, err := regexp2.Compile(source, options)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errorf("Regex failure: %s", regexComplaint(bad))
	}
	if len(m.regexes)%mostRegexes == 0 {
		m.regexes = map[string]*expression{}
	}
	m.regexes[key] = &expression{re, names}
	return m.regexes[key], err
}

// regexComplaint uses Oniguruma's words for the common mistakes.
func regexComplaint(err *syntax.Error) string {
	switch err.Code {
	case syntax.ErrMissingParen:
		return "end pattern with unmatched parenthesis"
	case syntax.ErrUnexpectedParen:
		return "unmatched close parenthesis"
	case syntax.ErrUnterminatedBracket:
		return "premature end of char-class"
	case syntax.ErrMissingRepeatArgument:
		return "target of repeat operator is not specified"
	}
	return err.Error()
}

// translate spells Oniguruma's syntax for regexp2. It takes the names off
// groups, which regexp2 would otherwise number last.
func translate(source string) (translated string, names []value) {
	var out strings.Builder
	for inClass := false; source != ""; {
		piece := source[:1]
		if piece == `\` && len(source) > 1 {
			piece = source[:2]
		} else if end := strings.Index(source, ":]"); inClass && end > 0 && strings.HasPrefix(source, "[:") {
			piece = source[:end+2]
		}
		source = source[len(piece):]
		switch name, rest, _ := strings.Cut(source, ">"); {
		case piece == "[" || piece == "]":
			inClass = piece == "["
		case piece == `\w` && inClass:
			piece = `\p{L}\p{N}_`
		case inClass:
		case piece == `\w`:
			piece = `[\p{L}\p{N}_]`
		case piece == `\W`:
			piece = `[^\p{L}\p{N}_]`
		case piece == "$":
			piece = `(?=\n?\z|$)`
		case piece == `\k` && strings.HasPrefix(name, "<"):
			piece, source = `(?:\`+strconv.Itoa(slices.Index(names, value(name[1:]))+1)+")", rest
		case piece == "(" && !strings.HasPrefix(source, "?"):
			names = append(names, nil)
		case piece == "(" && strings.HasPrefix(name, "?<") && nameLength(name[2:]) > 0:
			names, source = append(names, name[2:]), rest
		}
		out.WriteString(piece)
	}
	return out.String(), names
}
