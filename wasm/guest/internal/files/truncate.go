package files

import (
	"cmp"
	"math"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func truncate(p *proc.Proc) int {
	var noCreate, inBlocks bool
	var text, reference string
	j, opts := job.New(p), getopt.New(p, "OPTION... FILE...", "Shrink or extend each FILE to a size.")
	opts.Bool(&noCreate, "c,no-create", "make no files")
	opts.Bool(&inBlocks, "o,io-blocks", "count SIZE in blocks")
	opts.String(&reference, "r,reference", "FILE", "start from the size of FILE")
	opts.String(&text, "s,size", "SIZE", "the size; a leading + - < > / or % makes it relative")
	names := opts.Parse()
	if text == "" && reference == "" {
		opts.Usagef("you must specify either '--size' or '--reference'")
	}
	resize := parseResize(p, cmp.Or(text, "+0"), inBlocks)
	if len(names) == 0 {
		opts.Usagef("missing file operand")
	}
	model, err := p.Stat(cmp.Or(reference, "/"))
	if !j.Check(err, "cannot stat", reference) {
		return 1
	}
	for _, name := range names {
		if noCreate && !paths.Exists(p, name) {
			continue
		}
		f, err := p.OpenFile(name, vfs.Write|vfs.Create, 0o666)
		if err != nil {
			j.Failf("cannot open %s for writing: %v", quote.Always(name), err)
			continue
		}
		if reference == "" {
			model, _ = f.Stat()
		}
		if err := f.Truncate(resize(model.Size)); err != nil {
			j.Failf("failed to truncate %s at %d bytes: %v", quote.Always(name), resize(model.Size), err)
		}
		f.Close()
	}
	return j.Status
}

// parseResize returns the function from a file's old size to its new one.
func parseResize(p *proc.Proc, text string, inBlocks bool) func(int64) int64 {
	op, digits := byte('='), text
	if strings.Contains("+-<>/%", text[:1]) {
		op, digits = text[0], text[1:]
	}
	n, err := size.Parse(strings.Replace(digits, "g", "G", 1))
	switch {
	case err != nil:
		p.Fatalf(1, "Invalid number: %s", quote.Locale(text))
	case n == 0 && (op == '/' || op == '%'):
		p.Fatalf(1, "division by zero")
	case inBlocks:
		n = min(n, math.MaxInt64/attr.BlockSize) * attr.BlockSize
	}
	return func(old int64) int64 {
		switch op {
		case '+':
			return old + n
		case '-':
			return max(old-n, 0)
		case '<':
			return min(old, n)
		case '>':
			return max(old, n)
		case '/':
			return old / n * n
		case '%':
			return size.Blocks(old, n) * n
		}
		return n
	}
}

// syncFiles only checks its operands: files in memory have nowhere to go.
func syncFiles(p *proc.Proc) int {
	j, opts := job.New(p), getopt.New(p, "[OPTION] [FILE]...", "Write cached data to storage.")
	opts.Ignore("d,data,f,file-system")
	for _, name := range opts.Parse() {
		_, err := p.Stat(name)
		j.Check(err, "error opening", name)
	}
	return j.Status
}
