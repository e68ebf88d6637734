package sed

import (
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
)

// FuzzParse checks that any script is either refused, or safe to run: every
// jump lands within it, and every replacement can be expanded.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`s/\(a*\)b/\U\1\E&\n/2gp`, `0,/x/I{//!d;y/aé/\n\\/}`, ":a;N;$!ba;s|[|]\\||\\x26|w out", "1~2,+3!c\\\n text\\\nmore",
		`\,[[:alpha:],]\{2,\},,~4 l 5;q3`, `s/(a|b)*\1/\cA\d300/M;T;r in`, "#n\n$a\\", "{{p}", `s/[/`, `s/a/\`, `y/\/`, "b x", "\xff",
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, extended bool) {
		var p parser
		if extended {
			p.how.Syntax = regex.Extended
		}
		script, err := p.parse([]source{{text: text}})
		if err != nil {
			return
		}
		for _, c := range script {
			if strings.IndexByte("btT{", c.name) >= 0 && (c.number < 0 || c.number > len(script)) {
				t.Errorf("%c jumps to %d of %d commands", c.name, c.number, len(script))
			}
			if c.name == 's' && c.subst.re != nil {
				c.subst.Apply(nil, c.subst.re, []byte("ab"))
			}
		}
	})
}
