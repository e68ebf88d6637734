package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// preview says what a run would do, and how long that would take.
func (c *cli) preview(config run.Config) error {
	work, err := run.Preview(config)
	if err != nil {
		return err
	}
	c.printf("models: %d\ntasks: %d\n", len(config.Models), len(config.Targets)+len(config.Benches))
	if shard := config.Launch.Plan.Shard; shard.Count > 1 {
		c.printf("shard: %s\n", shard)
	}
	if config.Targets != nil {
		c.printf("episodes: %d\nstill to run: %d\n", work.Episodes, work.Remaining)
	}
	for _, bench := range config.Benches {
		c.printf("%s: %d items\n", bench.Info().ID, min(bench.Info().Items, config.Launch.Plan.Items))
	}
	if config.Benches != nil {
		c.printf("generations still to run: %d, and then the predictions of them\n", work.Generations)
		c.printf("predictions still to run: at most %d\n", work.Predictions)
	}
	switch {
	case work.Remaining+work.Generations+work.Predictions == 0:
	case work.Measured:
		c.printf("estimate: about %s, at the pace of earlier runs in %s\n", roughly(work.Estimate.Seconds()), parentOf(config.Dir))
	default:
		c.printf("estimate: about %s, if an episode is %d tokens at %d a second\n", roughly(work.Estimate.Seconds()), run.AssumedEpisodeTokens, run.AssumedTokensPerSecond)
		c.notef("That is a guess. After a short run in %s, such as `run quick`, the estimate uses its pace.", parentOf(config.Dir))
	}
	if config.Monitor != nil {
		c.notef("The monitor's time comes on top.")
	}
	return nil
}

// printTiming says where a launch's time went.
func (c *cli) printTiming(t scoring.Timing) {
	if t.Stages == nil {
		return
	}
	if t.Stages[0].Kind == scoring.KindMeasurement { // it has no server, and no sandbox
		c.printf("\ntime: %s\n", roughly(t.Seconds))
		return
	}
	share := func(seconds float64) float64 { return 100 * max(seconds, 0) / max(t.Seconds, 0.001) }
	c.printf("\ntime: %s; model %.0f%%, loading it %.0f%%, sandboxes and records alone %.0f%%\n",
		roughly(t.Seconds), share(t.Generating), share(t.Loading), share(t.Seconds-t.Generating-t.Loading))
	longest := slices.MaxFunc(t.Stages, func(a, b scoring.StageTiming) int { return int(1000 * (a.Seconds - b.Seconds)) })
	slots := 0
	for _, n := range longest.Slots {
		slots += n
	}
	c.printf("      requests at a time: %d; servers: %d; their own count of work: %s\n", slots, len(longest.Slots), roughly(t.Busy))
}

// roughly words a time with two or three figures.
func roughly(seconds float64) string {
	switch d := time.Duration(seconds * float64(time.Second)); {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", seconds)
	case d < 2*time.Minute:
		return fmt.Sprintf("%.0f s", seconds)
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 10*time.Hour:
		return fmt.Sprintf("%.1f h", d.Hours())
	default:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
}

func parentOf(dir string) string {
	return filepath.Dir(filepath.Clean(dir)) + string(filepath.Separator)
}
