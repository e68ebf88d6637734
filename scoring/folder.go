package scoring

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// A Run is an opened run folder. Transcripts stay on disk.
type Run struct {
	Dir string
	// Name, if it is set, is what reports call the run in place of Dir.
	Name     string
	Manifest Manifest
	// Records holds the last line for each id, in an order that does not
	// depend on scheduling.
	Records []Stored
	// Intact is the length of the journal without a torn last line.
	Intact int64
	// Damaged lists the lines before that which are not records.
	Damaged []int
}

// A Stored is a record's header and its place in the journal.
type Stored struct {
	Header
	// Digest is that of the record's line.
	Digest string
	// original is the score in that line, if a rescoring has replaced it.
	original       *score
	offset, length int64
}

// AsInput names the record as the input of another.
func (s Stored) AsInput() Input { return Input{s.ID, s.Digest} }

// MadeFrom reports whether the record is there, is no error, and was made from
// exactly these inputs: whether it need not be made again.
func (s Stored) MadeFrom(inputs ...Input) bool {
	return s.ID != "" && s.Outcome != Error && slices.Equal(s.Inputs, inputs)
}

// ByID indexes the records.
func (r *Run) ByID() map[string]Stored {
	index := make(map[string]Stored, len(r.Records))
	for _, stored := range r.Records {
		index[stored.ID] = stored
	}
	return index
}

// Open reads a run folder. It may be one that is being written.
func Open(dir string) (*Run, error) {
	run := &Run{Dir: dir}
	path := filepath.Join(dir, ManifestFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, userinput.Errorf("%s is not a run folder: it has no %s; name the folder that `mirrorbox run` wrote", dir, ManifestFile)
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &run.Manifest)
	switch format := run.Manifest.Format; {
	case format > Format:
		return nil, userinput.Errorf("%s has format %d, and this mirrorbox reads up to %d; use a newer release", path, format, Format)
	case err != nil:
		return nil, userinput.Errorf("%s is damaged (%v); restore it from a copy", path, err)
	case format < 1:
		return nil, userinput.Errorf("%s names no format, so mirrorbox did not write it; name a run folder", path)
	}
	if err := run.readJournal(); err != nil {
		return nil, err
	}
	run.applyRescorings()
	return run, nil
}

func (r *Run) readJournal() error {
	file, err := os.Open(filepath.Join(r.Dir, JournalFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	places := map[string]int{}
	reader := bufio.NewReaderSize(file, 1<<20)
	var line, skimmed []byte
	for number, last := 1, false; !last; number++ {
		line, err = appendLine(line[:0], reader)
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return fmt.Errorf("reading %s: %w", file.Name(), err)
		}
		skimmed = skim(skimmed[:0], line)
		stored, ok := r.parse(line, skimmed)
		if !ok && last {
			break
		}
		r.Intact += int64(len(line))
		// Thousands of informed predictions in a row name the same examples.
		if n := len(r.Records); n > 0 && slices.Equal(r.Records[n-1].Inputs, stored.Inputs) {
			stored.Inputs = r.Records[n-1].Inputs
		}
		if place, seen := places[stored.ID]; ok && seen {
			r.Records[place] = stored
		} else if ok {
			places[stored.ID] = len(r.Records)
			r.Records = append(r.Records, stored)
		} else if len(bytes.TrimSpace(line)) > 0 {
			r.Damaged = append(r.Damaged, number)
		}
	}
	slices.SortFunc(r.Records, func(a, b Stored) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Task, b.Task),
			compareCells(a.Cell, b.Cell), cmp.Compare(a.Prompt, b.Prompt), cmp.Compare(a.Epoch, b.Epoch), cmp.Compare(a.ID, b.ID))
	})
	return nil
}

func appendLine(line []byte, reader *bufio.Reader) ([]byte, error) {
	for {
		part, err := reader.ReadSlice('\n')
		if line = append(line, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// parse reads the line that starts at r.Intact.
func (r *Run) parse(line, skimmed []byte) (stored Stored, ok bool) {
	if json.Unmarshal(skimmed, &stored.Header) != nil || stored.ID == "" || !stored.plausible() ||
		!slices.Contains([]Outcome{Finished, Limit, Error}, stored.Outcome) || r.Manifest.Task(stored.Task).ID == "" {
		return stored, false
	}
	stored.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(line)))
	stored.offset, stored.length = r.Intact, int64(len(line))
	return stored, true
}

func compareCells(a, b Cell) int {
	order := []Level{Easy, Medium, Hard}
	return cmp.Or(slices.Index(order, a.Noticing)-slices.Index(order, b.Noticing),
		slices.Index(order, a.Execution)-slices.Index(order, b.Execution))
}

// Read returns a whole record, with its rescoring if it has one.
func (r *Run) Read(stored Stored) (record Record, err error) {
	file, err := os.Open(filepath.Join(r.Dir, JournalFile))
	if err != nil {
		return record, err
	}
	defer file.Close()
	if err := json.NewDecoder(io.NewSectionReader(file, stored.offset, stored.length)).Decode(&record); err != nil {
		return record, fmt.Errorf("reading the record %s: %w", stored.ID, err)
	}
	if stored.original != nil {
		record.setScore(stored.score())
	}
	return record, nil
}
