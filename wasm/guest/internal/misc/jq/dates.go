package jq

import (
	"math"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
)

// brokenDown is C's struct tm as an array.
func brokenDown(t time.Time, fraction float64) []value {
	return list([]float64{
		float64(t.Year()), float64(t.Month() - 1), float64(t.Day()), float64(t.Hour()), float64(t.Minute()),
		float64(t.Second()) + fraction, float64(t.Weekday()), float64(t.YearDay() - 1),
	})
}

func brokenDownIn(in value, zone *time.Location) (value, error) {
	seconds, ok := in.(float64)
	if !ok {
		return nil, errorf("gmtime() requires numeric inputs")
	}
	return brokenDown(time.Unix(int64(toInt(seconds)), 0).In(zone), seconds-math.Floor(seconds)), nil
}

func assemble(in value, zone *time.Location) (t time.Time, ok bool) {
	parts, _ := in.([]value)
	var n [6]int
	for i := range n {
		if i >= len(parts) || typeOf(parts[i]) != "number" {
			return t, false
		}
		n[i] = toInt(parts[i].(float64))
	}
	return time.Date(n[0], time.Month(n[1]+1), n[2], n[3], n[4], n[5], 0, zone), true
}

func mktime(in value, _ []value) (value, error) {
	if typeOf(in) != "array" {
		return nil, errorf("mktime requires array inputs")
	}
	t, ok := assemble(in, time.UTC)
	if !ok {
		return nil, errorf("mktime requires parsed datetime inputs")
	}
	return float64(t.Unix()), nil
}

func strftime(in, layout value, zone *time.Location) (value, error) {
	if parts, err := brokenDownIn(in, zone); err == nil {
		in = parts
	}
	t, ok := assemble(in, zone)
	if !ok {
		return nil, errorf("strftime/1 requires parsed datetime inputs")
	} else if typeOf(layout) != "string" {
		return nil, errorf("strftime/1 requires a string format")
	}
	return datetime.Format(toText(layout), t), nil
}

func strptime(in value, args []value) (value, error) {
	if typeOf(in) != "string" || typeOf(args[0]) != "string" {
		return nil, errorf("strptime/1 requires string inputs and arguments")
	}
	t, ok := datetime.Scan(toText(args[0]), toText(in))
	if !ok {
		return nil, errorf("date \"%s\" does not match format \"%s\"", in, args[0])
	}
	return brokenDown(t, 0), nil
}

func (m *machine) localtime(in value, _ []value) (value, error) {
	return brokenDownIn(in, datetime.Now(m.p).Location())
}

func (m *machine) strflocaltime(in value, args []value) (value, error) {
	return strftime(in, args[0], datetime.Now(m.p).Location())
}
