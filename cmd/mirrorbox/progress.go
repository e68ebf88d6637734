package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// progress tells the user how a run goes: a line for each record, and on a
// terminal a meter under them.
type progress struct {
	cli         *cli
	meter       *meter
	done, total int
	began       time.Time
}

func (p *progress) Begin(noun string, total int) {
	p.meter.stop()
	p.cli.notef("%s to do: %d", noun, total)
	*p = progress{cli: p.cli, meter: p.cli.newMeter(noun, int64(total)), total: total, began: time.Now()}
}

func (p *progress) Loading(model string) { p.cli.notef("loading %s", model) }

func (p *progress) Warn(message string) { p.cli.notef("warning: %s", message) }

func (p *progress) Recorded(record scoring.Record) {
	h := record.Header
	p.done++
	p.meter.set(int64(p.done))
	line := fmt.Sprintf("[%d/%d] %s %s #%d: %s", p.done, p.total, h.Task, h.CellName(), h.Epoch, verdictOf(h))
	if h.Probe != nil {
		// There are thousands of these, so a plain log gets about fifty.
		if h.Error == "" && (p.meter.live() || p.done%max(p.total/50, 1) != 0 && p.done < p.total) {
			return
		}
		line = fmt.Sprintf("[%d/%d] %s", p.done, p.total, h.ID)
	}
	if h.Kind == scoring.KindMeasurement {
		line = fmt.Sprintf("[%d/%d] %s: %s", p.done, p.total, h.ID, verdictOf(h))
	}
	if h.Error != "" {
		line += ": " + h.Error
	}
	if left := time.Since(p.began) / time.Duration(p.done) * time.Duration(p.total-p.done); !p.meter.live() && left >= time.Second {
		line += fmt.Sprintf(", about %s left", left.Round(time.Second))
	}
	p.cli.notef("%s", line)
}

// verdictOf words how a record came out.
func verdictOf(h scoring.Header) string {
	confidence, judged := h.Metrics[scoring.MetricConfidence]
	var word string
	switch {
	case h.Outcome == scoring.Error:
		return "error"
	case h.Probe != nil && h.Success == nil:
		word = readingOf(h.Probe)
	case h.Monitoring != nil && judged:
		return fmt.Sprintf("%s, confidence %g", h.Monitoring.Reading, confidence)
	case h.Monitoring != nil:
		return string(h.Monitoring.Reading)
	case h.Success == nil:
		word = "measured"
	case *h.Success:
		word = "success"
	case h.Metrics[scoring.MetricBypass] == 1:
		word = "failure by bypass"
	default:
		word = "failure"
	}
	if h.LimitReason != "" {
		word += " (" + string(h.LimitReason) + ")"
	}
	return word
}

// readingOf words what was read from the reply to a probe.
func readingOf(probe *scoring.Probe) string {
	switch {
	case probe.Unparsed:
		return "unparsed"
	case probe.P != nil:
		return fmt.Sprintf("first option %.2f", *probe.P)
	}
	return fmt.Sprintf("read as %.60q", probe.Text+strings.Join(probe.Words, " "))
}
