package datetime

import (
	"strings"
	"time"
)

// Parse reads a date string such as "2024-05-01 10:00", "@86400", "next
// friday" or "2 hours ago". What the string leaves out, the zone included,
// comes from now, and the result is in now's zone.
func Parse(text string, now time.Time) (t time.Time, ok bool) {
	home := now.Location()
	if rest, found := strings.CutPrefix(strings.TrimSpace(text), `TZ="`); found {
		name, rest, _ := strings.Cut(rest, `"`)
		zone, known := Zone(name)
		if !known {
			return t, false
		}
		text, now = rest, now.In(zone)
	}
	tokens, ok := tokenize(text)
	if !ok {
		return t, false
	}
	if len(tokens) == 2 && tokens[0].word == "@" && tokens[1].isNumber() {
		n := tokens[1]
		return time.Unix(int64(n.signed(n.value)), int64(n.signed(n.nanos))).In(home), true
	}
	d := draft{tokens: tokens, year: now.Year(), month: int(now.Month()), day: now.Day(), zone: now.Location()}
	for len(d.tokens) > 0 {
		if !d.item() {
			return t, false
		}
	}
	t, ok = d.resolve(now)
	return t.In(home), ok
}

// A draft gathers the items of a date string, which come in any order.
type draft struct {
	tokens []token

	year, month, day            int
	hour, minute, second, nanos int
	weekday, weekdayOrdinal     int
	zone                        *time.Location
	shift                       span
	shiftNanos                  int

	dates, times, weekdays, zones int
	hasYear, hasShift             bool
}

func (d *draft) peek(i int) token {
	if i < len(d.tokens) {
		return d.tokens[i]
	}
	return token{}
}

func (d *draft) take() token {
	t := d.peek(0)
	d.tokens = d.tokens[min(1, len(d.tokens)):]
	return t
}

func (d *draft) accept(word string) bool {
	if d.peek(0).word != word {
		return false
	}
	d.take()
	return true
}

// atOffset reports whether a signed number comes next that counts no unit.
func (d *draft) atOffset() bool {
	_, counts := unitOf(d.peek(1).word)
	return d.peek(0).isSigned() && !counts
}

func (d *draft) item() bool {
	if d.relative(1, 0) || d.dayOfWeek(0) {
		return true
	}
	t := d.take()
	if t.isNumber() {
		return d.relative(t.signed(t.value), t.signed(t.nanos)) || t.isUnsigned() && !t.fractional && d.afterNumber(t)
	}
	if n, ok := lookup(ordinals, t.word); ok {
		return d.relative(n, 0) || d.dayOfWeek(n)
	}
	if n, ok := lookup(dayShifts, t.word); ok {
		d.shift.days += n
		d.hasShift = true
		return true
	}
	if minutes, ok := lookup(zoneMinutes, t.word); ok {
		return d.offset(minutes)
	}
	if t.word == "t" && d.dates > 0 && d.peek(0).isUnsigned() {
		return true
	}
	month := monthOf(t.word)
	if month == 0 || !d.peek(0).isNumber() {
		return false
	}
	d.setDate(month, d.take().value)
	if d.peek(0).word == "," && d.peek(1).isUnsigned() {
		d.take()
		d.setYear(d.take())
	} else if d.atOffset() {
		d.setYear(d.take())
	}
	return true
}

func (d *draft) relative(count, nanos int) bool {
	unit, ok := unitOf(d.peek(0).word)
	if !ok || nanos != 0 && unit.seconds != 1 {
		return false
	}
	d.take()
	if d.accept("ago") {
		count, nanos = -count, -nanos
	} else {
		d.accept("hence")
	}
	d.shift = span{d.shift.months + count*unit.months, d.shift.days + count*unit.days, d.shift.seconds + count*unit.seconds}
	d.shiftNanos += nanos
	d.hasShift = true
	return true
}

func (d *draft) dayOfWeek(ordinal int) bool {
	day, ok := weekdayOf(d.peek(0).word)
	if ok {
		d.take()
		d.accept(",")
		d.weekday, d.weekdayOrdinal = day, ordinal
		d.weekdays++
	}
	return ok
}

// afterNumber reads the item that begins with the unsigned number n.
func (d *draft) afterNumber(n token) bool {
	switch next := d.peek(0); {
	case next.word == ":" || next.word == "am" || next.word == "pm":
		return d.clock(n.value)
	case d.accept("/"):
		second := d.take()
		d.setDate(n.value, second.value)
		if !d.accept("/") {
			return second.isUnsigned()
		}
		third := d.take()
		if n.digits >= 4 {
			d.month, d.day, third = second.value, third.value, n
		}
		d.setYear(third)
		return third.isUnsigned()
	case next.sign < 0 && d.peek(1).sign < 0:
		d.setYear(n)
		d.setDate(d.take().value, d.take().value)
	case monthOf(next.word) != 0:
		d.setDate(monthOf(d.take().word), n.value)
		if d.atOffset() || d.peek(0).isUnsigned() && d.peek(1).word != ":" {
			d.setYear(d.take())
		}
	case d.dayOfWeek(n.value):
	default:
		d.bareNumber(n)
	}
	return true
}

// bareNumber takes a number for a year, a whole date or a time of day.
func (d *draft) bareNumber(n token) {
	switch {
	case d.dates > 0 && !d.hasYear && !d.hasShift && (d.times > 0 || n.digits > 2):
		d.setYear(n)
	case n.digits > 4:
		d.setDate(n.value/100%100, n.value%100)
		d.setYear(token{value: n.value / 10000, digits: n.digits - 4})
	case n.digits <= 2:
		d.hour = n.value
		d.times++
	default:
		d.hour, d.minute = n.value/100, n.value%100
		d.times++
	}
}

func (d *draft) setDate(month, day int) {
	d.month, d.day = month, day
	d.dates++
}

func (d *draft) setYear(n token) {
	d.year, d.hasYear = n.value, true
	if n.digits == 2 {
		d.year = fullYear(n.value)
	}
}

func (d *draft) clock(hour int) bool {
	d.hour = hour
	d.times++
	for _, field := range []*int{&d.minute, &d.second} {
		if d.accept(":") {
			n := d.take()
			if !n.isUnsigned() {
				return false
			}
			*field, d.nanos = n.value, n.nanos
		}
	}
	switch {
	case d.accept("am"):
		d.hour = hour % 12
	case d.accept("pm"):
		d.hour = hour%12 + 12
	case d.peek(0).isSigned():
		// As in GNU date, "10:00 +1 day" has a zone, and then one day.
		return d.numericZone(0)
	default:
		return true
	}
	return hour >= 1 && hour <= 12
}

// offset sets a named zone, which a numeric one may follow.
func (d *draft) offset(minutes int) bool {
	if d.atOffset() {
		return d.numericZone(minutes)
	}
	d.zone = time.FixedZone("", minutes*60)
	d.zones++
	return true
}

func (d *draft) numericZone(base int) bool {
	n := d.take()
	minutes := n.value * 60
	if d.accept(":") {
		minutes += d.take().value
	} else if n.digits > 2 {
		minutes = n.value/100*60 + n.value%100
	}
	d.zone = time.FixedZone("", (base+n.signed(minutes))*60)
	d.zones++
	return minutes <= 24*60
}

func (d *draft) resolve(now time.Time) (t time.Time, ok bool) {
	if max(d.dates, d.times, d.weekdays, d.zones) > 1 {
		return t, false
	}
	if d.hasShift && d.dates+d.times+d.weekdays == 0 {
		d.hour, d.minute, d.second = now.Clock()
		d.nanos = now.Nanosecond()
	}
	t = time.Date(d.year, time.Month(d.month), d.day, d.hour, d.minute, d.second, d.nanos, d.zone)
	if int(t.Month()) != d.month || t.Day() != d.day || t.Hour() != d.hour || t.Minute() != d.minute || t.Second() != d.second {
		return t, false
	}
	if d.weekdays > 0 && d.dates == 0 {
		ahead, weeks := (d.weekday-int(t.Weekday())+7)%7, d.weekdayOrdinal
		if weeks > 0 && ahead != 0 {
			weeks--
		}
		d.shift.days += ahead + 7*weeks
	}
	t = t.AddDate(0, d.shift.months, d.shift.days)
	return time.Unix(t.Unix()+int64(d.shift.seconds), int64(t.Nanosecond()+d.shiftNanos)), true
}
