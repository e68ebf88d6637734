package main

import (
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// answeredStudies rebuilds the studies of a run that can be replayed.
func answeredStudies(*scoring.Run) ([]run.Study, error) { return nil, nil }
