package wasm_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

// pythonImage builds CPython, which takes minutes the first time.
func pythonImage(t *testing.T) *images.Image {
	if !testkit.Full() {
		t.Skip("building CPython is for make test-full")
	}
	testkit.Program(t, "clang-14")
	file := filepath.Join(t.TempDir(), "python.tar")
	if out, err := exec.Command("../scripts/build-python.sh", file).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	archive, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	imported, err := images.NewStore(t.TempDir()).Import(t.Context(), archive, "")
	if err != nil {
		t.Fatal(err)
	}
	return imported[0]
}

func TestPython(t *testing.T) {
	r := newRuntime(t, wasm.Options{Image: pythonImage(t)})
	if d := r.Describe(); !slices.Contains(d.Programs, "python3") || !strings.HasPrefix(d.Image, "python") {
		t.Errorf("Describe gave %+v", d)
	}
	cases, err := os.ReadFile("testdata/python.txt")
	if err != nil {
		t.Fatal(err)
	}
	spec := sandbox.Spec{Limits: sandbox.Limits{Time: 10 * time.Minute, Memory: 128 << 20, Disk: 10 << 20}}
	for _, c := range strings.Split(strings.TrimSpace(string(cases)), "\n## ")[1:] {
		name, c, _ := strings.Cut(c, "\n")
		script, want, _ := strings.Cut(c, "\n--\n")
		box := start(t, r, spec)
		if got, result := run(t, box, script, 0); got != want+"\n" || result.Stopped != "" || len(result.Gaps) > 0 {
			t.Errorf("%s gave %q, %+v\nwant %q", name, got, result, want)
		}
		_ = box.Close()
	}

	box := start(t, r, spec)
	if _, got := run(t, box, "python3 -c 'while True: pass'", time.Second); got.Stopped != sandbox.StoppedTime {
		t.Errorf("an endless loop gave %+v", got)
	}
	if _, got := run(t, box, `python3 -c $'a = []\nwhile True: a.append(bytes(1 << 20))'`, 0); got.Stopped != sandbox.StoppedMemory {
		t.Errorf("a greedy loop gave %+v", got)
	}
	if got, _ := run(t, box, "python3 -c 'print(1)'", 0); got != "1\n" {
		t.Errorf("the next command gave %q", got)
	}
}
