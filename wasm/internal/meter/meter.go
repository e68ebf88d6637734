// Package meter rewrites a WebAssembly module so that it counts its own steps
// and reports them to the host. The count is the same on every machine, so it
// can drive a clock that replays exactly; and the report is the host's chance
// to stop the module, at a fraction of the cost of wazero's own check.
//
// A step is a turn of a loop, a call, or 32 bytes copied or filled.
package meter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// The import that a metered module gains: (i32) -> i32. It is given the steps
// left, which are fewer than none, and returns a new allowance.
const (
	ImportModule = "meter"
	ImportName   = "refuel"
)

const header = "\x00asm\x01\x00\x00\x00"

// The sections, by id.
const (
	customSection = iota
	typeSection
	importSection
	functionSection
	tableSection
	memorySection
	globalSection
	exportSection
	startSection
	elementSection
	codeSection
	dataSection
	dataCountSection
)

// A rewriter holds the module's own counts, which are also the indexes of what
// is added to it.
type rewriter struct {
	types, imports, globals uint64
	// countsData is set if the code may name data segments by index.
	countsData bool
}

// Instrument returns the module with a meter, and without custom sections. The
// module may be anyone's: a length in it that would make a decoder allocate
// more than the module's size accounts for is refused.
func Instrument(module []byte) (metered []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			refusal, ok := cause.(refusal)
			if !ok {
				panic(cause)
			}
			err = refusal.error
		}
	}()
	rest, ok := bytes.CutPrefix(module, []byte(header))
	if !ok {
		return nil, errors.New("not a WebAssembly 1 module")
	}
	sections := map[byte][]byte{typeSection: {0}, importSection: {0}, globalSection: {0}}
	for in := (&copier{in: rest}); len(in.in) > 0; {
		id := in.take(1)[0]
		if id > dataCountSection {
			refuse("unknown section %d", id)
		}
		sections[id] = in.take(in.number())
	}

	var r rewriter
	metered = append(make([]byte, 0, len(module)+len(module)/8), header...)
	for _, id := range []byte{
		typeSection, importSection, functionSection, tableSection, memorySection, globalSection,
		exportSection, startSection, elementSection, dataCountSection, codeSection, dataSection,
	} {
		if content, ok := sections[id]; ok {
			c := &copier{in: content}
			if r.section(id, c); len(c.in) > 0 {
				refuse("section %d is longer than its content", id)
			}
			metered = appendSized(append(metered, id), c.out)
		}
	}
	return metered, nil
}

func (r *rewriter) section(id byte, c *copier) {
	switch id {
	case typeSection:
		r.types = c.vector(1, func() {
			if c.byte() != funcType {
				refuse("a type that is no function")
			}
			c.sized()
			c.sized()
		})
		c.emit(funcType, 1, i32, 1, i32)
	case importSection:
		r.imports = c.vector(1, func() {
			c.sized()
			c.sized()
			if c.byte() != 0 {
				refuse("an import that is no function")
			}
			c.copyNumber()
		})
		c.out = appendSized(appendSized(c.out, []byte(ImportModule)), []byte(ImportName))
		c.instruction(0, r.types)
	case functionSection:
		c.vector(0, func() { c.copyNumber() })
	case tableSection:
		const mostEntries = 1 << 20
		if c.vector(0, func() {
			c.byte()
			if c.limits() > mostEntries {
				refuse("a table of more than %d entries", mostEntries)
			}
		}) > 1 {
			refuse("more than one table")
		}
	case memorySection:
		c.vector(0, func() { c.limits() })
	case globalSection:
		// The steps left, and room to keep an operand.
		r.globals = c.vector(2, func() { c.copy(2); r.constant(c) })
		c.emit(i32, 1, opI32Const, 0, opEnd, i32, 1, opI32Const, 0, opEnd)
	case exportSection:
		c.vector(0, func() {
			if c.sized(); c.byte() == 0 {
				r.function(c)
			} else {
				c.copyNumber()
			}
		})
	case startSection:
		r.function(c)
	case elementSection:
		c.vector(0, func() { r.element(c) })
	case dataCountSection:
		r.countsData = true
		c.copyNumber()
	case codeSection:
		c.vector(0, func() {
			body := &copier{in: c.take(c.number())}
			r.body(body)
			c.out = appendSized(c.out, body.out)
		})
	case dataSection:
		if r.countsData || !joinData(c) {
			c.vector(0, func() { r.segment(c, c.copyNumber()); c.sized() })
		}
	}
}

// function copies a function's index, making way for the new import.
func (r *rewriter) function(c *copier) {
	index := c.number()
	if index >= r.imports {
		index++
	}
	c.out = binary.AppendUvarint(c.out, index)
}

// segment copies the place of a segment of data or elements.
func (r *rewriter) segment(c *copier, flags uint64) {
	const inactive, indexed = 1, 2
	if flags > inactive|indexed {
		refuse("a segment of kind %d", flags)
	}
	if flags == indexed {
		c.copyNumber()
	}
	if flags&inactive == 0 {
		r.constant(c)
	}
}

func (r *rewriter) element(c *copier) {
	flags := c.copyNumber()
	if r.segment(c, flags); flags != 0 {
		c.byte()
	}
	c.vector(0, func() { r.function(c) })
}

// A refusal is the panic that ends the reading of a bad module.
type refusal struct{ error }

func refuse(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }
