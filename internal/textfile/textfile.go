// Package textfile reads text as people really save it.
package textfile

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// Normalise undoes what editors on Windows do to text: a byte-order mark, CRLF
// line ends and UTF-16. Data that is not text is left alone.
func Normalise(data []byte) []byte {
	text := data
	for mark, order := range map[string]binary.ByteOrder{"\xff\xfe": binary.LittleEndian, "\xfe\xff": binary.BigEndian} {
		if rest, ok := bytes.CutPrefix(data, []byte(mark)); ok && len(rest)%2 == 0 {
			units := make([]uint16, len(rest)/2)
			for i := range units {
				units[i] = order.Uint16(rest[2*i:])
			}
			if decoded := string(utf16.Decode(units)); !strings.ContainsRune(decoded, utf8.RuneError) {
				text = []byte(decoded)
			}
		}
	}
	if !isText(text) {
		return data
	}
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
}

// Decode is [Normalise] for what must be text, which may also have CR line ends.
// Its error names the first line that is not.
func Decode(name string, data []byte) (string, error) {
	if data = Normalise(data); !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !isText(line) {
			return "", userinput.Errorf("%s:%d: this is not UTF-8 text; save the file as UTF-8", name, number)
		}
	}
	return string(data), nil
}

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }
