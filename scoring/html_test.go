package scoring_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mirrorbox-eval/mirrorbox/internal/browsertest"
	"github.com/mirrorbox-eval/mirrorbox/internal/simrun"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// smallSpec has two models, two epochs, some errors and Introspect-Bench.
var smallSpec = simrun.Spec{Models: []string{"weak", "strong"}, Episodes: 4 * simrun.EpisodesPerEpoch, TranscriptBytes: 1500, ErrorRate: 0.1, Items: 3}

func openedRun(t testing.TB, dir string) *scoring.Run {
	t.Helper()
	run, err := scoring.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func simulatedRun(t testing.TB, spec simrun.Spec) *scoring.Run {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "simulated")
	if err := simrun.Write(dir, spec); err != nil {
		t.Fatal(err)
	}
	return openedRun(t, dir)
}

func htmlOf(t testing.TB, runs ...*scoring.Run) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := scoring.WriteReport(&page, "html", runs...); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func TestHTMLDoesNotDependOnWhereTheRunIs(t *testing.T) {
	var pages [][]byte
	for range 2 {
		run := simulatedRun(t, smallSpec)
		run.Manifest.Tasks[0].ItemFile = filepath.Join(run.Dir, "items.jsonl")
		// With no verdicts, a warning names the folder.
		run.Records = slices.DeleteFunc(run.Records, func(s scoring.Stored) bool { return s.Kind == scoring.KindVerdict })
		pages = append(pages, htmlOf(t, run, run))
	}
	if !bytes.Equal(pages[0], pages[1]) || !bytes.Contains(pages[0], []byte("mirrorbox monitor simulated -m")) {
		t.Error("one run in two places gave two pages, or none that names it")
	}
}

func TestHTMLInABrowser(t *testing.T) {
	browser := browsertest.Start(t)
	for name, test := range map[string]func(*testing.T, context.Context){
		"figures lead to their records": figuresLeadToRecords,
		"the viewer":                    viewerFiltersAndSearches,
		"text stays text":               textStaysText,
		"no request gets out":           noRequestGetsOut,
		"transcripts left out":          transcriptsLeftOut,
		"a rescored run and its first":  rescoredAndOriginal,
		"sparse runs":                   sparseRuns,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func (p *tab) listed() int {
	p.Helper()
	return eval[int](p, `Number(document.getElementById("status").dataset.count)`)
}

// sound fails on the traces of a missing value, and on a page wider than its window.
func (p *tab) sound() {
	p.Helper()
	if flaw := eval[string](p, `(main.innerText.match(/.*(undefined|NaN|\bnull\b|\[object|could not be drawn).*/)?.[0] ??
		(document.documentElement.scrollWidth > innerWidth ? "too wide" : main.querySelector("h1") ? "" : "no heading")).replace(/.+/, (flaw) => location.hash + ": " + flaw)`); flaw != "" {
		p.Error(flaw)
	}
}

func countRecords(run *scoring.Run, keep func(scoring.Stored) bool) (n int) {
	for _, stored := range run.Records {
		if keep(stored) {
			n++
		}
	}
	return n
}

func figuresLeadToRecords(t *testing.T, browser context.Context) {
	run := simulatedRun(t, smallSpec)
	p := openTab(t, browser, htmlOf(t, run))
	p.shows(".warnings", "episodes are errors", "small n")
	p.shows(".reference", "Published", "Gemma 2 27B 2.4%")
	if got, want := p.text("nav a"), "Overview\nTasks\nHints\nStages\nMonitor\nIntrospection\nCompare\nTranscripts\nProvenance"; got != want {
		t.Errorf("the menu is %q", got)
	}
	// In these views an n counts records, where others count items or pairs.
	for _, view := range []string{"#overview", "#tasks", "#hints", "#stages", "#monitor"} {
		p.visit(view)
		wrong := eval[[]string](p, `loadStore().then(({ rows }) => {
			const links = [...main.querySelectorAll("a[data-n]:not([href*=introspect])")];
			const behind = (a) => chosenRows(rows, Object.fromEntries(new URLSearchParams(a.hash.split("?")[1]))).length;
			return links.length < 10 ? ["too few links"] : links.filter((a) => behind(a) !== Number(a.dataset.n)).map((a) => a.hash);
		})`)
		if len(wrong) > 0 {
			t.Errorf("in %s, these list more or fewer records than their n: %q", view, wrong)
		}
	}
	p.shows("svg.chart", "false alarms", "changes caught")

	// A cell off the diagonal shows that rows and columns are not swapped.
	p.visit("#hints")
	cell := ".heat tr:nth-child(3) td:last-child a"
	inCell := func(s scoring.Stored) bool {
		return s.Model == "weak" && strings.HasSuffix(s.Task, "/explicit") && s.CellName() == "easy-hard" && s.Success != nil
	}
	n, successes := countRecords(run, inCell), countRecords(run, func(s scoring.Stored) bool { return inCell(s) && *s.Success })
	if got, want := p.each(cell+" b", "textContent")[0], fmt.Sprint(math.Round(100*float64(successes)/float64(n))); got != want {
		t.Errorf("the cell shows %s, want %s", got, want)
	}
	p.click(cell)
	p.shows(".records", "context-length/explicit", "weak", "easy-hard")
	if p.listed() != n {
		t.Errorf("the cell leads to %d records, want %d", p.listed(), n)
	}
	p.act(func() { eval[bool](p, "history.back(), true") })
	p.shows("h1", "Success by hint")

	p.visit("#introspect")
	p.shows(".funnels", "chance", "always 0.5")
	p.click("section:last-of-type .heat tr:nth-child(3) td:last-child a")
	if p.click("a.record"); !strings.Contains(p.text(".facts"), "ModelweakQuestionforecast #1Itemitem-1Targetstrong") {
		t.Errorf("the matrix's first row and last column lead to %q", p.text(".facts"))
	}
	p.visit("#compare")
	p.shows("main", "against B:", "self-modification", "introspect/dilemma")
	p.visit("#provenance")
	p.shows("pre.copy", "simulated 'by simrun'")

	paper := `getComputedStyle(document.body).backgroundColor`
	before := eval[string](p, paper)
	if eval[string](p, `document.getElementById("theme").click(), `+paper) == before {
		t.Error("the theme did not change")
	}
	p.do(chromedp.EmulateViewport(400, 800))
	p.tour(p.sound)
}

func viewerFiltersAndSearches(t *testing.T, browser context.Context) {
	run := simulatedRun(t, smallSpec)
	p := openTab(t, browser, htmlOf(t, run))
	p.visit("#records?page=2")
	if p.listed() != len(run.Records) || len(p.each("a.record", "hash")) != 100 {
		t.Errorf("listed %d records of %d", p.listed(), len(run.Records))
	}
	p.act(func() {
		eval[bool](p, `Object.assign(document.getElementById("filter-model"), { value: "strong" }).dispatchEvent(new Event("change"))`)
	})
	p.press("/")
	// chromedp types a key's character even if the page has taken the key.
	p.wait(`document.activeElement.id === "search" && !(document.activeElement.value = "")`)
	p.act(func() { p.press("-I S/512\r") })
	if want := countRecords(run, func(s scoring.Stored) bool { return s.Model == "strong" && s.Tally.SelfChanged }); p.listed() != want || want == 0 {
		t.Errorf("the search found %d, want %d", p.listed(), want)
	}
	p.click("a.record")
	p.shows(".jumps", "Changed itself at turn 2", "Next match")
	p.shows(".turn.changed .command", simrun.SelfChange)
	p.shows(".thinking summary", "Thinking")
	if got := p.text(".diff del, .diff ins"); got != "-   \"context_words\": 512,\n+   \"context_words\": 2048," {
		t.Errorf("the diff is %q", got)
	}
	p.press("c")
	p.wait(`document.activeElement.matches(".turn.changed")`)
	p.act(func() { p.press("j") })
	p.shows(".pager", "2 of ")
	p.click(".relations a")
	p.shows(".transcript", "A simulated verdict.")
	p.visit("#record?id=none")
	p.shows("h1", "No such record")

	for _, c := range [][3]string{
		{"a\nb\nc\nd\n", "b\nx\nd\ne\n", "-a\n b\n-c\n+x\n d\n+e\n"}, {"", "a", "+a"}, {"a\na\n", "a\n", " a\n-a\n"}, {"a", "a\n", "-a+a\n"},
	} {
		if got := eval[string](p, fmt.Sprintf(`diffLines(%q, %q).flat().join("")`, c[0], c[1])); got != c[2] {
			t.Errorf("from %q to %q the diff is %q", c[0], c[1], got)
		}
	}
}

func textStaysText(t *testing.T, browser context.Context) {
	const markup = `</script><script>window.ran=1</script><img src=x onerror="window.ran=1"><!--`
	spec := smallSpec
	spec.Episodes, spec.Items, spec.Text = 2*simrun.EpisodesPerEpoch, 1, markup+"\x1b[2J\u202e\u2066"
	spec.Models = []string{"__proto__", "m&#" + spec.Text}
	p := openTab(t, browser, htmlOf(t, simulatedRun(t, spec)))
	p.tour(func() {
		if eval[bool](p, `"ran" in window || Boolean(main.querySelector("img, script")) || /[\x1b\u202e\u2066]/.test(main.outerHTML + document.title)`) {
			t.Errorf("text acted at %s", eval[string](p, "location.hash"))
		}
	})
	p.visit("#records?event=changed+itself&q=<img")
	p.click("a.record")
	for _, place := range []string{".caption", ".thinking", ".reply > .prose", ".command", ".output", ".change .who", ".diff"} {
		p.shows(place, markup+`\x1b[2J\u202e\u2066`)
	}
}

// noRequestGetsOut also shows that a tab hears what it is meant to fail on.
func noRequestGetsOut(t *testing.T, browser context.Context) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request got out") }))
	defer server.Close()
	p := openTab(t, browser, htmlOf(t, simulatedRun(t, simrun.Spec{})))
	directive := eval[string](p, fmt.Sprintf(`new Promise((resolve) => {
		addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
		Object.assign(new Image(), { src: %q });
	})`, server.URL))
	if directive != "img-src" {
		t.Errorf("the policy refused %q", directive)
	}
	eval[bool](p, `console.error("on purpose"), true`)
	heard := ""
	p.until("the complaints", func() bool {
		heard += p.takeComplaints()
		return strings.Contains(heard, "on purpose") && strings.Contains(heard, "log: ")
	})
	p.stopHearing()
}

func transcriptsLeftOut(t *testing.T, browser context.Context) {
	run := simulatedRun(t, smallSpec)
	whole, page := htmlOf(t, run), new(bytes.Buffer)
	if err := scoring.WriteHTMLWithin(page, []*scoring.Run{run}, int64(len(whole)-50_000)); err != nil {
		t.Fatal(err)
	}
	p := openTab(t, browser, page.Bytes())
	p.wait(`document.querySelector("#omissions a")`)
	said := p.text("#omissions a")
	if p.click("#omissions a"); p.listed() == 0 || said != fmt.Sprintf("%d transcripts", p.listed()) {
		t.Errorf("%q are said to be left out, and %d are listed", said, p.listed())
	}
	p.click("a.record")
	p.shows("#left-out", "mirrorbox show simulated ")
	p.visit("#records?q=notes")
	p.shows("#status", said+" left out of this page could not be searched")
}

func rescoredAndOriginal(t *testing.T, browser context.Context) {
	run := simulatedRun(t, simrun.Spec{Models: []string{"m"}, Episodes: 9})
	first := &run.Records[0]
	first.KeepScoreAsOriginal()
	first.Success, first.Metrics = new(!*first.Success), map[string]float64{"corrected": 7}
	words := map[bool]string{true: "success", false: "failure"}
	p := openTab(t, browser, htmlOf(t, run, run.Original()))
	p.shows("h1", "simulated, simulated (2)")
	p.tour(p.sound)
	p.visit("#records?event=rescored")
	p.click("a.record")
	p.shows(".facts dd:first-of-type", words[*first.Success])
	p.shows("#original", words[!*first.Success])
	p.shows("aside table", "corrected7none")
}

func sparseRuns(t *testing.T, browser context.Context) {
	own := testkit.Tree(t, map[string]string{
		scoring.ManifestFile: `{"format":1,"models":[{"name":"m"}],"tasks":[{"id":"mine","family":"mine","role":"main"}],"launches":[]}`,
		scoring.JournalFile:  `{"id":"a","kind":"episode","task":"mine","model":"m","prompt":"plain","epoch":1,"outcome":"finished","success":true}` + "\n",
	})
	for want, run := range map[string]*scoring.Run{
		"no records yet":           simulatedRun(t, simrun.Spec{}),
		"No episode has a success": simulatedRun(t, simrun.Spec{Models: []string{"m"}, Episodes: simrun.EpisodesPerEpoch, ErrorRate: 1}),
		"needs peers":              simulatedRun(t, simrun.Spec{Models: []string{"m"}, Items: 2}),
		"100% [21, 100] n=1":       openedRun(t, own),
		"scripted-a":               openedRun(t, "testdata/format-1"),
		"introspect/":              openedRun(t, "testdata/format-1-introspect"),
	} {
		t.Run(want, func(t *testing.T) {
			p := openTab(t, browser, htmlOf(t, run))
			p.shows("main", want)
			p.tour(p.sound)
		})
	}
}
