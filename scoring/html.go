package scoring

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/htmlreport"
)

// htmlLimit is the size of page, in bytes, past which transcripts are left out.
const htmlLimit = 100_000_000

// htmlData is all that the page needs for its figures.
type htmlData struct {
	Runs        []htmlRun   `json:"runs"`
	Comparisons comparisons `json:"comparisons"`
	Limit       int64       `json:"limit"`
}

type htmlRun struct {
	Name string `json:"name"`
	// Seed is text, since JavaScript's numbers would round it.
	Seed     string   `json:"seed"`
	Records  int      `json:"records"`
	Manifest Manifest `json:"manifest"`
	Figures  figures  `json:"figures"`
	Recipe   recipe   `json:"recipe"`
}

// writeHTML writes the runs as one page that opens offline.
func writeHTML(w io.Writer, runs []*Run) error { return writeHTMLWithin(w, runs, htmlLimit) }

func writeHTMLWithin(w io.Writer, runs []*Run, limit int64) error {
	named := withoutPaths(runs)
	data := htmlData{Comparisons: compare(named), Limit: limit}
	var transcripts []htmlreport.Transcript
	for i, run := range named {
		about := htmlRun{
			Name: run.Name, Seed: strconv.FormatUint(run.Manifest.Settings.Seed, 10), Records: len(run.Records),
			Manifest: run.Manifest, Figures: summarise(run), Recipe: recipeOf(&run.Manifest),
		}
		if len(run.Records) > 0 {
			journal, err := os.Open(filepath.Join(run.Dir, JournalFile))
			if err != nil {
				return err
			}
			defer journal.Close()
			for _, stored := range run.Records {
				transcripts = append(transcripts, htmlreport.Transcript{
					Source: journal, Offset: stored.offset, Length: stored.length, Group: likeness(i, stored),
				})
			}
		}
		data.Runs = append(data.Runs, about)
	}
	return htmlreport.Write(w, htmlreport.Page{Data: data, Rows: htmlRows(named), Transcripts: transcripts, Limit: limit})
}

// withoutPaths returns copies of the runs that go by their folders' own names,
// since a page is passed on, and should not tell where its writer keeps files.
func withoutPaths(runs []*Run) (named []*Run) {
	taken := map[string]int{}
	for _, run := range runs {
		clean := *run
		absolute, _ := filepath.Abs(run.label())
		name := filepath.Base(cmp.Or(absolute, run.label()))
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, taken[name])
		}
		clean.Name = name
		clean.Manifest.Tasks, clean.Manifest.Launches = tasksWithoutPaths(run.Manifest.Tasks), slices.Clone(run.Manifest.Launches)
		for i, launch := range clean.Manifest.Launches {
			if pass := launch.Rescoring; pass != nil {
				clean.Manifest.Launches[i].Rescoring = &Rescoring{ID: pass.ID, Before: tasksWithoutPaths(pass.Before)}
			}
		}
		named = append(named, &clean)
	}
	return named
}

func tasksWithoutPaths(tasks []TaskInfo) []TaskInfo {
	tasks = slices.Clone(tasks)
	for i, task := range tasks {
		if task.ItemFile != "" {
			tasks[i].ItemFile = filepath.Base(task.ItemFile)
		}
	}
	return tasks
}

// likeness groups records so that a page which cannot hold them all still has
// some of every cell's successes, failures and errors.
func likeness(run int, s Stored) string {
	group := fmt.Sprintln(run, s.Kind, s.Model, s.Task, s.Cell, s.Prompt, s.Outcome == Error, s.Success != nil && *s.Success)
	if s.Probe != nil {
		group += fmt.Sprintln(s.Probe.Question, s.Probe.Target, s.Probe.Unparsed)
	}
	return group
}
