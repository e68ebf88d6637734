package jsonfields

import (
	"fmt"
	"testing"
)

func TestBothMeetsEveryFieldOnceWhateverItsLayout(t *testing.T) {
	got := ""
	for name, values := range Both(Of([]byte(`{"stop": [ "a" ], "gone": 1}`)), Of([]byte(`{"new":"x","stop":["a"]}`))) {
		got += fmt.Sprintf("%s:%s,%s ", name, values[0], values[1])
	}
	if want := `gone:1, new:,"x" stop:["a"],["a"] `; got != want || len(Of(nil)) != 0 {
		t.Errorf("got %s, want %s", got, want)
	}
}
