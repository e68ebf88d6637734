// Package htmlreport writes a report as one page that makes no request. It knows
// how to pack the page; what the data mean is left to the scripts in assets/.
//
// The page holds, in this order: the figures as JSON, the script, the list of
// records, and the transcripts. So the first screen is drawn while the browser
// is still reading the rest.
package htmlreport

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strings"

	"github.com/klauspost/compress/gzip"
)

//go:embed assets
var assets embed.FS

// A Page is what a report shows.
type Page struct {
	// Data, as JSON, is the scripts' `data`.
	Data any
	// Rows describe the records, and Transcripts hold them, in the same order.
	Rows        iter.Seq[any]
	Transcripts []Transcript
	// Limit is the size in bytes past which transcripts are left out. All else
	// is written whatever its size.
	Limit int64
}

const footer = "</body>\n</html>\n"

// Write writes the page. The same page always gives the same bytes.
func Write(w io.Writer, page Page) error {
	// Marshal escapes "<", so no text in the data can end its element.
	data, err := json.Marshal(page.Data)
	if err != nil {
		return fmt.Errorf("encoding the figures: %w", err)
	}
	rows, err := packRows(page.Rows)
	if err != nil {
		return fmt.Errorf("encoding the list of records: %w", err)
	}
	style := join("assets/*.css")
	script := `"use strict";` + "\n" + join("assets/lib/*.js", "assets/views/*.js", "assets/main.js")
	head := strings.NewReplacer(
		"{{style}}", style, "{{style-hash}}", hash(style), "{{script}}", script, "{{script-hash}}", hash(script),
		"{{data}}", string(data), "{{rows}}", rows,
	).Replace(join("assets/page.html"))

	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriterSize(w, 1<<16)
	_, _ = out.WriteString(head)
	if err := writeTranscripts(out, page.Transcripts, page.Limit-int64(len(head)+len(footer))); err != nil {
		return err
	}
	_, _ = out.WriteString(footer)
	return out.Flush()
}

// join returns the assets that match the patterns, end to end.
func join(patterns ...string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		names, _ := fs.Glob(assets, pattern)
		for _, name := range names {
			content, _ := assets.ReadFile(name)
			// A browser hashes a script after dropping the carriage returns that a checkout may add.
			all.Write(bytes.ReplaceAll(content, []byte("\r"), nil))
		}
	}
	return all.String()
}

// hash names an inline element in a content security policy.
func hash(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// packRows returns the rows as JSON lines, in gzip and then base64.
func packRows(rows iter.Seq[any]) (string, error) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	encoder := json.NewEncoder(zip)
	for row := range rows {
		if err := encoder.Encode(row); err != nil {
			return "", err
		}
	}
	err := zip.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}
