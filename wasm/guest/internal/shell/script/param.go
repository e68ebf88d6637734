package script

import "strings"

// braced reads ${...}.
func (l *lexer) braced(quoted bool) {
	end := Find(l.text, l.pos+2, "}")
	if end < 0 {
		// Within double quotes an apostrophe need not be paired.
		end = findUnescaped(l.text, l.pos+2, '}')
	}
	if end < 0 {
		l.malformed("bad substitution: no closing `}' in " + l.text[l.pos:])
		return
	}
	param := l.param(l.text[l.pos+2:end], quoted)
	if param == nil {
		whole := l.text
		if quoted && len(whole) > 1 && whole[0] == '"' && whole[len(whole)-1] == '"' {
			whole = whole[1 : len(whole)-1]
		}
		l.parts = append(l.parts, Part{Kind: Malformed, Text: whole + ": bad substitution"})
	} else {
		param.Source = l.text[l.pos : end+1]
		l.parts = append(l.parts, Part{Kind: Parameter, Quoted: quoted, Param: param})
	}
	l.pos = end + 1
}

// ParseReference reads a parameter's name and subscript, as ${!ref}, unset and
// read take them. It returns nil if text is anything else.
func ParseReference(text string) *Param {
	p := new(Param)
	if rest, ok := (place{}).reference(p, text); !ok || rest != "" {
		return nil
	}
	return p
}

// param reads what stands between the braces, and returns nil if it is bad.
func (at place) param(text string, quoted bool) *Param {
	if after, ok := strings.CutPrefix(text, "#"); ok {
		p := &Param{Length: true}
		if rest, ok := at.reference(p, after); ok && rest == "" {
			return p
		}
	}
	p := new(Param)
	if after, ok := strings.CutPrefix(text, "!"); ok && (NameLength(after) > 0 || specialLength(after) > 0 && after[0] != '-') {
		p.Indirect, text = true, after
		if n := NameLength(text); n > 0 && (text[n:] == "*" || text[n:] == "@") {
			return &Param{Name: text[:n], Names: true, All: text[n]}
		}
	}
	rest, ok := at.reference(p, text)
	if !ok || rest != "" && !at.operator(p, rest, quoted) {
		return nil
	}
	return p
}

func (at place) reference(p *Param, text string) (rest string, ok bool) {
	n := max(NameLength(text), specialLength(text), len(text)-len(strings.TrimLeft(text, "0123456789")))
	p.Name, rest = text[:n], text[n:]
	if !strings.HasPrefix(rest, "[") || !IsName(p.Name) {
		return rest, n > 0
	}
	end := Find(rest, 1, "]")
	if end < 2 {
		return "", false
	}
	if index := rest[1:end]; index == "@" || index == "*" {
		p.All = index[0]
	} else {
		p.Index = at.word(index, unquoted)
	}
	return rest[end+1:], true
}

// operators has each operator before those that begin it.
const operators = ":- := :? :+ - = ? + ## # %% % ^^ ^ ,, , ~~ ~ // /# /% / : @"

func (at place) operator(p *Param, text string, quoted bool) bool {
	for op := range strings.SplitSeq(operators, " ") {
		if rest, ok := strings.CutPrefix(text, op); ok {
			p.Op, text = op, rest
			break
		}
	}
	switch {
	case p.Op == "":
		return false
	case p.Op == "@":
		p.Op += text
		return len(text) == 1 && strings.Contains("QEPAaKkULu", text)
	case p.Op == ":":
		at.pair(p, text, sliceColon(text), quotedArg)
		return text != ""
	case p.Op == "//" && strings.HasPrefix(text, "/"):
		at.pair(p, text, Find(text, 1, "/"), unquoted)
	case p.Op[0] == '/':
		at.pair(p, text, Find(text, 0, "/"), unquoted)
	case quoted && strings.ContainsAny(p.Op, "-=?+"):
		p.Arg = at.word(text, quotedArg)
	default:
		p.Arg = at.word(text, unquoted)
	}
	return true
}

// pair reads two arguments that are parted at split, or one if that is -1.
func (at place) pair(p *Param, text string, split int, ctx context) {
	if split >= 0 {
		text, p.Arg2 = text[:split], at.word(text[split+1:], ctx)
	}
	p.Arg = at.word(text, ctx)
}

// sliceColon finds the colon in offset:length, passing those of a ? b : c.
func sliceColon(text string) int {
	open := 0
	for i := Find(text, 0, "?:)"); i >= 0; i = Find(text, i+1, "?:)") {
		switch {
		case text[i] == '?':
			open++
		case open == 0:
			return i
		default:
			open--
		}
	}
	return -1
}
