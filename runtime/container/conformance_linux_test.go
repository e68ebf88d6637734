package container

import (
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandboxtest"
)

func TestConformance(t *testing.T) {
	opts := privateOptions(t)
	var made []runDir
	sandboxtest.Run(t, sandboxtest.Subject{
		New: func(t *testing.T) sandbox.Runtime {
			r, err := New(t.Context(), opts)
			if err != nil {
				t.Fatal(err)
			}
			made = append(made, r.dir)
			return r
		},
		Leftovers: func(t *testing.T) (found []string) {
			for _, dir := range made {
				found = append(found, traces(t, dir)...)
			}
			return found
		},
	})
}
