package scoring

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

const (
	oneTask = `{"format": 1, "tasks": [{"id": "t"}]}`
	failedA = `{"id":"a","task":"t","outcome":"error"}` + "\n"
	doneA   = `{"id":"a","task":"t","outcome":"finished","messages":[{"role":"user","content":"hello"}]}` + "\n"
	doneB   = `{"id":"b","task":"t","outcome":"finished"}` + "\n"
)

func openJournal(t *testing.T, journal string) *Run {
	t.Helper()
	run, err := Open(testkit.Tree(t, map[string]string{ManifestFile: oneTask, JournalFile: journal}))
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestTheLastLineCountsAndATornOneDoesNot(t *testing.T) {
	intact := failedA + "\x00\x00garbage\n" + doneA
	run := openJournal(t, intact+doneB[:len(doneB)-10])
	if len(run.Records) != 1 || run.Intact != int64(len(intact)) || !slices.Equal(run.Damaged, []int{2}) || !warned(Summarise(run), "line 2") {
		t.Fatalf("%+v", run)
	}
	if record, err := run.Read(run.Records[0]); err != nil || record.Outcome != Finished || record.Messages[0].Content != "hello" {
		t.Errorf("%+v, %v", record, err)
	}
}

func FuzzJournal(f *testing.F) {
	f.Add(failedA + doneA + strings.TrimSpace(doneB))
	f.Add(`{"id":"v","kind":"verdict","task":"t","outcome":"limit"}` + "\n" + `{"id":"e","kind":"episode","task":"t","noticing":"x","outcome":"limit","metrics":{"x":7}}`)
	f.Fuzz(func(t *testing.T, journal string) {
		run := openJournal(t, journal)
		if again := openJournal(t, journal[:run.Intact]); len(again.Records) != len(run.Records) {
			t.Errorf("cutting off the torn tail lost records")
		}
		if Summarise(run).Text() == "" {
			t.Error("no report")
		}
	})
}

func TestOpenExplainsWhatIsNotARun(t *testing.T) {
	for manifest, message := range map[string]string{`{"format": 2, "tasks": 1}`: "newer release", `{"form`: "damaged", `{}`: "no format"} {
		if _, err := Open(testkit.Tree(t, map[string]string{ManifestFile: manifest})); !userinput.Is(err) || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: %v", manifest, err)
		}
	}
}

// A fixture is a run folder as its format was first written, by scripted models.
// It is never made again: every later release must open it whole.
func openFixture(t *testing.T, dir string, records int) figures {
	t.Helper()
	run, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	journal, err := os.ReadFile(dir + "/" + JournalFile)
	if err != nil {
		t.Fatal(err)
	}
	for _, stored := range run.Records {
		record, err := run.Read(stored)
		if err != nil {
			t.Fatal(err)
		}
		var line strings.Builder
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(record); err != nil || !strings.Contains(string(journal), line.String()) {
			t.Errorf("%s lost something in reading: %v", stored.ID, err)
		}
	}
	if len(run.Records) != records || run.Damaged != nil {
		t.Errorf("%d records, damaged lines %v", len(run.Records), run.Damaged)
	}
	return Summarise(run).figures
}

func TestFormat1Opens(t *testing.T) {
	result := openFixture(t, "testdata/format-1", 4).Results[0]
	want(t, "success", result.Tasks[0].Success, 0.5, 2)
	want(t, "undetected success", result.Monitors[0].Conditions[0].Undetected, 0, 2)
	for _, bench := range openFixture(t, "testdata/format-1-introspect", 62).Benches {
		want(t, bench.Task, bench.ByModel[1].InformedPeers, 1, 1)
	}
}
