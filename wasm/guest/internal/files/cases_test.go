package files_test

import (
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/guesttest"
)

func TestCases(t *testing.T) { guesttest.Cases(t, "testdata/*.txt") }
