//go:build !nolens

package llama_test

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/llama/llamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

func TestLinking(t *testing.T) {
	if !testkit.Full() {
		t.Skip("slow; make test-full runs it")
	}
	goTool := func(env []string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), testkit.Program(t, "go"), args...)
		cmd.Dir, cmd.Env = llamatest.Root(t), append(append(os.Environ(), "CGO_ENABLED=0"), env...)
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	build := func(tags string) (libraries []string, dynamic bool) {
		path := filepath.Join(t.TempDir(), "mirrorbox")
		goTool([]string{"GOOS=linux"}, "build", "-tags="+tags, "-o", path, "./cmd/mirrorbox")
		file, err := elf.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if libraries, err = file.ImportedLibraries(); err != nil {
			t.Fatal(err)
		}
		return libraries, slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP || p.Type == elf.PT_DYNAMIC })
	}

	libraries, _ := build("")
	// glibc comes as these three.
	others := slices.DeleteFunc(slices.Clone(libraries), func(name string) bool {
		return name == "libc.so.6" || name == "libdl.so.2" || name == "libpthread.so.0"
	})
	if len(libraries) == 0 || len(others) > 0 {
		t.Errorf("the ordinary build needs %v, want libc alone", libraries)
	}
	if libraries, dynamic := build("nolens"); dynamic {
		t.Errorf("the nolens build is not static, and needs %v", libraries)
	}
	if output := goTool(nil, "test", "-v", "-tags=nolens", "./internal/llama"); !strings.Contains(output, "--- PASS: TestOpenSaysThatTheLensIsLeftOut") {
		t.Error(output)
	}
}
