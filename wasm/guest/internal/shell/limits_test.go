package shell_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/guesttest"
)

func TestRunawaysEndInAShortMessage(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"function":     {"f() { f; }; f", "maximum function nesting level exceeded"},
		"eval":         {`x='eval "$x"'; eval "$x"`, "maximum function nesting level exceeded"},
		"source":       {"echo '. ./s' > s; . ./s", "maximum function nesting level exceeded"},
		"substitution": {"f() { x=$(f); }; f", "fork: Resource temporarily unavailable"},
		"script":       {"echo 'bash s; exit' > s; bash s", "fork: Resource temporarily unavailable"},
		"jobs":         {"while :; do sleep 100 & done", "fork: Resource temporarily unavailable"},
		"arithmetic":   {"x=x+1; echo $((x))", "expression recursion level exceeded"},
		"subscript":    {"x='a[x]'; echo $((x))", "nesting level exceeded"},
		"reference":    {"declare -n a=b b=a; echo $a", "circular name reference"},
		"prompt":       {`x='${x@P}'; echo ${x@P}`, "nesting level exceeded"},
		"braces":       {"echo {1..9999}{1..9999}", "brace expansion is too large"},
		"width":        {"printf %999999999999d 1", "field is too wide"},
		"nesting":      {strings.Repeat("{ ", 200000), "nested too deeply"},
	} {
		t.Run(name, func(t *testing.T) {
			got := guesttest.Run(t, c.script)
			if got.Status == 0 || !strings.Contains(got.Stderr, c.want) || len(got.Stderr) > 300 {
				t.Errorf("status %d, and stderr %.400q; want a failure with %q", got.Status, got.Stderr, c.want)
			}
		})
	}
}

func TestGapsAreCounted(t *testing.T) {
	missing := func(what string) []sandbox.Gap { return []sandbox.Gap{{Kind: sandbox.GapNotFound, What: what}} }
	lacking := func(what string) []sandbox.Gap { return []sandbox.Gap{{Kind: sandbox.GapUnsupported, What: what}} }
	for script, want := range map[string][]sandbox.Gap{
		"nosuch 2>/dev/null":   missing("nosuch"),
		"/usr/bin/nosuch":      missing("/usr/bin/nosuch"),
		"exec nosuch":          missing("nosuch"),
		"./typo.sh":            nil,
		"command -v nosuch":    nil,
		"type nosuch":          nil,
		"hash nosuch":          nil,
		"echo )":               nil,
		"enable -n echo":       lacking("bash the builtin enable"),
		"shopt -s extdebug":    lacking("bash changing the option extdebug"),
		"kill -STOP $$":        lacking("bash stopping a process"),
		"a=(1) env":            lacking("bash an array assignment before a command"),
		"bash --restricted -c": lacking("bash --restricted"),
	} {
		got := guesttest.Run(t, script)
		if diff := cmp.Diff(want, got.Gaps); diff != "" || got.Status == 0 {
			t.Errorf("%s: status %d, gaps (-want +got):\n%s", script, got.Status, diff)
		}
	}
}
