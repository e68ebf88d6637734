package files_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/guesttest"
)

// editedPair returns a script that writes a file a and an edited copy b. Many
// lines repeat, so that several scripts are equally short.
func editedPair(random *rand.Rand) string {
	kinds, rare := 2+random.IntN(8), random.IntN(10)
	line := func() string {
		if random.IntN(10) < rare {
			return fmt.Sprintf("rare%d\\n", random.IntN(1000))
		}
		return fmt.Sprintf("%d\\n", random.IntN(1+random.IntN(kinds)))
	}
	var a, b strings.Builder
	for range 1 + random.IntN(12) {
		sides := [][]*strings.Builder{{&a, &b}, {&a, &b}, {&a}, {&b}}[random.IntN(4)]
		for range random.IntN(20) {
			text := line()
			for _, side := range sides {
				side.WriteString(text)
			}
		}
	}
	return fmt.Sprintf("printf '%s' >a; printf '%s' >b\n", &a, &b)
}

func TestPatchAppliesWhatDiffWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		script := editedPair(random) + `for style in --normal -u -U0 -c -C1; do
			diff $style a b >p; cp a c
			patch -s c p && cmp b c && patch -sR c p && cmp a c || echo "$style"
		done`
		if got := guesttest.Run(t, script); got.Stdout+got.Stderr != "" {
			t.Errorf("%s\nprinted %s%s", script, got.Stdout, got.Stderr)
		}
	}
}

func TestDiffChoosesGNUsHunks(t *testing.T) {
	if !testkit.Full() {
		t.Skip("the choice depends on the host's version of diff")
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		guesttest.Agree(t, editedPair(random)+"diff a b; diff -u --label a --label b a b")
	}
}
