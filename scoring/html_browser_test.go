package scoring_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience is long, since no test should fail for a slow machine.
const patience = 2 * time.Minute

// A tab shows one report. Its test fails on any message in the console, and on
// any request but that for the file.
type tab struct {
	testing.TB
	ctx context.Context

	mu         sync.Mutex
	complaints []string
	deaf       bool
}

func openTab(t testing.TB, browser context.Context, page []byte) *tab {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, page, 0o644); err != nil {
		t.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: path}).String()
	ctx, stop := chromedp.NewContext(browser)
	p := &tab{TB: t, ctx: ctx}
	t.Cleanup(func() {
		stop()
		if complaints := p.takeComplaints(); complaints != "" {
			t.Error(complaints)
		}
	})
	p.do()
	if err := chromedp.Listen(ctx, func(event any) { p.hear(event, address) }); err != nil {
		t.Fatal(err)
	}
	p.do(chromedp.Navigate(address))
	p.settle()
	return p
}

func (p *tab) hear(event any, address string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.deaf {
		return
	}
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.URL != address {
			p.complaints = append(p.complaints, "request: "+e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		p.complaints = append(p.complaints, fmt.Sprintf("exception: %s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		p.complaints = append(p.complaints, fmt.Sprintf("console: %s%s", e.Args[0].Value, e.Args[0].Description))
	case *log.EventEntryAdded:
		// The verbose level holds remarks on speed.
		if e.Entry.Level != "verbose" {
			p.complaints = append(p.complaints, "log: "+e.Entry.Text)
		}
	}
}

func (p *tab) takeComplaints() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := strings.Join(p.complaints, "\n")
	p.complaints = nil
	return all
}

// stopHearing is for a test that causes complaints on purpose.
func (p *tab) stopHearing() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.deaf, p.complaints = true, nil
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func eval[T any](p *tab, expression string) T {
	p.Helper()
	ctx, stop := context.WithTimeout(p.ctx, patience)
	defer stop()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (p *tab) until(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (p *tab) wait(condition string) {
	p.Helper()
	p.until(condition, func() bool {
		if complaints := p.takeComplaints(); complaints != "" {
			p.Fatal(complaints)
		}
		return eval[bool](p, "Boolean("+condition+")")
	})
}

// settle waits for the view that the address names, and for any search in it.
func (p *tab) settle() {
	p.Helper()
	p.wait(`document.querySelector("main")?.dataset.address === location.hash && !document.querySelector("[aria-busy], #status:not([data-count]), #status[data-count='']")`)
}

// act does something that changes the address, and waits for the new view.
func (p *tab) act(action func()) {
	p.Helper()
	before := eval[string](p, "location.hash")
	action()
	p.wait(fmt.Sprintf("location.hash !== %q", before))
	p.settle()
}

func (p *tab) visit(hash string) {
	p.Helper()
	eval[string](p, fmt.Sprintf("location.hash = %q", hash))
	p.settle()
}

func (p *tab) click(selector string) {
	p.Helper()
	p.act(func() { eval[bool](p, fmt.Sprintf("document.querySelector(%q).click(), true", selector)) })
}

func (p *tab) press(keys string) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// each returns a property of every element that the selector matches.
func (p *tab) each(selector, property string) []string {
	p.Helper()
	return eval[[]string](p, fmt.Sprintf("[...document.querySelectorAll(%q)].map((e) => String(e.%s))", selector, property))
}

func (p *tab) text(selector string) string {
	p.Helper()
	return strings.Join(p.each(selector, "textContent"), "\n")
}

func (p *tab) shows(selector string, wanted ...string) {
	p.Helper()
	text := p.text(selector)
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			p.Errorf("at %s, %s lacks %q: %.600q", eval[string](p, "location.hash"), selector, want, text)
		}
	}
}

// tour visits every view in the menu, and a record of every kind.
func (p *tab) tour(check func()) {
	p.Helper()
	for _, hash := range p.each("nav a", "hash") {
		p.visit(hash)
		check()
	}
	for _, filter := range []string{"kind=episode", "event=changed+itself", "result=error", "kind=verdict", "kind=generation", "kind=prediction"} {
		if p.visit("#records?" + filter); p.text("a.record") != "" {
			check()
			p.click("a.record")
			check()
		}
	}
}
