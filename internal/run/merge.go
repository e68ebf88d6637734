package run

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// Merge joins runs into dir, line for line, and returns the shards that were not
// among them. It replaces an earlier merge there, and nothing else. Before it
// lets go of the folder it calls written.
func Merge(parts []*scoring.Run, dir string, launch scoring.Launch, written func(*scoring.Run) error) (absent []scoring.Shard, err error) {
	// The order of the arguments must not decide that of the figures.
	parts = slices.Clone(parts)
	slices.SortStableFunc(parts, func(a, b *scoring.Run) int { return cmp.Compare(shardOf(a).Index, shardOf(b).Index) })
	manifest, err := joinManifests(parts)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkShards(parts), checkOverlap(parts)); err != nil {
		return nil, err
	}
	// What an absent shard would have done is then planned, and so is missing.
	absent, launch.Merged = manifest.AbsentShards(), len(parts)
	for _, shard := range absent {
		for _, other := range parts[len(parts)-1].Manifest.Launches {
			if launch.Plan = other.Plan; other.Plan.Shard.Count == shard.Count {
				launch.Plan.Shard = shard
				manifest.Launches = append(manifest.Launches, launch)
			}
		}
	}
	launch.Plan = scoring.Plan{}
	manifest.Launches = append(manifest.Launches, launch)

	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := checkReplaceable(dir, parts); err != nil {
		return nil, err
	}
	removePartials(dir)
	for _, part := range parts {
		if err := copySources(part.Dir, dir); err != nil {
			return nil, err
		}
	}
	// The manifest goes first: if this is cut short, it can be done again.
	if err := saveManifest(dir, manifest); err != nil {
		return nil, err
	}
	if err := atomicfile.Write(filepath.Join(dir, scoring.JournalFile), func(w io.Writer) error { return joinJournals(w, parts) }); err != nil {
		return nil, err
	}
	merged, err := scoring.Open(dir)
	if err != nil {
		return nil, err
	}
	return absent, written(merged)
}

// shardOf returns the shard that a run is, or the zero one.
func shardOf(run *scoring.Run) (shard scoring.Shard) {
	for _, launch := range run.Manifest.Launches {
		if launch.Plan.Models != nil {
			shard = launch.Plan.Shard
		}
	}
	return shard
}

// joinManifests holds each part to the rules of a resume.
func joinManifests(parts []*scoring.Run) (scoring.Manifest, error) {
	joined := scoring.Manifest{Format: scoring.Format, Settings: parts[0].Manifest.Settings}
	for _, part := range parts {
		var d differences
		d.compareSettings(joined.Settings, part.Manifest.Settings)
		for _, model := range part.Manifest.Models {
			d.addModel(&joined.Models, model)
			noteLoading(joined.Models, model)
		}
		for _, monitor := range part.Manifest.Monitors {
			d.addModel(&joined.Monitors, monitor, budgetSettings...)
		}
		for _, task := range part.Manifest.Tasks {
			if was := joined.Task(task.ID); was.Digest == task.Digest && !describedAlike(was, task) {
				d = append(d, task.ID+" is described otherwise")
			}
			d.addTask(&joined.Tasks, task)
		}
		if d != nil {
			return joined, userinput.Errorf("%s does not match the runs before it: %s. Run it again as they were run; `mirrorbox report` compares runs that differ", part.Dir, d)
		}
		joined.Launches = append(joined.Launches, part.Manifest.Launches...)
	}
	return joined, nil
}

// copySources relies on saved tasks being named by their content.
func copySources(from, to string) error {
	return fs.WalkDir(os.DirFS(from), SourcesDir, func(name string, entry fs.DirEntry, err error) error {
		switch target := filepath.Join(to, name); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(target, 0o755)
		default:
			data, err := os.ReadFile(filepath.Join(from, name))
			if err != nil {
				return err
			}
			return atomicfile.WriteBytes(target, data)
		}
	})
}

func joinJournals(w io.Writer, parts []*scoring.Run) error {
	for _, part := range parts {
		if part.Intact == 0 {
			continue
		}
		file, err := os.Open(filepath.Join(part.Dir, scoring.JournalFile))
		if err != nil {
			return err
		}
		last := make([]byte, 1)
		if _, err = file.ReadAt(last, part.Intact-1); err == nil {
			_, err = io.CopyN(w, file, part.Intact)
		}
		if err == nil && last[0] != '\n' {
			_, err = io.WriteString(w, "\n")
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("copying the records of %s: %w", part.Dir, err)
		}
	}
	return nil
}
