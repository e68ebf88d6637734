package walks_test

import (
	"bytes"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// nobody is the user and the group that root becomes.
const nobody = 65534

// scratch is a folder that any user can enter. It lasts as long as the tests.
var scratch string

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == enterAirGap {
		log.Fatal(execBehindAirGap(os.Args[2:]))
	}
	syscall.Umask(0o022)
	parent := os.TempDir()
	if !anyoneCanUse(parent) {
		parent = "/tmp"
	}
	var err error
	if scratch, err = os.MkdirTemp(parent, "walks"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	if err := os.Chmod(scratch, 0o755); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// anyoneCanUse reports whether every user can enter a folder or run a program.
func anyoneCanUse(path string) bool {
	path, err := filepath.EvalSymlinks(path)
	for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o001 == 0 {
			return false
		}
	}
	return err == nil
}

// A user types commands in a home folder, whose bin/ is on PATH.
type user struct {
	t    *testing.T
	home string
	env  []string
	// airGapped gives each command a network namespace with only loopback.
	airGapped bool
}

// newUser returns a user who has the given programs of the host, and no others.
func newUser(t *testing.T, programs ...string) *user {
	t.Helper()
	skipIfShort(t)
	home, err := os.MkdirTemp(scratch, "home")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	u := &user{t: t, home: home}
	u.env = []string{"HOME=" + home, "PATH=" + u.path("bin"), "TMPDIR=" + u.path("tmp"), "LC_ALL=C"}
	check(t, errors.Join(os.Mkdir(u.path("bin"), 0o755), os.Mkdir(u.path("tmp"), 0o755)))
	u.own(".", "bin", "tmp")
	for _, name := range programs {
		u.link(testkit.Program(t, name), name)
	}
	return u
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("the walks build a release")
	}
}

func (u *user) path(name string) string { return filepath.Join(u.home, name) }

func (u *user) own(names ...string) {
	u.t.Helper()
	for _, name := range names {
		if os.Geteuid() == 0 {
			if err := os.Lchown(u.path(name), nobody, nobody); err != nil {
				testkit.Missing(u.t, "root cannot become another user here: %v", err)
			}
		}
	}
}

// link puts a program on the user's PATH.
func (u *user) link(program, name string) {
	u.t.Helper()
	check(u.t, os.Symlink(program, u.path("bin/"+name)))
}

// receive copies a file into the home folder, as a download would: not executable.
func (u *user) receive(from, name string) {
	u.t.Helper()
	check(u.t, copyFile(from, u.path(name), 0o644))
	u.own(name)
}

// run types a line, which must succeed, and returns its standard output.
func (u *user) run(line string) string {
	u.t.Helper()
	stdout, _ := u.exits(0, line)
	return stdout
}

// exits types a line, which must end with the given status.
func (u *user) exits(status int, line string) (stdout, stderr string) {
	u.t.Helper()
	cmd := u.command(line)
	var out, errs bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		u.t.Fatalf("$ %s\n%s%s%v, but the status should be %d", line, &out, &errs, err, status)
	}
	u.t.Logf("$ %s\n%.3000s%.3000s", line, &out, &errs)
	return out.String(), errs.String()
}

func (u *user) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), "/bin/sh", "-ec", line)
	cmd.Dir, cmd.Env = u.home, u.env
	if u.airGapped {
		behindAirGap(cmd)
	} else if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func copyFile(from, to string, mode os.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}
