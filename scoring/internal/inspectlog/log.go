// Package inspectlog writes the .eval logs of Inspect AI, in version 2 of its
// format. Inspect's viewer reads them with no defaults filled in, so each field
// that its schema requires is written, however empty.
package inspectlog

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
)

// signature is the comment of every member that we write. The archive itself
// must have none, or the viewer cannot open it.
const signature = "written by mirrorbox"

// A Log is one model's work on one task, without its samples.
type Log struct {
	RunID   string
	Created time.Time
	// Task, Args and Model tell the log from the others of its run.
	Task  string
	Args  map[string]string
	Model string

	Description string
	Sampling    Sampling
	// Versions go by the program's name.
	Versions map[string]string
	// Figures are the results. The first is the headline.
	Figures []Figure
	// Unfinished marks a log with work still to do: Missing samples, if known.
	Unfinished bool
	Missing    int
	// Metadata is marshalled as a JSON object.
	Metadata any
}

// Sampling holds the settings for which Inspect has the same names.
type Sampling struct {
	MaxTokens   *int     `json:"max_tokens,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	TopK        *int     `json:"top_k,omitempty"`
	TopP        *float64 `json:"top_p,omitempty"`
}

// A Figure is a mean, with its interval and n where it has them.
type Figure struct {
	Name      string
	Mean      float64
	Low, High *float64
	N         int
}

// ID derives an identifier, in a form that Inspect's file names allow.
func ID(parts ...any) string {
	return fmt.Sprintf("%.11x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func (l Log) id() string { return ID(l.RunID, l.Task, l.Args, l.Model) }

func provided(model string) string { return "ollama/" + model }

// FileName follows Inspect's convention, and stays the same as a run grows.
func (l Log) FileName() string {
	unsafe := regexp.MustCompile(`[^A-Za-z0-9.]+`)
	return fmt.Sprintf("%s_%.80s_%.80s_%s.eval", l.Created.UTC().Format("2006-01-02T15-04-05+00-00"),
		unsafe.ReplaceAllString(l.Task, "-"), unsafe.ReplaceAllString(l.Model, "-"), l.id())
}

// Replaceable reports whether there is nothing at a path but a log of ours,
// which nobody has edited with Inspect.
func Replaceable(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer archive.Close()
	return len(archive.File) > 0 && !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Comment != signature })
}

// Write puts the log into a folder, whole or not at all. It asks for its samples
// one at a time, and keeps only their summaries.
func (l Log) Write(dir string, count int, sample func(int) (Sample, error)) error {
	return atomicfile.Write(filepath.Join(dir, l.FileName()), func(w io.Writer) error { return l.writeArchive(w, count, sample) })
}

func (l Log) writeArchive(w io.Writer, count int, sample func(int) (Sample, error)) error {
	archive := zip.NewWriter(w)
	// Compressing is most of the work, and this is the faster implementation.
	compressor, err := flate.NewWriter(nil, flate.DefaultCompression)
	if err != nil {
		return err
	}
	archive.RegisterCompressor(zip.Deflate, func(member io.Writer) (io.WriteCloser, error) {
		compressor.Reset(member)
		return compressor, nil
	})
	add := func(name string, value any) error {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Comment: signature, Method: zip.Deflate, Modified: l.Created.UTC()})
		if err != nil {
			return err
		}
		encoder := json.NewEncoder(member)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	summaries, names := make([]summary, count), sampleNames{map[string]string{}, map[string]bool{}}
	for i := range count {
		s, err := sample(i)
		if err != nil {
			return err
		}
		s.ID = names.of(s.ID)
		whole := s.convert(l)
		if err := add(fmt.Sprintf("samples/%s_epoch_%d.json", s.ID, s.Epoch), whole); err != nil {
			return err
		}
		summaries[i] = whole.summarise()
	}
	return errors.Join(add("summaries.json", summaries), add("header.json", l.header(summaries)), archive.Close())
}

// sampleNames makes ids fit to be file names in an archive, and keeps them apart.
type sampleNames struct {
	given map[string]string
	taken map[string]bool
}

func (n sampleNames) of(id string) string {
	if name, ok := n.given[id]; ok {
		return name
	}
	name := strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`/\%`, r) {
			return '.'
		}
		return r
	}, id)
	for n.taken[name] {
		name += "~"
	}
	n.given[id], n.taken[name] = name, true
	return name
}
