package awk

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
)

// mostFields bounds what an assignment to NF or a field can allocate.
const mostFields = 1 << 20

// A record is $0 and its fields, either of which is derived when first needed.
type record struct {
	line   string
	fields []value
	// splitter is the one in force when the line was set.
	splitter       splitter
	split, changed bool
	// separator is OFS as it was when a field last changed.
	separator string
}

// A splitter is a way to find fields: by FS, FPAT or FIELDWIDTHS.
type splitter struct {
	variable   int
	spec       string
	paragraphs bool
}

func (m *machine) setRecord(line string) {
	// Of the three variables, the one that changed last counts.
	for i, variable := range [...]int{varFS, varFPAT, varFIELDWIDTHS} {
		if spec := m.string(m.globals[variable]); spec != m.splitSpecs[i] {
			m.splitSpecs[i], m.record.splitter = spec, splitter{variable: variable, spec: spec}
		}
	}
	m.record.splitter.paragraphs = m.string(m.globals[varRS]) == ""
	m.record.line, m.record.split, m.record.changed = line, false, false
}

func (m *machine) splitRecord() []value {
	r := &m.record
	if r.split {
		return r.fields
	}
	r.split, r.fields = true, r.fields[:0]
	switch spec := r.splitter.spec; {
	case r.splitter.variable == varFPAT:
		r.fields = splitByContent(r.line, m.compile(spec, false).under(m), nil)
	case r.splitter.variable == varFIELDWIDTHS:
		r.fields = splitByWidths(r.line, spec)
	case r.splitter.paragraphs && len(spec) == 1:
		for line := range strings.SplitSeq(r.line, "\n") {
			r.fields = m.split(r.fields, line, spec, nil)
		}
	default:
		r.fields = m.split(r.fields, r.line, spec, nil)
	}
	return r.fields
}

func (m *machine) field(n int) value {
	r := &m.record
	if n > 0 {
		if fields := m.splitRecord(); n <= len(fields) {
			return fields[n-1]
		}
		return field("")
	}
	if r.changed {
		parts := make([]string, len(r.fields))
		for i, v := range r.fields {
			parts[i] = m.string(v)
		}
		r.line, r.changed = strings.Join(parts, r.separator), false
	}
	return field(r.line)
}

func (m *machine) setField(n int, v value) {
	if n == 0 {
		m.setRecord(m.string(v))
		return
	}
	m.setFieldCount(max(n, len(m.splitRecord())))
	m.record.fields[n-1] = v
}

func (m *machine) setFieldCount(n int) {
	if n < 0 {
		m.fatalf("NF set to negative value")
	} else if n > mostFields {
		m.fatalf("cannot allocate %d fields", n)
	}
	fields := m.splitRecord()
	for len(fields) < n {
		fields = append(fields, field(""))
	}
	m.record.fields, m.record.changed, m.record.separator = fields[:n], true, m.string(m.globals[varOFS])
}

// split appends the fields of s by the rules of FS, and notes what lay between
// them in gaps, unless that is nil.
func (m *machine) split(fields []value, s, fs string, gaps *array) []value {
	switch {
	case s == "":
	case fs == " ":
		return splitByBlanks(fields, s, gaps)
	case utf8.RuneCountInString(fs) <= 1:
		for part := range strings.SplitSeq(s, fs) {
			if len(fields) > 0 {
				noteGap(gaps, len(fields), fs)
			}
			fields = append(fields, field(part))
		}
	default:
		return splitByRegex(fields, s, m.compile(fs, false).under(m), gaps)
	}
	return fields
}

func noteGap(gaps *array, n int, gap string) {
	if gaps != nil {
		*gaps.at(strconv.Itoa(n)) = field(gap)
	}
}

func splitByBlanks(fields []value, s string, gaps *array) []value {
	for start, end := 0, 0; start < len(s); start = end {
		blank := isBlank(s[start])
		for end < len(s) && isBlank(s[end]) == blank {
			end++
		}
		if blank {
			noteGap(gaps, len(fields), s[start:end])
		} else {
			fields = append(fields, field(s[start:end]))
		}
	}
	return fields
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func splitByRegex(fields []value, s string, re *regex.Regexp, gaps *array) []value {
	if s == "" {
		return fields
	}
	start := 0
	for _, at := range findAll(re, s, -1) {
		if at[1] > at[0] {
			fields = append(fields, field(s[start:at[0]]))
			noteGap(gaps, len(fields), s[at[0]:at[1]])
			start = at[1]
		}
	}
	return append(fields, field(s[start:]))
}

func splitByContent(s string, re *regex.Regexp, gaps *array) (fields []value) {
	if s == "" {
		return nil
	}
	start := 0
	for _, at := range findAll(re, s, -1) {
		noteGap(gaps, len(fields), s[start:at[0]])
		fields, start = append(fields, field(s[at[0]:at[1]])), at[1]
	}
	noteGap(gaps, len(fields), s[start:])
	return fields
}

func splitByWidths(s, widths string) (fields []value) {
	for width := range strings.FieldsSeq(widths) {
		if skip, rest, found := strings.Cut(width, ":"); found {
			s, width = s[runeOffset(s, str(skip).int()):], rest
		}
		if s == "" {
			break
		}
		end := len(s)
		if width != "*" {
			end = runeOffset(s, str(width).int())
		}
		fields, s = append(fields, field(s[:end])), s[end:]
	}
	return fields
}

// runeOffset returns the length in bytes of the first n characters of s.
func runeOffset(s string, n int) int {
	for i := range s {
		if n <= 0 {
			return i
		}
		n--
	}
	return len(s)
}
