package printable

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"saw_file, 50% (9-91)":       "saw_file, 50% (9-91)",
		"a|b\n\n# c":                 `a\|b \# c`,
		"<b>&amp; *a* _b_ `c` ~d~":   "\\<b\\>\\&amp; \\*a\\* \\_b\\_ \\`c\\` \\~d\\~",
		`![x](http://a.example) $y$`: `!\[x\](http\://a.example) \$y\$`,
		`WWW.a.example \|`:           `WWW\.a.example \\\|`,
		"- item":                     `\- item`,
		"12. item":                   `12\. item`,
		"1.5":                        "1.5",
		"\x1b[2J":                    `\\x1b\[2J`,
	} {
		if got := Markdown(text); got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "\t\r\n +1": "'+1", "-x": "'-x", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1",
		"a;=1": "a;'=1", "a-b=c; d": "a-b=c; d", "\r=1": `\x0d=1`,
	} {
		if got := Cell(text); got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func TestJSONKeepsTheValue(t *testing.T) {
	const text = "é\x1b\x7f\u009b\u202e\n"
	encoded, _ := json.Marshal(text)
	safe, back := JSON(string(encoded)), ""
	if err := json.Unmarshal([]byte(safe), &back); err != nil || back != text || strings.ContainsAny(safe, text[len("é"):]) {
		t.Errorf("%q gave %q, %v", safe, back, err)
	}
}

func TestBreakCountsColumns(t *testing.T) {
	if got := Break("a模型e\u0301b", 4); !slices.Equal(got, []string{"a模", "型e\u0301b"}) {
		t.Errorf("%q", got)
	}
}
