package jq

import (
	"encoding/base64"
	"fmt"
	"math"
	"strings"
	"time"
)

func textFunctions() map[string]plain {
	return map[string]plain{
		"tostring/0": func(in value, _ []value) (value, error) { return toText(in), nil },
		"tojson/0":   func(in value, _ []value) (value, error) { return toJSON(in), nil },
		"format/1":   func(in value, args []value) (value, error) { return format(in, toText(args[0])) },
		"fromjson/0": ofText("%s only strings can be parsed", fromJSON),
		"utf8bytelength/0": ofText("%s only strings have UTF-8 byte length", func(s string) (value, error) {
			return float64(len(s)), nil
		}),
		"explode/0":        ofText(explodeComplaint, explode),
		"ascii_downcase/0": ofText(explodeComplaint, shiftLetters('A', 'a')),
		"ascii_upcase/0":   ofText(explodeComplaint, shiftLetters('a', 'A')),
		"startswith/1":     ofTexts("startswith() requires string inputs", func(a, b string) value { return strings.HasPrefix(a, b) }),
		"endswith/1":       ofTexts("endswith() requires string inputs", func(a, b string) value { return strings.HasSuffix(a, b) }),
		"split/1": ofTexts("split input and separator must be strings", func(a, b string) value {
			parts, _ := combine("/", a, b)
			return parts
		}),
		"ltrimstr/1": trimming(strings.TrimPrefix), "rtrimstr/1": trimming(strings.TrimSuffix),
		"tonumber/0": toNumber, "implode/0": implode, "join/1": join,
		"now/0":    func(value, []value) (value, error) { return float64(time.Now().UnixMicro()) / 1e6, nil },
		"mktime/0": mktime, "strptime/1": strptime,
		"gmtime/0":   func(in value, _ []value) (value, error) { return brokenDownIn(in, time.UTC) },
		"strftime/1": func(in value, args []value) (value, error) { return strftime(in, args[0], time.UTC) },
	}
}

const explodeComplaint = "explode input must be a string"

// ofText makes a function of a string. A complaint may have %s for the input.
func ofText(complaint string, f func(string) (value, error)) plain {
	return func(in value, _ []value) (value, error) {
		if s, ok := in.(string); ok {
			return f(s)
		}
		return nil, &failure{strings.Replace(complaint, "%s", describe(in), 1)}
	}
}

func ofTexts(complaint string, f func(a, b string) value) plain {
	return func(in value, args []value) (value, error) {
		if typeOf(in) != "string" || typeOf(args[0]) != "string" {
			return nil, &failure{complaint}
		}
		return f(in.(string), args[0].(string)), nil
	}
}

func trimming(trim func(s, affix string) string) plain {
	return func(in value, args []value) (value, error) {
		if typeOf(in) != "string" || typeOf(args[0]) != "string" {
			return in, nil
		}
		return trim(in.(string), args[0].(string)), nil
	}
}

func shiftLetters(from, to rune) func(string) (value, error) {
	return func(s string) (value, error) {
		return strings.Map(func(r rune) rune {
			if r >= from && r < from+26 {
				return r - from + to
			}
			return r
		}, s), nil
	}
}

func explode(s string) (value, error) {
	codes := []value{}
	for _, r := range s {
		codes = append(codes, float64(r))
	}
	return codes, nil
}

func implode(in value, _ []value) (value, error) {
	codes, ok := in.([]value)
	if !ok {
		return nil, errorf("implode input must be an array")
	}
	var out strings.Builder
	for _, code := range codes {
		n, ok := code.(float64)
		if !ok || math.IsNaN(n) {
			return nil, errorf("%s can't be imploded, unicode codepoint needs to be numeric", describe(code))
		}
		out.WriteRune(rune(toInt(n)))
	}
	return out.String(), nil
}

func toNumber(in value, _ []value) (_ value, err error) {
	parsed := in
	if s, ok := in.(string); ok {
		parsed, err = fromJSON(s)
	}
	if err == nil && typeOf(parsed) != "number" {
		err = errorf("%s cannot be parsed as a number", describe(in))
	}
	return parsed, err
}

func join(in value, args []value) (value, error) {
	members, err := elements(in)
	var out strings.Builder
	for i, member := range members {
		if kind := typeOf(member); kind == "boolean" || kind == "number" {
			member = toJSON(member)
		}
		pieces := []value{args[0], member}
		if i == 0 {
			pieces = pieces[1:]
		}
		for _, piece := range pieces {
			s, ok := piece.(string)
			if !ok && piece != nil {
				return operate("+", out.String(), piece)
			}
			out.WriteString(s)
		}
	}
	return out.String(), err
}

// format is @name.
func format(v value, name string) (value, error) {
	switch name {
	case "text":
		return toText(v), nil
	case "json":
		return toJSON(v), nil
	case "html":
		return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&apos;", `"`, "&quot;").Replace(toText(v)), nil
	case "uri":
		return percentEncode(toText(v)), nil
	case "base64":
		return base64.StdEncoding.EncodeToString([]byte(toText(v))), nil
	case "base64d":
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(toText(v), "="))
		if err != nil {
			return nil, errorf("%s is not valid base64 data", describe(v))
		}
		return validText(string(data)), nil
	case "csv", "tsv", "sh":
		return formatRow(v, name)
	}
	return nil, errorf("%s is not a valid format", name)
}

func percentEncode(s string) string {
	var out []byte
	for _, c := range []byte(s) {
		if isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' || strings.IndexByte("-_.!~*'()", c) >= 0 {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	return string(out)
}

func formatRow(v value, name string) (value, error) {
	row, ok := v.([]value)
	if !ok && name != "sh" {
		return nil, errorf("%s cannot be %s-formatted, only array", describe(v), name)
	} else if !ok {
		row = []value{v}
	}
	separator, mark, escapes := ",", `"`, strings.NewReplacer(`"`, `""`)
	switch name {
	case "tsv":
		separator, mark, escapes = "\t", "", strings.NewReplacer("\t", `\t`, "\r", `\r`, "\n", `\n`, `\`, `\\`)
	case "sh":
		separator, mark, escapes = " ", "'", strings.NewReplacer("'", `'\''`)
	}
	cells := make([]string, len(row))
	for i, cell := range row {
		switch cell.(type) {
		case string:
			cells[i] = mark + escapes.Replace(toText(cell)) + mark
		case []value, *object:
			if name == "sh" {
				return nil, errorf("%s can not be escaped for shell", describe(cell))
			}
			return nil, errorf("%s is not valid in a csv row", describe(cell))
		default:
			if cell != nil || name == "sh" {
				cells[i] = toJSON(cell)
			}
		}
	}
	return strings.Join(cells, separator), nil
}
