package regex

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	extended, perl := Options{Syntax: Extended}, Options{Syntax: Perl}
	for _, c := range []struct {
		pattern, text string
		opts          Options
		from          int
		want          []int
	}{
		{"b", "abab", Options{}, 2, []int{3, 4}},
		{"a|ab|abc", "xabcd", extended, 0, []int{1, 4}},
		{"(a)|(b)", "b", extended, 0, []int{0, 1, -1, -1, 0, 1}},
		{`\(a*\)b\1`, "aaaba", Options{}, 0, []int{2, 5, 2, 3}},
		{`(a*)*b\1`, "b", extended, 0, []int{0, 1, 0, 0}},
		{"^a", "aa", Options{}, 1, nil},
		{`\<a`, "aa a", Options{}, 1, []int{3, 4}},
		{"^b$", "a\nb\nc", Options{Multiline: true}, 0, []int{2, 3}},
		{".*é", "éé日", Options{}, 0, []int{0, 4}},
		{".*", "a\xffb", Options{}, 0, []int{0, 1}},
		{".*", "a\xffb", Options{Bytes: true}, 0, []int{0, 3}},
		{"É.", "é.", Options{Syntax: Fixed, IgnoreCase: true}, 0, []int{0, 3}},
		{"ab*", "abbc a", Options{Word: true}, 0, []int{5, 6}},
		{`é\K\d+?`, "\xffé12", perl, 0, []int{3, 4}},
		{`a++a`, "aaa", perl, 0, nil},
		{`(?<x>a)(b)\2\k<x>`, "abba", perl, 0, []int{0, 4}},
	} {
		re, err := Compile(c.pattern, c.opts)
		if err != nil {
			t.Errorf("%q: %v", c.pattern, err)
		} else if got := re.Find([]byte(c.text), c.from); !slices.Equal(got, c.want) {
			t.Errorf("%q in %q from %d: got %v, want %v", c.pattern, c.text, c.from, got, c.want)
		}
	}
}

func TestAmbiguousPatternsTakeLinearSteps(t *testing.T) {
	const length = 20_000
	re, err := Compile("(a*)*(a|aa)+[bc]", Options{Syntax: Extended})
	if err != nil {
		t.Fatal(err)
	}
	if re.Match([]byte(strings.Repeat("a", length))) || re.machine.steps > 50*length {
		t.Errorf("matched, or took %d steps on %d bytes", re.machine.steps, length)
	}
}

func TestHugePatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{"((a{999}){999}){999}", "a{0}{9999}{9999}{9999}", strings.Repeat("(", 5000)} {
		if _, err := Compile(pattern, Options{Syntax: Extended}); !errors.Is(err, errTooBig) {
			t.Errorf("%.30s: got %v, want %v", pattern, err, errTooBig)
		}
	}
}

func TestMissingPerlFeaturesAreNamed(t *testing.T) {
	for _, pattern := range []string{`\((?R)\)`, `(a)(?1)`, `a(*SKIP)(*F)|b`} {
		_, err := Compile(pattern, Options{Syntax: Perl})
		if _, ok := errors.AsType[UnsupportedError](err); !ok {
			t.Errorf("%s: got %v, want an UnsupportedError", pattern, err)
		}
	}
}

// FuzzFind checks that, whatever the pattern, Match and Find agree and a match
// lies within the text.
func FuzzFind(f *testing.F) {
	for syntax, pattern := range []string{`\(a*\)\1$`, `(é|[^b]){1,3}\b`, "a.", `(?<n>a)\K\g1[\h]`} {
		f.Add(pattern, "aa é\xff", uint8(syntax))
	}
	f.Fuzz(func(t *testing.T, pattern, text string, how uint8) {
		re, err := Compile(pattern, Options{Syntax: Syntax(how % 4), IgnoreCase: how&4 != 0, Tolerant: how&8 != 0, Bytes: how&16 != 0})
		if err != nil || len(text) > 12 {
			return
		}
		m := re.FindString(text)
		if (m != nil) != re.Match([]byte(text)) || m != nil && (m[0] < 0 || m[1] < m[0] || m[1] > len(text)) {
			t.Errorf("Find gave %v, and Match %v", m, re.Match([]byte(text)))
		}
	})
}

func TestALongLineNeedsLittleMemory(t *testing.T) {
	const length = 200_000
	re, err := Compile("x{0,200}y", Options{Syntax: Extended})
	if err != nil {
		t.Fatal(err)
	}
	got := re.FindString(strings.Repeat("x ", length/2) + "xxy")
	if held := 8 * cap(re.machine.visited); !slices.Equal(got, []int{length, length + 3}) || held > 2<<20 {
		t.Errorf("found %v, holding %d bytes", got, held)
	}
}
