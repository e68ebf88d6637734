package quote

import "testing"

func TestStyles(t *testing.T) {
	for _, c := range []struct{ name, ifNeeded, always, curly string }{
		{"a.txt", "a.txt", "'a.txt'", "'a.txt'"},
		{"", "''", "''", "''"},
		{"é#", "é#", "'é#'", "'é#'"},
		{"x:y", "'x:y'", "'x:y'", "'x:y'"},
		{"it's", `"it's"`, `"it's"`, "'it's'"},
		{"x'y$", `'x'\''y$'`, `'x'\''y$'`, "'x'y$'"},
		{"\ty\xff", `''$'\t''y'$'\377'`, `''$'\t''y'$'\377'`, `'\ty\377'`},
	} {
		got := [3]string{IfNeeded(c.name), Always(c.name), Locale(c.name)}
		if want := [3]string{c.ifNeeded, c.always, c.curly}; got != want {
			t.Errorf("%q is quoted as %s; want %s", c.name, got, want)
		}
	}
}
