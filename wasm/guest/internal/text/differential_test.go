package text_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/guesttest"
)

// A generator makes random scripts from a fixed seed. It keeps to what GNU's
// manuals define, so that any recent version of the host's tools agrees.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) some(least, most int, joiner string, item func() string) string {
	items := make([]string, least+g.IntN(most-least+1))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, joiner)
}

// pattern returns an extended expression.
func (g generator) pattern(depth int) string {
	return g.some(1, 2, "|", func() string {
		return g.some(1, 3, "", func() string {
			atom := g.pick("a", "b", "c", "a", "b", " ", ".", "[ab]", "[^a]", "[[:upper:]]", `\w`)
			if depth > 0 && g.IntN(5) == 0 {
				atom = "(" + g.pattern(depth-1) + ")"
			}
			return atom + g.pick("", "", "", "", "*", "+", "?", "{2}", "{1,2}")
		})
	})
}

func (g generator) anchored() string {
	return g.pick("", "", "", "^") + g.pattern(1) + g.pick("", "", "", "$")
}

func basic(extended string) string {
	return strings.NewReplacer("(", `\(`, ")", `\)`, "{", `\{`, "}", `\}`, "|", `\|`, "+", `\+`, "?", `\?`).Replace(extended)
}

func (g generator) letters() string {
	return g.some(0, 8, "", func() string { return g.pick("a", "a", "b", "b", "c", "A", " ", "-") })
}

func (g generator) grep() string {
	options := g.pick("", "-o", "-ob", "-oi", "-c", "-vn", "-x", "-n -A1", "-B2", "-m2", "-i", "-vx -C1")
	if g.IntN(2) == 0 {
		return fmt.Sprintf("grep %s -e '%s'", options, basic(g.anchored()))
	}
	return fmt.Sprintf("grep -E %s -e '%s'", options, g.anchored())
}

func (g generator) sedCommand() string {
	single := func() string { return g.pick("1", "2", "5", "$", "/a/", "/b$/", "/^c/I") }
	address := g.pick("", "", single(), single()+"!", "2~3", "/a/,/c/", "0,/b/", "2,5", "/c/,+1", "3,$", "/b/,4!")
	if g.IntN(3) == 0 {
		return address + "s/" + g.anchored() + "/" + g.pick("X", "<&>", "", `\U&`, `&\n`) + "/" + g.pick("", "g", "2", "2g", "p", "gI")
	}
	return address + g.pick("p", "d", "=", "n", "N", "g", "G", "h", "H", "x", "P", "l", "z", "y/ab/ba/", "a A", "i I", "{x;G;}", "b", "t", "q")
}

func (g generator) sed() string {
	return "sed -E " + g.pick("", "", "-n ") + g.some(1, 4, " ", func() string { return "-e '" + g.sedCommand() + "'" })
}

func (g generator) fields() string {
	return g.some(0, 4, g.pick(" ", " ", "  ", ","), func() string {
		return g.pick("a", "B", "b", "ab", "1", "2", "10", "-3", "1.5", "01", "0", "2K", "1M", "Jan", "feb", "v9", "v10", "")
	})
}

func (g generator) sort() string {
	order := func() string { return g.pick("", "", "", "n", "r", "nr", "f", "b", "h", "g", "M", "d", "bf") }
	keys := g.some(0, 2, " ", func() string {
		return "-k" + g.pick("1", "2", "3", "1.2", "2.2") + order() + g.pick("", ",1", ",2", ",3", ",2.2", ",3.1b")
	})
	return strings.Join([]string{"sort", g.pick("", "-t,", "-t' '"), g.pick("", "-u", "-s"), strings.TrimSuffix("-"+order(), "-"), keys}, " ")
}

// agree runs random commands on random input, many to a script, and reports
// each one whose output or status is not that of the host's tool.
func agree(t *testing.T, line, command func(generator) string) {
	batches := uint64(3)
	if testkit.Full() {
		batches = 60
	}
	for seed := range batches {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		input := g.some(10, 14, "\n", func() string { return line(g) })
		script := "printf '%s\\n' '" + input + "' > in\n"
		commands := make([]string, 50)
		for i := range commands {
			commands[i] = command(g)
			script += commands[i] + " in; echo \"status $?@\"\n"
		}
		want, got := strings.Split(guesttest.Bash(t, script).Stdout, "@\n"), strings.Split(guesttest.Run(t, script).Stdout, "@\n")
		if len(want) != len(commands)+1 || len(got) != len(want) {
			t.Fatalf("seed %d: of %d commands, bash ran %d and the guest %d", seed, len(commands), len(want)-1, len(got)-1)
		}
		for i, command := range commands {
			if got[i] != want[i] {
				t.Errorf("%s\n  on %q\n got %q\nwant %q", command, input, got[i], want[i])
			}
		}
	}
}

func TestGrepAgreesWithGNU(t *testing.T) { agree(t, generator.letters, generator.grep) }
func TestSedAgreesWithGNU(t *testing.T)  { agree(t, generator.letters, generator.sed) }
func TestSortAgreesWithGNU(t *testing.T) { agree(t, generator.fields, generator.sort) }
