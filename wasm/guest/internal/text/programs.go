// Package text holds the commands that filter text.
package text

import (
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/grep"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/number"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/sed"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/sort"
)

// Programs returns the package's commands by name.
func Programs() map[string]proc.Program {
	return map[string]proc.Program{
		"grep": grep.Program(regex.Basic), "egrep": grep.Program(regex.Extended), "fgrep": grep.Program(regex.Fixed),
		"sed": sed.Main, "sort": sort.Main, "seq": number.Seq,
		"head": head, "tail": tail, "wc": wc, "uniq": uniq, "cut": cut, "tr": tr, "tee": tee, "yes": yes, "rev": rev, "tac": tac,
	}
}
