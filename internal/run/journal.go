package run

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A record survives SIGKILL as soon as it is written. Against a power cut the
// journal is synced too, but no more often than this.
const syncInterval = time.Second

type journalFile interface {
	io.WriteCloser
	Sync() error
}

// A journal appends records to episodes.jsonl. A write that fails leaves at
// worst a torn last line, which readers skip and the next writer removes.
type journal struct {
	file   journalFile
	synced time.Time
	failed error
}

// openJournal cuts off whatever follows the first intact bytes.
func openJournal(path string, intact int64) (*journal, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	if err := seekToFreshLine(file, intact); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &journal{file: file}, nil
}

func seekToFreshLine(file *os.File, intact int64) error {
	if err := file.Truncate(intact); err != nil || intact == 0 {
		return err
	}
	if _, err := file.Seek(intact-1, io.SeekStart); err != nil {
		return err
	}
	last := make([]byte, 1)
	if _, err := file.Read(last); err != nil || last[0] == '\n' {
		return err
	}
	_, err := file.WriteString("\n")
	return err
}

func (j *journal) append(record scoring.Record) error {
	if j.failed != nil {
		return j.failed
	}
	if record.Metrics == nil {
		record.Metrics = map[string]float64{}
	}
	if record.Messages == nil {
		record.Messages = []agent.Entry{}
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return fmt.Errorf("encoding %s: %w", record.ID, err)
	}
	_, err := j.file.Write(line.Bytes())
	if err == nil && time.Since(j.synced) >= syncInterval {
		err, j.synced = j.file.Sync(), time.Now()
	}
	if err != nil {
		j.failed = fmt.Errorf("cannot save a record (%w); the earlier ones are safe", err)
	}
	return j.failed
}

func (j *journal) close() error { return errors.Join(j.file.Sync(), j.file.Close()) }
