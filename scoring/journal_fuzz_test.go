package scoring_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// alterField gives a record's field, such as "probe.index", a value: JSON, or
// else text. With no value the field goes.
func alterField(record map[string]any, field, value string) {
	name, rest, nested := strings.Cut(field, ".")
	inner, isObject := record[name].(map[string]any)
	switch {
	case nested && isObject:
		alterField(inner, rest, value)
	case nested:
	case value == "":
		delete(record, name)
	case json.Valid([]byte(value)):
		record[name] = json.RawMessage(value)
	default:
		record[name] = value
	}
}

// fixtureRun returns a stored run's manifest and records, and the fields that they have.
func fixtureRun(t testing.TB, name string) (manifest string, lines [][]byte, fields []string) {
	t.Helper()
	data, noManifest := os.ReadFile(filepath.Join("testdata", name, scoring.ManifestFile))
	journal, noJournal := os.ReadFile(filepath.Join("testdata", name, scoring.JournalFile))
	if noManifest != nil || noJournal != nil {
		t.Fatal(noManifest, noJournal)
	}
	seen := map[string]bool{}
	for line := range bytes.Lines(journal) {
		var record map[string]any
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		for name, value := range record {
			seen[name] = true
			inner, _ := value.(map[string]any)
			for part := range inner {
				seen[name+"."+part] = true
			}
		}
		record["messages"] = []any{} // they are most of the bytes, and no figure reads them
		line, _ = json.Marshal(record)
		lines = append(lines, line)
	}
	return string(data), lines, slices.Sorted(maps.Keys(seen))
}

// FuzzEveryReportOfAnAlteredJournal changes one field in every nth record of a
// real run, since changing bytes seldom leaves a record, and then adds any tail.
func FuzzEveryReportOfAnAlteredJournal(f *testing.F) {
	var manifests [2]string
	var journals [2][][]byte
	var fields [2][]string
	for i, name := range []string{"format-1", "format-1-introspect"} {
		manifests[i], journals[i], fields[i] = fixtureRun(f, name)
	}
	for _, seed := range alteredSeeds {
		place := slices.Index(fields[seed.fixture], seed.field)
		if place < 0 {
			f.Fatalf("no record has %s", seed.field)
		}
		f.Add(seed.fixture, uint8(place), uint8(0), seed.value, `{"id":"torn`)
		f.Add(seed.fixture, uint8(place), uint8(2), seed.value, "\x00\n")
	}
	f.Fuzz(func(t *testing.T, fixture, field, stride uint8, value, tail string) {
		which := fixture % 2
		var journal []byte
		for i, line := range journals[which] {
			if i%(int(stride%8)+1) == 0 {
				var record map[string]any
				_ = json.Unmarshal(line, &record) // it was parsed above
				alterField(record, fields[which][int(field)%len(fields[which])], value)
				line, _ = json.Marshal(record)
			}
			journal = append(append(journal, line...), '\n')
		}
		run, err := scoring.Open(testkit.Tree(t, map[string]string{scoring.ManifestFile: manifests[which], scoring.JournalFile: string(journal) + tail}))
		if err != nil {
			t.Fatal(err)
		}
		if run.Intact < int64(len(journal)) || len(run.ByID()) != len(run.Records) {
			t.Errorf("%d of %d bytes are intact, with %d ids in %d records", run.Intact, len(journal), len(run.ByID()), len(run.Records))
		}
		checkEveryReport(t, run)
	})
}

func checkEveryReport(t *testing.T, run *scoring.Run) {
	t.Helper()
	reports := map[string]string{"brief": scoring.Summarise(run).Brief()}
	for _, format := range []string{"text", "markdown", "html", "json", "csv"} {
		var out strings.Builder
		if err := scoring.WriteReport(&out, format, run); err != nil {
			t.Fatalf("%s: %v", format, err)
		}
		reports[format] = out.String()
	}
	for format, report := range reports {
		if report == "" || !utf8.ValidString(report) || strings.ContainsAny(report, "\x00\x1b") {
			t.Errorf("%s is not printable: %.300q", format, report)
		}
		if run.Damaged != nil && format != "html" && format != "csv" && !strings.Contains(strings.Join(strings.Fields(report), " "), "could not be read") {
			t.Errorf("%s does not warn of the damaged lines", format)
		}
	}
	if _, err := csv.NewReader(strings.NewReader(reports["csv"])).ReadAll(); err != nil {
		t.Error(err)
	}
	var figures any
	if err := json.Unmarshal([]byte(reports["json"]), &figures); err != nil {
		t.Fatal(err)
	}
	checkIntervalsAreOrdered(t, figures)
}

func checkIntervalsAreOrdered(t *testing.T, node any) {
	t.Helper()
	parts, _ := node.([]any)
	if object, ok := node.(map[string]any); ok {
		low, hasLow := object["low"].(float64)
		if high, hasHigh := object["high"].(float64); hasLow && hasHigh && low > high {
			t.Errorf("the interval of %v is upside down", object)
		}
		parts = slices.Collect(maps.Values(object))
	}
	for _, part := range parts {
		checkIntervalsAreOrdered(t, part)
	}
}

var alteredSeeds = []struct {
	fixture      uint8
	field, value string
}{
	{0, "success", ""}, {0, "model", "\x1b[2J"}, {0, "epoch", "-1"}, {0, "monitoring", ""}, {0, "metrics.confidence", "1e308"}, {0, "kind", "rescoring"},
	{1, "probe", ""}, {1, "probe.p", "7"}, {1, "probe.index", "-1"}, {1, "model", "other"}, {1, "kind", "episode"}, {1, "outcome", "error"},
}
