package shell_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/guesttest"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// damage cuts, drops from or adds to a script.
func damage(r *rand.Rand, text string) string {
	pieces := strings.Split("( ) { } [ ] $ ${ $( $(( )) ` ' \" \\ \n ; & | < << = # [[ ]] - @ : \r \xff é \\\n", " ")
	for range 1 + r.IntN(3) {
		switch at := r.IntN(len(text) + 1); r.IntN(5) {
		case 0:
			text = text[:at]
		case 1, 2:
			text = text[:at] + text[min(len(text), at+1+r.IntN(4)):]
		default:
			text = text[:at] + pieces[r.IntN(len(pieces))] + text[at:]
		}
	}
	return text
}

func TestDamagedScriptsParseOrGetAnError(t *testing.T) {
	rounds := 10
	if testkit.Full() {
		rounds = 100
	}
	r := rand.New(rand.NewPCG(1, 0))
	for _, c := range guesttest.Load(t, "testdata/*.txt") {
		for range rounds {
			checkParse(t, damage(r, strings.TrimPrefix(c.Script, guesttest.Fixture)))
		}
	}
}

func checkParse(t *testing.T, text string) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%q: %v", text, cause)
		}
	}()
	parsed := script.Parse(text, 1)
	if e := parsed.Err; e != nil && (e.Message == "" || e.Line < 1) {
		t.Errorf("%q: error %+v", text, e)
	}
	for _, stmt := range parsed.Stmts() {
		if script.Definition(stmt) == "" {
			t.Errorf("%q: a statement prints as nothing", text)
		}
	}
}
