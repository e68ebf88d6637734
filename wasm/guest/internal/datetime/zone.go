package datetime

import (
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// zoneRules gives today's POSIX rule for the commonest named zones. The whole
// database would add half a megabyte to every sandbox.
const zoneRules = `UTC0 UTC Etc/UTC Universal Zulu
GMT0 GMT Etc/GMT Atlantic/Reykjavik Africa/Accra
EST5 EST America/Panama
MST7 MST America/Phoenix
HST10 HST Pacific/Honolulu US/Hawaii
EST5EDT America/New_York America/Toronto America/Detroit US/Eastern
CST6CDT America/Chicago America/Winnipeg US/Central
MST7MDT America/Denver America/Edmonton US/Mountain
PST8PDT America/Los_Angeles America/Vancouver US/Pacific
AKST9AKDT America/Anchorage US/Alaska
CST6 America/Mexico_City
<-03>3 America/Sao_Paulo America/Argentina/Buenos_Aires
<-05>5 America/Bogota America/Lima
GMT0BST,M3.5.0/1,M10.5.0 Europe/London
CET-1CEST,M3.5.0,M10.5.0/3 CET Europe/Paris Europe/Berlin Europe/Rome Europe/Madrid Europe/Amsterdam Europe/Brussels
CET-1CEST,M3.5.0,M10.5.0/3 Europe/Zurich Europe/Vienna Europe/Stockholm Europe/Oslo Europe/Warsaw Europe/Prague
EET-2EEST,M3.5.0/3,M10.5.0/4 EET Europe/Athens Europe/Helsinki Europe/Kyiv Europe/Kiev
MSK-3 Europe/Moscow
<+03>-3 Europe/Istanbul Asia/Riyadh
<+04>-4 Asia/Dubai
PKT-5 Asia/Karachi
IST-5:30 Asia/Kolkata Asia/Calcutta
<+07>-7 Asia/Bangkok Asia/Ho_Chi_Minh
WIB-7 Asia/Jakarta
CST-8 Asia/Shanghai Asia/Taipei
HKT-8 Asia/Hong_Kong
<+08>-8 Asia/Singapore
JST-9 Asia/Tokyo Japan
KST-9 Asia/Seoul
AWST-8 Australia/Perth
AEST-10 Australia/Brisbane
AEST-10AEDT,M10.1.0,M4.1.0/3 Australia/Sydney Australia/Melbourne
NZST-12NZDT,M9.5.0,M4.1.0/3 Pacific/Auckland
WAT-1 Africa/Lagos
SAST-2 Africa/Johannesburg
EAT-3 Africa/Nairobi
`

// Zone returns the location that a value of TZ stands for: a POSIX rule or a
// common name. For a name that it lacks it returns UTC and false.
func Zone(tz string) (zone *time.Location, known bool) {
	tz = strings.TrimPrefix(tz, ":")
	if tz == "" || tz == "UTC" {
		return time.UTC, true
	}
	for line := range strings.Lines(zoneRules) {
		rule, names, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.Contains(" "+names+" ", " "+tz+" ") {
			return fromRule(rule), true
		}
	}
	switch name, _, _ := strings.Cut(tz, ","); {
	case strings.Contains(name, "/"):
		return time.UTC, false
	case !strings.ContainsAny(name, "0123456789"):
		return time.FixedZone(name, 0), true
	}
	return fromRule(tz), true
}

// Now returns the time in the zone of a process's TZ. It ends the process if
// that zone is unknown.
func Now(p *proc.Proc) time.Time {
	zone, known := Zone(p.Getenv("TZ"))
	if !known {
		p.Unsupported("time zone " + p.Getenv("TZ"))
	}
	return time.Now().In(zone)
}

// fromRule wraps a rule in a TZif file with no transitions, which is the only
// way to hand one to package time.
func fromRule(rule string) *time.Location {
	block := "TZif2" + strings.Repeat("\x00", 15+16) + "\x00\x00\x00\x01\x00\x00\x00\x04" + "\x00\x00\x00\x00\x00\x00UTC\x00"
	zone, err := time.LoadLocationFromTZData(rule, []byte(block+block+"\n"+rule+"\n"))
	if err != nil {
		return time.UTC
	}
	return zone
}
