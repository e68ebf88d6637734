package glob

import (
	"slices"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern string
		flags   Flags
		yes, no string
	}{
		{"*.go", 0, ".go a.go d/a.go", "a.goo a.GO"},
		{"*.go", Pathname | Period, "a.go", ".go .a.go d/a.go"},
		{"*/?x", Pathname | Period, "d/ax d/éx", "d/.x d/e/ax"},
		{"*.GO", Fold, "a.go a.Go", "a.g"},
		{"src", LeadingDir, "src src/a/b", "srcs a/src"},
		{"[a-c[:digit:]]", 0, "a c 7", "d A ab"},
		{"[!]-]", 0, "a", "] -"},
		{`\*[\]]`, 0, "*]", "a]"},
		{"[a", 0, "[a", "a"},
		{"@(a|b)", 0, "@(a|b)", "a"},
		{"+(a|bc)?(x)", Extended, "a abcax bc", "x ab"},
		{"!(*.o|b*)", Extended | Period, "a.c ab", "a.o b .c"},
		{"*(a|)b", Extended, "b aab", "a"},
	} {
		for want, names := range map[bool]string{true: c.yes, false: c.no} {
			for name := range strings.FieldsSeq(names) {
				if Match(c.pattern, name, c.flags) != want {
					t.Errorf("Match(%q, %q, %b) is not %v", c.pattern, name, c.flags, want)
				}
			}
		}
	}
}

func TestStarsDoNotBacktrack(t *testing.T) {
	if Match(strings.Repeat("*a", 200)+"b", strings.Repeat("a", 1000), 0) {
		t.Error("matched without a b")
	}
}

func TestPrefixes(t *testing.T) {
	if got := Compile("*/", 0).Prefixes("a/bc/d"); !slices.Equal(got, []int{2, 5}) {
		t.Errorf("got %v", got)
	}
}

func TestSuffixes(t *testing.T) {
	if got := Compile(".@(t*|éz)", Extended).Suffixes("a.tar.éz"); !slices.Equal(got, []int{4, 8}) {
		t.Errorf("got %v", got)
	}
}

func TestEscapedTextIsLiteral(t *testing.T) {
	const text = `a*[b-c]?\@(d|e)`
	if got, ok := Compile(Escape(text), Extended).Literal(); !ok || got != text {
		t.Errorf("got %q, %v", got, ok)
	}
}
