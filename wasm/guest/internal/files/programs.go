// Package files holds the commands that work on files and folders.
package files

import (
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/archive"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/diff"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/find"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/ls"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/magic"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/patch"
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
		"cmp":      diff.Cmp,
		"cp":       cp,
		"dd":       dd,
		"df":       df,
		"diff":     diff.Diff,
		"dirname":  dirname,
		"du":       du,
		"file":     magic.File,
		"find":     find.Find,
		"gunzip":   archive.Gzip,
		"gzip":     archive.Gzip,
		"install":  install,
		"ln":       ln,
		"ls":       ls.Ls,
		"mkdir":    mkdir,
		"mktemp":   mktemp,
		"mv":       mv,
		"patch":    patch.Patch,
		"readlink": readlink,
		"realpath": realpath,
		"rm":       rm,
		"rmdir":    rmdir,
		"split":    split,
		"stat":     stat,
		"sync":     syncFiles,
		"tar":      archive.Tar,
		"touch":    touch,
		"tree":     ls.Tree,
		"truncate": truncate,
		"unlink":   unlink,
		"zcat":     archive.Gzip,
		"zgrep":    archive.Zgrep,
	}
}
