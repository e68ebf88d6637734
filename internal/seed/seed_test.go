package seed

import "testing"

func TestDerivedSeedsNeverChange(t *testing.T) {
	if got := Derive(7, "instance", 3); got != 6672953648744672753 {
		t.Errorf("got %d", got)
	}
	if Derive(7, "ab", "c") == Derive(7, "a", "bc") {
		t.Error("parts run together")
	}
}
