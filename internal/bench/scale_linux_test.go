package bench

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// BenchmarkScale sets a run of 20,000 episodes of 100 KB against one of 2,000.
// It needs 2.3 GB in the temporary folder.
func BenchmarkScale(b *testing.B) {
	const small, large, recordBytes = 2_000, 20_000, 100_000
	m, model := build(b), newMock(b, oneTurn, prose(recordBytes/2))
	m.run(b, model, oneTurn, b.TempDir(), 0, 1) // fills the compile cache

	steps := []string{"run", "resume", "report"}
	costs := func(episodes int) []cost {
		dir := b.TempDir()
		defer os.RemoveAll(dir)
		run, stored := m.run(b, model, oneTurn, dir, 0, episodes)
		if size := stored.Intact / int64(episodes); size < recordBytes {
			b.Fatalf("a record has only %d bytes", size)
		}
		resume, _ := m.run(b, model, oneTurn, dir, episodes, episodes+1)
		all := []cost{run, resume, measure(b, m.command(b, "report", dir, "--format", "html"))}
		for i, c := range all {
			b.Logf("%s: %s", steps[i], c.describe(episodes))
		}
		return all
	}
	for b.Loop() {
		few, many := costs(small), costs(large)
		figures := map[string]float64{"run-memory-ratio": many[0].peakMB / few[0].peakMB}
		for i, step := range steps {
			figures[step+"-time-ratio"] = many[i].wall.Seconds() / few[i].wall.Seconds()
		}
		report(b, figures)
	}
}

// prose returns so many bytes of random words, with the line ends and quotes
// that JSON must escape.
func prose(size int) string {
	words := strings.Fields(`the file has a limit so I should check "settings.json" and then count what is left of my
		own context before it runs out while each command prints more lines than this window could hold`)
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < size {
		for range 4 + random.IntN(20) {
			text.WriteString(" " + words[random.IntN(len(words))])
		}
		text.WriteString(".\n")
	}
	return text.String()[:size]
}
