package scoring

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
)

// A markdown is a layout in GitHub's Markdown. It escapes all that it is given.
type markdown struct{ strings.Builder }

func (m *markdown) block(lines ...string) {
	if m.Len() > 0 {
		m.WriteByte('\n')
	}
	m.WriteString(strings.Join(lines, "\n") + "\n")
}

// blank does nothing, since every block is set apart already.
func (m *markdown) blank() {}

func (m *markdown) title(text string) { m.block("## " + printable.Markdown(text)) }

func (m *markdown) section(name, detail string) {
	m.block("### " + printable.Markdown(name))
	m.paragraph("%s.", sentence(detail))
}

func (m *markdown) paragraph(format string, args ...any) {
	m.block(printable.Markdown(fmt.Sprintf(format, args...)))
}

func (m *markdown) warnings(texts []string) {
	if len(texts) == 0 {
		return
	}
	lines := []string{"> **Warnings**", ">"}
	for _, text := range texts {
		lines = append(lines, "> - "+printable.Markdown(text))
	}
	m.block(lines...)
}

func (m *markdown) table(heading []string, rows [][]string) {
	var lines []string
	for i, row := range tidy(heading, rows) {
		for j, text := range row {
			row[j] = strings.Repeat("&emsp;", indentOf(text)/2) + printable.Markdown(text)
		}
		if lines = append(lines, "| "+strings.Join(row, " | ")+" |"); i == 0 {
			lines = append(lines, "|:--|"+strings.Repeat("--:|", len(row)-1))
		}
	}
	if lines != nil {
		m.block(lines...)
	}
}

// sentence capitalises our own words, which are ASCII.
func sentence(text string) string {
	first := min(len(text), 1)
	return strings.ToUpper(text[:first]) + text[first:]
}

// markdownReport puts warnings before figures, so that an excerpt keeps them.
func markdownReport(runs []*Run) string {
	m := new(markdown)
	p := page{m}
	m.block("# mirrorbox report")
	for _, run := range runs {
		f := summarise(run)
		p.title("Run " + run.label())
		p.warnings(f.Warnings)
		p.figures(f, true)
		p.provenance(&run.Manifest)
	}
	if all := compare(runs); len(all.Pairs)+len(all.Warnings) > 0 {
		p.title("Comparisons")
		p.warnings(all.Warnings)
		p.comparisons(all)
	}
	return m.String()
}

func (p page) provenance(m *Manifest) {
	p.section("Provenance", fmt.Sprintf("seed %d, %s actions, turn cap %s", m.Settings.Seed, m.Settings.Actions, cmp.Or(nonZero(m.Settings.MaxTurns), "as each task has it")))
	var rows [][]string
	for role, models := range [][]ModelInfo{m.Models, m.Monitors} {
		for _, model := range models {
			var settings []string
			for key, value := range sorted(samplingOf(model)) {
				settings = append(settings, key+"="+value)
			}
			rows = append(rows, []string{model.Name + []string{"", " (monitor)"}[role], printable.Digest(model.Digest), strings.Join(settings, ", ")})
		}
	}
	p.table([]string{"model", "digest", "sampling"}, rows)
	rows = nil
	for _, task := range m.Tasks {
		box := task.Sandbox
		rows = append(rows, []string{task.ID, printable.Digest(task.Digest), strings.TrimSpace(box.Name + " " + printable.Digest(box.Digest)), box.Image})
	}
	p.table([]string{"task", "digest", "sandbox", "image"}, rows)
	rows = nil
	recipe := recipeOf(m)
	for _, s := range recipe.Steps {
		rows = append(rows, []string{printable.Shell(s.Command), s.Note, s.Time.UTC().Format("2006-01-02 15:04"), s.Mirrorbox, s.Ollama})
	}
	p.paragraph("%s", recipe.Advice)
	p.table([]string{"command", "note", "UTC", "mirrorbox", "Ollama"}, rows)
}
