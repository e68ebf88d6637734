// Package magic holds the file command, which tells what a file holds.
package magic

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A kind is a description, with its media type and character set.
type kind struct{ description, mediaType, charset string }

func binaryKind(description, mediaType string) kind { return kind{description, mediaType, "binary"} }

// File is the file command.
func File(p *proc.Proc) int {
	var brief, showType, showCharset, follow, noPad bool
	separator := ":"
	opts := getopt.New(p, "[OPTION]... FILE...", "Tell what each FILE holds.")
	opts.Bool(&brief, "b,brief", "leave out the names")
	opts.Flag("i,mime", "show media types and character sets", func() { showType, showCharset = true, true })
	opts.Bool(&showType, "mime-type", "show media types")
	opts.Bool(&showCharset, "mime-encoding", "show character sets")
	opts.Bool(&follow, "L,dereference", "follow links")
	opts.Flag("h,no-dereference", "do not follow links (the default)", func() { follow = false })
	opts.String(&separator, "F,separator", "TEXT", "put TEXT after each name, not a colon")
	opts.Bool(&noPad, "N,no-pad", "do not align the descriptions")
	names, widest := job.Operands(opts), 0
	for _, name := range names {
		if !noPad {
			widest = max(widest, utf8.RuneCountInString(name))
		}
	}
	for _, name := range names {
		padding := strings.Repeat(" ", max(widest-utf8.RuneCountInString(name), 0))
		if name == "-" {
			name = "/dev/stdin"
		}
		if !brief {
			p.Print(name + separator + padding + " ")
		}
		switch k := examine(p, name, follow); {
		case k.mediaType == "" || !showType && !showCharset:
			p.Print(k.description + "\n")
		case showType && showCharset:
			p.Print(k.mediaType + "; charset=" + k.charset + "\n")
		case showType:
			p.Print(k.mediaType + "\n")
		default:
			p.Print(k.charset + "\n")
		}
	}
	return 0
}

func examine(p *proc.Proc, name string, follow bool) kind {
	const sampleSize = 1 << 20
	info, err := paths.Describe(p, name, follow)
	switch {
	case err != nil:
		return kind{description: fmt.Sprintf("cannot open `%s' (%v)", name, err)}
	case info.Mode.IsDir() && info.Mode&0o1000 != 0:
		return binaryKind("sticky, directory", "inode/directory")
	case info.Mode.IsDir():
		return binaryKind("directory", "inode/directory")
	case info.Mode.Type() == vfs.Device:
		return binaryKind("character special (1/3)", "inode/chardevice")
	case info.Mode.IsSymlink():
		description := "symbolic link to " + paths.Target(p, name)
		if _, err := p.Stat(name); err != nil {
			description = "broken " + description
		}
		return binaryKind(description, "inode/symlink")
	}
	f, err := p.Open(name)
	if err != nil && info.Allows(vfs.CanWrite) {
		return kind{description: "writable, regular file, no read permission"}
	} else if err != nil {
		return kind{description: "regular file, no read permission"}
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, sampleSize))
	switch len(data) {
	case 0:
		return binaryKind("empty", "inode/x-empty")
	case 1:
		return binaryKind("very short file (no magic)", "application/octet-stream")
	}
	return cmp.Or(binaryFormat(data), textFormat(string(data)), binaryKind("data", "application/octet-stream"))
}

func binaryFormat(data []byte) kind {
	has := func(at int, magic string) bool { return bytes.HasPrefix(data[min(at, len(data)):], []byte(magic)) }
	switch {
	case has(0, "\x1f\x8b") && len(data) >= 18:
		return binaryKind(describeGzip(data), "application/gzip")
	case has(257, "ustar  \x00"):
		return binaryKind("POSIX tar archive (GNU)", "application/x-tar")
	case has(257, "ustar\x00"):
		return binaryKind("POSIX tar archive", "application/x-tar")
	case has(0, "\x89PNG\r\n\x1a\n") && has(12, "IHDR") && len(data) > 28:
		colours := map[byte]string{0: " grayscale", 2: "/color RGB", 3: " colormap", 4: " gray+alpha", 6: "/color RGBA"}[data[25]]
		return binaryKind(fmt.Sprintf("PNG image data, %d x %d, %d-bit%s, %sinterlaced",
			binary.BigEndian.Uint32(data[16:]), binary.BigEndian.Uint32(data[20:]), data[24], colours, "non-"[4*min(data[28], 1):]), "image/png")
	case has(0, "%PDF-") && len(data) >= 8:
		return binaryKind("PDF document, version "+string(data[5:8]), "application/pdf")
	}
	for _, format := range [][3]string{
		{"\x7fELF", "ELF 64-bit LSB executable", "application/x-executable"},
		{"\x00asm", "WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm"},
		{"PK\x03\x04", "Zip archive data", "application/zip"},
		{"BZh9", "bzip2 compressed data, block size = 900k", "application/x-bzip2"},
		{"\xfd7zXZ\x00", "XZ compressed data", "application/x-xz"},
		{"\xff\xd8\xff", "JPEG image data", "image/jpeg"},
		{"GIF8", "GIF image data", "image/gif"},
		{"SQLite format 3\x00", "SQLite 3.x database", "application/vnd.sqlite3"},
	} {
		if has(0, format[0]) {
			return binaryKind(format[1], format[2])
		}
	}
	return kind{}
}

func describeGzip(data []byte) string {
	const hasName = 8
	text := "gzip compressed data"
	if name, _, _ := bytes.Cut(data[10:], []byte{0}); data[3] == hasName {
		text += `, was "` + string(name) + `"`
	}
	if seconds := binary.LittleEndian.Uint32(data[4:]); seconds != 0 {
		text += ", last modified: " + time.Unix(int64(seconds), 0).UTC().Format(time.ANSIC)
	}
	text += map[byte]string{2: ", max compression", 4: ", max speed"}[data[8]]
	if data[9] == 3 {
		text += ", from Unix"
	}
	return fmt.Sprintf("%s, original size modulo 2^32 %d", text, binary.LittleEndian.Uint32(data[len(data)-4:]))
}
