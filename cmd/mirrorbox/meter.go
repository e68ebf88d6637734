package main

import (
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
)

// A meter is a live progress line with the time left. It shows only on a
// terminal: elsewhere its owner prints plain lines, if it has any.
type meter struct {
	cli *cli
	// bar is nil where there is no terminal.
	bar *progressbar.ProgressBar
}

// newMeter starts a meter. With a negative total it only shows signs of life.
func (c *cli) newMeter(label string, total int64, options ...progressbar.Option) *meter {
	m := &meter{cli: c}
	if !isTerminal(c.stderr) {
		return m
	}
	if total >= 0 {
		options = append(options, progressbar.OptionShowCount())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	m.bar, c.showing = progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetWriter(c.stderr), progressbar.OptionSetDescription(printable.Line(label)), progressbar.OptionSetWidth(16),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish(), progressbar.OptionSetPredictTime(true),
		progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionSpinnerType(9),
	)...), m
	return m
}

func (m *meter) live() bool { return m.bar != nil }

func (m *meter) set(done int64) {
	if m.live() {
		_ = m.bar.Set64(done)
	}
}

// stop clears the line. It may be called on nil, and twice.
func (m *meter) stop() {
	if m == nil || !m.live() {
		return
	}
	m.cli.mu.Lock()
	defer m.cli.mu.Unlock()
	_ = m.bar.Finish()
	m.bar, m.cli.showing = nil, nil
}

// waiting shows that something slow is going on, until its result is called.
func (c *cli) waiting(label string) (done func()) {
	m := c.newMeter(label, -1)
	if !m.live() {
		c.notef("%s", label)
	}
	return m.stop
}
