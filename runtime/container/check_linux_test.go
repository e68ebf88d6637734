package container

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if !userinput.Is(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}

func TestCheckNamesTheRemedy(t *testing.T) {
	empty := t.TempDir()
	t.Setenv("PATH", empty)
	socket := filepath.Join(empty, "nobody.sock")
	t.Setenv("CONTAINERD_ADDRESS", "unix://"+socket)
	for want, opts := range map[string]Options{
		"`sudo apt-get install containerd runc`": {Address: Private},
		"`sudo apt-get install containerd crun`": {Address: Private, OCIRuntime: "crun"},
		"needs containerd-shim-runsc-v1":         {Address: Private, OCIRuntime: "gvisor"},
		"needs containerd-shim-kata-v2":          {Address: Private, OCIRuntime: "io.containerd.kata.v2"},
		"no containerd answers at " + socket:     {},
	} {
		expectRefusal(t, Check(opts), want)
	}
	if os.Geteuid() != 0 {
		expectRefusal(t, Check(Options{}), "containers need root")
	}
}

func TestUnfitImagesAreRefused(t *testing.T) {
	opts := privateOptions(t)
	store := images.NewStore(t.TempDir())
	files := []images.Copy{{From: testkit.Tree(t, map[string]string{"file": "text"}), To: "/opt"}}
	for system, want := range map[string]string{images.Linux: "has no /bin/bash", images.WASI: "--runtime wasm"} {
		var err error
		if opts.Image, err = store.Build(t.Context(), images.Recipe{Name: "bare", OS: system, Files: files}, nil); err != nil {
			t.Fatal(err)
		}
		root := ownRoot(t)
		_, err = newIn(t.Context(), root, opts)
		expectRefusal(t, err, want)
		if left, _ := filepath.Glob(filepath.Join(root, "*", "*")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	}
}

func TestAStrictUmaskChangesNothing(t *testing.T) {
	opts := privateOptions(t)
	defer syscall.Umask(syscall.Umask(0o077))
	expect(t, start(t, ownRuntime(t, ownRoot(t), opts), sandbox.Spec{}), "umask; whoami", "0022\nagent\n")

	var layer bytes.Buffer
	packed, dir := tar.NewWriter(&layer), t.TempDir()
	if err := errors.Join(packed.WriteHeader(&tar.Header{Name: "implied/file"}), packed.Close(), applyLayer(t.Context(), dir, &layer)); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(filepath.Join(dir, "implied")); err != nil || info.Mode().Perm() != 0o755 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestAnotherOCIRuntimeIsUsed(t *testing.T) {
	t.Parallel()
	opts := privateOptions(t)
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	opts.OCIRuntime = filepath.Join(dir, "wrapper")
	script := "#!/bin/sh\necho \"$@\" >>" + printable.Quote(log) + "\nexec runc \"$@\"\n"
	if err := os.WriteFile(opts.OCIRuntime, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	ownRuntime(t, ownRoot(t), opts)
	if calls, err := os.ReadFile(log); !strings.Contains(string(calls), " create ") {
		t.Errorf("the program's calls were %q: %v", calls, err)
	}
}
