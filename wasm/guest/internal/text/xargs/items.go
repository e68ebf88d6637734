package xargs

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// An itemReader splits input into arguments.
type itemReader struct {
	source *bufio.Reader
	// delimiter is -1 if blanks part the items and quotes are special.
	delimiter  int
	wholeLines bool
	stop       string
}

func parseDelimiter(p *proc.Proc, text string) int {
	if len(text) == 1 {
		return int(text[0])
	}
	if escape, ok := strings.CutPrefix(text, `\`); ok {
		c, used := lines.Code(escape, 8, 3)
		if hex, ok := strings.CutPrefix(escape, "x"); ok {
			c, used = lines.Code(hex, 16, 2)
			used++
		} else if control, ok := lines.Control(escape[0]); ok || escape == `\` {
			c, used = control, 1
		}
		if used == len(escape) {
			return int(c)
		}
	}
	p.Fatalf(1, "Invalid input delimiter specification %s: the delimiter must be either a single character or an escape sequence starting with \\.", text)
	return 0
}

// next returns an item and whether it ends its line, or io.EOF.
func (r *itemReader) next() (item string, endsLine bool, err error) {
	if r.delimiter < 0 {
		if item, endsLine, err = r.word(); err == nil && r.stop != "" && item == r.stop {
			err = io.EOF
		}
	} else if item, err = r.source.ReadString(byte(r.delimiter)); err == nil {
		item, endsLine = item[:len(item)-1], true
	} else if item != "" {
		err = nil
	}
	// An argument cannot hold a NUL.
	item, _, _ = strings.Cut(item, "\x00")
	return item, endsLine, err
}

func (r *itemReader) word() (item string, endsLine bool, err error) {
	var text []byte
	for started := false; ; started = true {
		c, err := r.source.ReadByte()
		for err == nil && !started && (c == ' ' || c >= '\t' && c <= '\r') {
			c, err = r.source.ReadByte()
		}
		switch {
		case err != nil && len(text) == 0:
			return "", false, err
		case err != nil || c == '\n':
			return string(text), true, nil
		case lines.IsBlank(c) && !r.wholeLines:
			return string(text), false, nil
		case c == '\\':
			if c, err = r.source.ReadByte(); err == nil {
				text = append(text, c)
			}
		case c == '\'' || c == '"':
			quoted, err := r.source.ReadBytes(c)
			if err != nil || bytes.IndexByte(quoted, '\n') >= 0 {
				kind := map[byte]string{'\'': "single", '"': "double"}[c]
				return "", false, fmt.Errorf("unmatched %s quote; by default quotes are special to xargs unless you use the -0 option", kind)
			}
			text = append(text, quoted[:len(quoted)-1]...)
		default:
			text = append(text, c)
		}
	}
}
