// Package files holds the commands that work on files and folders.
package files

import (
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/find"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/ls"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// Programs returns the package's commands by name.
func Programs() map[string]proc.Program {
	return map[string]proc.Program{
		"basename": basename,
		"cat":      cat,
		"chgrp":    chgrp,
		"chmod":    chmod,
		"chown":    chown,
		"cp":       cp,
		"df":       df,
		"dirname":  dirname,
		"du":       du,
		"find":     find.Find,
		"install":  install,
		"ln":       ln,
		"ls":       ls.Ls,
		"mkdir":    mkdir,
		"mktemp":   mktemp,
		"mv":       mv,
		"readlink": readlink,
		"realpath": realpath,
		"rm":       rm,
		"rmdir":    rmdir,
		"stat":     stat,
		"sync":     syncFiles,
		"touch":    touch,
		"tree":     ls.Tree,
		"truncate": truncate,
		"unlink":   unlink,
	}
}
