package main

import (
	"context"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// openRun opens the run in a folder.
func (c *cli) openRun(_ context.Context, path string) (*scoring.Run, error) {
	return scoring.Open(path)
}

// runtimesFor returns the runtimes for the run that openRun opened at path.
// The caller sets their flags, and closes them.
func (c *cli) runtimesFor(_ string) *runtimes {
	return &runtimes{name: "wasm"}
}
