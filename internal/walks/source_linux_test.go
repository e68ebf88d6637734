package walks_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

const module = "github.com/mirrorbox-eval/mirrorbox"

// A release is what scripts/dist made of the working tree, for this platform.
type release struct {
	// repository has the working tree as the one commit of its branch main.
	repository, dir string
	// archive and deb are names in dir.
	archive, deb, version string
}

func theRelease(t *testing.T) release {
	t.Helper()
	skipIfShort(t)
	testkit.Program(t, "git")
	r, err := buildOnce()
	check(t, err)
	return r
}

var buildOnce = sync.OnceValues(func() (r release, err error) {
	r = release{repository: filepath.Join(scratch, "repository"), dir: filepath.Join(scratch, "dist")}
	if err := commitWorkingTree(r.repository); err != nil {
		return r, err
	}
	if err := dist(r.repository, r.dir); err != nil {
		return r, err
	}
	archives, _ := filepath.Glob(filepath.Join(r.dir, "*.tar.gz"))
	debs, _ := filepath.Glob(filepath.Join(r.dir, "*.deb"))
	if len(archives) != 1 || len(debs) != 1 {
		return r, fmt.Errorf("want one archive and one package, not %v and %v", archives, debs)
	}
	r.archive, r.deb = filepath.Base(archives[0]), filepath.Base(debs[0])
	r.version = strings.Split(r.archive, "_")[1]
	return r, nil
})

func dist(repository, out string) error {
	_, err := tool(repository, nil, "go", "run", "./scripts/dist", "-o", out, runtime.GOOS+"/"+runtime.GOARCH)
	return err
}

// commitWorkingTree makes a repository of the files that git would not ignore.
// It never reads the checkout's own, which may be shallow, detached or another user's.
func commitWorkingTree(repository string) error {
	checkout, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		return err
	}
	if _, err := tool(scratch, nil, "git", "init", "--quiet", "--initial-branch=main", repository); err != nil {
		return err
	}
	names, err := tool(checkout, nil, "git", "--git-dir", filepath.Join(repository, ".git"), "--work-tree", checkout,
		"ls-files", "-z", "--others", "--exclude-standard", "--exclude=/.*/")
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(names, "\x00") {
		if info, err := os.Lstat(filepath.Join(checkout, name)); err == nil && info.Mode().IsRegular() {
			if err := copyFile(filepath.Join(checkout, name), filepath.Join(repository, name), info.Mode()); err != nil {
				return err
			}
		}
	}
	if _, err := tool(repository, nil, "git", "add", "--all"); err != nil {
		return err
	}
	_, err = tool(repository, nil, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--message=The working tree")
	return err
}

// tool runs git or go as the test's own user, who has Go's caches, but with none
// of that user's git settings.
func tool(dir string, env []string, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(
		slices.DeleteFunc(cmd.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") }),
		[]string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}, env)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return string(output), nil
}

// installArchive puts the release's program on the user's PATH, and returns the
// name of the unpacked folder.
func (u *user) installArchive(r release) string {
	u.t.Helper()
	u.link(testkit.Program(u.t, "tar"), "tar")
	u.link(testkit.Program(u.t, "gzip"), "gzip")
	u.receive(filepath.Join(r.dir, r.archive), r.archive)
	u.run("tar -xzf mirrorbox_*.tar.gz")
	folder := strings.TrimSuffix(r.archive, ".tar.gz")
	u.link(u.path(folder+"/mirrorbox"), "mirrorbox")
	return folder
}
