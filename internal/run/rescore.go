package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// A Rescore applies corrected scorers to a run.
type Rescore struct {
	Dir    string
	Launch scoring.Launch
	// Targets and Benches are the corrected tasks, each of which the run has.
	Targets []Target
	Benches []*introspect.Task
	DryRun  bool
	// Progress is called after each record.
	Progress func(done, total int)
}

// A Rescored is what a pass did to one task.
type Rescored struct {
	Task    string
	Records int
	// Changes hold the first change in each score that has one.
	Changes []Difference
	// OtherOutput counts the episodes in which a command printed something else,
	// on a runtime where that may happen.
	OtherOutput int

	info    scoring.TaskInfo
	records []scoring.Record
}

// Execute scores every record of the tasks again, or none. The journal keeps its
// lines, and the run goes on with the corrected tasks.
func (r Rescore) Execute(ctx context.Context) (all []*Rescored, err error) {
	if !r.DryRun {
		lock, err := lockFolder(r.Dir)
		if err != nil {
			return nil, err
		}
		defer lock.Close()
	}
	run, err := scoring.Open(r.Dir)
	if err != nil {
		return nil, err
	}
	sources, byTask := Sources{Benches: r.Benches}, map[string]*Rescored{}
	add := func(info scoring.TaskInfo) {
		was := run.Manifest.Task(info.ID)
		info.Sandbox, info.PromptDigest = was.Sandbox, was.PromptDigest
		byTask[info.ID] = &Rescored{Task: info.ID, info: info}
		all = append(all, byTask[info.ID])
	}
	for _, target := range r.Targets {
		sources.Tasks = append(sources.Tasks, target.Task)
		add(target.Info())
	}
	for _, bench := range r.Benches {
		add(bench.Info())
	}

	calls, _ := callRedos(run, r.Benches)
	redos := append(episodeRedos(run, r.Targets), slices.DeleteFunc(calls, func(call redo) bool { return shownToOthers(run, call.stored) })...)
	var refusal error
	done := 0
	err = each(ctx, run, redos, func(redo redo, recorded, again scoring.Record, failure error) {
		refusal = cmp.Or(refusal, byTask[redo.stored.Task].add(redo, recorded, again, failure))
		done++
		r.Progress(done, len(redos))
	})
	if err := cmp.Or(err, refusal); err != nil || r.DryRun {
		return all, err
	}
	return all, r.save(run, sources, all)
}

// shownToOthers reports whether later prompts were built from a record's
// reading, which must then stay as it is.
func shownToOthers(run *scoring.Run, stored scoring.Stored) bool {
	return stored.Kind == scoring.KindGeneration && stored.Probe != nil && stored.Probe.Question == scoring.Behave &&
		(stored.Probe.HeldOut || run.Manifest.Task(stored.Task).Design.Inverse())
}

func (t *Rescored) add(redo redo, recorded, again scoring.Record, failure error) error {
	wasError := redo.stored.Outcome == scoring.Error
	c := compareRecords(recorded, again, redo.exact)
	switch {
	case wasError && (failure != nil || c.transcript != nil):
		return nil // it stays an error, and a resume runs it again
	case failure != nil && !errors.Is(failure, errNoMoreReplies):
		return fmt.Errorf("nothing was rescored, since %s fails: %w", redo.stored.ID, failure)
	case failure != nil || c.transcript != nil:
		where := cmp.Or(c.transcript, &Difference{Where: "the number of turns"}).Where
		return userinput.Errorf("nothing was rescored: in %s, %s is no longer what the model met. Only scoring can be corrected; run a changed task anew, with another -o", redo.stored.ID, where)
	case c.score != nil:
		t.Changes = append(t.Changes, *c.score)
	}
	if t.Records++; c.output != nil {
		t.OtherOutput++
	}
	again.Kind, again.Inputs, again.Tally = scoring.KindRescoring, []scoring.Input{redo.stored.AsInput()}, scoring.Tally{}
	t.records = append(t.records, scoring.Record{Header: again.Header})
	return nil
}

// save writes the manifest last: until then the new records count for nothing.
func (r Rescore) save(run *scoring.Run, sources Sources, all []*Rescored) error {
	pass, manifest := scoring.Rescoring{}, run.Manifest
	var records []scoring.Record
	for _, t := range all {
		i := slices.IndexFunc(manifest.Tasks, func(info scoring.TaskInfo) bool { return info.ID == t.Task })
		if was := manifest.Tasks[i]; t.Changes != nil || was.Digest != t.info.Digest || !describedAlike(was, t.info) {
			pass.Before, manifest.Tasks[i], records = append(pass.Before, was), t.info, append(records, t.records...)
		}
	}
	if pass.Before == nil {
		return nil
	}
	// The journal's length sets the pass apart from one that was interrupted.
	pass.ID = fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, run.Intact, len(manifest.Launches))))
	r.Launch.Rescoring = &pass
	manifest.Launches = append(manifest.Launches, r.Launch)

	journal, err := openJournal(filepath.Join(r.Dir, scoring.JournalFile), run.Intact)
	if err != nil {
		return err
	}
	slices.SortFunc(records, func(a, b scoring.Record) int { return cmp.Compare(a.ID, b.ID) })
	for _, record := range records {
		record.ID, record.Started = pass.RecordID(record.ID), r.Launch.Time
		err = cmp.Or(err, journal.append(record))
	}
	if err := cmp.Or(err, journal.close(), sources.Save(r.Dir)); err != nil {
		return err
	}
	return saveManifest(r.Dir, manifest)
}
