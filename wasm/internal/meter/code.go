package meter

const (
	i32       = 0x7f
	funcType  = 0x60
	emptyType = 0x40
)

// The instructions that are written, or told apart by name.
const (
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opSelectTyped  = 0x1c
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opTableSet     = 0x26
	opFirstAccess  = 0x28
	opLastAccess   = 0x3e
	opMemorySize   = 0x3f
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opFirstNumeric = 0x45
	opI32LessThan  = 0x48
	opI32Sub       = 0x6b
	opI32ShiftDown = 0x76
	opLastNumeric  = 0xc4
	opRefNull      = 0xd0
	opRefIsNull    = 0xd1
	opRefFunc      = 0xd2
	opBulk         = 0xfc
	opVector       = 0xfd
)

func (r *rewriter) body(c *copier) {
	const mostLocals = 50_000
	var locals uint64
	c.vector(0, func() {
		if locals += c.copyNumber(); locals > mostLocals {
			refuse("a function with more than %d locals", mostLocals)
		}
		c.byte()
	})
	// The call is paid for before anything branches. Go's functions open with
	// a loop, which then pays for both.
	paid := false
	var depth uint64
	var jumps *dispatch
	for len(c.in) > 0 {
		op := c.in[0]
		if op == opI32Const && jumps != nil && jumps.shorten(c, depth) {
			continue
		}
		if !paid && op >= opIf && op <= opCallIndirect {
			r.step(c)
			paid = true
		}
		switch r.copyInstruction(c); op {
		case opBlock, opIf:
			depth++
		case opLoop:
			r.step(c)
			paid = true
			if depth++; jumps == nil {
				jumps = findDispatch(c.in, depth)
			}
		case opEnd:
			if depth--; jumps != nil {
				jumps.lowest = min(jumps.lowest, depth)
			}
		}
	}
}

// step emits: if left--; left < 0 { left = refuel(left) }.
func (r *rewriter) step(c *copier) {
	left := r.globals
	c.instruction(opGlobalGet, left)
	c.emit(opI32Const, 1, opI32Sub)
	c.instruction(opGlobalSet, left)
	r.check(c)
}

func (r *rewriter) check(c *copier) {
	left := r.globals
	c.instruction(opGlobalGet, left)
	c.emit(opI32Const, 0, opI32LessThan, opIf, emptyType)
	c.instruction(opGlobalGet, left)
	c.instruction(opCall, r.imports)
	c.instruction(opGlobalSet, left)
	c.emit(opEnd)
}

// stepsForLength charges for the length that is on top of the stack.
func (r *rewriter) stepsForLength(c *copier) {
	left, length := r.globals, r.globals+1
	c.instruction(opGlobalSet, length)
	c.instruction(opGlobalGet, length)
	c.instruction(opGlobalGet, left)
	c.instruction(opGlobalGet, length)
	c.emit(opI32Const, 5, opI32ShiftDown, opI32Sub)
	c.instruction(opGlobalSet, left)
	r.check(c)
}

// constant copies a constant expression.
func (r *rewriter) constant(c *copier) {
	for r.copyInstruction(c) != opEnd {
	}
}

func (r *rewriter) copyInstruction(c *copier) byte {
	op := c.take(1)[0]
	if op == opBulk {
		r.copyBulk(c)
		return op
	}
	c.emit(op)
	switch {
	case op < opBlock, op == opElse, op == opEnd, op == opReturn, op == opDrop, op == opSelect,
		op >= opFirstNumeric && op <= opLastNumeric, op == opRefIsNull:
	case op == opCall, op == opRefFunc:
		r.function(c)
	case op == opGlobalGet, op == opGlobalSet:
		if c.copyNumber() >= r.globals {
			refuse("an unknown global") // it would be the meter's
		}
	case op <= opIf, op == opBr, op == opBrIf, op >= opLocalGet && op <= opTableSet,
		op >= opMemorySize && op <= opI64Const, op == opRefNull:
		c.operands(1)
	case op == opCallIndirect, op >= opFirstAccess && op <= opLastAccess:
		c.operands(2)
	case op == opBrTable:
		c.operands(c.copyNumber() + 1)
	case op == opSelectTyped:
		c.sized()
	case op == opF32Const:
		c.copy(4)
	case op == opF64Const:
		c.copy(8)
	case op == opVector:
		copyVector(c)
	default:
		refuse("the instruction %#x", op)
	}
	return op
}

func (r *rewriter) copyBulk(c *copier) {
	const (
		memoryInit = iota + 8
		dataDrop
		memoryCopy
		memoryFill
		tableInit
		elementDrop
		tableCopy
		_ // table.grow takes memory that no limit sees
		tableSize
		tableFill
	)
	var operands uint64
	op := c.number()
	switch op {
	case memoryInit, memoryCopy, tableInit, tableCopy:
		r.stepsForLength(c)
		operands = 2
	case memoryFill, tableFill:
		r.stepsForLength(c)
		operands = 1
	case dataDrop, elementDrop, tableSize:
		operands = 1
	default:
		if op >= memoryInit {
			refuse("the instruction %#x %d", opBulk, op)
		}
	}
	c.instruction(opBulk, op)
	c.operands(operands)
}

func copyVector(c *copier) {
	switch op := c.copyNumber(); {
	case op <= 11, op == 92, op == 93: // loads and stores
		c.operands(2)
	case op == 12, op == 13: // a constant, a shuffle
		c.copy(16)
	case op >= 21 && op <= 34: // one lane
		c.copy(1)
	case op >= 84 && op <= 91: // loads and stores of one lane
		c.operands(2)
		c.copy(1)
	}
}
