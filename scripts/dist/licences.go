package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-.](md|txt|code|mit|apache|bsd).*)?$`)

// licences joins the licences and notices of all that is linked into the program
// on a platform, and into the shell that it embeds.
func licences(platform []string) ([]byte, error) {
	// A package's own Root is not Go's for those that the standard library vendors.
	root, err := goTool(nil, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	format := `{{if .Standard}}Go{{"\t"}}{{` + strconv.Quote(strings.TrimSpace(root)) + `}}{{"\t"}}{{.Dir}}` +
		`{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}{{"\t"}}{{.Module.Dir}}{{"\t"}}{{.Dir}}{{end}}`
	host, err := goTool(platform, "list", "-deps", "-f", format, program)
	if err != nil {
		return nil, err
	}
	guest, err := goTool([]string{"GOOS=wasip1", "GOARCH=wasm"}, "list", "-deps", "-f", format, "./wasm/guest")
	if err != nil {
		return nil, err
	}
	texts := tree{}
	for line := range strings.Lines(host + guest) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) == 3 {
			if err := collect(texts, fields[0], fields[1], fields[2]); err != nil {
				return nil, err
			}
		}
	}
	var all bytes.Buffer
	all.WriteString("mirrorbox includes the following software, under these terms.\n")
	for _, name := range texts.names() {
		fmt.Fprintf(&all, "\n%s\n%s\n\n%s", strings.Repeat("=", 79), name, texts[name])
	}
	return all.Bytes(), nil
}

// collect reads the licences from a package's folder up to its module's root.
func collect(texts tree, module, root, dir string) error {
	found := false
	for ; len(dir) >= len(root); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !licenceName.MatchString(e.Name()) }) {
			path := filepath.Join(dir, entry.Name())
			name := module + ": " + filepath.ToSlash(path[len(root)+1:])
			if texts[name], err = os.ReadFile(path); err != nil {
				return err
			}
			found = true
		}
	}
	if !found {
		return fmt.Errorf("%s has no licence file, so it cannot be shipped", module)
	}
	return nil
}
