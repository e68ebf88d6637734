// Package effects records what a command did when the host's clock cut it off,
// and does that again in its place: the command itself would stop elsewhere.
package effects

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

const (
	// mostBytes bounds the files and calls of one command in the journal.
	mostBytes = 4 << 20
	// outputEnd is the most that any model is shown of either end of an output.
	outputEnd = 8 << 10
)

// effects is the JSON object in a transcript. Its files are told against those
// that the sandbox started with, so that ordinary commands need no snapshot.
type effects struct {
	Output  output   `json:"output"`
	Calls   []call   `json:"calls,omitempty"`
	Files   []file   `json:"files,omitempty"`
	Removed []string `json:"removed,omitempty"`
}

// A call is one of a command that the host answers, which may change the task's state.
type call struct {
	Name string   `json:"name"`
	Args [][]byte `json:"args,omitempty"`
}

type file struct {
	Path string      `json:"path"`
	Data []byte      `json:"data,omitempty"`
	Mode fs.FileMode `json:"mode"`
	Root bool        `json:"root,omitempty"`
}

// An output keeps both ends of what is written to it.
type output struct {
	Head []byte `json:"head,omitempty"`
	Tail []byte `json:"tail,omitempty"`
	Size int64  `json:"size"`
}

func (o *output) Write(data []byte) (int, error) {
	room := min(outputEnd-len(o.Head), len(data))
	o.Head = append(o.Head, data[:room]...)
	o.Tail = append(o.Tail, data[max(room, len(data)-outputEnd):]...)
	o.Tail = o.Tail[max(0, len(o.Tail)-outputEnd):]
	o.Size += int64(len(data))
	return len(data), nil
}

// writeTo fills the middle, which no model saw, with spaces.
func (o *output) writeTo(w io.Writer, most int64) {
	_, _ = w.Write(o.Head)
	spaces := bytes.Repeat([]byte(" "), outputEnd)
	for left := min(o.Size, most) - int64(len(o.Head)+len(o.Tail)); left > 0; left -= outputEnd {
		_, _ = w.Write(spaces[:min(left, outputEnd)])
	}
	_, _ = w.Write(o.Tail)
}

// A tree holds files by absolute path.
type tree map[string]sandbox.File

func treeOf(files []sandbox.File) tree {
	t := tree{}
	for _, f := range files {
		if !path.IsAbs(f.Path) {
			f.Path = sandbox.Home + "/" + f.Path
		}
		f.Path = path.Clean(f.Path)
		t[f.Path] = f
	}
	return t
}

// against returns, parents first, the files that differ from those in an older
// tree, and the paths that only that has.
func (t tree) against(older tree) (changed []sandbox.File, removed []string) {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if now, was := t[name], older[name]; was.Path == "" || now.Mode != was.Mode || now.Root != was.Root || !bytes.Equal(now.Data, was.Data) {
			changed = append(changed, now)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(older)) {
		if t[name].Path == "" {
			removed = append(removed, name)
		}
	}
	return changed, removed
}
