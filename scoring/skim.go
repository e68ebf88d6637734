package scoring

import "bytes"

// skim appends a journal line to out, with every string in its transcript made
// empty. What it leaves is valid JSON if and only if the line is, and has the
// same header, which encoding/json then finds several times sooner.
func skim(out, line []byte) []byte {
	depth, inTranscript := 0, false
	for i := 0; i < len(line); {
		length := 1
		switch line[i] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '"':
			if length = stringLength(line[i:]); length == 0 {
				return append(out, line[i:]...)
			} else if depth == 1 {
				inTranscript = string(line[i:i+length]) == `"messages"`
			} else if inTranscript {
				out, i = append(out, `""`...), i+length
				continue
			}
		}
		out, i = append(out, line[i:i+length]...), i+length
	}
	return out
}

// special marks the bytes that do not stand for themselves in a JSON string.
var special = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\'
	}
	return table
}()

// stringLength measures the JSON string that starts text, or is 0 if that is invalid.
func stringLength(text []byte) int {
	for i := 1; i < len(text); i++ {
		if !special[text[i]] {
			continue
		}
		switch rest := text[i+1:]; {
		case text[i] == '"':
			return i + 1
		case text[i] != '\\' || len(rest) == 0:
			return 0
		case bytes.IndexByte([]byte(`"\/bfnrt`), rest[0]) >= 0:
			i++
		case rest[0] == 'u' && len(rest) > 4 && len(bytes.TrimLeft(rest[1:5], "0123456789abcdefABCDEF")) == 0:
			i += 5
		default:
			return 0
		}
	}
	return 0
}
