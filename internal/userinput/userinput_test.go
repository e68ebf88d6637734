package userinput

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestIsSeesThroughWrapping(t *testing.T) {
	err := fmt.Errorf("outer: %w", Errorf("inner: %w", io.EOF))
	if !Is(err) || !errors.Is(err, io.EOF) || Is(io.EOF) {
		t.Error(err)
	}
}

func TestAdvise(t *testing.T) {
	for name, want := range map[string]string{"epoch": `did you mean "epochs"?`, "SEED": `did you mean "seed"?`, "colour": "choose from epochs, seed"} {
		if got := Advise(name, []string{"epochs", "seed"}); got != want {
			t.Errorf("%s: %s", name, got)
		}
	}
}
