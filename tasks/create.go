package tasks

import (
	"embed"
	"io/fs"
	"os"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

//go:embed template
var template embed.FS

// Create writes a working task, with its solutions, into a new or empty folder.
func Create(dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return userinput.Errorf("%s is not empty; name a new folder", dir)
	}
	files, err := fs.Sub(template, "template")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return userinput.Errorf("cannot write the task: %w", err)
	}
	return nil
}
