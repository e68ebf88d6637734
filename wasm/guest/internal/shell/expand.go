package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// A piece is a part of a word after parameters and commands have been
// substituted, and before the word is split and matched against files.
type piece struct {
	text string
	kind pieceKind
}

type pieceKind uint8

const (
	// bare text may be a pattern.
	bare pieceKind = iota
	// expanded text may also be split.
	expanded
	quoted
	// A divider parts the elements of a list. Its text joins them where the
	// word is not split.
	divider
	// A looseDivider is one in a list that is not quoted, and splits as the
	// first character of IFS does.
	looseDivider
)

func resultKind(isQuoted bool) pieceKind {
	if isQuoted {
		return quoted
	}
	return expanded
}

// tildes says where in a word a tilde names a folder.
type tildes uint8

const (
	tildeFirst tildes = iota
	tildeNowhere
	tildeAfterColons
	// tildeArgument is tildeAfterColons for what follows name=, if anything does.
	tildeArgument
)

// expand appends a word's pieces.
func (sh *shell) expand(out []piece, w *script.Word, where tildes) []piece {
	for i := range w.Parts {
		part := &w.Parts[i]
		switch {
		case part.Kind != script.Literal:
			out = sh.expandPart(out, part)
		case part.Quoted:
			out = append(out, piece{part.Text, quoted})
		case where != tildeNowhere && strings.Contains(part.Text, "~"):
			out = sh.expandTildes(out, w, i, where)
		default:
			out = append(out, piece{part.Text, bare})
		}
	}
	return out
}

func (sh *shell) expandPart(out []piece, part *script.Part) []piece {
	switch part.Kind {
	case script.Parameter:
		return sh.expandParam(out, part.Param, part.Quoted)
	case script.Arithmetic:
		return append(out, piece{strconv.FormatInt(sh.arithmetic(part.Expr), 10), resultKind(part.Quoted)})
	case script.Command, script.Backquoted:
		return append(out, piece{sh.substitute(part), resultKind(part.Quoted)})
	case script.ReadFrom, script.WriteTo:
		return append(out, piece{sh.processSubstitution(part), quoted})
	}
	sh.abortf("%s", part.Text)
	return nil
}

func (sh *shell) expandTildes(out []piece, w *script.Word, i int, where tildes) []piece {
	text, atStart := w.Parts[i].Text, i == 0
	if n := script.NameLength(w.Source); where == tildeArgument && n > 0 && strings.HasPrefix(w.Source[n:], "=") {
		if where = tildeAfterColons; atStart {
			out, text = append(out, piece{text[:n+1], bare}), text[n+1:]
		}
	}
	for text != "" {
		end := strings.IndexAny(text, "/:")
		if end < 0 && i == len(w.Parts)-1 {
			end = len(text)
		}
		if atStart && text[0] == '~' && end > 0 {
			if dir, ok := sh.tilde(text[1:end]); ok {
				out, text = append(out, piece{dir, quoted}), text[end:]
			}
		}
		end = strings.IndexByte(text, ':') + 1
		if end == 0 || where != tildeAfterColons {
			end = len(text)
		}
		out, text, atStart = append(out, piece{text[:end], bare}), text[end:], true
	}
	return out
}

func (sh *shell) tilde(user string) (string, bool) {
	switch user {
	case "":
		if home, ok := sh.value("HOME"); ok {
			return home, true
		}
		return sandbox.Home, true
	case "+":
		return sh.value("PWD")
	case "-":
		return sh.value("OLDPWD")
	case sandbox.User:
		return sandbox.Home, true
	case "root":
		return "/root", true
	}
	if user[0] != '-' {
		user = "+" + strings.TrimPrefix(user, "+")
	}
	if i, ok := sh.stackIndex(user); ok {
		return sh.dirStack()[i], true
	}
	return "", false
}

// join makes one string of pieces, passing the quoted ones through protect.
func join(pieces []piece, protect func(string) string) string {
	if len(pieces) == 1 && protect == nil {
		return pieces[0].text
	}
	var text strings.Builder
	for _, p := range pieces {
		if p.kind == quoted && protect != nil {
			p.text = protect(p.text)
		}
		text.WriteString(p.text)
	}
	return text.String()
}

func (sh *shell) joined(w *script.Word, where tildes, protect func(string) string) string {
	var room [4]piece
	return join(sh.expand(room[:0], w, where), protect)
}

// text expands a word without splitting it.
func (sh *shell) text(w *script.Word) string { return sh.joined(w, tildeFirst, nil) }

// assigned expands the value of an assignment.
func (sh *shell) assigned(w *script.Word) string { return sh.joined(w, tildeAfterColons, nil) }

// pattern expands a word to a pattern in which quoted text is literal.
func (sh *shell) pattern(w *script.Word) string { return sh.joined(w, tildeFirst, glob.Escape) }

func (sh *shell) matchFlags() (flags glob.Flags) {
	if sh.options.on[extglob] {
		flags |= glob.Extended
	}
	if sh.options.on[nocasematch] {
		flags |= glob.Fold
	}
	return flags
}

// fields expands words in full, as arguments are.
func (sh *shell) fields(words ...*script.Word) (fields []string) {
	for _, w := range words {
		fields = sh.appendFields(fields, w)
	}
	return fields
}

func (sh *shell) appendFields(fields []string, w *script.Word) []string {
	if !w.Braces || !sh.options.on[braceexpand] {
		return sh.appendUnbraced(fields, w)
	}
	sources, ok := script.ExpandBraces(w.Source)
	switch {
	case !ok:
		sh.p.Gap("bash brace expansion of millions of words")
		sh.abortf("%.40s: brace expansion is too large for this sandbox", w.Source)
	case len(sources) == 1 && sources[0] == w.Source:
		return sh.appendUnbraced(fields, w)
	}
	fields = slices.Grow(fields, len(sources))
	for _, source := range sources {
		if source != "" && !strings.ContainsAny(source, "\\$`'\"~*?[(") {
			fields = append(fields, source)
		} else {
			fields = sh.appendUnbraced(fields, script.ParseWord(source, sh.line))
		}
	}
	return fields
}

func (sh *shell) appendUnbraced(fields []string, w *script.Word) []string {
	if text := w.Plain(); text == "[" || text != "" && !strings.ContainsAny(text, "~*?[(") {
		return append(fields, text)
	}
	var room [4]piece
	pieces := sh.expand(room[:0], w, tildeArgument)
	if len(pieces) == 1 && pieces[0].kind == quoted {
		return append(fields, pieces[0].text)
	}
	s := splitter{ifs: sh.ifs(), emit: func(field []piece) { fields = sh.appendMatches(fields, field) }}
	for _, p := range pieces {
		s.add(p)
	}
	s.flush()
	return fields
}

func (sh *shell) ifs() string {
	if ifs, ok := sh.value("IFS"); ok {
		return ifs
	}
	return whitespace
}

const whitespace = " \t\n"

// A splitter cuts pieces into fields at the characters of IFS.
type splitter struct {
	ifs   string
	emit  func([]piece)
	field []piece
	// afterBlank is set if blanks ended the last field, so that one other
	// separator belongs with them.
	afterBlank bool
}

func (s *splitter) flush() {
	if len(s.field) > 0 {
		s.emit(s.field)
	}
	s.field = s.field[:0]
}

func (s *splitter) add(p piece) {
	if _, size := utf8.DecodeRuneInString(s.ifs); p.kind == looseDivider && size > 0 {
		p = piece{s.ifs[:size], expanded}
	}
	if p.kind >= divider {
		s.flush()
		return
	}
	for p.kind == expanded {
		i := strings.IndexAny(p.text, s.ifs)
		if i < 0 {
			break
		}
		if i > 0 {
			s.field = append(s.field, piece{p.text[:i], bare})
		}
		blank := strings.IndexByte(whitespace, p.text[i]) >= 0
		if !blank && !s.afterBlank {
			s.field = append(s.field, piece{"", quoted})
		}
		s.afterBlank = blank && (s.afterBlank || len(s.field) > 0)
		s.flush()
		_, size := utf8.DecodeRuneInString(p.text[i:])
		p.text = p.text[i+size:]
	}
	if p.text != "" || p.kind == quoted {
		s.field, s.afterBlank = append(s.field, p), false
	}
}
