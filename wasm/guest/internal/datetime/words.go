package datetime

import (
	"strconv"
	"strings"
	"time"
)

// A token is a number, a word in lower case, or a punctuation mark.
type token struct {
	// word is "" for a number.
	word string
	// sign is 0 for a number written without one.
	sign, value, digits, nanos int
	fractional                 bool
}

func (t token) isNumber() bool   { return t.digits > 0 }
func (t token) isUnsigned() bool { return t.digits > 0 && t.sign == 0 }
func (t token) isSigned() bool   { return t.sign != 0 }

func (t token) signed(n int) int {
	if t.sign < 0 {
		return -n
	}
	return n
}

func tokenize(s string) (tokens []token, ok bool) {
	sign := 0
	for s != "" {
		n := 1
		switch c := s[0]; {
		case c == ' ' || c == '\t' || c == '\n' || c == '\r':
			s = s[1:]
			continue
		case c == '+' || c == '-':
			sign, s = ','-int(c), s[1:]
			continue
		case c == '(':
			_, s, _ = strings.Cut(s, ")")
			continue
		case isDigit(c):
			n = leadingDigits(s)
			value, err := strconv.Atoi(s[:n])
			if err != nil {
				return nil, false
			}
			t := token{sign: sign, value: value, digits: n}
			if n+1 < len(s) && (s[n] == '.' || s[n] == ',') && isDigit(s[n+1]) {
				fraction := s[n+1 : n+1+leadingDigits(s[n+1:])]
				t.nanos, _ = strconv.Atoi((fraction + "00000000")[:9])
				t.fractional, n = true, n+1+len(fraction)
			}
			tokens = append(tokens, t)
		case isLetter(c):
			for n < len(s) && (isLetter(s[n]) || s[n] == '.') {
				n++
			}
			tokens = append(tokens, token{word: strings.ReplaceAll(strings.ToLower(s[:n]), ".", "")})
		default:
			tokens = append(tokens, token{word: s[:1]})
		}
		sign, s = 0, s[n:]
	}
	return tokens, true
}

func leadingDigits(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }

func abbreviates(word, name string) bool {
	return strings.EqualFold(word, name) || strings.EqualFold(word, name[:3])
}

// monthOf returns 0 for a word that is no month.
func monthOf(word string) int {
	for m := time.January; m <= time.December; m++ {
		if abbreviates(word, m.String()) || word == "sept" && m == time.September {
			return int(m)
		}
	}
	return 0
}

func weekdayOf(word string) (day int, ok bool) {
	if word == "tues" || word == "wednes" || word == "thur" || word == "thurs" {
		word = word[:3]
	}
	for d := time.Sunday; d <= time.Saturday; d++ {
		if abbreviates(word, d.String()) {
			return int(d), true
		}
	}
	return 0, false
}

// lookup finds a word in a table of the form " word=number word=number ".
func lookup(table, word string) (int, bool) {
	_, rest, found := strings.Cut(table, " "+word+"=")
	digits, _, _ := strings.Cut(rest, " ")
	n, _ := strconv.Atoi(digits)
	return n, found
}

const (
	ordinals = " last=-1 this=0 next=1 first=1 third=3 fourth=4 fifth=5 sixth=6 seventh=7 eighth=8 ninth=9" +
		" tenth=10 eleventh=11 twelfth=12 "
	dayShifts = " yesterday=-1 today=0 now=0 tomorrow=1 "
	// zoneMinutes are east of Greenwich.
	zoneMinutes = " z=0 ut=0 utc=0 gmt=0 wet=0 west=60 bst=60 cet=60 cest=120 met=60 mest=120 eet=120 eest=180" +
		" sast=120 eat=180 msk=180 ist=330 sgt=480 kst=540 jst=540 nzst=720 nzdt=780 brt=-180 nst=-210 ndt=-150" +
		" ast=-240 adt=-180 est=-300 edt=-240 cst=-360 cdt=-300 mst=-420 mdt=-360 pst=-480 pdt=-420 akst=-540" +
		" akdt=-480 hst=-600 "
)

// A span is a relative time.
type span struct{ months, days, seconds int }

func unitOf(word string) (unit span, ok bool) {
	switch strings.TrimSuffix(word, "s") {
	case "year":
		unit.months = 12
	case "month":
		unit.months = 1
	case "fortnight":
		unit.days = 14
	case "week":
		unit.days = 7
	case "day":
		unit.days = 1
	case "hour":
		unit.seconds = 3600
	case "minute", "min":
		unit.seconds = 60
	case "second", "sec":
		unit.seconds = 1
	}
	return unit, unit != span{}
}
