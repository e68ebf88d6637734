package meter

// Go compiles a function to a loop around a switch, and a jump to "set the next
// case, and go round again". A jump forward can instead leave the block that
// its case follows, which the processor predicts far better, and is no step.

// A dispatch is that switch, in the function being copied.
type dispatch struct {
	// loop is how many blocks are open inside the loop, itself included.
	loop uint64
	// local holds the next case.
	local uint64
	// cases are, for each case, how many blocks are open inside the one whose
	// end it follows.
	cases []uint64
	// lowest is the fewest blocks that have been open since the switch.
	lowest uint64
}

// findDispatch looks for the switch in the code after a loop instruction.
func findDispatch(code []byte, depth uint64) *dispatch {
	in, d := &copier{in: code}, &dispatch{loop: depth, lowest: depth}
	for in.skip(opBlock, emptyType) {
		d.lowest++
	}
	if !in.skip(opLocalGet) {
		return nil
	}
	if d.local = in.number(); !in.skip(opBrTable) {
		return nil
	}
	for range in.number() + 1 {
		label := in.number()
		if label >= d.lowest-depth {
			return nil
		}
		d.cases = append(d.cases, d.lowest-label)
	}
	return d
}

// shorten copies a jump forward as a direct one, if one comes next.
func (d *dispatch) shorten(c *copier, depth uint64) bool {
	in := &copier{in: c.in}
	if d.lowest < d.loop || !in.skip(opI32Const) {
		return false
	}
	next, ok := in.natural()
	if !ok || !in.skip(opLocalSet) || in.number() != d.local {
		return false
	}
	assignment := len(c.in) - len(in.in)
	target := d.cases[min(next, uint64(len(d.cases)-1))]
	if !in.skip(opBr) || in.number() != depth-d.loop || target > d.lowest {
		return false
	}
	c.copy(uint64(assignment))
	c.instruction(opBr, depth-target)
	c.in = in.in
	return true
}
