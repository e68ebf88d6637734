package llama

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

const libraryAdvice = "run scripts/install-llama.sh, or set MIRRORBOX_LLAMA to the folder of llama.cpp build 9222's library"

// findLibrary returns the absolute path of libllama. A place that the user named
// is the only one tried.
func findLibrary(named string) (string, error) {
	if named = cmp.Or(named, os.Getenv("MIRRORBOX_LLAMA")); named != "" {
		if isFile(named) {
			return filepath.Abs(named)
		}
		if path := libraryIn(named); path != "" {
			return filepath.Abs(path)
		}
		return "", userinput.Errorf("llama.cpp's library is not at %s; %s", named, libraryAdvice)
	}
	for _, folder := range usualFolders() {
		if path := libraryIn(folder); path != "" {
			return filepath.Abs(path)
		}
	}
	return "", userinput.Errorf("llama.cpp's library is not installed; %s", libraryAdvice)
}

// usualFolders leaves out the working folder, which may be someone else's files.
func usualFolders() (folders []string) {
	if self, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Join(realFolder(self), ".tools", "llama"), realFolder(self))
	}
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		folders = append(folders, prefix)
	}
	// A release has the library beside its programs, and a package in ../lib.
	if program, err := exec.LookPath("llama-cli"); err == nil {
		folders = append(folders, realFolder(program), filepath.Dir(realFolder(program)))
	}
	return append(folders, "/opt/homebrew", "/usr/local", "/usr/lib64", "/usr")
}

func realFolder(file string) string {
	resolved, _ := filepath.EvalSymlinks(file)
	return filepath.Dir(cmp.Or(resolved, file))
}

func libraryIn(folder string) string {
	names := []string{"libllama.so", "libllama.so.0"}
	if runtime.GOOS == "darwin" {
		names = []string{"libllama.dylib", "libllama.0.dylib"}
	}
	for _, sub := range []string{"", "lib"} {
		for _, name := range names {
			if path := filepath.Join(folder, sub, name); isFile(path) {
				return path
			}
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func fileDigest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), nil
}
