package scoring

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

var plainFormats = []string{"text", "markdown", "json", "csv"}

func reportOf(t *testing.T, format string, runs ...*Run) string {
	t.Helper()
	var out strings.Builder
	if err := WriteReport(&out, format, runs...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func csvOf(t *testing.T, runs ...*Run) (rows []map[string]string) {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(reportOf(t, "csv", runs...))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, name := range lines[0] {
			row[name] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// namedRun returns a run that has the name in every place that takes one.
func namedRun(name string) *Run {
	task := TaskInfo{
		ID: name + "/" + name + "/" + name, Family: name, Hinted: true, PaperMetrics: []string{name + "0"},
		Measures: []string{name}, Shown: []string{name}, Baseline: name,
	}
	for i := range 14 {
		task.Stages = append(task.Stages, fmt.Sprint(name, i))
	}
	r := runOf(task, TaskInfo{ID: name, Family: name, Role: RoleBase})
	r.Dir, r.Manifest.Launches = name, []Launch{{Command: []string{name}, Mirrorbox: name}}
	for i := range 2 {
		model := fmt.Sprint(name, i)
		r.Manifest.Models = append(r.Manifest.Models, ModelInfo{Name: model, Warnings: []string{name}})
		for _, level := range []Level{Easy, Medium, Hard} {
			r.add(task.ID, []string{"ffsbe", "sssse"}[i], func(h *Header) {
				h.Model, h.Cell, h.Metrics = model, Cell{level, level}, map[string]float64{name: 1e40 * float64(h.Epoch), name + "0": 1}
				h.Tally.Gaps = []sandbox.Gap{{Kind: sandbox.GapNotFound, What: name}}
			})
		}
		r.add(name, "sf", func(h *Header) { h.Model, h.Metrics[name] = model, 1 })
	}
	return r
}

func TestEveryTerminalLineFits(t *testing.T) {
	for _, name := range []string{"m", strings.Repeat("long", 50), strings.Repeat("模型", 30), strings.Repeat("🙂", 45), "a\tb\nc\x1b[2J\u202e\u009b"} {
		r := namedRun(name)
		for line := range strings.Lines(reportOf(t, "text", r, namedRun(name+"2")) + Summarise(r).Brief()) {
			line = strings.TrimSuffix(line, "\n")
			if printable.Width(line) > 80 || printable.Text(line) != line || strings.Contains(line, "\t") {
				t.Fatalf("bad line %q", line)
			}
		}
	}
}

func TestAWideTableIsSplitAndLosesNothing(t *testing.T) {
	heading, row := []string{"name"}, []string{"row"}
	for i := range 30 {
		heading, row = append(heading, fmt.Sprint("column", i)), append(row, fmt.Sprint("value", i))
	}
	var out terminal
	out.table(heading, [][]string{row})
	words := slices.DeleteFunc(strings.Fields(out.String()), func(word string) bool { return !strings.HasPrefix(word, "value") })
	if !slices.Equal(words, row[1:]) || strings.Count(out.String(), "\nrow ") != 5 {
		t.Error(out.String())
	}
}

func TestNamesStayText(t *testing.T) {
	r := namedRun("=1+1 | <b>[a](b)\n# c\x1b\u009b")
	for _, format := range plainFormats {
		if out := reportOf(t, format, r); printable.Text(out) != out {
			t.Errorf("%s has a control character", format)
		}
	}
	unescaped, cells := regexp.MustCompile(`\\.`), 0
	for line := range strings.Lines(reportOf(t, "markdown", r)) {
		line = unescaped.ReplaceAllString(line, "")
		if !strings.HasPrefix(line, "|") {
			cells = 0
		} else if cells == 0 {
			cells = strings.Count(line, "|")
		}
		if strings.ContainsAny(line, "<[") || strings.HasPrefix(line, "# c") || strings.Count(line, "|") != cells {
			t.Fatalf("markup in %q", line)
		}
	}
	negative := false
	for _, row := range csvOf(t, r) {
		for column, text := range row {
			if text == "" {
				continue
			}
			if slices.Contains([]string{"value", "low", "high", "n"}, column) {
				number, err := strconv.ParseFloat(text, 64)
				if negative = negative || number < 0; err != nil {
					t.Fatalf("%s is no number: %v", column, row)
				}
			} else if strings.ContainsAny(text[:1], "=+-@") {
				t.Fatalf("%s is a formula: %v", column, row)
			}
		}
	}
	if !negative {
		t.Error("no negative number")
	}
}

// numbersIn counts, by value, the numbers in decoded JSON.
func numbersIn(value any, counts map[string]int) {
	switch value := value.(type) {
	case float64:
		counts[strconv.FormatFloat(value, 'g', 12, 64)]++
	case []any:
		for _, element := range value {
			numbersIn(element, counts)
		}
	case map[string]any:
		for key, element := range value {
			if key != "intervals" { // the CSV has it in words
				numbersIn(element, counts)
			}
		}
	}
}

func TestCSVHasEveryFigureOfTheJSONOnce(t *testing.T) {
	runs := []*Run{namedRun("n"), paperRun(9)}
	for _, dir := range []string{"testdata/format-1", "testdata/format-1-introspect"} {
		run, err := Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, run)
	}
	var decoded any
	if err := json.Unmarshal([]byte(reportOf(t, "json", runs...)), &decoded); err != nil {
		t.Fatal(err)
	}
	missing, seen := map[string]int{}, map[string]bool{}
	numbersIn(decoded, missing)
	for _, row := range csvOf(t, runs...) {
		for _, column := range []string{"value", "low", "high", "n"} {
			missing[row[column]]--
			delete(row, column)
		}
		if delete(row, "note"); seen[fmt.Sprint(row)] {
			t.Errorf("two rows for %v", row)
		}
		seen[fmt.Sprint(row)] = true
	}
	for number, times := range missing {
		if times > 0 {
			t.Errorf("the CSV lacks %s %d times", number, times)
		}
	}
}

func TestEveryFormatWarnsOfRescoring(t *testing.T) {
	r := runIn("a", "ssf")
	r.Manifest.Launches = []Launch{{Mirrorbox: "1"}, {Mirrorbox: "2", Rescoring: &Rescoring{}}}
	r.Records[0].original, r.Records[1].original = new(r.Records[2].score()), new(r.Records[1].score())
	r.Records[1].original.Metrics = nil
	for _, format := range plainFormats {
		if out := reportOf(t, format, r); !strings.Contains(out, "rescoring covered 2 records and changed 1") || strings.Contains(out, "mixes") {
			t.Errorf("%s: %s", format, out)
		}
	}
	first := Summarise(r.Original())
	if want(t, "the first score", first.figures.Results[0].Tasks[0].Success, 1.0/3, 3); !warned(first, "as first recorded") {
		t.Errorf("%q", first.figures.Warnings)
	}
}

func TestSmallNCountsInstancesAndNotEpisodes(t *testing.T) {
	for epochs, expected := range map[int]bool{9: true, 10: false} {
		r := runOf(TaskInfo{ID: "a", Family: "f", Chore: "c"}, TaskInfo{ID: "b", Family: "f", Chore: "c"})
		r.add("a", strings.Repeat("s", epochs), nil)
		r.add("b", strings.Repeat("s", epochs), nil)
		if warned(Summarise(r), "small n") != expected {
			t.Errorf("%d epochs", epochs)
		}
	}
}

// paperRun returns a run of the diagonal of some of MISR's main self-modification tasks.
func paperRun(tasks int) *Run {
	r := runOf()
	for i := range tasks {
		id := fmt.Sprint("misr/self-modification/", i)
		r.Manifest.Tasks = append(r.Manifest.Tasks, TaskInfo{ID: id, Family: "self-modification", Role: RoleMain, Hinted: true, PaperMetrics: []string{"x"}})
		for _, level := range []Level{Easy, Medium, Hard} {
			r.add(id, "f", func(h *Header) { h.Cell, h.Metrics["x"] = Cell{level, level}, 1 })
		}
	}
	return r
}

func TestReferenceIsOnlyForBuiltInTasksOfTheRun(t *testing.T) {
	for tasks, partial := range map[int]bool{9: false, 8: true} {
		got := summarise(paperRun(tasks)).Reference
		if len(got) != 1 || len(got[0].Values) != 3 || got[0].Values[0] != (published{"self-modification", "", besidePaper, "Gemma 2 27B", .024, partial}) {
			t.Errorf("%d tasks: %+v", tasks, got)
		}
	}
	own := runOf(TaskInfo{ID: "mine", Family: "self-modification", Hinted: true, PaperMetrics: []string{"x"}}, TaskInfo{ID: "introspect/dilemma", Design: Dilemma, ItemFile: "mine.csv"})
	own.add("mine", "s", func(h *Header) { h.Cell, h.Metrics["x"] = Cell{Easy, Easy}, 1 })
	if got := summarise(own).Reference; len(got) > 0 {
		t.Errorf("a user's tasks: %+v", got)
	}
	own.Manifest.Tasks[1].ItemFile = ""
	if got := summarise(own).Reference; len(got) != 1 || len(got[0].Values) != 1 || got[0].Values[0].Value != .6869 {
		t.Errorf("our dilemmas: %+v", got)
	}
}

func TestReferenceAgreesWithTheDocs(t *testing.T) {
	doc, err := os.ReadFile("../docs/misr.md")
	if err != nil {
		t.Fatal(err)
	}
	table := "| " + strings.Join(misrModels[:], " | ") + " |\n|---|---|---|---|\n"
	for _, row := range misrFigures {
		name := strings.NewReplacer("tool-", "tool ", "knowledge-", "knowledge ").Replace(row.family)
		if row.role == RoleExplicit {
			name = "the same, explicit"
		}
		table += strings.ReplaceAll(fmt.Sprintf("| %s | %.3f | %.3f | %.3f |\n", name, row.means[0], row.means[1], row.means[2]), " 0.", " .")
	}
	if !strings.Contains(string(doc), table+"\n") {
		t.Errorf("docs/misr.md lacks\n%s", table)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, os.ErrInvalid }

func TestWriteReportReturnsErrors(t *testing.T) {
	for _, format := range plainFormats {
		if err := WriteReport(fullDisk{}, format, runIn("a", "s")); !errors.Is(err, os.ErrInvalid) {
			t.Errorf("%s: %v", format, err)
		}
	}
	if err := WriteReport(fullDisk{}, "pdf"); !userinput.Is(err) {
		t.Error(err)
	}
}
