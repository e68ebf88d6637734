// Package userinput marks the errors that a user mends by changing what they
// typed or wrote, and helps to word them.
package userinput

import (
	"errors"
	"fmt"
	"strings"
)

type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// Errorf is [fmt.Errorf] for bad usage or input, which exits with status 2.
// The message is one line: the cause, then the fix.
func Errorf(format string, args ...any) error {
	return inputError{fmt.Errorf(format, args...)}
}

// Is reports whether err wraps an error from [Errorf].
func Is(err error) bool {
	return errors.As(err, new(inputError))
}

// Advise returns the fix for a name that is not among known: the nearest name
// if one is near, and otherwise the choices.
func Advise(name string, known []string) string {
	if near, ok := Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	const most = 12
	if len(known) > most {
		return "choose from " + strings.Join(known[:most], ", ") + " and others"
	}
	return "choose from " + strings.Join(known, ", ")
}

// Nearest returns the known name of which name is most likely a misspelling.
func Nearest(name string, known []string) (string, bool) {
	const longest = 200 // the distance is quadratic
	if len(name) > longest {
		return "", false
	}
	best, least := "", min(len(name)/3, 3)+2
	for _, k := range known {
		if d := distance(strings.ToLower(name), strings.ToLower(k)); d < least && d < len(k) {
			best, least = k, d
		}
	}
	return best, best != ""
}

// distance is the Levenshtein distance in bytes.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
