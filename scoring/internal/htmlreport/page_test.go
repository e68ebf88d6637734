package htmlreport

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// A journal counts the bytes that are read from it.
type journal struct {
	content []byte
	read    atomic.Int64
}

func (j *journal) ReadAt(p []byte, offset int64) (int, error) {
	j.read.Add(int64(len(p)))
	return bytes.NewReader(j.content).ReadAt(p, offset)
}

// pageOf returns a page of equal transcripts, in groups of a hundred.
func pageOf(count, size int, limit int64) (Page, *journal) {
	j, random := &journal{content: make([]byte, count*size)}, rand.New(rand.NewPCG(1, 2))
	for i := range j.content {
		j.content[i] = 'a' + byte(random.IntN(16))
	}
	page := Page{Data: "figures", Rows: slices.Values([]any{"row"}), Limit: limit}
	for i := range count {
		page.Transcripts = append(page.Transcripts, Transcript{j, int64(i * size), int64(size), fmt.Sprint(i / 100)})
	}
	return page, j
}

func written(t *testing.T, page Page) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, page); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// unpacked returns a page's transcripts by their numbers.
func unpacked(t *testing.T, html string) map[int][]byte {
	t.Helper()
	all := map[int][]byte{}
	for _, block := range strings.Split(html, blockStart)[1:] {
		rows, body, _ := strings.Cut(block, blockBody)
		lines := strings.Split(body, "\n")
		for i, row := range strings.Fields(rows) {
			zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(lines[i])))
			if err != nil {
				t.Fatal(err)
			}
			number, _ := strconv.Atoi(row)
			if all[number], err = io.ReadAll(zip); err != nil {
				t.Fatal(err)
			}
		}
	}
	return all
}

func TestTranscriptsComeBackWholeOnAnyNumberOfCores(t *testing.T) {
	const count, size = 350, 10_000
	page, j := pageOf(count, size, 1<<30)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	html := written(t, page)
	if runtime.GOMAXPROCS(3); written(t, page) != html {
		t.Error("the page depends on the number of cores")
	}
	got := unpacked(t, html)
	for i := range count {
		if !bytes.Equal(got[i], j.content[i*size:][:size]) {
			t.Fatalf("transcript %d differs", i)
		}
	}
}

func TestPastTheLimitGroupsTakeTurnsAndReadingStops(t *testing.T) {
	const size, limit = 20_000, 1_000_000
	page, j := pageOf(1000, size, limit)
	html := written(t, page)
	if len(html) > limit || len(html) < limit-size {
		t.Errorf("the page has %d bytes, for a limit of %d", len(html), limit)
	}
	kept := make([]int, 10)
	for number := range unpacked(t, html) {
		kept[number/100]++
	}
	if slices.Min(kept) == 0 || slices.Max(kept) > slices.Min(kept)+1 {
		t.Errorf("the groups kept %v", kept)
	}
	if read := j.read.Load(); read > int64(len(j.content))/2 {
		t.Errorf("read %d bytes of %d", read, len(j.content))
	}
}

func TestFiguresAreKeptWhateverTheLimit(t *testing.T) {
	page, _ := pageOf(3, 100, 0)
	if html := written(t, page); !strings.Contains(html, `id="data">"figures"<`) || len(unpacked(t, html)) > 0 || !strings.HasSuffix(html, footer) {
		t.Errorf("the page ends %q", html[len(html)-300:])
	}
}

func TestDataCannotEndItsElementOrActAsTheTemplate(t *testing.T) {
	page, _ := pageOf(0, 0, 0)
	page.Data = "</script><!--{{script}}"
	if html := written(t, page); !strings.Contains(html, `id="data">"\u003c/script\u003e\u003c!--{{script}}"</script>`) {
		t.Error("the data were not kept as text")
	}
}

func TestScriptsMakeNoMarkupFromText(t *testing.T) {
	scripts := join("assets/*.js", "assets/*/*.js")
	if found := regexp.MustCompile(`(?i)innerHTML|outerHTML|insertAdjacentHTML|document\.write|</script|<!--`).FindString(scripts); found != "" || scripts == "" {
		t.Errorf("the scripts hold %q", found)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestFailuresAreReported(t *testing.T) {
	page, j := pageOf(3, 100, 1<<20)
	if err := Write(fullDisk{}, page); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("with a full disk: %v", err)
	}
	j.content = j.content[:250]
	if err := Write(io.Discard, page); err == nil || !strings.Contains(err.Error(), "byte 200") {
		t.Errorf("with a journal cut short: %v", err)
	}
}
