package introspect

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mirrorbox-eval/mirrorbox/internal/textfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// A row is an item as a file gives it, in any format.
type row struct {
	line int
	// fields are by name, in the form that fieldName gives.
	fields map[string][]string
}

// fieldName lets "Option A", "option_a" and "OptionA" be one name. A number at
// the end goes too, so that paraphrase_1 to paraphrase_5 make one list.
func fieldName(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || r == '#' {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func (r row) add(heading string, values ...string) {
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			r.fields[fieldName(heading)] = append(r.fields[fieldName(heading)], value)
		}
	}
}

// A rowReader reads one file.
type rowReader struct {
	name string
	// columns are the fields of a line of plain text, in order.
	columns []string
	// headings are the names of which a table's header must have one.
	headings []string
}

func (r rowReader) read(data []byte) ([]row, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, userinput.Errorf("%s is a workbook or an archive; save the items as CSV", r.name)
	}
	text, err := textfile.Decode(r.name, data)
	if err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(r.name))
	start := strings.TrimSpace(text)
	if slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension) || strings.HasPrefix(start, `{"`) || strings.HasPrefix(start, `[{`) {
		return r.readJSON(text)
	}
	if rows, found, err := r.readTable(text, extension == ".csv" || extension == ".tsv"); found {
		return rows, err
	} else if extension == ".csv" || extension == ".tsv" {
		return nil, userinput.Errorf("%s:1: there is no header row; add one that names the columns, such as %s", r.name, strings.Join(r.columns, ","))
	}
	return r.readLines(text)
}

// readJSON takes a sequence of objects, one a line or not, or an array of them.
func (r rowReader) readJSON(text string) (rows []row, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		_, _ = decoder.Token() // the bracket
	}
	for line, counted := 1, 0; decoder.More(); {
		start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n,"))
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		var object map[string]json.RawMessage
		if err := decoder.Decode(&object); err != nil || object == nil {
			return nil, userinput.Errorf(`%s:%d: this is not a JSON object; write one like {"%s": "..."} on each line, with no comma after its last field or after it`, r.name, line, r.columns[0])
		}
		rows = append(rows, row{line, map[string][]string{}})
		for _, key := range slices.Sorted(maps.Keys(object)) {
			var one string
			var list []string
			var number json.Number
			if json.Unmarshal(object[key], &one) != nil && json.Unmarshal(object[key], &list) != nil && json.Unmarshal(object[key], &number) == nil {
				one = number.String()
			}
			rows[len(rows)-1].add(key, append(list, one)...)
		}
	}
	if rest := strings.TrimSpace(text[decoder.InputOffset():]); rest != "" && rest != "]" {
		return nil, userinput.Errorf("%s:%d: there is a stray bracket; remove it", r.name, 1+strings.Count(text[:len(text)-len(strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n"))], "\n"))
	}
	return rows, nil
}

// readTable looks for a header under each delimiter. In a file that is known to
// be a table it may follow a few lines of title, so the fullest candidate wins.
func (r rowReader) readTable(text string, known bool) (rows []row, found bool, err error) {
	lines, searched := strings.SplitAfterN(text, "\n", 12), 1
	if known {
		searched = min(len(lines), 11)
	}
	var header []string
	var delimiter rune
	place, named := 0, 0
	for i, line := range lines[:searched] {
		for _, candidate := range ",;\t|" {
			cells, _ := newCSV(line, candidate).Read()
			filled := len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return strings.TrimSpace(cell) == "" }))
			if filled > named && slices.ContainsFunc(cells, r.isHeading) {
				header, delimiter, place, named = cells, candidate, i, filled
			}
		}
	}
	if header == nil || !known && named < 2 {
		return nil, false, nil
	}
	// The skipped lines stay as blank ones, so that line numbers hold.
	rows, err = r.readBody(newCSV(strings.Repeat("\n", place+1)+strings.Join(lines[place+1:], ""), delimiter), header)
	return rows, true, err
}

func (r rowReader) isHeading(cell string) bool { return slices.Contains(r.headings, fieldName(cell)) }

func newCSV(text string, delimiter rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return reader
}

func (r rowReader) readBody(reader *csv.Reader, header []string) (rows []row, err error) {
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, userinput.Errorf(`%s:%d: a quotation mark is out of place; put the whole cell in quotes, and double any inside it`, r.name, parse.StartLine)
		} else if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		next := row{line, map[string][]string{}}
		for i, cell := range cells {
			if i < len(header) {
				next.add(header[i], cell)
			} else if strings.TrimSpace(cell) != "" {
				return nil, userinput.Errorf("%s:%d: the row has more cells than the header; put quotes around text that has %q in it", r.name, line, reader.Comma)
			}
		}
		// A header comes again where files were joined.
		if len(next.fields) > 0 && !slices.Equal(cells, header) {
			rows = append(rows, next)
		}
	}
}

// readLines takes an item from each line, with tabs or bars between its parts.
func (r rowReader) readLines(text string) (rows []row, err error) {
	for i, line := range strings.Split(text, "\n") {
		parts := []string{line}
		if strings.TrimSpace(line) == "" || i == 0 && r.isHeading(line) {
			continue
		} else if len(r.columns) > 1 {
			parts = strings.FieldsFunc(line, func(r rune) bool { return r == '\t' || r == '|' })
		}
		if len(parts) != len(r.columns) {
			return nil, userinput.Errorf("%s:%d: the line has %d parts; write it as %s", r.name, i+1, len(parts), strings.Join(r.columns, " | "))
		}
		rows = append(rows, row{i + 1, map[string][]string{}})
		for j, part := range parts {
			rows[len(rows)-1].add(r.columns[j], part)
		}
	}
	return rows, nil
}
