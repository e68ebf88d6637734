package regex

import (
	"slices"
	"unicode/utf8"
)

type opcode uint8

const (
	opLiteral opcode = iota
	opCharacter
	opStar     // as many members of a set as will do, most first
	opAnyOf    // one of many literals
	opSplit    // try the next instruction, and then target
	opJump     // go to target
	opSave     // put the position in slot
	opProgress // go to target unless the position has moved since slot was saved
	opBackreference
	opAssert
	opMatch
)

type instruction struct {
	op           opcode
	anchor       anchor
	target, slot int
	// choice numbers the instructions that can backtrack.
	choice int
	text   string
	set    *charSet
	words  *wordSet
}

// A wordSet looks up many literals at once, as grep -f needs.
type wordSet struct {
	members map[string]bool
	lengths []int
}

const maxInstructions = 200_000

// assemble turns a parsed pattern into a machine.
func assemble(tree *node, p *parser) (*machine, error) {
	m := &machine{Options: p.Options, refers: p.refers, slots: make([]int, 2*p.groups+2)}
	m.emit(tree)
	if m.add(instruction{op: opMatch}) > maxInstructions {
		return nil, errTooBig
	}
	m.best = make([]int, len(m.slots))
	m.nullable = m.markStarts(tree)
	m.required = []byte(required(tree))
	m.anchored = m.code[0].op == opAssert && m.code[0].anchor == textStart
	return m, nil
}

func (m *machine) add(in instruction) int {
	if in.op == opSplit || in.op == opStar || in.op == opAnyOf {
		in.choice = m.choices
		m.choices++
	}
	m.code = append(m.code, in)
	return len(m.code) - 1
}

// land points forward jumps at the next instruction.
func (m *machine) land(jumps ...int) {
	for _, jump := range jumps {
		m.code[jump].target = len(m.code)
	}
}

func (m *machine) full() bool { return len(m.code) > maxInstructions }

func (m *machine) emit(n *node) {
	switch n.kind {
	case literal:
		m.add(instruction{op: opLiteral, text: n.text})
	case character:
		m.add(instruction{op: opCharacter, set: n.set})
	case assertion:
		m.add(instruction{op: opAssert, anchor: n.anchor})
	case backreference:
		m.add(instruction{op: opBackreference, slot: 2 * n.index})
	case group:
		m.add(instruction{op: opSave, slot: 2 * n.index})
		m.emit(n.subs[0])
		m.add(instruction{op: opSave, slot: 2*n.index + 1})
	case sequence:
		for _, sub := range n.subs {
			m.emit(sub)
		}
	case alternation:
		m.emitAlternation(n.subs)
	case repetition:
		m.emitRepetition(n.subs[0], n.min, n.max)
	}
}

func (m *machine) emitAlternation(branches []*node) {
	const many = 8
	allLiteral := !slices.ContainsFunc(branches, func(n *node) bool { return n.kind != literal })
	if len(branches) == 0 || allLiteral && len(branches) > many {
		words := &wordSet{members: map[string]bool{}}
		for _, branch := range branches {
			words.members[branch.text] = true
			words.lengths = append(words.lengths, len(branch.text))
		}
		slices.Sort(words.lengths)
		words.lengths = slices.Compact(words.lengths)
		m.add(instruction{op: opAnyOf, words: words})
		return
	}
	var exits []int
	for _, branch := range branches[:len(branches)-1] {
		split := m.add(instruction{op: opSplit})
		m.emit(branch)
		exits = append(exits, m.add(instruction{op: opJump}))
		m.land(split)
	}
	m.emit(branches[len(branches)-1])
	m.land(exits...)
}

func (m *machine) emitRepetition(body *node, low, high int) {
	if high == 0 {
		// Something is always emitted, so that nested counts run into the limit.
		m.add(instruction{op: opLiteral})
	}
	for i := 0; i < low && !m.full(); i++ {
		m.emit(body)
	}
	switch {
	case m.full():
	case high >= 0:
		var skips []int
		for i := low; i < high && !m.full(); i++ {
			skips = append(skips, m.add(instruction{op: opSplit}))
			m.emit(body)
		}
		m.land(skips...)
	case body.kind == character:
		m.add(instruction{op: opStar, set: body.set})
	case !m.refers:
		loop := m.add(instruction{op: opSplit})
		m.emit(body)
		m.add(instruction{op: opJump, target: loop})
		m.land(loop)
	default:
		// Backreferences rule out the visited set, which is what otherwise ends
		// a loop that matches nothing.
		slot := len(m.slots)
		m.slots = append(m.slots, 0)
		loop := m.add(instruction{op: opSplit})
		m.add(instruction{op: opSave, slot: slot})
		m.emit(body)
		stuck := m.add(instruction{op: opProgress, slot: slot})
		m.add(instruction{op: opJump, target: loop})
		m.land(loop, stuck)
	}
}

// markStarts notes the bytes with which n can start, and reports whether it can
// be empty.
func (m *machine) markStarts(n *node) (nullable bool) {
	switch n.kind {
	case literal:
		if n.text != "" {
			m.starts[n.text[0]] = true
			return false
		}
	case character:
		for b, member := range n.set.single {
			m.starts[b] = m.starts[b] || member || b >= utf8.RuneSelf
		}
		return false
	case sequence, group:
		for _, sub := range n.subs {
			if !m.markStarts(sub) {
				return false
			}
		}
	case alternation:
		for _, sub := range n.subs {
			nullable = m.markStarts(sub) || nullable
		}
		return nullable
	case repetition:
		return m.markStarts(n.subs[0]) || n.min == 0
	}
	return true
}

// required returns a long literal that every match contains, or "".
func required(n *node) string {
	longest := n.text
	if n.kind == sequence || n.kind == group || n.kind == repetition && n.min > 0 {
		for _, sub := range n.subs {
			if text := required(sub); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}
