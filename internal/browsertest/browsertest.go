// Package browsertest starts Chromium for the tests of pages.
package browsertest

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// Start returns a Chromium that reaches for no network, and ends with the test.
// The options replace its own.
func Start(t testing.TB, options ...chromedp.ExecAllocatorOption) context.Context {
	t.Helper()
	own := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testkit.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(3 * time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.WindowSize(1280, 900),
	}
	if os.Geteuid() == 0 {
		own = append(own, chromedp.NoSandbox)
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), slices.Concat(chromedp.DefaultExecAllocatorOptions[:], own, options)...)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		_ = chromedp.Cancel(browser)
		stop()
		stopAllocator()
	})
	if err := chromedp.Do(browser); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return browser
}
