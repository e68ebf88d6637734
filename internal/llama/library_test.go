//go:build !nolens && (linux || darwin) && (amd64 || arm64)

package llama

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

func TestAMovedFieldIsNoticed(t *testing.T) {
	longer := contextDefaults
	longer.Spare[0] = 1
	if !knownLayout(modelDefaults, longer) {
		t.Error("a field added at the end was refused")
	}
	// Builds differ by a field more or less, somewhere before those that we set.
	for at := range int(unsafe.Offsetof(longer.Eval)) / 4 {
		for name, change := range map[string]func([]int32) []int32{
			"added":   func(words []int32) []int32 { return slices.Insert(words, at, 0) },
			"removed": func(words []int32) []int32 { return slices.Delete(words, at, at+1) },
		} {
			moved := contextDefaults
			words := unsafe.Slice((*int32)(unsafe.Pointer(&moved)), unsafe.Sizeof(moved)/4)
			copy(words, change(slices.Clone(words)))
			if knownLayout(modelDefaults, moved) {
				t.Errorf("a field %s at word %d went unnoticed", name, at)
			}
		}
	}
}

func TestFindLibrary(t *testing.T) {
	name := "libllama.so"
	if runtime.GOOS == "darwin" {
		name = "libllama.dylib"
	}
	dir := testkit.Tree(t, map[string]string{"flag/" + name: "", "variable/lib/" + name: "", "conda/lib/" + name: ""})
	in := func(path string) string { return filepath.Join(dir, path) }
	t.Setenv("CONDA_PREFIX", in("conda"))
	for _, c := range []struct{ flag, variable, want string }{
		{in("flag"), in("variable"), in("flag/" + name)},
		{in("flag/" + name), "", in("flag/" + name)},
		{"", in("variable"), in("variable/lib/" + name)},
		{"", "", in("conda/lib/" + name)},
		// A wrong name is not made up for by another library.
		{"", dir, ""},
	} {
		t.Setenv("MIRRORBOX_LLAMA", c.variable)
		if got, err := findLibrary(c.flag); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
	self, err := os.Executable()
	if want := filepath.Join(realFolder(self), ".tools", "llama"); err != nil || usualFolders()[0] != want {
		t.Errorf("%s is not first in %v: %v", want, usualFolders(), err)
	}
}
