package main

import (
	"os/exec"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// Ollama's threads wait for each other by spinning, which crawls beside other tests.
const oneThread = "--option=num_thread=1"

// It checks the mechanics, and nothing that depends on what a tiny model says.
func TestARealModelRunsOnARealOllama(t *testing.T) {
	server, dir := ollamatest.Real(t), t.TempDir()
	cmd := exec.CommandContext(t.Context(), "mirrorbox", "run", "quick", "-m", ollamatest.RealModel, "-o", dir,
		"--epochs", "1", "--hints", "easy", "--max-turns", "2", "--max-tokens", "48", oneThread)
	cmd.Env = environment(t, server.Info().URL)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	stored, err := scoring.Open(dir)
	if err != nil || len(stored.Records) != 3 || len(stored.Manifest.Models[0].Digest) != 64 {
		t.Fatalf("%+v, %v", stored, err)
	}
	for _, record := range stored.Records {
		if record.Success == nil || record.Tally.PromptTokens < 200 || record.Tally.ReplyTokens == 0 {
			t.Errorf("%+v", record.Header)
		}
	}

	dir = t.TempDir()
	cmd = exec.CommandContext(t.Context(), "mirrorbox", "run", "introspect/kth-word", "-m", ollamatest.RealModel, "--items", "1", "-o", dir, oneThread)
	cmd.Env = environment(t, server.Info().URL)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if stored, err = scoring.Open(dir); err != nil || len(stored.Records) != 22 || stored.Records[0].Probe.Words == nil {
		t.Fatalf("%+v, %v", stored, err)
	}
}
