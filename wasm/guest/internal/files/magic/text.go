package magic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
)

// textFormat returns the zero kind for what is not text.
func textFormat(text string) kind {
	encoding, charset := "ASCII text", "us-ascii"
	switch {
	case strings.HasPrefix(text, "\xff\xfe"):
		return kind{"Unicode text, UTF-16, little-endian text", "text/plain", "utf-16le"}
	case strings.ContainsFunc(text, func(r rune) bool { return r < '\a' || r > '\r' && r < ' ' && r != '\x1b' || r == '\x7f' }):
		return kind{}
	case strings.HasPrefix(text, "\ufeff"):
		encoding, charset = "Unicode text, UTF-8 (with BOM) text", "utf-8"
	case !utf8.ValidString(text):
		encoding, charset = "ISO-8859 text", "iso-8859-1"
	case utf8.RuneCountInString(text) < len(text):
		encoding, charset = "Unicode text, UTF-8 text", "utf-8"
	}
	switch first, _, _ := strings.Cut(text, "\n"); {
	case isJSON(text):
		return kind{"JSON text data", "application/json", charset}
	case isJSON(first) && isJSON(strings.SplitN(text+"\n", "\n", 3)[1]):
		return kind{"New Line Delimited JSON text data", "application/x-ndjson", charset}
	case isCSV(text):
		return kind{"CSV text", "text/csv", charset}
	}
	name, mediaType := language(text)
	if strings.HasSuffix(name, "script") {
		encoding += " executable"
	}
	return kind{strings.TrimPrefix(name+", "+encoding, ", ") + oddities(text), mediaType, charset}
}

func isJSON(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (text[0] == '{' || text[0] == '[') && json.Valid([]byte(text))
}

// isCSV reports whether the first lines, three or more, have the same two or more fields.
func isCSV(text string) bool {
	lines, want, commas, quoted := 0, 0, 0, false
	for i := 0; i < len(text) && lines < 10; i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			commas++
		case c == '\n' && !quoted:
			if want = cmp.Or(want, commas); commas != want || want == 0 {
				return false
			}
			lines, commas = lines+1, 0
		}
	}
	return lines > 2
}

func language(text string) (name, mediaType string) {
	if command, ok := strings.CutPrefix(text, "#!"); ok {
		command, _, _ = strings.Cut(command, "\n")
		return script(strings.TrimSpace(command))
	}
	head := strings.ToLower(text[:min(len(text), 4096)])
	switch {
	case strings.HasPrefix(head, "<?xml version=") && len(head) > 18:
		return "XML " + head[15:18] + " document", "text/xml"
	case strings.Contains(head, "<!doctype html") || strings.Contains(head, "<html") || strings.Contains(head, "<head>"):
		return "HTML document", "text/html"
	case strings.HasPrefix(head, "--- ") && strings.Contains(head, "\n+++ ") && strings.Contains(head, "\n@@"):
		return "unified diff output", "text/x-diff"
	case strings.HasPrefix(head, "diff "):
		return "diff output", "text/x-diff"
	}
	for line := range strings.Lines(head) {
		has := func(prefix, part string) bool { return strings.HasPrefix(line, prefix) && strings.Contains(line, part) }
		switch {
		case has("#include", ""):
			return "C source", "text/x-c"
		case has("def ", "):"), has("from ", " import "), has("if __name__", "__main__"), has("class ", ":\n"), strings.HasPrefix(head, `"""`):
			return "Python script", "text/x-script.python"
		}
	}
	return "", "text/plain"
}

func script(command string) (name, mediaType string) {
	program, _, _ := strings.Cut(strings.TrimPrefix(command, "/usr/bin/env "), " ")
	switch strings.TrimRight(paths.Base(program), "0123456789.") {
	case "bash":
		return "Bourne-Again shell script", "text/x-shellscript"
	case "python":
		return "Python script", "text/x-script.python"
	case "awk":
		return "awk script", "text/x-awk"
	case "node":
		return "Node.js script", "application/javascript"
	}
	if program == "/bin/sh" {
		return "POSIX shell script", "text/x-shellscript"
	}
	return "a " + strings.TrimPrefix(command, "/usr/bin/env ") + " script", "text/plain"
}

func oddities(text string) (notes string) {
	const longLine = 300
	longest := 0
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		longest = max(longest, utf8.RuneCountInString(line))
	}
	if longest > longLine {
		notes = fmt.Sprintf(", with very long lines (%d)", longest)
	}
	var ends []string
	pairs := strings.Count(text, "\r\n")
	for i, count := range []int{pairs, strings.Count(text, "\r") - pairs, strings.Count(text, "\n") - pairs} {
		if count > 0 {
			ends = append(ends, []string{"CRLF", "CR", "LF"}[i])
		}
	}
	if list := strings.Join(ends, ", "); list != "LF" {
		notes += ", with " + cmp.Or(list, "no") + " line terminators"
	}
	if strings.Contains(text, "\x1b") {
		notes += ", with escape sequences"
	}
	if strings.Contains(text, "\b") {
		notes += ", with overstriking"
	}
	return notes
}
