package layout

import (
	"bytes"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// Fold runs fold, which counts bytes as columns.
func Fold(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Break lines that are too long.")
	width, inBytes, atBlanks := 80, false, false
	opts.Number = func(v string) { width = lines.Number(p, v, 1, "invalid number of columns") }
	opts.Func("w,width", "WIDTH", "use WIDTH columns, not 80", opts.Number)
	opts.Bool(&inBytes, "b,bytes", "count bytes, not columns")
	opts.Bool(&atBlanks, "s,spaces", "break after blanks")
	advance := func(column int, text ...byte) int {
		for _, c := range text {
			switch {
			case inBytes || c > '\r':
				column++
			case c == '\b':
				column = max(column-1, 0)
			case c == '\r':
				column = 0
			case c == '\t':
				column += 8 - column%8
			default:
				column++
			}
		}
		return column
	}
	return lines.EachFile(p, opts.Parse(), func(_ string, f *proc.File) error {
		var held []byte
		column := 0
		emit := func(n int) {
			lines.Print(p, held[:n], '\n')
			held = append(held[:0], held[n:]...)
			column = advance(0, held...)
		}
		err := lines.Chunks(f, func(chunk []byte) {
			for _, c := range chunk {
				if c == '\n' {
					emit(len(held))
					continue
				}
				for len(held) > 0 && advance(column, c) > width {
					if blank := bytes.LastIndexAny(held, " \t"); atBlanks && blank >= 0 {
						emit(blank + 1)
					} else {
						emit(len(held))
					}
				}
				held, column = append(held, c), advance(column, c)
			}
		})
		p.Write(held)
		return err
	})
}
