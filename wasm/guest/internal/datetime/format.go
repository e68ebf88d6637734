// Package datetime formats times as strftime does, and reads the date strings
// of GNU date, in the C locale.
package datetime

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// widestField bounds the padding that one conversion can ask for.
const widestField = 4096

// Format is strftime, with GNU's flags, widths, %N, %q and %:z.
func Format(format string, t time.Time) string {
	var out strings.Builder
	for {
		text, rest, found := strings.Cut(format, "%")
		out.WriteString(text)
		if !found {
			return out.String()
		}
		c, after := scanConversion(rest)
		field, known := c.render(t)
		if !known {
			field = "%" + rest[:len(rest)-len(after)]
		}
		out.WriteString(field)
		format = after
	}
}

type conversion struct {
	pad, verb       byte
	upper, swapCase bool
	width, colons   int
}

func scanConversion(s string) (c conversion, rest string) {
	for ; s != "" && strings.IndexByte("-_0+^#", s[0]) >= 0; s = s[1:] {
		switch s[0] {
		case '^':
			c.upper = true
		case '#':
			c.swapCase = true
		default:
			c.pad = s[0]
		}
	}
	for ; s != "" && isDigit(s[0]); s = s[1:] {
		c.width = min(c.width*10+int(s[0]-'0'), widestField)
	}
	for ; strings.HasPrefix(s, ":"); s = s[1:] {
		c.colons++
	}
	if len(s) > 1 && (s[0] == 'E' || s[0] == 'O') {
		s = s[1:]
	}
	if s == "" {
		return c, ""
	}
	c.verb = s[0]
	return c, s[1:]
}

func (c conversion) render(t time.Time) (field string, known bool) {
	switch {
	case c.verb == 'z':
		return c.offset(t), true
	case c.colons > 0:
		return "", false
	case c.verb == 'N':
		digits := fmt.Sprintf("%09d", t.Nanosecond()) + strings.Repeat("0", c.width)
		if c.width == 0 {
			return digits, true
		}
		return digits[:c.width], true
	}
	if n, width, pad, ok := numericField(c.verb, t); ok {
		return c.padded(strconv.FormatInt(n, 10), width, pad), true
	}
	text, ok := textField(c.verb, t)
	switch {
	case c.swapCase && (c.verb == 'p' || c.verb == 'Z'):
		text = strings.ToLower(text)
	case c.swapCase || c.upper:
		text = strings.ToUpper(text)
	}
	return c.padded(text, 0, '_'), ok
}

func (c conversion) padded(s string, width int, pad byte) string {
	if c.width > 0 {
		width = c.width
	}
	if c.pad != 0 {
		pad = c.pad
	}
	missing := width - len(s)
	switch {
	case missing <= 0 || pad == '-':
		return s
	case pad == '_':
		return strings.Repeat(" ", missing) + s
	case s != "" && (s[0] == '-' || s[0] == '+'):
		return s[:1] + strings.Repeat("0", missing) + s[1:]
	}
	return strings.Repeat("0", missing) + s
}

func (c conversion) offset(t time.Time) string {
	_, s := t.Zone()
	sign := "+"
	if s < 0 {
		sign, s = "-", -s
	}
	switch {
	case c.colons == 0:
		return c.padded(sign+strconv.Itoa(s/3600*100+s/60%60), 5, '0')
	case c.colons == 2:
		return c.padded(fmt.Sprintf("%s%d:%02d:%02d", sign, s/3600, s/60%60, s%60), 9, '0')
	case c.colons == 3 && s%3600 == 0:
		return c.padded(sign+strconv.Itoa(s/3600), 3, '0')
	}
	return c.padded(fmt.Sprintf("%s%d:%02d", sign, s/3600, s/60%60), 6, '0')
}

func numericField(verb byte, t time.Time) (value int64, width int, pad byte, ok bool) {
	isoYear, isoWeek := t.ISOWeek()
	weekday := int(t.Weekday())
	n, width, pad := 0, 2, byte('0')
	switch verb {
	case 's':
		return t.Unix(), 1, pad, true
	case 'C':
		n = t.Year() / 100
	case 'd', 'e':
		n = t.Day()
	case 'g':
		n = isoYear % 100
	case 'G':
		n, width = isoYear, 4
	case 'H', 'k':
		n = t.Hour()
	case 'I', 'l':
		n = (t.Hour()+11)%12 + 1
	case 'j':
		n, width = t.YearDay(), 3
	case 'm':
		n = int(t.Month())
	case 'M':
		n = t.Minute()
	case 'q':
		n, width = (int(t.Month())+2)/3, 1
	case 'S':
		n = t.Second()
	case 'u':
		n, width = (weekday+6)%7+1, 1
	case 'U':
		n = (t.YearDay() + 6 - weekday) / 7
	case 'V':
		n = isoWeek
	case 'w':
		n, width = weekday, 1
	case 'W':
		n = (t.YearDay() + 6 - (weekday+6)%7) / 7
	case 'y':
		n = t.Year() % 100
	case 'Y':
		n, width = t.Year(), 4
	default:
		return 0, 0, 0, false
	}
	if verb == 'e' || verb == 'k' || verb == 'l' {
		pad = '_'
	}
	return int64(n), width, pad, true
}

func textField(verb byte, t time.Time) (text string, ok bool) {
	switch verb {
	case '%':
		return "%", true
	case 'n':
		return "\n", true
	case 't':
		return "\t", true
	case 'Z':
		name, _ := t.Zone()
		return name, true
	}
	layout := layoutOf(verb)
	return t.Format(layout), layout != ""
}

// layoutOf returns package time's layout for a conversion, or "".
func layoutOf(verb byte) string {
	switch verb {
	case 'a':
		return "Mon"
	case 'A':
		return "Monday"
	case 'b', 'h':
		return "Jan"
	case 'B':
		return "January"
	case 'c':
		return time.ANSIC
	case 'D', 'x':
		return "01/02/06"
	case 'F':
		return time.DateOnly
	case 'p':
		return "PM"
	case 'P':
		return "pm"
	case 'r':
		return "03:04:05 PM"
	case 'R':
		return "15:04"
	case 'T', 'X':
		return time.TimeOnly
	}
	return ""
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
