//go:build nolens || !(linux || darwin) || !(amd64 || arm64)

package llama

import (
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

func TestOpenSaysThatTheLensIsLeftOut(t *testing.T) {
	if _, err := Open(t.Context(), "model.gguf", Options{}); !userinput.Is(err) || !strings.Contains(err.Error(), "the lens") {
		t.Errorf("got %v", err)
	}
}
