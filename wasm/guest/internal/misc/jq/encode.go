package jq

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
)

// deepestJSON is jq's own limit on nesting, in input and output.
const deepestJSON = 256

// A style is a way to write JSON. The zero style is compact.
type style struct {
	indent               string
	sorted, ascii, color bool
}

func toJSON(v value) string { return string(style{}.append(nil, v, 0)) }

func toText(v value) string {
	if s, ok := v.(string); ok {
		return s
	}
	return toJSON(v)
}

// paint appends a terminal's colour code, if the style has colours.
func (st style) paint(out []byte, code string) []byte {
	if st.color {
		return append(out, "\x1b["+code+"m"...)
	}
	return out
}

const colorOfBrackets = "1;39"

func (st style) append(out []byte, v value, depth int) []byte {
	out = st.paint(out, [...]string{"1;30", "0;39", "0;39", "0;39", "0;32", colorOfBrackets, colorOfBrackets}[rank(v)])
	if depth > deepestJSON {
		return append(out, "<skipped: too deep>"...)
	}
	switch v := v.(type) {
	case nil:
		out = append(out, "null"...)
	case bool:
		out = strconv.AppendBool(out, v)
	case float64:
		out = append(out, formatNumber(v)...)
	case string:
		out = st.appendString(out, v)
	case []value:
		out = append(out, '[')
		for i, element := range v {
			out = st.paint(st.append(st.separate(out, i, depth+1), element, depth+1), colorOfBrackets)
		}
		out = append(st.beforeClosing(out, len(v), depth), ']')
	case *object:
		out = st.appendObject(out, v, depth)
	}
	return st.paint(out, "0")
}

func (st style) appendObject(out []byte, o *object, depth int) []byte {
	keys := o.keys()
	if st.sorted {
		keys = o.sortedKeys()
	}
	out = append(out, '{')
	for i, key := range keys {
		out = st.paint(st.paint(st.separate(out, i, depth+1), "0"), "34;1")
		out = append(st.paint(st.paint(st.appendString(out, key), "0"), colorOfBrackets), ':')
		if st.indent != "" {
			out = append(out, ' ')
		}
		out = st.paint(st.append(st.paint(out, "0"), o.get(key), depth+1), colorOfBrackets)
	}
	return append(st.beforeClosing(out, len(keys), depth), '}')
}

// separate appends what comes before the member at an index.
func (st style) separate(out []byte, index, depth int) []byte {
	if index > 0 {
		out = append(out, ',')
	}
	if st.indent != "" {
		out = append(append(out, '\n'), strings.Repeat(st.indent, depth)...)
	}
	return out
}

func (st style) beforeClosing(out []byte, members, depth int) []byte {
	if members == 0 {
		return out
	}
	return st.paint(st.separate(out, 0, depth), colorOfBrackets)
}

func (st style) appendString(out []byte, s string) []byte {
	out = append(out, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r >= '\b' && r <= '\r' && r != '\v':
			out = append(out, '\\', "btn-fr"[r-'\b'])
		case r < ' ' || r == 0x7f || r > 0x7f && st.ascii:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		default:
			out = append(out, string(r)...)
		}
	}
	return append(out, '"')
}

// formatNumber writes the shortest digits that read back, with an exponent in
// place of more than 15 zeros after them or 3 before.
func formatNumber(n float64) string {
	if math.IsNaN(n) {
		return "null"
	}
	n = max(min(n, math.MaxFloat64), -math.MaxFloat64)
	if size := math.Abs(n); size != 0 && (size < 1e-4 || size >= 1e15) {
		short := strconv.FormatFloat(n, 'e', -1, 64)
		digits, exponent, _ := strings.Cut(strings.NewReplacer("-", "", ".", "").Replace(short), "e")
		if power, _ := strconv.Atoi(exponent); size < 1 || power+1 > len(digits)+15 {
			return short
		}
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}
