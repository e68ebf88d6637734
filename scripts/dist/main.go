// Dist builds a release: an archive for each platform, Debian packages and their
// checksums. One commit and one version of Go give the same bytes anywhere.
//
//	go run ./scripts/dist [-o dist] [OS/ARCH...]
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const program = "./cmd/mirrorbox"

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

// A tree holds files by their slash-separated names.
type tree map[string][]byte

// A release is what is packed for one platform.
type release struct {
	os, arch, version string
	// time is the commit's, and is given to every file.
	time   time.Time
	binary []byte
	// docs are the same for every platform, apart from the licences.
	docs, man, completions tree
}

func main() {
	log.SetFlags(0)
	out := flag.String("o", "dist", "the folder to write into")
	flag.Parse()
	if flag.NArg() > 0 {
		platforms = flag.Args()
	}
	if err := dist(*out); err != nil {
		log.Fatal("dist: ", err)
	}
}

func dist(out string) error {
	work, err := os.MkdirTemp("", "dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	shared, err := manuals(work)
	if err != nil {
		return err
	}
	files := tree{}
	for _, platform := range platforms {
		log.Print("building ", platform)
		r := shared
		r.os, r.arch, _ = strings.Cut(platform, "/")
		if err := r.build(work); err != nil {
			return err
		}
		if err := r.pack(files); err != nil {
			return err
		}
	}
	var sums bytes.Buffer
	for _, name := range files.names() {
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(files[name]), name)
	}
	files["SHA256SUMS"] = sums.Bytes()
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(out, name), data, 0o644); err != nil {
			return err
		}
	}
	_, err = sums.WriteTo(os.Stdout)
	return err
}

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

// goTool runs go with nothing from the user's settings that would change a build.
func goTool(env []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = slices.Concat(os.Environ(), []string{
		"CGO_ENABLED=0", "GOFLAGS=-trimpath", "GOEXPERIMENT=", "GOFIPS140=off", "GOWORK=off", "GOAMD64=v1", "GOARM64=v8.0", "GOOS=", "GOARCH=",
	}, env)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", strings.Join(args, " "), err)
	}
	return string(output), nil
}

func (r *release) build(work string) error {
	path, env := filepath.Join(work, "binary"), []string{"GOOS=" + r.os, "GOARCH=" + r.arch}
	if _, err := goTool(env, "build", "-buildvcs=true", "-ldflags=-s -w -buildid=", "-o", path, program); err != nil {
		return err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return err
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			r.time, _ = time.Parse(time.RFC3339, setting.Value)
		}
	}
	if r.version = strings.TrimPrefix(info.Main.Version, "v"); r.time.IsZero() {
		return fmt.Errorf("the build has no commit to take its version from; run this in a git clone")
	}
	r.docs = maps.Clone(r.docs)
	if r.docs["THIRD-PARTY-LICENSES"], err = licences(env); err != nil {
		return err
	}
	r.binary, err = os.ReadFile(path)
	return err
}

// manuals gathers the docs that are committed, and has the program describe itself.
func manuals(work string) (r release, err error) {
	r = release{docs: tree{}, man: tree{}, completions: tree{}}
	listed, err := exec.Command("git", "ls-files", "-z", "README.md", "CONTRIBUTING.md", "LICENSE", "docs", "examples").Output()
	if err != nil {
		return r, fmt.Errorf("listing the docs (%w); run this at the top of a git clone", err)
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(listed), "\x00"), "\x00") {
		if r.docs[name], err = os.ReadFile(name); err != nil {
			return r, err
		}
	}
	if _, err := goTool(nil, "run", "-buildvcs=true", "-tags", "manuals", program, "manuals", work); err != nil {
		return r, err
	}
	for folder, into := range map[string]tree{"man": r.man, "completions": r.completions} {
		entries, err := os.ReadDir(filepath.Join(work, folder))
		if err != nil {
			return r, err
		}
		for _, entry := range entries {
			if into[entry.Name()], err = os.ReadFile(filepath.Join(work, folder, entry.Name())); err != nil {
				return r, err
			}
		}
	}
	return r, nil
}
