package ollama

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
)

// Wanted returns what to ask for so that a model gets these settings again.
func (s Settings) Wanted() Wanted {
	w := Wanted{NumCtx: s.NumCtx, MaxTokens: s.MaxTokens, Think: s.Think}
	options := s.options()
	for _, key := range slices.Sorted(maps.Keys(options)) {
		if o := options[key]; o.real != nil {
			w.Options = append(w.Options, fmt.Sprint(key, "=", *o.real))
		} else if o.whole != nil {
			w.Options = append(w.Options, fmt.Sprint(key, "=", *o.whole))
		} else if n, set := s.Runner[key]; set {
			w.Options = append(w.Options, fmt.Sprint(key, "=", n))
		}
	}
	for _, stop := range s.Stop {
		w.Options = append(w.Options, "stop="+stop)
	}
	return w
}

// FindProgram returns the ollama from which [Connect] would start a private
// server, if there is one.
func FindProgram() (string, bool) {
	if program := os.Getenv("MIRRORBOX_OLLAMA"); program != "" {
		path, err := exec.LookPath(program)
		return path, err == nil
	}
	return installedProgram()
}
