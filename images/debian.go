package images

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// scrub runs last in mmdebstrap, and takes out what came from this machine.
// Sources and proxy settings can hold passwords.
const scrub = `cd "$1" && rm -rf etc/hostname etc/resolv.conf etc/apt/sources.list etc/apt/sources.list.d/* ` +
	`etc/apt/apt.conf.d/99mmdebstrap var/log/apt var/log/dpkg.log`

// install writes the system to w as a tar stream.
func (d *Debian) install(ctx context.Context, w io.Writer, notify func(string)) error {
	if _, err := exec.LookPath("mmdebstrap"); err != nil {
		return userinput.Errorf("building Debian needs mmdebstrap: run `sudo apt-get install mmdebstrap`, or build on another machine and use `mirrorbox images import`")
	}
	args := []string{
		"--variant=essential", "--format=tar", "--skip=output/dev",
		"--dpkgopt=force-unsafe-io", "--customize-hook=" + scrub,
	}
	for line := range strings.Lines(aptSettings(ask(ctx, "apt-config", "dump"))) {
		args = append(args, "--aptopt="+strings.TrimSpace(line))
	}
	for _, pattern := range d.Exclude {
		args = append(args, "--dpkgopt=path-exclude="+pattern)
	}
	if len(d.Packages) > 0 {
		args = append(args, "--include="+strings.Join(d.Packages, ","))
	}
	sources := d.Sources
	if len(sources) == 0 {
		release, _ := os.ReadFile("/etc/os-release") // without it, only the suite's own sources match
		targets := ask(ctx, "apt-get", "indextargets", "--no-release-info", "--format", targetFormat, "Created-By: Packages")
		sources = aptSources(targets, debianCodename(string(release)), d.Suite)
	}
	// With no sources, mmdebstrap uses Debian's default.
	return mmdebstrap(ctx, slices.Concat(args, []string{"--", d.Suite, "-"}, sources), w, notify)
}

func mmdebstrap(ctx context.Context, args []string, w io.Writer, notify func(string)) error {
	cmd := exec.CommandContext(ctx, "mmdebstrap", args...)
	cmd.Stdout = w
	interruptOnCancel(cmd)
	log, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var problems []string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if step, ok := strings.CutPrefix(lines.Text(), "I: "); ok && strings.HasSuffix(step, "...") && ctx.Err() == nil {
			notify(strings.TrimSuffix(step, "..."))
		} else if problem, ok := strings.CutPrefix(lines.Text(), "E: "); ok && len(problems) < 2 {
			problems = append(problems, problem)
		}
	}
	_, _ = io.Copy(io.Discard, log) // after a line too long to scan
	err = cmd.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("mmdebstrap failed (%w): %.400s", err, strings.Join(problems, "; "))
	}
	return nil
}

// ask returns what a program prints, or nothing on a machine that lacks it.
func ask(ctx context.Context, program string, args ...string) string {
	out, _ := exec.CommandContext(ctx, program, args...).Output()
	return string(out)
}

var reachSetting = regexp.MustCompile(`(?im)^Acquire::(https?::|Check-Valid-Until |Check-Date |Retries |ForceIPv[46] ).*"[^"]+";\n`)

// aptSettings picks from `apt-config dump` what is needed to reach a mirror,
// such as proxies. mmdebstrap does not read the machine's configuration.
func aptSettings(dump string) string {
	return strings.Join(reachSetting.FindAllString(dump, -1), "") +
		"Dir::Etc::netrc \"/etc/apt/auth.conf\";\nDir::Etc::netrcparts \"/etc/apt/auth.conf.d\";\n"
}

var codenameLine = regexp.MustCompile(`(?m)^VERSION_CODENAME="?([a-z]+)`)

// debianCodename returns the release in an os-release file, if it is Debian's.
func debianCodename(osRelease string) string {
	match := codenameLine.FindStringSubmatch(osRelease)
	if match == nil || !slices.Contains(strings.Fields(osRelease), "ID=debian") {
		return ""
	}
	return match[1]
}

const targetFormat = "$(REPO_URI) $(RELEASE) $(COMPONENT) $(SOURCESENTRY)"

// aptSources returns sources.list lines for suite, given the machine's sources
// in targetFormat. A mirror of the machine's own release has the others too.
func aptSources(targets, codename, suite string) []string {
	var own, others []string
	for line := range strings.Lines(targets) {
		fields := strings.Fields(line)
		if len(fields) != 4 || fields[2] != "main" {
			continue
		}
		release, pocket, _ := strings.Cut(fields[1], "-")
		if release != suite && release != codename || !slices.Contains([]string{"", "updates", "security"}, pocket) {
			continue
		}
		source := fmt.Sprintf("deb %s %s main", fields[0], suite+strings.TrimPrefix(fields[1], release))
		// Vendors' repositories use Debian's names for releases, in files of their own.
		list := &others
		if file := filepath.Base(fields[3]); strings.HasPrefix(file, "sources.list") || strings.HasPrefix(file, "debian") {
			list = &own
		}
		if !slices.Contains(*list, source) {
			*list = append(*list, source)
		}
	}
	if len(own) > 0 {
		return own
	}
	return others
}
