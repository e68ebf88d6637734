package jq

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A decoder reads a sequence of JSON values a byte at a time, which lets it
// complain as jq does, at the same line and column.
type decoder struct {
	source       io.ByteReader
	line, column int
	// open holds the unfinished arrays and objects, and the keys that await values.
	open []value
	// ready is a whole value that has not been put anywhere yet.
	ready             value
	isReady           bool
	token             []byte
	inString, escaped bool
	// done holds the finished top-level values.
	done []value
}

type complaint string

func (c complaint) Error() string { return string(c) }

// next returns the next value, or io.EOF.
func (d *decoder) next() (value, error) {
	for len(d.done) == 0 {
		c, err := d.source.ReadByte()
		if err != nil {
			if err := d.end(); err != nil {
				return nil, fmt.Errorf("%w at EOF at line %d, column %d", err, d.line+1, d.column)
			} else if len(d.done) == 0 {
				return nil, io.EOF
			}
			break
		}
		if d.column++; c == '\n' {
			d.line, d.column = d.line+1, 0
		}
		if err := d.take(c); err != nil {
			return nil, fmt.Errorf("%w at line %d, column %d", err, d.line+1, d.column)
		}
	}
	v := d.done[0]
	d.done = d.done[1:]
	return v, nil
}

func (d *decoder) end() error {
	if d.inString {
		return complaint("Unfinished string")
	}
	if err := d.endLiteral(); err != nil || len(d.open) == 0 {
		return err
	}
	return complaint("Unfinished JSON term")
}

func (d *decoder) take(c byte) error {
	switch {
	case d.inString && (c != '"' || d.escaped):
		d.token, d.escaped = append(d.token, c), c == '\\' && !d.escaped
		return nil
	case d.inString:
		s, err := unquote(string(d.token))
		if d.token, d.inString = d.token[:0], false; err != nil {
			return err
		}
		return d.found(s)
	case strings.IndexByte(" \t\r\n\"[]{}:,", c) < 0:
		if d.token = append(d.token, c); d.line == 0 && d.column == 3 && string(d.token) == "\ufeff" {
			d.token = nil
		}
		return nil
	}
	if err := d.endLiteral(); err != nil {
		return err
	}
	d.inString = c == '"'
	return d.punctuation(c)
}

func (d *decoder) found(v value) error {
	switch {
	case d.isReady:
		return complaint("Expected separator between values")
	case len(d.open) == 0:
		d.done = append(d.done, v)
	default:
		d.ready, d.isReady = v, true
	}
	return nil
}

func (d *decoder) endLiteral() error {
	word := string(d.token)
	d.token = d.token[:0]
	switch word {
	case "":
		return nil
	case "true", "false":
		return d.found(word == "true")
	case "null":
		return d.found(nil)
	case "nan":
		return d.found(math.NaN())
	}
	if strings.IndexByte("tfn", word[0]) >= 0 {
		return complaint("Invalid literal")
	}
	n, err := strconv.ParseFloat(word, 64)
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(word, "xX_") {
		return complaint("Invalid numeric literal")
	}
	return d.found(n)
}

func (d *decoder) top() value {
	if len(d.open) == 0 {
		return nil
	}
	return d.open[len(d.open)-1]
}

func (d *decoder) pop() value {
	v := d.top()
	d.open = d.open[:len(d.open)-1]
	return v
}

func (d *decoder) punctuation(c byte) error {
	switch c {
	case '[':
		return d.begin([]value{})
	case '{':
		return d.begin(newObject())
	case ':':
		return d.colon()
	case ',':
		if !d.isReady {
			return complaint("Expected value before ','")
		}
		return d.store()
	case ']':
		if typeOf(d.top()) != "array" {
			return complaint("Unmatched ']'")
		}
		return d.finish("Expected another array element")
	case '}':
		if !d.isReady && typeOf(d.top()) != "object" {
			return complaint("Unmatched '}'")
		} else if typeOf(d.top()) == "array" {
			return complaint("Objects must consist of key:value pairs")
		}
		return d.finish("Expected another key-value pair")
	}
	return nil
}

func (d *decoder) begin(container value) error {
	if len(d.open) >= deepestJSON {
		return complaint("Exceeds depth limit for parsing")
	} else if d.isReady {
		return complaint("Expected separator between values")
	}
	d.open = append(d.open, container)
	return nil
}

func (d *decoder) colon() error {
	switch {
	case !d.isReady:
		return complaint("Expected string key before ':'")
	case typeOf(d.top()) != "object":
		return complaint("':' not as part of an object")
	case typeOf(d.ready) != "string":
		return complaint("Object keys must be strings")
	}
	d.open, d.isReady = append(d.open, d.ready), false
	return nil
}

// store puts the ready value in its container.
func (d *decoder) store() error {
	d.isReady = false
	switch top := d.pop().(type) {
	case []value:
		d.open = append(d.open, append(top, d.ready))
	case string:
		d.top().(*object).put(top, d.ready)
	default:
		return complaint("Objects must consist of key:value pairs")
	}
	return nil
}

func (d *decoder) finish(afterComma complaint) error {
	if d.isReady {
		if err := d.store(); err != nil {
			return err
		}
	} else if members, _ := elements(d.top()); len(members) > 0 {
		return afterComma
	}
	return d.found(d.pop())
}

// unquote gives the value of what lies between a string's quote marks.
func unquote(s string) (string, error) {
	if strings.ContainsFunc(s, func(r rune) bool { return r > 0 && r < 0x1f }) {
		return "", complaint("Invalid string: control characters from U+0000 through U+001F must be escaped")
	}
	return unescape(s)
}

func unescape(s string) (string, error) {
	var out []byte
	for {
		plain, rest, _ := strings.Cut(s, `\`)
		if out = append(out, plain...); rest == "" {
			return validText(string(out)), nil
		}
		if i := strings.IndexByte(`"\/bfnrt`, rest[0]); i >= 0 {
			out, s = append(out, "\"\\/\b\f\n\r\t"[i]), rest[1:]
			continue
		}
		if rest[0] != 'u' {
			return "", complaint("Invalid escape")
		} else if len(rest) < 5 {
			return "", complaint(`Invalid \uXXXX escape`)
		}
		unit, err := strconv.ParseUint(rest[1:5], 16, 16)
		if err != nil {
			return "", complaint(`Invalid characters in \uXXXX escape`)
		}
		r := rune(unit)
		if s = rest[5:]; utf16.IsSurrogate(r) && len(s) >= 6 && strings.HasPrefix(s, `\u`) {
			low, _ := strconv.ParseUint(s[2:6], 16, 16)
			r, s = utf16.DecodeRune(r, rune(low)), s[6:]
		}
		out = utf8.AppendRune(out, r)
	}
}

func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

func decodeAll(text string) ([]value, error) {
	d, values := decoder{source: strings.NewReader(text)}, []value{}
	for {
		v, err := d.next()
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
}

func fromJSON(text string) (value, error) {
	values, err := decodeAll(text)
	switch {
	case err != nil:
	case len(values) == 0:
		err = complaint("Expected JSON value")
	case len(values) > 1:
		err = complaint("Unexpected extra JSON values")
	default:
		return values[0], nil
	}
	return nil, errorf("%v (while parsing '%s')", err, text)
}
