package sed

import "github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"

// MayRunAway reports whether a script could rightly loop for ever, or fill memory.
func MayRunAway(text string, extended bool) bool {
	var p parser
	if extended {
		p.how.Syntax = regex.Extended
	}
	script, _ := p.parse([]source{{text: text, file: "script"}})
	growing := 0
	for i, c := range script {
		switch c.name {
		case 'b', 't', 'T':
			if c.number <= i {
				return true
			}
		case 'D':
			if growing > 0 {
				return true
			}
		case 'G', 'H', 's', 'g', 'x', 'y':
			growing++
		}
	}
	return growing > 4
}
