package datetime

import (
	"strconv"
	"strings"
	"time"
)

// Scan is strptime. It reads all of text by a format, and ignores any zone.
func Scan(format, text string) (t time.Time, ok bool) {
	format = strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%D", "%m/%d/%y", "%R", "%H:%M",
		"%e", "%d", "%B", "%b", "%h", "%b", "%A", "%a", "%n", " ", "%t", " ").Replace(format)
	fields := map[byte]int{'Y': 1900, 'm': 1, 'd': 1}
	for ok = true; ok && format != ""; format = format[1:] {
		switch c := format[0]; {
		case c == ' ':
			text = strings.TrimLeft(text, " \t\n")
		case c != '%' || len(format) == 1:
			text, ok = strings.CutPrefix(text, format[:1])
		default:
			format = format[1:]
			text, ok = scanField(fields, format[0], strings.TrimLeft(text, " "))
		}
	}
	if seconds, given := fields['s']; given {
		return time.Unix(int64(seconds), 0).UTC(), ok && text == ""
	}
	if year, given := fields['y']; given {
		fields['Y'] = fullYear(year)
	}
	if hour, given := fields['I']; given {
		fields['H'] = hour%12 + fields['p']
	}
	day := fields['d'] + max(fields['j']-1, 0)
	t = time.Date(fields['Y'], time.Month(fields['m']), day, fields['H'], fields['M'], fields['S'], 0, time.UTC)
	return t, ok && strings.TrimSpace(text) == ""
}

func scanField(fields map[byte]int, verb byte, text string) (rest string, ok bool) {
	length := 0
	for length < len(text) && isLetter(text[length]) {
		length++
	}
	word, rest := strings.ToLower(text[:length]), text[length:]
	switch verb {
	case '%':
		return strings.CutPrefix(text, "%")
	case 'a':
		_, ok = weekdayOf(word)
		return rest, ok
	case 'b':
		fields['m'] = monthOf(word)
		return rest, fields['m'] != 0
	case 'p':
		fields['p'], ok = lookup(" am=0 pm=12 ", word)
		return rest, ok
	case 'Z':
		return rest, true
	case 'z':
		return strings.TrimLeft(rest, "+-:0123456789"), word == "z" || strings.IndexAny(text, "+-") == 0
	}
	most, ok := lookup(" Y=9999 y=99 m=12 d=31 j=366 H=23 I=12 M=59 S=61 s=999999999999 ", string(rune(verb)))
	length = min(leadingDigits(text), len(strconv.Itoa(most)))
	n, err := strconv.Atoi(text[:length])
	fields[verb] = n
	return text[length:], ok && err == nil && n <= most
}

// fullYear reads a year of two digits as POSIX says: from 1969 to 2068.
func fullYear(year int) int { return 1969 + (year+31)%100 }
