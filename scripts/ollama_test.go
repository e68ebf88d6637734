//go:build unix

// Package scripts_test runs the scripts in a scratch checkout, with a PATH that
// holds only basic tools and stand-ins.
package scripts_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// A machine is a scratch checkout, and the environment that its scripts see.
type machine struct {
	t    *testing.T
	root string
	env  []string
}

func newMachine(t *testing.T, system string) *machine {
	m := &machine{t: t, root: filepath.Join(t.TempDir(), "my checkout")}
	m.env = []string{"PATH=" + m.path("bin"), "LOG=" + m.path("log"), "MIRRORBOX_GPU=none"}
	m.program("bin/uname", `case $1 in -s) echo `+system+`;; *) echo x86_64;; esac`)
	for _, name := range []string{"scripts/install-ollama.sh", "scripts/first-run.sh", "scripts/unzstd.go", "go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		m.write(name, string(content))
	}
	m.link("sh", "cat", "chmod", "cut", "dirname", "grep", "gzip", "head", "mkdir", "rm", "tar")
	if _, err := exec.LookPath("sha256sum"); err == nil {
		m.link("sha256sum")
	} else {
		m.link("shasum")
	}
	m.publish(nil)
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) write(name, content string) {
	m.must(os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	m.must(os.WriteFile(m.path(name), []byte(content), 0o755))
}

func (m *machine) program(name, script string) { m.write(name, "#!/bin/sh\n"+script+"\n") }

func (m *machine) link(names ...string) {
	for _, name := range names {
		m.must(os.Symlink(testkit.Program(m.t, name), m.path("bin/"+name)))
	}
}

// conda installs a stand-in that logs its arguments and makes a program.
func (m *machine) conda(name string) {
	m.program("bin/"+name, `echo "`+name+` $*" >>"$LOG"; mkdir -p "$5/bin"; echo '#!/bin/sh' >"$5/bin/ollama"; chmod +x "$5/bin/ollama"`)
}

// publish serves files as a release, with checksums unless files has its own.
func (m *machine) publish(files map[string]string) {
	mux := http.NewServeMux()
	var sums strings.Builder
	serve := func(name, content string) {
		mux.HandleFunc("/v0.24.0/"+name, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content) })
	}
	for name, content := range files {
		serve(name, content)
		fmt.Fprintf(&sums, "%x  ./%s\n", sha256.Sum256([]byte(content)), name)
	}
	if files["sha256sum.txt"] == "" {
		serve("sha256sum.txt", sums.String())
	}
	server := httptest.NewServer(mux)
	m.t.Cleanup(server.Close)
	m.env = append(m.env, "OLLAMA_RELEASES_URL="+server.URL)
}

// archive packs one program, compressed as the name's extension says.
func (m *machine) archive(name, file, script string) string {
	var packed bytes.Buffer
	var compressor io.WriteCloser = gzip.NewWriter(&packed)
	if strings.HasSuffix(name, ".zst") {
		compressor, _ = zstd.NewWriter(&packed)
	}
	w, content := tar.NewWriter(compressor), "#!/bin/sh\n"+script
	m.must(w.WriteHeader(&tar.Header{Name: file, Mode: 0o755, Size: int64(len(content))}))
	_, err := io.WriteString(w, content)
	m.must(err)
	m.must(w.Close())
	m.must(compressor.Close())
	return packed.String()
}

// useGo lets the script decompress with the real Go, in this test's environment.
func (m *machine) useGo() {
	m.program("bin/go", `PATH='`+os.Getenv("PATH")+`' exec '`+testkit.Program(m.t, "go")+`' "$@"`)
	for _, entry := range os.Environ() {
		if strings.HasPrefix(entry, "GO") || strings.HasPrefix(entry, "HOME=") || strings.HasPrefix(entry, "XDG_") {
			m.env = append(m.env, entry)
		}
	}
}

func (m *machine) run(script string, env ...string) (stdout, stderr string, err error) {
	var out, messages strings.Builder
	cmd := exec.Command("/bin/sh", m.path("scripts/"+script))
	cmd.Env, cmd.Stdout, cmd.Stderr = append(m.env[:len(m.env):len(m.env)], env...), &out, &messages
	err = cmd.Run()
	return strings.TrimSpace(out.String()), messages.String(), err
}

func (m *machine) wantInstalled(path string, env ...string) {
	m.t.Helper()
	if got, messages, err := m.run("install-ollama.sh", env...); err != nil || got != m.path(path) {
		m.t.Fatalf("printed %q, want %s: %v\n%s", got, path, err, messages)
	}
}

func (m *machine) log() string {
	text, _ := os.ReadFile(m.path("log"))
	return string(text)
}

const installed = ".tools/ollama/bin/ollama"

func TestInstallFindsWhatIsThere(t *testing.T) {
	m := newMachine(t, "Linux")
	m.conda("conda")
	for _, path := range []string{installed, "bin/ollama"} {
		m.program(path, "")
		m.wantInstalled(path)
	}
	m.program("own", "")
	m.wantInstalled("own", "MIRRORBOX_OLLAMA="+m.path("own"))
	if m.log() != "" {
		t.Errorf("ran %s", m.log())
	}
}

func TestInstallFromConda(t *testing.T) {
	for tool, build := range map[string]string{"micromamba": "cpu*", "mamba": "cpu*", "conda": "cuda*"} {
		m := newMachine(t, "Linux")
		m.conda(tool)
		if build == "cuda*" {
			m.program("bin/nvidia-smi", "echo 'GPU 0: Some Card'")
			m.env = append(m.env, "MIRRORBOX_GPU=")
		}
		// What a killed installation leaves is not taken for a whole one.
		m.program(installed, "")
		m.write(".tools/ollama.unfinished/part", "")
		m.wantInstalled(installed)
		m.wantInstalled(installed)
		if log := m.log(); strings.Count(log, "\n") != 1 || !strings.HasSuffix(log, "--override-channels --channel conda-forge ollama=0.24.0="+build+"\n") {
			t.Errorf("ran %q", log)
		}
	}
}

func TestInstallFromRelease(t *testing.T) {
	const linux, rocm, mac = "ollama-linux-amd64.tar.zst", "ollama-linux-amd64-rocm.tar.zst", "ollama-darwin.tgz"
	t.Run("Linux with an AMD GPU", func(t *testing.T) {
		m := newMachine(t, "Linux")
		m.link("curl")
		m.useGo()
		m.conda("conda")
		m.publish(map[string]string{linux: m.archive(linux, "bin/ollama", ""), rocm: m.archive(rocm, "lib/ollama/rocm", "")})
		m.wantInstalled(installed, "MIRRORBOX_GPU=amd")
		if _, err := os.Stat(m.path(".tools/ollama/lib/ollama/rocm")); err != nil {
			t.Error(err)
		}
	})
	t.Run("macOS after conda fails", func(t *testing.T) {
		m := newMachine(t, "Darwin")
		m.link("curl")
		m.program("bin/conda", "exit 1")
		m.publish(map[string]string{mac: m.archive(mac, "ollama", "")})
		m.wantInstalled(installed)
	})
	for want, files := range map[string]func(*machine) map[string]string{
		"cannot download": func(*machine) map[string]string { return nil },
		"checksum": func(m *machine) map[string]string {
			return map[string]string{mac: m.archive(mac, "ollama", ""), "sha256sum.txt": "00  ./" + mac}
		},
		"does not run": func(m *machine) map[string]string { return map[string]string{mac: m.archive(mac, "ollama", "exit 1")} },
	} {
		t.Run(want, func(t *testing.T) {
			m := newMachine(t, "Darwin")
			m.link("curl")
			m.publish(files(m))
			out, messages, err := m.run("install-ollama.sh")
			if left, _ := os.ReadDir(m.path(".tools")); err == nil || out != "" || !strings.Contains(messages, want) || len(left) > 0 {
				t.Errorf("printed %q and left %v: %v\n%s", out, left, err, messages)
			}
		})
	}
}

func TestFirstRun(t *testing.T) {
	const standIn = `echo "$*" >>"$LOG"
[ -n "$SERVING$MIRRORBOX_OLLAMA" ] || { echo no server >&2; exit 1; }
[ "$*" != 'models --names' ] || for name in $MODELS; do echo "$name"; done`
	for name, c := range map[string]struct {
		env                      []string
		installs, imports, fails bool
		model, says              string
	}{
		"a fresh machine":     {installs: true, imports: true, model: "smollm2-", says: "low scores, even all zeros, are expected"},
		"a running server":    {env: []string{"SERVING=1", "MODELS=small:1b large:70b"}, model: "small:1b", says: "MODEL=NAME"},
		"a chosen model":      {env: []string{"SERVING=1", "MODEL=gemma2:27b"}, model: "gemma2:27b", says: "short run"},
		"a host that is down": {env: []string{"OLLAMA_HOST=named"}, fails: true, says: "no server"},
	} {
		m := newMachine(t, "Linux")
		m.conda("conda")
		m.program("mirrorbox", standIn)
		_, messages, err := m.run("first-run.sh", c.env...)
		log := m.log()
		if (err != nil) != c.fails || strings.Contains(log, "conda create") != c.installs ||
			strings.Contains(log, "models import") != c.imports || strings.Contains(messages, "Downloading") != c.imports ||
			strings.Contains(log, "run quick -m "+c.model) == c.fails || !strings.Contains(messages, c.says) {
			t.Errorf("%s: %v\n%s\n%s", name, err, log, messages)
		}
	}
}
