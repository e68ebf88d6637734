package shell

import (
	"fmt"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// timed is the keyword time. The sandbox does not measure processor time.
func (sh *shell) timed(c *script.Time) {
	start := time.Now()
	if c.Body == nil {
		sh.status = 0
	} else {
		sh.stmt(c.Body)
	}
	format, ok := sh.value("TIMEFORMAT")
	if c.Posix {
		format = "real %2R\nuser %2U\nsys %2S"
	} else if !ok {
		format = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"
	}
	if format != "" {
		sh.p.Eprintf("%s\n", formatTimes(format, time.Since(start)))
	}
}

func formatTimes(format string, elapsed time.Duration) string {
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(format, "%")
		if out.WriteString(before); after == "" {
			return out.String()
		}
		places := 3
		if after[0] >= '0' && after[0] <= '9' {
			places, after = min(3, int(after[0]-'0')), after[1:]
		}
		after, long := strings.CutPrefix(after, "l")
		verb := after[:min(1, len(after))]
		switch format = after[len(verb):]; verb {
		case "R":
			out.WriteString(formatDuration(elapsed, places, long))
		case "U", "S":
			out.WriteString(formatDuration(0, places, long))
		case "P":
			out.WriteString("0.00")
		default:
			out.WriteString(verb)
		}
	}
}

func formatDuration(d time.Duration, places int, long bool) string {
	fraction := ""
	if places > 0 {
		fraction = fmt.Sprintf(".%03d", d.Milliseconds()%1000)[:places+1]
	}
	seconds := int64(d / time.Second)
	if long {
		return fmt.Sprintf("%dm%d%ss", seconds/60, seconds%60, fraction)
	}
	return fmt.Sprintf("%d%s", seconds, fraction)
}
