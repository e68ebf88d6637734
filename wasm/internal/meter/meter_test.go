package meter

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
)

func section(id byte, content ...byte) []byte { return appendSized([]byte{id}, content) }

// module has a page of memory, and exports "f": a function with one local,
// of the given body, which its table holds too.
func module(body ...byte) []byte {
	m := []byte(header)
	for _, s := range [][]byte{
		section(typeSection, 1, funcType, 0, 0),
		section(functionSection, 1, 0),
		section(tableSection, 1, 0x70, 0, 1),
		section(memorySection, 1, 0, 1),
		section(exportSection, 1, 1, 'f', 0, 0),
		section(elementSection, 1, 0, opI32Const, 0, opEnd, 1, 0),
		section(codeSection, appendSized([]byte{1}, append(append([]byte{1, 1, i32}, body...), opEnd))...),
	} {
		m = append(m, s...)
	}
	return m
}

var errSpent = errors.New("spent")

// steps runs a module, until it has taken more than 1000 of them.
func steps(t *testing.T, original []byte) (taken int, err error) {
	t.Helper()
	metered, err := Instrument(original)
	if err != nil {
		t.Fatal(err)
	}
	ctx := t.Context()
	r := wazero.NewRuntime(ctx)
	defer r.Close(context.Background())
	_, err = r.NewHostModuleBuilder(ImportModule).NewFunctionBuilder().WithFunc(func(left int32) int32 {
		if taken -= int(left); taken > 1000 {
			panic(errSpent)
		}
		return 0
	}).Export(ImportName).Instantiate(ctx)
	if err != nil {
		t.Fatal(err)
	}
	instance, err := r.Instantiate(ctx, metered)
	if err != nil {
		t.Fatal(err)
	}
	_, err = instance.ExportedFunction("f").Call(ctx)
	return taken, err
}

func TestEveryWayOfRunningOnIsCounted(t *testing.T) {
	for name, body := range map[string][]byte{
		"loop":               {opLoop, emptyType, opBr, 0, opEnd},
		"recursion":          {opCall, 0},
		"indirect recursion": {opI32Const, 0, opCallIndirect, 0, 0},
		"skipped loop":       {opI32Const, 0, opIf, emptyType, opLoop, emptyType, opEnd, opEnd, opCall, 0},
	} {
		if _, err := steps(t, module(body...)); !errors.Is(err, errSpent) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFillsCostByLength(t *testing.T) {
	// memory.fill(0, 0, 3200)
	got, err := steps(t, module(opI32Const, 0, opI32Const, 0, opI32Const, 0x80, 0x19, opBulk, 11, 0))
	if got != 1+3200/32 || err != nil {
		t.Errorf("%d steps, %v", got, err)
	}
}

func TestOnlyJumpsBackAreSteps(t *testing.T) {
	jump := func(to, label byte) []byte { return []byte{opI32Const, to, opLocalSet, 0, opBr, label} }
	// Case 0 jumps to case 2, which jumps back to case 1, which returns.
	body := slices.Concat(
		[]byte{opLoop, emptyType, opBlock, emptyType, opBlock, emptyType, opBlock, emptyType, opLocalGet, 0, opBrTable, 2, 0, 1, 2, opEnd},
		jump(2, 2), []byte{opEnd, opReturn, opEnd}, jump(1, 0), []byte{opEnd})
	if got, err := steps(t, module(body...)); got != 2 || err != nil {
		t.Errorf("%d steps, %v", got, err)
	}
}

func TestDataIsJoined(t *testing.T) {
	segment := func(address uint64, data string) []byte {
		return appendSized(append(appendSigned([]byte{0, opI32Const}, address), opEnd), []byte(data))
	}
	c := &copier{in: slices.Concat([]byte{3}, segment(1000, "a"), segment(1003, "b"), segment(9000, "c"))}
	if want := slices.Concat([]byte{2}, segment(1000, "a\x00\x00b"), segment(9000, "c")); !joinData(c) || !slices.Equal(c.out, want) {
		t.Errorf("got %q, want %q", c.out, want)
	}
	if joinData(&copier{in: slices.Concat([]byte{2}, segment(5, "later wins"), segment(6, "x"))}) {
		t.Error("segments that overlap were joined")
	}
}

func TestRefusals(t *testing.T) {
	huge := []byte{0xff, 0xff, 0xff, 0xff, 0x0f}
	for want, input := range map[string][]byte{
		"not a WebAssembly": []byte("\x00asm"),
		"unknown global":    module(opI32Const, 1, opGlobalSet, 0),
		"instruction 0xfc":  module(opBulk, 15, 0),
		"cut short":         append([]byte(header), section(typeSection, huge...)...),
		"a table of more":   append([]byte(header), section(tableSection, append([]byte{1, 0x70, 0}, huge...)...)...),
	} {
		if _, err := Instrument(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzInstrument(f *testing.F) {
	whole := module(opLoop, emptyType, opCall, 0, opBr, 0, opEnd)
	for end := range len(whole) + 1 {
		f.Add(whole[:end])
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		if metered, err := Instrument(input); err == nil {
			if _, err := Instrument(metered); err != nil {
				t.Errorf("the output is malformed: %v", err)
			}
		}
	})
}
