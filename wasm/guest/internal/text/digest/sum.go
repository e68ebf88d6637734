// Package digest holds the commands that checksum and encode bytes.
package digest

import (
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

type summer struct {
	p    *proc.Proc
	name string
	hash func() hash.Hash

	quiet, silent, strict, warn, skipMissing bool
}

// Sum returns a command like md5sum, for the hash with a name such as MD5.
func Sum(name string, newHash func() hash.Hash) proc.Program {
	return func(p *proc.Proc) int {
		opts := getopt.New(p, "[OPTION]... [FILE]...", "Print or check "+name+" checksums.")
		s := summer{p: p, name: name, hash: newHash}
		mark, check, tagged, zero := " ", false, false, false
		opts.Flag("b,binary", "mark the files as binary", func() { mark = "*" })
		opts.Flag("t,text", "mark the files as text", func() { mark = " " })
		opts.Bool(&tagged, "tag", "print in the BSD style")
		opts.Bool(&zero, "z,zero", "end lines with NUL, and escape no names")
		opts.Bool(&check, "c,check", "check the checksums listed in the FILEs")
		opts.Bool(&s.skipMissing, "ignore-missing", "with -c, skip missing files")
		opts.Bool(&s.quiet, "quiet", "with -c, print only failures")
		opts.Bool(&s.silent, "status", "with -c, print nothing")
		opts.Bool(&s.strict, "strict", "with -c, fail on a malformed line")
		opts.Bool(&s.warn, "w,warn", "with -c, report each malformed line")
		names := opts.Parse()
		if check {
			return s.checkAll(names)
		}
		if i := slices.Index([]bool{s.skipMissing, s.silent, s.warn, s.quiet, s.strict}, true); i >= 0 {
			opts.Usagef("the --%s option is meaningful only when verifying checksums", []string{"ignore-missing", "status", "warn", "quiet", "strict"}[i])
		}
		return lines.EachFile(p, names, func(file string, f *proc.File) error {
			sum, err := s.sum(f)
			if err != nil {
				return err
			}
			lead, end := "", "\x00"
			if !zero {
				end = "\n"
				if strings.ContainsAny(file, "\\\n\r") {
					lead, file = `\`, strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(file)
				}
			}
			if tagged {
				p.Print(lead + name + " (" + file + ") = " + sum + end)
			} else {
				p.Print(lead + sum + " " + mark + file + end)
			}
			return nil
		})
	}
}

func (s *summer) sum(f *proc.File) (string, error) {
	h := s.hash()
	_, err := io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
}

func (s *summer) checkAll(lists []string) int {
	failed := 0
	status := lines.EachFile(s.p, lists, func(name string, f *proc.File) error {
		data, err := io.ReadAll(f)
		if name == "-" {
			name = "standard input"
		}
		if err == nil && !s.check(quote.IfNeeded(name), lines.Split(string(data), '\n')) {
			failed = 1
		}
		return err
	})
	return status | failed
}

// parse reads a line in either style. A malformed one gives no file.
func (s *summer) parse(line string) (sum, file string) {
	line, escaped := strings.CutPrefix(strings.TrimLeft(strings.TrimSuffix(line, "\r"), " \t"), `\`)
	digits := 2 * s.hash().Size()
	if rest, ok := strings.CutPrefix(line, s.name+" ("); ok && strings.Contains(rest, ") = ") {
		end := strings.LastIndex(rest, ") = ")
		file, sum = rest[:end], rest[end+len(") = "):]
	} else if len(line) > digits+1 && lines.IsBlank(line[digits]) {
		if sum, file = line[:digits], line[digits+1:]; len(file) > 1 && (file[0] == ' ' || file[0] == '*') {
			file = file[1:]
		}
	}
	if _, err := hex.DecodeString(sum); err != nil || len(sum) != digits {
		return "", ""
	}
	if escaped {
		file = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(file)
	}
	return sum, file
}

func (s *summer) check(list string, entries []string) (ok bool) {
	var wellFormed, malformed, unread, wrong, right int
	for i, entry := range entries {
		want, file := s.parse(entry)
		if file == "" {
			if entry != "" && entry[0] != '#' {
				if malformed++; s.warn {
					s.p.Errorf("%s: %d: improperly formatted %s checksum line", list, i+1, s.name)
				}
			}
			continue
		}
		wellFormed++
		var got string
		err := lines.WithFile(s.p, file, func(f *proc.File) (err error) { got, err = s.sum(f); return err })
		verdict := "OK"
		switch {
		case s.skipMissing && errors.Is(err, vfs.ENOENT):
			continue
		case err != nil:
			s.p.Errorf("%s: %v", quote.IfNeeded(file), err)
			verdict, unread = "FAILED open or read", unread+1
		case !strings.EqualFold(got, want):
			verdict, wrong = "FAILED", wrong+1
		default:
			right++
		}
		if !s.silent && (!s.quiet || verdict != "OK") {
			s.p.Printf("%s: %s\n", file, verdict)
		}
	}
	if wellFormed == 0 {
		s.p.Errorf("%s: no properly formatted checksum lines found", list)
	} else if !s.silent {
		s.warning(malformed, "line is", "lines are", "improperly formatted")
		s.warning(unread, "listed file", "listed files", "could not be read")
		s.warning(wrong, "computed checksum", "computed checksums", "did NOT match")
		if s.skipMissing && right == 0 {
			s.p.Errorf("%s: no file was verified", list)
		}
	}
	return right > 0 && unread+wrong == 0 && (!s.strict || malformed == 0)
}

func (s *summer) warning(n int, one, many, what string) {
	if n == 1 {
		s.p.Errorf("WARNING: 1 %s %s", one, what)
	} else if n > 1 {
		s.p.Errorf("WARNING: %d %s %s", n, many, what)
	}
}

// Cksum runs cksum, with the CRC that POSIX defines.
func Cksum(p *proc.Proc) int {
	names := getopt.New(p, "[FILE]...", "Print the CRC and the size of each FILE.").Parse()
	var table [256]uint32
	for i := range table {
		table[i] = uint32(i) << 24
		for range 8 {
			table[i] = table[i]<<1 ^ table[i]>>31*0x04c11db7
		}
	}
	return lines.EachFile(p, names, func(name string, f *proc.File) error {
		var crc uint32
		var size int64
		add := func(c byte) { crc = crc<<8 ^ table[byte(crc>>24)^c] }
		err := lines.Chunks(f, func(chunk []byte) {
			size += int64(len(chunk))
			for _, c := range chunk {
				add(c)
			}
		})
		if err != nil {
			return err
		}
		for n := size; n > 0; n >>= 8 {
			add(byte(n))
		}
		if p.Printf("%d %d", ^crc, size); len(names) > 0 {
			p.Print(" " + name)
		}
		p.Print("\n")
		return nil
	})
}
