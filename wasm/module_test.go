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
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

func buildImage(t *testing.T, system, from, to string) *images.Image {
	t.Helper()
	image, err := images.NewStore(t.TempDir()).Build(t.Context(),
		images.Recipe{Name: "probe", OS: system, Files: []images.Copy{{From: from, To: to}}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func TestModules(t *testing.T) {
	probe := filepath.Join(t.TempDir(), "probe")
	build := exec.Command(testkit.Program(t, "go"), "build", "-trimpath", "-buildvcs=false", "-o", probe, "./testdata/probe")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOFLAGS= ")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	image := buildImage(t, images.WASI, probe, "/bin/probe")
	r := newRuntime(t, wasm.Options{Image: image})
	if d := r.Describe(); !slices.Contains(d.Programs, "probe") || slices.Contains(d.Programs, "python3") || d.ImageDigest != image.Digest {
		t.Errorf("Describe gave %+v", d)
	}

	limits := sandbox.Limits{Time: 2 * time.Hour, Memory: 96 << 20, Disk: 1 << 20, Output: 1 << 20}
	for script, want := range map[string]string{
		`cd /tmp; A='x y' probe describe 'a b' ''; echo $?`:            "[\"a b\" \"\"] \"x y\" /tmp\n2\n",
		"probe copy <<E | tr a-z A-Z\nhello\nE":                        "HELLO\n",
		"seq 50000 | probe copy | probe copy | tail -n 1":              "50000\n",
		"probe yes | head -n 1; echo ${PIPESTATUS[0]}":                 "y\n141\n",
		"probe read <(echo piped)":                                     "piped\n",
		"umask 077; probe write f made; cat f; stat -c ' %a' f":        "made 600\n",
		"probe write /etc/passwd x; probe read nothing; true":          "open /etc/passwd: Permission denied\nopen nothing: No such file or directory\n",
		"head -c 2000000 /dev/zero | probe copy > f; wc -c < f":        "write /dev/stdout: No space left on device\n1048576\n",
		"probe files; stat -c %Y d/hard":                               "el b\nb ---------- 4\nhard ---------- 4\nsoft L--------- 1\n86400\n",
		"probe sleep; echo $((SECONDS / 10))":                          "360\n",
		"timeout 0.2 probe spin; echo $?":                              "124\n",
		"{ probe trap 2>&1; echo $?; } 2>/dev/null":                    "probe: the WASI module trapped\n134\n",
		"ln -s /bin/probe p; ./p read p | head -c 4":                   "\x00asm",
		`printf '\0asm\1\0\0\0\1' > bad; chmod +x bad; ./bad; echo $?`: "bad: cannot execute binary file: Exec format error\n126\n",
	} {
		if got, result := run(t, start(t, r, sandbox.Spec{Limits: limits}), script, 0); got != want || result.Stopped != "" {
			t.Errorf("%s\ngave %q, %+v\nwant %q", script, got, result, want)
		}
	}

	box := start(t, r, sandbox.Spec{Limits: limits})
	for _, c := range []struct {
		script  string
		timeout time.Duration
		want    sandbox.Stop
	}{
		{"probe spin", 200 * time.Millisecond, sandbox.StoppedTime},
		{"probe sleep | probe copy", time.Minute, sandbox.StoppedTime},
		{"probe hoard", 0, sandbox.StoppedMemory},
		{"yes | probe copy", 0, sandbox.StoppedOutput},
		{"probe describe", 0, ""},
	} {
		if _, got := run(t, box, c.script, c.timeout); got.Stopped != c.want {
			t.Errorf("%s gave %+v", c.script, got)
		}
	}

	chance := func(seed uint64) string {
		out, _ := run(t, start(t, r, sandbox.Spec{Seed: seed}), "probe chance", time.Hour)
		return out
	}
	if first := chance(1); first != chance(1) || first == chance(2) {
		t.Errorf("the seed does not decide %q", first)
	}
}

func TestLinuxImageIsRefused(t *testing.T) {
	_, err := wasm.New(t.Context(), wasm.Options{Image: buildImage(t, images.Linux, testkit.Tree(t, map[string]string{"f": ""}), "/opt")})
	if !userinput.Is(err) || !strings.Contains(err.Error(), "--runtime containerd") {
		t.Errorf("New gave %v", err)
	}
}
