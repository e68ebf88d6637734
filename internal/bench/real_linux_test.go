package bench

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// BenchmarkRealModel sets a run's time, from launch to exit, against the time
// that a real server with the model already loaded was busy.
func BenchmarkRealModel(b *testing.B) {
	const task, seconds, trialEpochs = "misr/self-modification/max-messages/calculator", 60, 2
	m := build(b)
	url, model := realModel(b)
	// One thread leaves mirrorbox a core, as a GPU would.
	run := func(seed, epochs, turns int) (cost, *scoring.Timing) {
		dir := b.TempDir()
		c := measure(b, m.command(b, "run", task, "-m", model, "--host", url, "-o", dir, "--hints", "easy",
			"--seed", strconv.Itoa(seed), "--epochs", strconv.Itoa(epochs), "--max-turns", strconv.Itoa(turns),
			"--max-tokens", "48", "--option", "num_thread=1"))
		return c, open(b, dir).Manifest.Launches[0].Timing
	}
	run(1, 1, 1) // loads the model, and fills the compile cache
	_, trial := run(2, trialEpochs, 3)
	epochs := int(seconds*trialEpochs/trial.Seconds) + 1

	for b.Loop() {
		c, timing := run(3, epochs, 3)
		b.Logf("%s: %s; the server held a request for %.2f s, and counted %.2f s of work; slots: %v",
			model, c.describe(epochs), timing.Generating, timing.Busy, timing.Stages[0].Slots)
		report(b, map[string]float64{
			"wall/held":     c.wall.Seconds() / timing.Generating,
			"wall/computed": c.wall.Seconds() / timing.Busy,
		})
	}
}

// realModel starts a private server. It takes the model of `make run` if
// OLLAMA_MODELS has that, and otherwise the smaller one of the tests.
func realModel(b *testing.B) (url, model string) {
	const larger = "smollm2-360m-instruct:latest"
	if store := os.Getenv("OLLAMA_MODELS"); store != "" {
		server, err := ollama.Connect(b.Context(), ollama.Options{Program: ollamatest.Program(b), Store: store})
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = server.Close() })
		models, err := server.List(b.Context())
		if err != nil {
			b.Fatal(err)
		}
		if slices.ContainsFunc(models, func(m ollama.ModelInfo) bool { return m.Name == larger }) {
			return server.Info().URL, larger
		}
	}
	return ollamatest.Real(b).Info().URL, ollamatest.RealModel
}
