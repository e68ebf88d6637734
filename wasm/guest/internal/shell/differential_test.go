package shell_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/guesttest"
)

// A grammar draws random text: each ‹name› stands for one of that name's choices.
type grammar map[string][]string

func (g grammar) draw(r *rand.Rand, name string, depth int) string {
	choices := g[name]
	if depth > 4 {
		// The first choices end the recursion.
		choices = choices[:min(3, len(choices))]
	}
	text, out := choices[r.IntN(len(choices))], ""
	for {
		before, after, found := strings.Cut(text, "‹")
		if out += before; !found {
			return out
		}
		name, text, _ = strings.Cut(after, "›")
		out += g.draw(r, name, depth+1)
	}
}

// compare runs random lines here and in the real bash. Each must print one line.
// The grammars keep to what every bash 5 does alike on every processor.
func (g grammar) compare(t *testing.T, prelude string) {
	seeds := uint64(2)
	if testkit.Full() {
		seeds = 40
	}
	for seed := range seeds {
		r := rand.New(rand.NewPCG(seed, 0))
		lines := make([]string, 400)
		for i := range lines {
			lines[i] = g.draw(r, "line", 0)
		}
		script := prelude + "\n" + strings.Join(lines, "\necho \" $?\"\n") + "\necho \" $?\""
		want := strings.Split(guesttest.Bash(t, script).Stdout, "\n")
		got := strings.Split(guesttest.Run(t, script).Stdout, "\n")
		if len(got) != len(lines)+1 || len(want) != len(got) {
			t.Fatalf("seed %d: lines differ (-bash +guest):\n%s", seed, cmp.Diff(want, got))
		}
		for i, line := range lines {
			if got[i] != want[i] {
				t.Errorf("seed %d: %s\n bash: %q\nguest: %q", seed, line, want[i], got[i])
			}
		}
	}
}

func choices(text string) []string { return strings.Split(text, " ¦ ") }

func TestPrintfAgreesWithBash(t *testing.T) {
	grammar{
		"line": choices(`printf '[%‹flags›‹size›‹int›]' ‹integer› ‹integer› ¦ printf '[%‹flags›‹size›‹real›]' ‹float› ¦ ` +
			`printf '[%‹left›‹size›s|%‹left›‹width›b]' ‹text› ‹text› ‹text› ¦ printf '[%q]' ‹text› ¦ ` +
			`printf '[%‹flags›*.*d]' ‹small› ‹small› ‹integer› ¦ printf '‹escape›%c' x‹text›`),
		"flags":   {"", "", "-", "0", "+", " ", "#", "+0", "-0", "#0", "- "},
		"left":    {"", "-"},
		"width":   {"", "1", "7", "14"},
		"size":    {"‹width›", "‹width›.", "‹width›.1", "‹width›.3", "‹width›.9"},
		"small":   {"0", "3", "-6", "11"},
		"int":     choices("d ¦ i ¦ u ¦ o ¦ x ¦ X ¦ ld"),
		"real":    choices("f ¦ e ¦ g ¦ E ¦ G"),
		"integer": choices(`0 ¦ 1 ¦ -1 ¦ 42 ¦ -255 ¦ 0x1f ¦ 017 ¦ +8 ¦ '' ¦ "'a" ¦ 9223372036854775807 ¦ 12abc ¦ x ¦ ' 5'`),
		"float":   choices("0 ¦ -0 ¦ 1 ¦ 2.5 ¦ -0.125 ¦ 1234.5678 ¦ 1e10 ¦ 0.000012345678 ¦ .75 ¦ 99.96875 ¦ 0x10 ¦ inf ¦ 3x"),
		"text":    choices(`a ¦ '' ¦ 'two words' ¦ 'a\tb' ¦ "it's" ¦ '$x*' ¦ '\0101\x42' ¦ 'a\\b' ¦ '{a}[b]' ¦ $'\t'`),
		"escape":  choices(`\t ¦ \101 ¦ \x41 ¦ \\ ¦ \" ¦ \z ¦ %% ¦ \e`),
	}.compare(t, "")
}

func TestExpansionAgreesWithBash(t *testing.T) {
	grammar{
		"line":  {"IFS=‹ifs›; show ‹word›", "IFS=‹ifs›; show ‹word›‹word›", `IFS=' '; v=‹word›; show "$v"`, "IFS=' '; show ‹list›"},
		"ifs":   {"' '", "' '", ":", "' :'"},
		"word":  choices(`x ¦ ‹param› ¦ "‹param›" ¦ "‹list›" ¦ '' ¦ 'q r' ¦ \: ¦ {1,2} ¦ "-‹param›-" ¦ $(echo "$s") ¦ ‹param›`),
		"name":  choices("s ¦ p ¦ c ¦ e ¦ u ¦ a[1] ¦ 2"),
		"param": {"$s", "${‹name›}", "${#‹name›}", "${‹name›‹change›}", "${‹name›‹change›}", "${‹name›‹test›‹arg›}"},
		"list":  {"$@", "$*", "${a[@]}", "${a[*]}", "${a[@]‹change›}", "${a[*]‹change›}", "${@:2}"},
		"test":  choices(":- ¦ - ¦ :+ ¦ +"),
		"arg":   choices(`d ¦ d e ¦ "d e" ¦ $c ¦ "$s" ¦ ‹param› ¦ "" ¦ 'k'`),
		"change": choices(`#‹glob› ¦ ##‹glob› ¦ %‹glob› ¦ %%‹glob› ¦ /‹glob›/_ ¦ //‹glob›/+ ¦ //‹glob› ¦ /#‹glob›/_ ¦ /%‹glob›/_ ¦ ` +
			`:1 ¦ :1:2 ¦ : -2 ¦ :0:1 ¦ ^ ¦ ^^ ¦ ,,`),
		"glob": choices(`a ¦ ? ¦ [a-c] ¦ *b ¦ b* ¦ *. ¦ [!a] ¦ \. ¦ "*" ¦ [[:space:]] ¦ ‹glob›‹glob› ¦ +(a|b) ¦ @(ab|c)`),
	}.compare(t, `shopt -s extglob; set -f; show() { printf %s $#; printf '<%s>' "$@"; }
s=' ab  Cb ' p='a.b*.cab' c=':a::b c:' e=; a=(ab 'b c' c.a); set -- one 'a b' c`)
}

func TestArithmeticAgreesWithBash(t *testing.T) {
	grammar{
		"line": {`x=3 y=-7; printf %s "$((‹e›)) $x $y"`},
		"e": choices("5 ¦ x ¦ y ¦ 0 ¦ 0x10 ¦ (‹e›) ¦ ‹e› ‹op› ‹e› ¦ ‹e› ‹op› ‹e› ¦ ‹e› ‹op› ‹e› ¦ - ‹e› ¦ !‹e› ¦ ~‹e› ¦ " +
			"(‹e› ? ‹e› : ‹e›) ¦ (x ‹set› ‹e›) ¦ x++ ¦ (--y) ¦ (‹e›, ‹e›) ¦ (‹e› << 3) ¦ (‹e› >> 1) ¦ (‹e›) ** 2"),
		"op":  choices("+ ¦ - ¦ * ¦ / ¦ % ¦ < ¦ >= ¦ == ¦ != ¦ & ¦ | ¦ ^ ¦ && ¦ ||"),
		"set": choices("= ¦ += ¦ *= ¦ ^="),
	}.compare(t, "")
}
