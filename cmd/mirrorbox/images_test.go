package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/imagetest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// An imageMachine runs mirrorbox with a MIRRORBOX_HOME of its own.
type imageMachine struct {
	t     *testing.T
	home  string
	stdin string
}

// expect returns standard output. Either stream may be the one that has want.
func (m imageMachine) expect(status int, want string, args ...string) string {
	m.t.Helper()
	m.t.Setenv("MIRRORBOX_HOME", m.home)
	var stdout, stderr strings.Builder
	c := &cli{args: args, stdin: strings.NewReader(m.stdin), stdout: &stdout, stderr: &stderr}
	if got := c.execute(m.t.Context()); got != status || !strings.Contains(stdout.String()+stderr.String(), want) {
		m.t.Fatalf("%q gave status %d, %.500q and %.500q\nwant %d and %q", args, got, stdout.String(), stderr.String(), status, want)
	}
	return stdout.String()
}

func TestImagesCommands(t *testing.T) {
	t.Chdir(testkit.Tree(t, map[string]string{
		"notes.toml": "os = 'wasip1'\n[[files]]\nfrom = 'note'\nto = '/opt/note'",
		"typo.toml":  "bsae = 'notes'",
		"note":       "text",
	}))
	here, there := imageMachine{t: t, home: t.TempDir()}, imageMachine{t: t, home: t.TempDir()}
	here.expect(0, "no images yet", "images", "list")
	here.expect(0, "[]\n", "images", "list", "--json")
	digest := strings.Fields(here.expect(0, "built notes sha256:", "images", "build", "notes.toml"))[2]
	here.expect(0, "built twin "+digest, "images", "build", "notes.toml", "--name", "twin")
	here.expect(0, "notes  "+digest[:19]+"  wasip1/wasm", "images", "list")
	here.expect(0, "exported notes "+digest, "images", "export", "notes", "-o", "notes.tar")

	there.expect(0, "imported notes "+digest, "images", "import", "notes.tar")
	there.stdin = here.expect(0, "", "images", "export", digest[:19], "-o", "-")
	there.expect(0, "imported piped "+digest, "images", "import", "-", "--name", "piped")
	there.expect(0, "removed notes", "images", "rm", "notes")
	var listed []images.Image
	if err := json.Unmarshal([]byte(there.expect(0, "", "images", "list", "--json")), &listed); err != nil || len(listed) != 1 || listed[0].Digest != digest {
		t.Errorf("listed %+v, %v", listed, err)
	}

	for want, args := range map[string]string{
		`did you mean "import"?`:  "improt",
		`did you mean "base"?`:    "build typo.toml",
		"path of a TOML recipe":   "build absent.toml",
		"cannot name an image":    "build notes.toml --name a,b",
		"nothing was imported":    "import note",
		"is a folder":             "import .",
		"an image's archive":      "import absent.tar",
		"add -o FILE":             "export notes",
		"mirrorbox images build":  "export -o default.tar",
		"choose another -o":       "export notes -o absent/notes.tar",
		"is not a regular file":   "export notes -o .",
		`did you mean "notes"?`:   "rm note",
		"an argument is missing;": "rm",
	} {
		here.expect(statusUsage, want, strings.Fields("images "+args)...)
	}
	if files, _ := os.ReadDir("."); len(files) != 4 {
		t.Errorf("the folder has %v", files)
	}
}

func TestDefaultImageCrossesAnAirGap(t *testing.T) {
	online, offline := imageMachine{t: t, home: imagetest.Containerd(t)}, imageMachine{t: t, home: t.TempDir()}
	t.Setenv("CONTAINERD_ADDRESS", "private")
	archive := filepath.Join(t.TempDir(), "image.tar")
	python := []string{"shell", "--runtime", "containerd", "-c", "python3 -c 'print(6 * 7); exit(3)'"}

	offline.expect(statusUsage, "mirrorbox images import", python...)
	online.expect(0, "exported default", "images", "export", "-o", archive)
	offline.expect(0, "imported default "+imagetest.Default(t).Digest, "images", "import", archive)
	offline.expect(3, "42\n", python...)
	offline.expect(0, "removed default", "images", "rm", "default")
	if left, _ := filepath.Glob(filepath.Join(offline.home, "images", "*", "*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
