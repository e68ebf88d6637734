// Package text holds the commands that filter text.
package text

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/digest"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/dump"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/grep"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/layout"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/number"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/sed"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/sort"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/xargs"
)

// Programs returns the package's commands by name.
func Programs() map[string]proc.Program {
	return map[string]proc.Program{
		"base32":    digest.Base32,
		"base64":    digest.Base64,
		"cksum":     digest.Cksum,
		"column":    layout.Column,
		"comm":      comm,
		"cut":       cut,
		"egrep":     grep.Program(regex.Extended),
		"expand":    layout.Expand,
		"fgrep":     grep.Program(regex.Fixed),
		"fmt":       layout.Fmt,
		"fold":      layout.Fold,
		"grep":      grep.Program(regex.Basic),
		"hd":        dump.Hexdump("-C"),
		"head":      head,
		"hexdump":   dump.Hexdump(),
		"iconv":     iconv,
		"join":      join,
		"md5sum":    digest.Sum("MD5", md5.New),
		"nl":        layout.Nl,
		"numfmt":    number.Numfmt,
		"od":        dump.Od,
		"paste":     paste,
		"rev":       rev,
		"sed":       sed.Main,
		"seq":       number.Seq,
		"sha1sum":   digest.Sum("SHA1", sha1.New),
		"sha224sum": digest.Sum("SHA224", sha256.New224),
		"sha256sum": digest.Sum("SHA256", sha256.New),
		"sha384sum": digest.Sum("SHA384", sha512.New384),
		"sha512sum": digest.Sum("SHA512", sha512.New),
		"shuf":      shuf,
		"sort":      sort.Main,
		"strings":   dump.Strings,
		"tac":       tac,
		"tail":      tail,
		"tee":       tee,
		"tr":        tr,
		"unexpand":  layout.Unexpand,
		"uniq":      uniq,
		"wc":        wc,
		"xargs":     xargs.Main,
		"xxd":       dump.Xxd,
		"yes":       yes,
	}
}
