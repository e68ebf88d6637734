package datetime

import (
	"testing"
	"time"
)

// Recorded cases of date cover the rest: they cannot fix the present.
func TestParseFromNow(t *testing.T) {
	wednesday := time.Date(2024, time.May, 1, 10, 20, 30, 0, time.UTC)
	for text, want := range map[string]string{
		"":               "2024-05-01 00:00:00",
		"now":            "2024-05-01 10:20:30",
		"yesterday":      "2024-04-30 10:20:30",
		"tomorrow 9am":   "2024-05-02 09:00:00",
		"2 hours ago":    "2024-05-01 08:20:30",
		"wednesday":      "2024-05-01 00:00:00",
		"next wednesday": "2024-05-08 00:00:00",
		"next friday":    "2024-05-03 00:00:00",
		"last monday":    "2024-04-29 00:00:00",
		"Dec 25":         "2024-12-25 00:00:00",
		"17:45 +0100":    "2024-05-01 16:45:00",
	} {
		if got, ok := Parse(text, wednesday); !ok || Format("%F %T", got) != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", text, got, ok, want)
		}
	}
}

func TestScan(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"%FT%TZ", "2024-05-01T10:20:30Z", "2024-05-01 10:20:30"},
		{"%a, %e %B %y %I:%M %p", "Wed,  1 May 24 12:05 AM", "2024-05-01 00:05:00"},
		{"%Y%j", "2024060", "2024-02-29 00:00:00"},
		{"%s", "86400", "1970-01-02 00:00:00"},
		{"%F", "2024-13-01", ""},
		{"%F", "2024-05-01 x", ""},
	} {
		if got, ok := Scan(c.format, c.text); ok != (c.want != "") || ok && Format("%F %T", got) != c.want {
			t.Errorf("Scan(%q, %q) = %v, %v; want %q", c.format, c.text, got, ok, c.want)
		}
	}
}
