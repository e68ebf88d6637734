package walks_test

import (
	"bytes"
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

func (u *user) wantVersion(program string, r release) {
	u.t.Helper()
	wantAll(u.t, u.run(program+" version"), "mirrorbox v"+r.version+" ", runtime.GOOS+"/"+runtime.GOARCH, "guest "+wasm.Digest())
}

func TestTheArchive(t *testing.T) {
	r, u := theRelease(t), newUser(t, "sha256sum", "bash")
	folder := u.installArchive(r)
	u.wantVersion("mirrorbox", r)

	u.receive(filepath.Join(r.dir, r.deb), r.deb)
	u.receive(filepath.Join(r.dir, "SHA256SUMS"), "SHA256SUMS")
	wantAll(t, u.run("sha256sum -c SHA256SUMS"), r.archive, r.deb)

	info, err := buildinfo.ReadFile(u.path(folder + "/mirrorbox"))
	check(t, err)
	licences, err := os.ReadFile(u.path(folder + "/THIRD-PARTY-LICENSES"))
	if err != nil || len(info.Deps) == 0 {
		t.Fatalf("%d modules; %v", len(info.Deps), err)
	}
	for _, dep := range info.Deps {
		if !bytes.Contains(licences, []byte("\n"+dep.Path+" "+dep.Version+": ")) {
			t.Errorf("the licences lack %s %s", dep.Path, dep.Version)
		}
	}

	wantAll(t, u.run("bash -c '. "+folder+"/completions/mirrorbox.bash; complete -p mirrorbox'"), "__start_mirrorbox")
	wantAll(t, u.run("mirrorbox __complete run misr/o"), "misr/opaque")
	// Few machines have these shells, and cobra writes the scripts.
	for shell, script := range map[string]string{"zsh": "_mirrorbox", "fish": "mirrorbox.fish"} {
		if _, err := os.Stat(u.path(folder + "/completions/" + script)); err != nil {
			t.Error(err)
		} else if program, err := exec.LookPath(shell); err == nil && anyoneCanUse(program) {
			u.run(program + " -n " + folder + "/completions/" + script)
		}
	}
}

func TestEveryCommandHasAManPageThatRenders(t *testing.T) {
	r, u := theRelease(t), newUser(t)
	groff, pages := testkit.Program(t, "groff"), u.path(u.installArchive(r)+"/man/man1")
	commands := regexp.MustCompile(`(?m)^(\w+)\t(.*)$`).FindAllStringSubmatch(u.run("mirrorbox __complete ''"), -1)
	if len(commands) < 15 {
		t.Fatalf("the commands are %q", commands)
	}
	for _, command := range commands {
		if name := "mirrorbox-" + command[1]; command[1] != "help" {
			// Plain text, on lines too long to be broken.
			page, err := tool(pages, nil, groff, "-man", "-Tascii", "-P-cbou", "-rLL=500n", name+".1")
			check(t, err)
			wantAll(t, strings.Join(strings.Fields(page), " "), name+" - "+strings.Fields(command[2])[0], "SYNOPSIS", "--help")
		}
	}
}

func TestTheDebianPackage(t *testing.T) {
	r, u := theRelease(t), newUser(t)
	dpkg := testkit.Program(t, "dpkg") + ` --root="$HOME/root" --log=dpkg.log --force-not-root `
	u.env = append(u.env, "PATH=/usr/sbin:/usr/bin:/sbin:/bin") // dpkg's own helpers
	u.receive(filepath.Join(r.dir, r.deb), r.deb)
	u.run("mkdir -p root/var/lib/dpkg/updates root/var/lib/dpkg/info; : > root/var/lib/dpkg/status")
	u.run(dpkg + "--force-depends --install mirrorbox_*.deb")
	u.wantVersion("root/usr/bin/mirrorbox", r)
	u.run("cd root; md5sum --quiet -c var/lib/dpkg/info/mirrorbox.md5sums")
	u.run("cd root/usr/share; gzip -t man/man1/mirrorbox.1.gz; test -s bash-completion/completions/mirrorbox; test -s doc/mirrorbox/copyright")
	u.run(dpkg + "--purge mirrorbox; test ! -e root/usr/bin/mirrorbox")
}

func TestGoInstallFromAGitURL(t *testing.T) {
	if !testkit.Full() {
		t.Skip("it unpacks every module and compiles ours again; `make test-full` runs it")
	}
	r, u := theRelease(t), newUser(t)
	modules, err := tool(r.repository, nil, "go", "env", "GOMODCACHE")
	check(t, err)
	// A module cache of its own keeps this made-up version out of the real one, which serves the rest.
	_, err = tool(scratch, []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + r.repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GOPRIVATE=" + module, "GONOPROXY=" + module, "GOSUMDB=off", "GOPROXY=file://" + strings.TrimSpace(modules) + "/cache/download",
		"GOMODCACHE=" + t.TempDir(), "GOFLAGS=-trimpath -modcacherw", "CGO_ENABLED=0", "GOBIN=" + u.path("bin"),
	}, "go", "install", module+"/cmd/mirrorbox@main")
	check(t, err)
	u.wantVersion("mirrorbox", r)
	wantAll(t, u.run("mirrorbox shell -c 'seq 4 | paste -sd+ | bc'"), "10\n")
}

func TestAnotherCloneGivesTheSameBytes(t *testing.T) {
	if !testkit.Full() {
		t.Skip("it builds a second release; `make test-full` runs it")
	}
	r, clone, out := theRelease(t), t.TempDir(), t.TempDir()
	_, err := tool(scratch, nil, "git", "clone", "--quiet", r.repository, clone)
	check(t, err)
	check(t, dist(clone, out))
	first, err := os.ReadFile(filepath.Join(r.dir, "SHA256SUMS"))
	check(t, err)
	if second, err := os.ReadFile(filepath.Join(out, "SHA256SUMS")); err != nil || !bytes.Equal(first, second) {
		t.Errorf("first:\n%ssecond:\n%s%v", first, second, err)
	}
}
