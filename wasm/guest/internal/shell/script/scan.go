package script

import "strings"

// deepest bounds the nesting of expansions and of commands.
const deepest = 500

// Find returns the offset of the first of the stops in text[from:] that is
// outside quotes and expansions, or -1. A closing bracket among the stops must
// first balance those that open.
func Find(text string, from int, stops string) int { return find(text, from, stops, 0) }

func find(text string, from int, stops string, depth int) int {
	for i := from; i < len(text) && depth < deepest; i++ {
		c := text[i]
		if strings.IndexByte(stops, c) >= 0 {
			return i
		}
		inQuotes := stops == `"`
		switch {
		case c == '(' && strings.Contains(stops, ")"):
			i = find(text, i+1, ")", depth+1)
		case c == '[' && stops == "]":
			i = find(text, i+1, "]", depth+1)
		case inQuotes && (c == '\'' || strings.HasPrefix(text[i:], "$'")):
		default:
			i = skip(text, i, depth+1)
		}
		if i < 0 {
			break
		}
	}
	return -1
}

// skip returns the offset of the last byte of the quotation or expansion that
// starts at i: i itself if none does, and -1 if it never ends.
func skip(text string, i, depth int) int {
	switch rest := text[i:]; {
	case rest[0] == '\\':
		return i + 1
	case rest[0] == '\'':
		if n := strings.IndexByte(rest[1:], '\''); n >= 0 {
			return i + 1 + n
		}
		return -1
	case rest[0] == '"':
		return find(text, i+1, `"`, depth)
	case rest[0] == '`':
		return findUnescaped(text, i+1, '`')
	case strings.HasPrefix(rest, "$'"):
		return findUnescaped(text, i+2, '\'')
	case strings.HasPrefix(rest, "$("):
		return find(text, i+2, ")", depth)
	case strings.HasPrefix(rest, "${"):
		return find(text, i+2, "}", depth)
	}
	return i
}

func findUnescaped(text string, from int, c byte) int {
	for i := from; i < len(text); i++ {
		switch text[i] {
		case c:
			return i
		case '\\':
			i++
		}
	}
	return -1
}

// arithmeticEnd returns the offset of the "))" that ends what follows "((", or
// -1 if the parentheses are really two subshells.
func arithmeticEnd(text string, from int) int {
	if end := Find(text, from, ")"); end >= 0 && strings.HasPrefix(text[end:], "))") {
		return end
	}
	return -1
}

// wordEnd returns the offset of the blank or the operator after a word.
func wordEnd(text string, from int, stops string) int {
	for {
		end := Find(text, from, stops+"(")
		if end >= 0 && text[end] != '(' {
			return end
		}
		if end >= 0 {
			end = Find(text, end+1, ")")
		}
		if end < 0 {
			return len(text)
		}
		from = end + 1
	}
}

// splitWords splits a list of words, and drops its comments.
func splitWords(text string) (words []string) {
	for {
		text = strings.TrimLeft(text, " \t\n")
		switch {
		case text == "":
			return words
		case text[0] == '#' || strings.HasPrefix(text, "\\\n"):
			_, text, _ = strings.Cut(text, "\n")
			continue
		}
		from := 0
		if text[0] == '[' {
			from = max(0, subscriptEnd(text, 0))
		}
		end := wordEnd(text, from, " \t\n")
		words, text = append(words, text[:end]), text[end:]
	}
}

// subscriptEnd returns the offset of the bracket that closes the one at open,
// if an assignment's sign follows it, or else -1.
func subscriptEnd(text string, open int) int {
	end := Find(text, open+1, "]")
	if end < 0 || !strings.HasPrefix(text[end:], "]=") && !strings.HasPrefix(text[end:], "]+=") {
		return -1
	}
	return end
}

// delimiter returns the line that ends a here-document.
func delimiter(word string) (line string, quoted bool) {
	var quote byte
	var text []byte
	for i := 0; i < len(word); i++ {
		switch c := word[i]; {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && c == '\\' && i+1 < len(word):
			i++
			fallthrough
		default:
			text = append(text, word[i])
		}
	}
	return string(text), len(text) != len(word)
}

// documentEnd returns the offset of the delimiter's line, or -1.
func documentEnd(text string, from int, delim string, dash bool) int {
	for line := range strings.Lines(text[from:]) {
		content := strings.TrimSuffix(line, "\n")
		if dash {
			content = strings.TrimLeft(content, "\t")
		}
		if content == delim {
			return from
		}
		from += len(line)
	}
	return -1
}
