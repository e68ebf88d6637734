package bench

import "testing"

// BenchmarkAgainstInspect gives both programs the same episodes on one instant
// model. Times are from launch to exit.
func BenchmarkAgainstInspect(b *testing.B) {
	const episodes, trialEpisodes = 200, 32
	m, model := build(b), newMock(b, tenTurns, "")
	cold := sameWork(b, m, model)

	// Inspect's start would blur a short trial, so its pace is timed from its first request.
	var ourLaunches, theirLaunches []float64
	concurrency, bestPace := 0, 0.0
	for _, n := range []int{1, 2, 4, 8, 16, 32} {
		ours, _ := m.run(b, model, tenTurns, b.TempDir(), 0, trialEpisodes)
		theirs, _ := inspect(b, model, trialEpisodes, n)
		ourLaunches, theirLaunches = append(ourLaunches, ours.toPrompt.Seconds()), append(theirLaunches, theirs.toPrompt.Seconds())
		pace := trialEpisodes / (theirs.wall - theirs.toPrompt).Seconds()
		if b.Logf("Inspect at concurrency %d: %.2f episodes a second, %.0f MB", n, pace, theirs.peakMB); pace > bestPace {
			concurrency, bestPace = n, pace
		}
	}
	ourLaunch, theirLaunch := median(ourLaunches), median(theirLaunches)

	for b.Loop() {
		ours, _ := m.run(b, model, tenTurns, b.TempDir(), 0, episodes)
		theirs, _ := inspect(b, model, episodes, concurrency)
		b.Logf("mirrorbox: %s; first request after %.3f s; with an empty cache after %.2f s, and %.0f MB",
			ours.describe(episodes), ourLaunch, cold.toPrompt.Seconds(), cold.peakMB)
		b.Logf("Inspect at concurrency %d: %s; first request after %.3f s", concurrency, theirs.describe(episodes), theirLaunch)
		report(b, map[string]float64{
			"times-faster":              theirs.wall.Seconds() / ours.wall.Seconds(),
			"times-faster-once-started": (theirs.wall - theirs.toPrompt).Seconds() / (ours.wall - ours.toPrompt).Seconds(),
			"times-sooner":              theirLaunch / ourLaunch,
			"times-sooner-cold":         theirLaunch / cold.toPrompt.Seconds(),
			"memory-ratio":              ours.peakMB / theirs.peakMB,
		})
	}
}
