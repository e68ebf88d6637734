package main

import (
	"bytes"
	"io"
	"strings"
	"unicode"

	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// A renamer puts a bundle's name in place of its temporary folder's, by which
// package scoring knows the run.
type renamer struct {
	out          io.Writer
	folder, name []byte
	// held is the end of the last write, which may be the start of folder.
	held []byte
}

func newRenamer(out io.Writer, b *bundle.Bundle) *renamer {
	// The output may be JSON, CSV or HTML, so the name must need no escaping.
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("./_-+: ", r) {
			return r
		}
		return '_'
	}, b.Path)
	if strings.IndexAny(name, "+-") == 0 { // a spreadsheet would see a formula
		name = "./" + name
	}
	return &renamer{out: out, folder: []byte(b.Dir), name: []byte(name)}
}

func (r *renamer) Write(p []byte) (int, error) {
	text := append(r.held, p...)
	cut := max(0, len(text)-len(r.folder)+1)
	for cut < len(text) && !bytes.HasPrefix(r.folder, text[cut:]) {
		cut++
	}
	r.held = bytes.Clone(text[cut:])
	if _, err := r.out.Write(bytes.ReplaceAll(text[:cut], r.folder, r.name)); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (r *renamer) flush() {
	if len(r.held) > 0 {
		_, _ = r.out.Write(r.held)
	}
	r.held = nil
}

// namedFor rewords an error about the files in a bundle's temporary folder.
func namedFor(b *bundle.Bundle, err error) error {
	if err == nil {
		return nil
	}
	return userinput.Errorf("%s", strings.ReplaceAll(err.Error(), b.Dir, b.Path))
}
