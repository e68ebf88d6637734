package images

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSourcesFollowTheMachines(t *testing.T) {
	const targets = `http://mirror.test/debian/ trixie main /etc/apt/sources.list.d/debian.sources:1
http://mirror.test/debian/ trixie main /etc/apt/sources.list.d/debian.sources:1
http://mirror.test/debian/ trixie contrib /etc/apt/sources.list.d/debian.sources:1
http://mirror.test/debian/ trixie-backports main /etc/apt/sources.list:1
http://mirror.test/security/ trixie-security main /etc/apt/sources.list:2
http://vendor.test/debian/ trixie main /etc/apt/sources.list.d/vendor.list:1
`
	want := []string{"deb http://mirror.test/debian/ bookworm main", "deb http://mirror.test/security/ bookworm-security main"}
	if diff := cmp.Diff(want, aptSources(targets, debianCodename("ID=debian\nVERSION_CODENAME=trixie\n"), "bookworm")); diff != "" {
		t.Error(diff)
	}
	ubuntu := "http://mirror.test/ubuntu/ noble main /etc/apt/sources.list:1\n"
	if got := aptSources(ubuntu, debianCodename("ID=ubuntu\nID_LIKE=debian\nVERSION_CODENAME=noble\n"), "bookworm"); got != nil {
		t.Errorf("another system's mirror gave %v", got)
	}
}

func TestOnlySettingsThatReachAMirrorAreKept(t *testing.T) {
	const kept = "Acquire::http::Proxy \"http://proxy.test:3128\";\nAcquire::Check-Date \"false\";\n"
	got := aptSettings("Acquire::http \"\";\n" + kept + "Acquire::AllowInsecureRepositories \"1\";\nDPkg::Post-Invoke:: \"true\";\n")
	if rest, ok := strings.CutPrefix(got, kept); !ok || strings.Contains(rest, "Acquire") || strings.Contains(rest, "DPkg") {
		t.Errorf("got %q", got)
	}
}
