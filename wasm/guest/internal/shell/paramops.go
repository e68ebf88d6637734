package shell

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// operate applies an operator that changes a value.
func (sh *shell) operate(p *script.Param, value paramValue) paramValue {
	var change func(string) string
	switch p.Op[0] {
	case ':':
		return sh.slice(p, value)
	case '@':
		return sh.transform(p.Op[1], value)
	case '#', '%':
		pattern := glob.Compile(sh.pattern(p.Arg), sh.matchFlags()&glob.Extended)
		change = func(text string) string { return trim(text, pattern, p.Op) }
	case '/':
		change = sh.replacer(p)
	default:
		pattern := glob.Compile(cmp.Or(sh.pattern(p.Arg), "?"), sh.matchFlags()&glob.Extended)
		change = func(text string) string { return changeCase(text, p.Op, pattern) }
	}
	value.items = mapped(value.items, change)
	return value
}

// trim is ${a#b}, ${a##b}, ${a%b} and ${a%%b}.
func trim(text string, pattern *glob.Pattern, op string) string {
	find := pattern.Prefixes
	if op[0] == '%' {
		find = pattern.Suffixes
	}
	lengths := find(text)
	if len(lengths) == 0 {
		return text
	}
	n := lengths[0]
	if len(op) == 2 {
		n = slices.Max(lengths)
	}
	if op[0] == '%' {
		return text[:len(text)-n]
	}
	return text[n:]
}

// replacer is ${a/b/c} and its kin.
func (sh *shell) replacer(p *script.Param) func(string) string {
	op, where := p.Op, tildeFirst
	if op == "/#" || op == "/%" {
		where = tildeNowhere
	}
	source := sh.joined(p.Arg, where, glob.Escape)
	if op == "/" && p.Arg.Plain() == "" && !p.Arg.StartsQuoted() && source != "" && (source[0] == '#' || source[0] == '%') {
		op, source = op+source[:1], source[1:]
	}
	pattern, with := glob.Compile(source, sh.matchFlags()), sh.replacement(p.Arg2)
	literal, plain := pattern.Literal()
	plain = plain && literal != "" && !sh.options.on[nocasematch]
	return func(text string) string {
		switch op {
		case "/%":
			if lengths := pattern.Suffixes(text); len(lengths) > 0 {
				start := len(text) - slices.Max(lengths)
				return text[:start] + with(text[start:])
			}
		case "/#":
			if ends := pattern.Prefixes(text); len(ends) > 0 {
				return with(text[:ends[len(ends)-1]]) + text[ends[len(ends)-1]:]
			}
		default:
			if plain && op == "//" {
				return strings.ReplaceAll(text, literal, with(literal))
			}
			if text == "" && source != "" && pattern.Match("") {
				return with("")
			}
			return sh.replace(text, pattern, with, op == "//")
		}
		return text
	}
}

func (sh *shell) replace(text string, pattern *glob.Pattern, with func(string) string, all bool) string {
	var out strings.Builder
	for text != "" {
		sh.p.Yield()
		if ends := pattern.Prefixes(text); len(ends) > 0 && ends[len(ends)-1] > 0 {
			end := ends[len(ends)-1]
			if out.WriteString(with(text[:end])); !all {
				return out.String() + text[end:]
			}
			text = text[end:]
			continue
		}
		_, size := utf8.DecodeRuneInString(text)
		out.WriteString(text[:size])
		text = text[size:]
	}
	return out.String()
}

// replacement returns what stands in for a match, which an unquoted & names.
func (sh *shell) replacement(w *script.Word) func(match string) string {
	var pieces []piece
	if w != nil {
		pieces = sh.expand(nil, w, tildeFirst)
	}
	if !sh.options.on[patsubReplacement] || !slices.ContainsFunc(pieces, func(p piece) bool {
		return p.kind != quoted && strings.ContainsAny(p.text, `&\`)
	}) {
		text := join(pieces, nil)
		return func(string) string { return text }
	}
	template := join(pieces, func(text string) string { return quote.Protect(text, `&\`) })
	return func(match string) string {
		return strings.NewReplacer(`\\`, `\`, `\&`, "&", "&", match).Replace(template)
	}
}

func changeCase(text, op string, pattern *glob.Pattern) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		switch {
		case r == utf8.RuneError || !pattern.Match(char):
		case op[0] == '^' || op[0] == '~' && unicode.IsLower(r):
			char = string(unicode.ToUpper(r))
		default:
			char = string(unicode.ToLower(r))
		}
		out.WriteString(char)
		if text = text[size:]; len(op) == 1 {
			break
		}
	}
	return out.String() + text
}

// slice is ${a:offset} and ${a:offset:length}.
func (sh *shell) slice(p *script.Param, value paramValue) paramValue {
	v := sh.find(value.at.Name)
	if len(value.items) == 0 && (value.list == 0 || value.at.Name != "") {
		return value
	}
	offset, length := sh.arithmetic(p.Arg), int64(math.MaxInt64)
	if p.Arg2 != nil {
		length = sh.arithmetic(p.Arg2)
	}
	negative := func() { sh.abortf("%s: substring expression < 0", p.Arg2.Source) }
	if value.list == 0 || v != nil && !v.is(attrArray) {
		text, ok := sh.substring(value.items[0], offset, length)
		if !ok {
			negative()
		}
		return scalar(text, true)
	}
	switch {
	case value.at.Name == "":
		value.items = append([]string{sh.name}, value.items...)
	case v.is(attrAssociative) && offset > 0:
		offset--
	}
	size := int64(len(value.items))
	if v.is(attrIndexed) {
		size = v.next()
	}
	if offset < 0 {
		offset += size
	}
	if offset < 0 || offset > size {
		return paramValue{list: value.list}
	}
	if v.is(attrIndexed) {
		position, _ := v.position(offset)
		offset = int64(position)
	}
	if length < 0 {
		negative()
	}
	value.items = value.items[offset:]
	value.items = value.items[:min(length, int64(len(value.items)))]
	return value
}

func (sh *shell) substring(text string, offset, length int64) (string, bool) {
	size := int64(sh.length(text))
	if offset < 0 {
		offset += size
	}
	if offset < 0 || offset > size {
		return "", true
	}
	if length < 0 {
		length += size - offset
	}
	if length = min(length, size-offset); length < 0 {
		return "", false
	}
	if size == int64(len(text)) {
		return text[offset : offset+length], true
	}
	text = skipCharacters(text, offset)
	return text[:len(text)-len(skipCharacters(text, length))], true
}

func skipCharacters(text string, n int64) string {
	for ; n > 0; n-- {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	return text
}

// transform is ${a@Q} and its kin.
func (sh *shell) transform(op byte, value paramValue) paramValue {
	v, change := sh.find(value.at.Name), escape.Single
	whole := v.is(attrArray) && value.list != 0
	switch {
	case op == 'a' && value.list == 0:
		return scalar(v.letters(), true)
	case op == 'a':
		change = func(string) string { return v.letters() }
	case op == 'A' && whole:
		return scalar(v.declaration(value.at.Name), true)
	case op == 'A' && v.letters() != "":
		change = func(text string) string {
			return "declare -" + v.letters() + " " + value.at.Name + "=" + escape.Single(text)
		}
	case op == 'A':
		change = func(text string) string { return value.at.Name + "=" + escape.Single(text) }
	case op == 'k' && whole:
		value.items = v.pairs(func(text string) string { return text })
		return value
	case op == 'K' && whole:
		return scalar(strings.Join(v.pairs(escape.Double), " ")+v.listEnd(), true)
	case op == 'E':
		change = func(text string) string {
			text, _ = escape.Decode(text, escape.Dollar)
			return text
		}
	case op == 'P':
		change = sh.prompt
	case op == 'U' || op == 'u' || op == 'L':
		how := map[byte]string{'U': "^^", 'u': "^", 'L': ",,"}[op]
		change = func(text string) string { return changeCase(text, how, glob.Compile("?", 0)) }
	}
	value.items = mapped(value.items, change)
	return value
}

// prompt expands text as PS1 and PS4 are.
func (sh *shell) prompt(text string) string {
	defer sh.nest("prompt")()
	protect := func(text string) string { return quote.Protect(text, "\\$`") }
	dir, now := sh.abbreviate(sh.p.Dir), sh.now()
	text = strings.NewReplacer(
		`\\`, `\\`, `\[`, "", `\]`, "", `\n`, "\n", `\r`, "\r", `\a`, "\a", `\e`, "\x1b", `\033`, "\x1b",
		`\u`, sandbox.User, `\h`, sandbox.Hostname, `\H`, sandbox.Hostname, `\s`, protect(path.Base(sh.name)),
		`\v`, version[:3], `\V`, version[:6], `\w`, protect(dir), `\W`, protect(path.Base(dir)),
		`\t`, now.Format("15:04:05"), `\T`, now.Format("03:04:05"), `\A`, now.Format("15:04"), `\d`, now.Format("Mon Jan 02"),
	).Replace(text)
	return sh.text(script.ParseDocument(text, sh.line))
}

// now returns the time in the zone of $TZ.
func (sh *shell) now() time.Time {
	zone, known := datetime.Zone(sh.get("TZ"))
	if !known {
		sh.unsupported("the time zone " + sh.get("TZ"))
		sh.abort()
	}
	return time.Now().In(zone)
}
