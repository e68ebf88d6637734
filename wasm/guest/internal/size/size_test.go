package size

import (
	"errors"
	"math"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "12": 12, "2b": 1024, "K": 1024, "3k": 3072, "1KB": 1000, "2MiB": 2 << 20, "1E": 1 << 60} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for text, want := range map[string]error{"": ErrInvalid, "-1": ErrInvalid, "1.5K": ErrInvalid, "1Ki": ErrInvalid, "8E": ErrTooLarge, "99999999999999999999": ErrTooLarge} {
		if _, err := Parse(text); !errors.Is(err, want) {
			t.Errorf("Parse(%q) gives %v; want %v", text, err, want)
		}
	}
}

func TestHuman(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 1023: "1023", 1024: "1.0K", 1025: "1.1K", 10239: "10K", 10241: "11K", 1<<20 - 1: "1.0M", math.MaxInt64: "8.0E"} {
		if got := Human(n, 1024); got != want {
			t.Errorf("Human(%d) = %s; want %s", n, got, want)
		}
	}
}
