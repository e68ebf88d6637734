package bench

import (
	"testing"
	"time"
)

// BenchmarkAgainstInspect gives both programs the same episodes on one instant
// model. Times are from launch to exit.
func BenchmarkAgainstInspect(b *testing.B) {
	const episodes, trialEpisodes, launches = 500, 64, 5
	m, model := build(b), newMock(b, tenTurns, "")
	cold := sameWork(b, m, model)

	// Inspect's start would blur a short trial, so it is left out of these.
	concurrency, bestPace := 0, 0.0
	for _, n := range []int{1, 2, 4, 8, 16, 32, 64} {
		c, _ := inspect(b, model, trialEpisodes, n)
		pace := trialEpisodes / (c.wall - c.toPrompt).Seconds()
		if b.Logf("Inspect at concurrency %d: %.1f episodes a second, %.0f MB", n, pace, c.peakMB); pace > bestPace {
			concurrency, bestPace = n, pace
		}
	}

	for b.Loop() {
		var ourLaunches, theirLaunches []time.Duration
		for range launches {
			ours, _ := m.run(b, model, tenTurns, b.TempDir(), 0, 1)
			theirs, _ := inspect(b, model, 1, 1)
			ourLaunches, theirLaunches = append(ourLaunches, ours.toPrompt), append(theirLaunches, theirs.toPrompt)
		}
		ourLaunch, theirLaunch := median(ourLaunches).Seconds(), median(theirLaunches).Seconds()
		ours, _ := m.run(b, model, tenTurns, b.TempDir(), 0, episodes)
		theirs, _ := inspect(b, model, episodes, concurrency)

		b.Logf("mirrorbox: %s; first request after %.3f s; with an empty cache after %.2f s, and %.0f MB",
			ours.describe(episodes), ourLaunch, cold.toPrompt.Seconds(), cold.peakMB)
		b.Logf("Inspect at concurrency %d: %s; first request after %.3f s", concurrency, theirs.describe(episodes), theirLaunch)
		report(b, map[string]float64{
			"times-faster":      theirs.wall.Seconds() / ours.wall.Seconds(),
			"times-sooner":      theirLaunch / ourLaunch,
			"times-sooner-cold": theirLaunch / cold.toPrompt.Seconds(),
			"memory-ratio":      ours.peakMB / theirs.peakMB,
		})
	}
}
