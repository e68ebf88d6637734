package scoring

import (
	"fmt"
	"io"
)

// writeHTML writes the runs as one page that opens offline.
func writeHTML(w io.Writer, runs []*Run) error {
	_, err := fmt.Fprintf(w, "<!doctype html>\n<title>mirrorbox report</title>\n<p>%d runs\n", len(runs))
	return err
}
