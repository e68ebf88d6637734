package sed

import (
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
)

// A substitution is an s command. The file of its w flag is the command's text.
type substitution struct {
	regex.Replacement
	re             *regex.Regexp
	print, execute bool
}

func (p *parser) substitution(c *command) {
	pattern, replacement := p.operands('s')
	s, how := &substitution{Replacement: regex.ParseReplacement(unescape(replacement, inReplacement))}, p.how
	once := func(flag *bool, name string) {
		if *flag {
			p.failf("multiple `%s' options to `s' command", name)
		}
		*flag = true
	}
	for p.peek() != eof && !p.among("}#") && c.text == "" && !p.take(';') && !p.take('\n') {
		switch flag := p.next(); {
		case flag == 'i' || flag == 'I':
			how.IgnoreCase = true
		case flag == 'm' || flag == 'M':
			how.Multiline = true
		case flag == 'g':
			once(&s.Global, "g")
		case flag == 'p':
			once(&s.print, "p")
		case flag == 'e':
			p.checkSandbox()
			s.execute = true
		case flag == 'w':
			c.text = p.fileName()
		case flag >= '0' && flag <= '9':
			if s.Occurrence != 0 {
				p.failf("multiple number options to `s' command")
			}
			p.at--
			if s.Occurrence = p.integer(); s.Occurrence == 0 {
				p.failf("number option to `s' command may not be zero")
			}
		case flag != ' ' && flag != '\t' && (flag != '\r' || p.peek() != '\n'):
			p.failf("unknown option to `s'")
		}
	}
	c.subst, s.re = s, p.compile(pattern, how)
	if highest := s.HighestGroup(); s.re != nil && highest > s.re.Groups() {
		p.failf("invalid reference \\%d on `s' command's RHS", highest)
	}
}

func (e *editor) substitute(c *command) {
	s, text := c.subst, e.pattern.text
	out, ok := s.Apply(e.scratch[:0], e.resolve(s.re), text)
	if !ok {
		return
	}
	e.pattern.text, e.scratch, e.replaced = out, text, true
	if s.execute {
		e.executePattern()
	}
	if s.print {
		e.out.line(e.pattern)
	}
	if c.text != "" {
		e.outputs[c.text].line(e.pattern)
	}
}
