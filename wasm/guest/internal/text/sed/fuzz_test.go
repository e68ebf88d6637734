package sed_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/guesttest"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/sed"
)

func octal(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		fmt.Fprintf(&b, `\%03o`, c)
	}
	return b.String()
}

// FuzzEditing runs a script. It must end without a panic, and an edit in place
// must leave what would have been printed, or else say why and change nothing.
func FuzzEditing(f *testing.F) {
	for _, script := range []string{
		`s/\(a*\)b/\U\1\E&\n/2gp`, `0,/b/I{//!d;y/aé/\n\\/}`, "$!N;P;D", "1!G;h;$!d", "1~2,+1!c\\\n text", `2,~2 l 5;2q`, `s/(a|b)*\1/\cA\d300/M;T;=`,
		"#n\n$a\\", "n;bx;i one\n:x", "2s//x/", "x;F;z;3Q", `s/\b\|$/-/g`, "{{p}",
	} {
		f.Add(script, "ab\n\xffé b\n\nlast", false)
		f.Add(script, "aab\n", true)
	}
	f.Fuzz(func(t *testing.T, script, input string, extended bool) {
		if len(script) > 80 || len(input) > 40 || strings.Count(input, "\n") > 4 || sed.MayRunAway(script, extended) {
			t.Skip()
		}
		command := "sed --sandbox -f script"
		if extended {
			command += " -E"
		}
		got := guesttest.Run(t, fmt.Sprintf(`printf '%s' > script; printf '%s' | tee before > file
%[3]s file > printed 2> said; status=$?
%[3]s -u file 2> /dev/null | cmp - printed
%[3]s -i file 2> /dev/null; [ $? = $status ] || echo another status
if [ -s said ]; then [ $status != 0 ] && cmp file before || echo a bad failure; else cmp file printed; fi
ls`, octal(script), octal(input), command))
		if got.Stdout != "before\nfile\nprinted\nsaid\nscript\n" || got.Stderr != "" {
			t.Errorf("%+v", got)
		}
	})
}
