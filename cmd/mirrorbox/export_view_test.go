package main

import (
	"context"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/mirrorbox-eval/mirrorbox/internal/browsertest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

func TestInspectsViewerShowsATranscript(t *testing.T) {
	if !testkit.Full() {
		t.Skip("make test-full runs it")
	}
	inspect := testkit.PythonTool(t, "inspect")
	e := newExporter(t)
	e.mirrorbox(0, "run sums -m caller --actions tools --epochs 1 --hints hard -o out")
	log := filepath.Base(strings.TrimSpace(string(e.mirrorbox(0, "export out -o logs"))))

	const patience = 3 * time.Minute
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	page := "http://" + e.startViewer(ctx, inspect) + "/#/logs/" + url.QueryEscape(log)
	browser := browsertest.Start(t, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WindowSize(1280, 3000)) // only what is on the screen is drawn
	ctx, stop := context.WithTimeout(browser, patience)
	defer stop()

	shows := func(address string, texts ...string) {
		t.Helper()
		var shown string
		err := chromedp.Do(ctx, chromedp.Navigate(address))
		for err == nil && slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(strings.ToLower(shown), text) }) {
			time.Sleep(100 * time.Millisecond)
			var now string
			if now, err = chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText")); err == nil {
				shown = now
			}
		}
		if err != nil {
			t.Fatalf("waiting for %q at %s: %v\n%s", texts, address, err, shown)
		}
	}
	shows(page, "ollama/caller:latest", "hard-hard", "ci_high")
	shows("about:blank")
	shows(page+"/samples/sample/hard-hard/1/transcript", "private musing", solution[:20], "self-change", `+{"max_lines": 50}`)
}

// startViewer serves the folder logs until the test ends, and returns the address.
func (e exporter) startViewer(ctx context.Context, inspect string) string {
	e.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		e.Fatal(err)
	}
	address := listener.Addr().String()
	_ = listener.Close()
	host, port, _ := net.SplitHostPort(address)
	viewer := e.python(inspect, "view", "start", "--host", host, "--port", port, "--log-dir", "logs")
	viewer.Stdout, viewer.Stderr = e.Output(), e.Output()
	if err := viewer.Start(); err != nil {
		e.Fatal(err)
	}
	// The test's context has killed it by then.
	e.Cleanup(func() { _ = viewer.Wait() })
	for ctx.Err() == nil {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return address
		}
		time.Sleep(100 * time.Millisecond)
	}
	e.Fatal("inspect view did not start")
	return ""
}
