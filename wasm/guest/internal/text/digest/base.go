package digest

import (
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// A base is an encoding of RFC 4648.
type base struct {
	alphabet string
	// bits is what a character holds, and group how many make whole bytes.
	bits, group int
}

const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Base64 runs base64.
func Base64(p *proc.Proc) int {
	return base{capitals + "abcdefghijklmnopqrstuvwxyz0123456789+/", 6, 4}.run(p)
}

// Base32 runs base32.
func Base32(p *proc.Proc) int { return base{capitals + "234567", 5, 8}.run(p) }

func (b base) run(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]", "Encode or decode FILE.")
	wrap, decode, lenient := 76, false, false
	opts.Bool(&decode, "d,decode", "decode")
	opts.Bool(&lenient, "i,ignore-garbage", "when decoding, skip what is not of the alphabet")
	opts.Func("w,wrap", "COLS", "break lines after COLS characters, or never for 0", func(v string) { wrap = lines.Number(p, v, 0, "invalid wrap size") })
	names := lines.OrStdin(opts.Parse())
	lines.AtMost(opts, names, 1)
	f := lines.MustOpen(p, names[0])
	defer f.Close()
	var err error
	if decode {
		err = b.decode(p, f, lenient)
	} else {
		err = b.encode(p, f, wrap)
	}
	if err != nil {
		p.Fatalf(1, "read error: %v", err)
	}
	return 0
}

func (b base) encode(p *proc.Proc, f *proc.File, wrap int) error {
	var pool uint
	held, written := 0, 0
	put := func(c byte) {
		_ = p.Stdout.WriteByte(c)
		if written++; wrap > 0 && written%wrap == 0 {
			p.Print("\n")
		}
	}
	mask := uint(len(b.alphabet) - 1)
	err := lines.Chunks(f, func(chunk []byte) {
		for _, c := range chunk {
			for pool, held = pool<<8|uint(c), held+8; held >= b.bits; held -= b.bits {
				put(b.alphabet[pool>>(held-b.bits)&mask])
			}
		}
	})
	if held > 0 {
		put(b.alphabet[pool<<(b.bits-held)&mask])
	}
	for written%b.group != 0 {
		put('=')
	}
	if wrap > 0 && written%wrap != 0 {
		p.Print("\n")
	}
	return err
}

// decode prints each byte as soon as it is whole, so that, as with GNU's, all
// that comes before a mistake is kept.
func (b base) decode(p *proc.Proc, f *proc.File, lenient bool) error {
	var pool uint
	held, place, padding := 0, 0, false
	err := lines.Chunks(f, func(chunk []byte) {
		for _, c := range chunk {
			switch digit := strings.IndexByte(b.alphabet, c); {
			case digit >= 0 && !padding:
				if pool, held = pool<<b.bits|uint(digit), held+b.bits; held >= 8 {
					held -= 8
					_ = p.Stdout.WriteByte(byte(pool >> held))
				}
			case c == '=' && place > 0 && held < b.bits:
				padding = true
			case c == '\n' || lenient && digit < 0 && c != '=':
				continue
			default:
				p.Fatalf(1, "invalid input")
			}
			if place++; place == b.group {
				held, place, padding = 0, 0, false
			}
		}
	})
	if place != 0 {
		p.Fatalf(1, "invalid input")
	}
	return err
}
