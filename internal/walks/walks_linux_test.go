package walks_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// tiny leaves a model no room to succeed, so nothing here depends on what it says.
// Ollama's threads wait for each other by spinning, which crawls beside other tests.
const tiny = " --epochs 1 --hints hard --max-turns 1 --max-tokens 8 --parallel 1 --option num_thread=1"

// realParts returns an ollama that any user can run, and the test model's store.
func realParts(t *testing.T) (program, store string) {
	t.Helper()
	server := ollamatest.Real(t)
	check(t, server.Close())
	program, err := filepath.EvalSymlinks(server.Program)
	check(t, err)
	if os.Geteuid() != 0 || anyoneCanUse(program) {
		return program, server.Store
	}
	// It finds its libraries in ../lib.
	prefix, err := os.MkdirTemp(scratch, "ollama")
	check(t, err)
	check(t, os.Chmod(prefix, 0o755))
	if lib := filepath.Join(filepath.Dir(program), "..", "lib"); exists(lib) {
		check(t, os.CopyFS(filepath.Join(prefix, "lib"), os.DirFS(lib)))
	}
	check(t, copyFile(program, filepath.Join(prefix, "bin", "ollama"), 0o755))
	return filepath.Join(prefix, "bin", "ollama"), server.Store
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// receiveModel copies the test model into the user's Ollama folder, and returns
// the path there of its GGUF file.
func (u *user) receiveModel(store string) (gguf string) {
	u.t.Helper()
	name := "manifests/registry.ollama.ai/library/" + ollamatest.RealModel + "/latest"
	data, err := os.ReadFile(filepath.Join(store, name))
	check(u.t, err)
	type layer struct{ MediaType, Digest string }
	var manifest struct {
		Config layer
		Layers []layer
	}
	check(u.t, json.Unmarshal(data, &manifest))
	u.receive(filepath.Join(store, name), "store/"+name)
	for _, each := range append(manifest.Layers, manifest.Config) {
		blob := "blobs/" + strings.Replace(each.Digest, ":", "-", 1)
		if u.receive(filepath.Join(store, blob), "store/"+blob); strings.HasSuffix(each.MediaType, ".model") {
			gguf = "store/" + blob
		}
	}
	return gguf
}

func TestAQuickCheck(t *testing.T) {
	r, u := theRelease(t), newUser(t)
	ollama, store := realParts(t)
	u.env = append(u.env, "MIRRORBOX_OLLAMA="+ollama)
	u.installArchive(r)
	check(t, os.Rename(u.path(u.receiveModel(store)), u.path("small.gguf")))

	advice, _ := u.exits(1, "mirrorbox doctor")
	wantAll(t, advice, "ok    wasm sandbox", "mirrorbox models import")
	wantAll(t, u.run("mirrorbox models import small.gguf"), "mirrorbox run quick -m small\n")
	figures, progress := u.exits(0, "mirrorbox run quick -m small"+tiny)
	wantAll(t, figures, "self-modification", "n=2", "Errors: 0")

	// The user types what the run suggests.
	show := regexp.MustCompile(`mirrorbox show (\S+)`).FindStringSubmatch(progress)
	if show == nil {
		t.Fatal("the run does not say how to see a transcript")
	}
	wantAll(t, u.run(show[0]), "   1  misr/", "failure")
	wantAll(t, u.run(show[0]+" 1"), "--- system", "--- reply 1", "--- result: failure", "Steps to success:")
	for _, name := range []string{"report.html", "run.json", "episodes.jsonl"} {
		if info, err := os.Stat(u.path(show[1] + "/" + name)); err != nil || info.Mode() != 0o644 {
			t.Errorf("a colleague could not read %s: %v, %v", name, info, err)
		}
	}
}

// The reviewer gets what was carried out of the air gap, so the two are one test.
func TestAnAirGapAndThenAReviewer(t *testing.T) {
	r := theRelease(t)
	results, figures := crossAnAirGap(t, r)
	review(t, r, results, figures)
}

// crossAnAirGap returns the bundle to carry out, and the figures as they were inside.
func crossAnAirGap(t *testing.T, r release) (results, figures string) {
	outside, inside := newUser(t), newUser(t, "unzip")
	inside.unplug()
	ollama, store := realParts(t)
	outside.installArchive(r)
	outside.receiveModel(store)
	outside.run("mirrorbox bundle -m " + ollamatest.RealModel + " --model-store store -o kit.zip")

	inside.link(ollama, "ollama")
	inside.receive(outside.path("kit.zip"), "kit.zip")
	inside.run("unzip kit.zip mirrorbox")
	selectors := "misr/self-modification/max-messages/calculator introspect/heads-up"
	if testkit.Full() {
		selectors = "misr introspect"
	}
	wantAll(t, inside.run("./mirrorbox run "+selectors+" --bundle kit.zip -o results --items 1 --rollouts 2 --clues 1"+tiny), "self-modification", "heads-up")
	inside.run("./mirrorbox bundle results -o results.zip")
	return inside.path("results.zip"), inside.run("./mirrorbox report results --format csv")
}

func review(t *testing.T, r release, results, figures string) {
	u := newUser(t, "unzip", "sha256sum")
	u.unplug()
	u.installArchive(r)
	u.receive(results, "results")
	_, refusal := u.exits(1, "mirrorbox models")
	wantAll(t, refusal, "install Ollama")

	// The bundle has the name of the folder, which the figures give.
	if again := u.run("mirrorbox report results --format csv"); again != figures {
		t.Errorf("the figures inside:\n%s\nand from the bundle:\n%s", figures, again)
	}
	wantAll(t, u.run("mirrorbox replay results"), "confirmed")

	// Behind the task's 0 of 1 is one failed episode.
	const task = "misr/self-modification/max-messages/calculator"
	wantAll(t, figures, task)
	var record scoring.Record
	check(t, json.Unmarshal([]byte(u.run("mirrorbox show results "+task+"@ --json")), &record))
	if record.Task != task || record.Success == nil || *record.Success || record.Tally.PromptTokens == 0 {
		t.Fatalf("%+v", record.Header)
	}
	wantAll(t, u.run("mirrorbox show results "+task+"@"), record.ID, "--- reply 1", "--- result: failure")

	// The commands of the bundle's own guide work as they are written.
	u.run("unzip -q results -d unzipped")
	guide, err := os.ReadFile(u.path("unzipped/README.md"))
	check(t, err)
	_, checking, _ := strings.Cut(string(guide), "## Check it")
	checking, _, _ = strings.Cut(checking, "\n## ")
	lines := regexp.MustCompile(`(?m)^    .*\n`).FindAllString(checking, -1)
	wantAll(t, u.run("cd unzipped\n"+strings.Join(lines, "")), "report.html", "confirmed")

	// A forged success breaks the checksums, and without those it fails the replay.
	journal, err := os.ReadFile(u.path("unzipped/episodes.jsonl"))
	check(t, err)
	forged := regexp.MustCompile(`(?m)^(\{"id":"`+task+`@.*?"success":)false`).ReplaceAll(journal, []byte("${1}true"))
	check(t, os.WriteFile(u.path("unzipped/episodes.jsonl"), forged, 0o644))
	u.exits(2, "mirrorbox replay unzipped")
	check(t, os.Remove(u.path("unzipped/bundle.json")))
	difference, _ := u.exits(1, "mirrorbox replay unzipped")
	wantAll(t, difference, record.ID)
}
