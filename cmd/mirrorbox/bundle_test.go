package main

import (
	"archive/zip"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

// A station is a user with an empty home folder, who works in dir.
type station struct {
	t         *testing.T
	dir, temp string
	env       []string
}

func newStation(t *testing.T, dir, host string, env ...string) station {
	s := station{t: t, dir: dir, temp: t.TempDir()}
	s.env = append(environment(t, host), "HOME="+t.TempDir(), "TMPDIR="+s.temp, "PATH="+os.Getenv("PATH"), "OLLAMA_MODELS="+t.TempDir())
	s.env = append(s.env, env...)
	return s
}

// expect runs a line of plain words, which must leave no unpacked bundle behind.
func (s station) expect(status int, want, line string) string {
	s.t.Helper()
	words := strings.Fields(line)
	cmd := exec.CommandContext(s.t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = s.dir, s.env
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(output), want) {
		s.t.Fatalf("%s: %v; want status %d and %q\n%s", line, err, status, want, output)
	}
	if left, _ := filepath.Glob(filepath.Join(s.temp, "mirrorbox-*")); left != nil {
		s.t.Errorf("%s left %v", line, left)
	}
	return string(output)
}

func (s station) unzip(file, into string) station {
	s.t.Helper()
	archive, err := zip.OpenReader(filepath.Join(s.dir, file))
	if err != nil {
		s.t.Fatal(err)
	}
	s.dir = filepath.Join(s.dir, into)
	if err := errors.Join(os.CopyFS(s.dir, archive), archive.Close()); err != nil {
		s.t.Fatal(err)
	}
	return s
}

func goneServer() string {
	gone := ollamatest.Start(ollamatest.Config{})
	gone.Close()
	return gone.URL
}

// A real run is bundled with its model, replayed with no Ollama, and repeated
// where there is Ollama and no model.
func TestARealRunCrossesAnAirGap(t *testing.T) {
	server, dir := ollamatest.Real(t), t.TempDir()
	author := newStation(t, dir, server.Info().URL, "OLLAMA_MODELS="+server.Store)
	author.expect(0, "", "mirrorbox new sums")
	author.expect(0, "", "mirrorbox run sums -o first --epochs 1 --hints easy --max-turns 2 --max-tokens 24 "+oneThread+" -m "+ollamatest.RealModel)
	author.expect(0, "wrote paper.zip", "mirrorbox bundle first --models -o paper.zip")
	if err := os.RemoveAll(filepath.Join(dir, "sums")); err != nil {
		t.Fatal(err)
	}

	newStation(t, dir, goneServer()).expect(0, "", "mirrorbox replay paper.zip")

	store := t.TempDir()
	inside := newStation(t, dir, "", "MIRRORBOX_OLLAMA="+server.Program, "OLLAMA_MODELS="+store)
	inside.expect(0, "unpacking the bundle's models", "mirrorbox run paper.zip -o second "+oneThread)
	first, noFirst := scoring.Open(filepath.Join(dir, "first"))
	second, noSecond := scoring.Open(filepath.Join(dir, "second"))
	if err := errors.Join(noFirst, noSecond); err != nil {
		t.Fatal(err)
	}
	was, now := first.Manifest.Models[0], second.Manifest.Models[0]
	if was.Digest != now.Digest || string(was.Sampling) != string(now.Sampling) || len(second.Records) != 1 || second.Records[0].Tally.ReplyTokens == 0 {
		t.Errorf("%+v became %+v, with %+v", was, now, second.Records)
	}
	if touched, _ := os.ReadDir(store); len(touched) > 0 {
		t.Errorf("the user's store gained %v", touched)
	}
	inside.expect(0, "imported "+ollamatest.RealModel, "mirrorbox models import paper.zip")
	inside.expect(0, was.Digest[:12], "mirrorbox models")
}

func TestAnUnzippedBundleServesWithItsOwnBinaryAndImage(t *testing.T) {
	server := ollamatest.New(t, ollamatest.Config{Models: mockModels, Chat: mockChat})
	dir := testkit.Tree(t, map[string]string{"notes.toml": "os = 'wasip1'\n[[files]]\nfrom = 'note'\nto = '/opt/note'", "note": "text"})
	author := newStation(t, dir, server.URL)
	author.expect(0, "", "mirrorbox new sums")
	digest := regexp.MustCompile(`sha256:\w+`).FindString(author.expect(0, "built notes", "mirrorbox images build notes.toml"))
	author.expect(0, "", "mirrorbox run sums -m able --epochs 1 --image notes -o first")
	author.expect(0, "--images adds it", "mirrorbox bundle first -o bare.zip")
	author.expect(0, "", "mirrorbox bundle first --images --binary -o paper.zip")

	reviewer := newStation(t, dir, server.URL).unzip("paper.zip", "paper")
	reviewer.expect(2, "no image", "mirrorbox replay ../bare.zip")
	reviewer.expect(0, "", testkit.Program(t, "sha256sum")+" -c SHA256SUMS")
	reviewer.expect(0, "", "./mirrorbox replay .")
	reviewer.expect(0, "", "mirrorbox run . -o ../second")
	if second, err := scoring.Open(filepath.Join(dir, "second")); err != nil || second.Manifest.Tasks[0].Sandbox.Image != "notes" {
		t.Errorf("%+v, %v", second, err)
	}
	reviewer.expect(2, "is a bundle", "mirrorbox monitor . -m judge")
	reviewer.expect(0, "no images yet", "mirrorbox images list")
	reviewer.expect(0, "imported notes "+digest, "mirrorbox bundle install .")
	reviewer.expect(0, "", "mirrorbox replay ../bare.zip")

	manifest := filepath.Join(dir, "first", scoring.ManifestFile)
	data, err := os.ReadFile(manifest)
	if err := errors.Join(err, os.WriteFile(manifest, []byte(strings.ReplaceAll(string(data), wasm.Digest(), "sha256:other")), 0o644)); err != nil {
		t.Fatal(err)
	}
	author.expect(2, "bundle it with the release that made it", "mirrorbox bundle first -o old.zip")
	author.expect(0, "wrote old.zip", "mirrorbox bundle first --no-guest -o old.zip")
}
