package scoring

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// WriteReport writes every figure of the runs, and compares their models. The
// format is text, markdown, html, json or csv.
func WriteReport(w io.Writer, format string, runs ...*Run) (err error) {
	switch format {
	case "text":
		_, err = io.WriteString(w, textReport(runs))
	case "markdown":
		_, err = io.WriteString(w, markdownReport(runs))
	case "html":
		err = writeHTML(w, runs)
	case "json":
		err = writeJSON(w, runs)
	case "csv":
		err = writeCSV(w, runs)
	default:
		err = userinput.Errorf("there is no report format %q; choose text, markdown, html, json or csv", format)
	}
	return err
}

// label is what a report calls the run.
func (r *Run) label() string { return cmp.Or(r.Name, r.Dir) }

func textReport(runs []*Run) string {
	p := page{new(terminal)}
	for _, run := range runs {
		if len(runs) > 1 {
			p.title(run.label())
		}
		f := summarise(run)
		p.figures(f, true)
		p.warnings(f.Warnings)
	}
	all := compare(runs)
	if len(runs) > 1 && len(all.Pairs)+len(all.Warnings) > 0 {
		p.title("comparisons")
	}
	p.comparisons(all)
	p.warnings(all.Warnings)
	return p.String()
}

func writeJSON(w io.Writer, runs []*Run) error {
	report := struct {
		Runs        []figures   `json:"runs"`
		Comparisons comparisons `json:"comparisons"`
	}{[]figures{}, compare(runs)}
	for _, run := range runs {
		report.Runs = append(report.Runs, summarise(run))
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, err := io.WriteString(w, printable.JSON(encoded.String()))
	return err
}
