package main

import (
	"strings"
	"testing"
	"time"

	"github.com/schollz/progressbar/v3"
)

func TestTheMeterStaysUnderNotes(t *testing.T) {
	var screen strings.Builder
	c := &cli{stderr: &screen}
	c.showing = &meter{cli: c, bar: progressbar.NewOptions(4, progressbar.OptionSetWriter(&screen), progressbar.OptionThrottle(time.Hour),
		progressbar.OptionSetDescription("episodes"), progressbar.OptionSetRenderBlankState(true))}
	c.notef("a note")
	if _, after, _ := strings.Cut(screen.String(), "a note\n"); !strings.Contains(after, "episodes") {
		t.Errorf("%q", screen.String())
	}
}
