package regex

import (
	"bytes"
	"unicode/utf8"
)

// A machine matches by backtracking. It tries each choice once at each
// position, so a search without backreferences takes linear time even though it
// follows every path to find the longest.
type machine struct {
	Options
	code    []instruction
	choices int
	refers  bool

	// What lets a search skip positions.
	starts             [256]bool
	nullable, anchored bool
	required           []byte

	// The state of one search.
	text        []byte
	origin      int
	visited     []uint64
	stack       []frame
	slots, best []int
	steps       uint
}

// A frame says to resume at pc, at each position from at down to floor; or, if
// pc is negative, to put at back in slot ^pc.
type frame struct{ pc, at, floor int32 }

// forgetAfter bounds the visited bits that lie behind a search, and so its
// memory on a very long line.
const forgetAfter = 1 << 23

func (m *machine) search(text []byte, from int, longest bool) bool {
	if m.anchored && from > 0 || !bytes.Contains(text[from:], m.required) {
		return false
	}
	m.text, m.origin, m.visited = text, from, m.visited[:0]
	for i := range m.slots {
		m.slots[i] = -1
	}
	for start := from; start <= len(text); start++ {
		if (start-m.origin)*m.choices > forgetAfter {
			m.origin, m.visited = start, m.visited[:0]
		}
		if (m.nullable || start < len(text) && m.starts[text[start]]) && m.run(start, longest) {
			return true
		}
		if m.anchored {
			break
		}
		if start < len(text) && text[start] >= utf8.RuneSelf && !m.Bytes {
			_, size := utf8.DecodeRune(text[start:])
			start += size - 1
		}
	}
	return false
}

// seen marks a choice as tried at a position, and reports whether it had been.
func (m *machine) seen(choice, at int) bool {
	if m.refers {
		return false
	}
	bit := (at-m.origin)*m.choices + choice
	for bit/64 >= len(m.visited) {
		m.visited = append(m.visited, 0)
	}
	word, mask := &m.visited[bit/64], uint64(1)<<(bit%64)
	was := *word&mask != 0
	*word |= mask
	return was
}

func (m *machine) push(pc, at, floor int) {
	m.stack = append(m.stack, frame{int32(pc), int32(at), int32(floor)})
}

// run looks for a match at start, and leaves it in best.
func (m *machine) run(start int, longest bool) bool {
	end := -1
	m.stack = m.stack[:0]
	m.push(0, start, start)
	for len(m.stack) > 0 {
		if m.steps++; m.steps%4096 == 0 && m.Yield != nil {
			m.Yield()
		}
		top := &m.stack[len(m.stack)-1]
		pc, at := int(top.pc), int(top.at)
		if top.at > top.floor {
			for top.at--; !m.Bytes && !utf8.RuneStart(m.text[top.at]); {
				top.at--
			}
		} else {
			m.stack = m.stack[:len(m.stack)-1]
		}
		if pc < 0 {
			m.slots[^pc] = at
		} else if reached := m.follow(pc, at); reached > end {
			end = reached
			copy(m.best, m.slots)
			m.best[0], m.best[1] = start, end
			if !longest || end == len(m.text) {
				break
			}
		}
	}
	return end >= 0
}

// follow takes the preferred path from pc, stacking the others. It returns
// where the match ends, or -1.
func (m *machine) follow(pc, at int) int {
	text := m.text
	for {
		in := &m.code[pc]
		pc++
		switch in.op {
		case opLiteral:
			if len(text)-at < len(in.text) || string(text[at:at+len(in.text)]) != in.text {
				return -1
			}
			at += len(in.text)
		case opCharacter:
			size := in.set.step(text, at)
			if size == 0 {
				return -1
			}
			at += size
		case opStar:
			if m.seen(in.choice, at) {
				return -1
			}
			floor := at
			for size := in.set.step(text, at); size > 0 && !m.seen(in.choice, at+size); size = in.set.step(text, at) {
				at += size
			}
			m.push(pc, at, floor)
			return -1
		case opAnyOf:
			if !m.seen(in.choice, at) {
				for _, length := range in.words.lengths {
					if end := at + length; end <= len(text) && in.words.members[string(text[at:end])] {
						m.push(pc, end, end)
					}
				}
			}
			return -1
		case opSplit:
			if m.seen(in.choice, at) {
				return -1
			}
			m.push(in.target, at, at)
		case opJump:
			pc = in.target
		case opSave:
			m.push(^in.slot, m.slots[in.slot], m.slots[in.slot])
			m.slots[in.slot] = at
		case opProgress:
			if m.slots[in.slot] == at {
				pc = in.target
			}
		case opBackreference:
			if at = m.again(in.slot, at); at < 0 {
				return -1
			}
		case opAssert:
			if !m.holds(in.anchor, at) {
				return -1
			}
		case opMatch:
			return at
		}
	}
}

// again matches a group's text at a position, and returns its end or -1.
func (m *machine) again(slot, at int) int {
	from, to := m.slots[slot], m.slots[slot+1]
	end := at + to - from
	if from < 0 || to < from || end > len(m.text) {
		return -1
	}
	if a, b := m.text[from:to], m.text[at:end]; bytes.Equal(a, b) || m.IgnoreCase && bytes.EqualFold(a, b) {
		return end
	}
	return -1
}

// An anchor is a test of a position.
type anchor uint8

// anchorEscapes spells the first anchors, in order.
const anchorEscapes = "`'<>bB"

const (
	textStart anchor = iota
	textEnd
	wordStart
	wordEnd
	wordEdge
	notWordEdge
	lineStart
	lineEnd
	noWordBefore
	noWordAfter
)

func (m *machine) holds(a anchor, at int) bool {
	switch a {
	case textStart:
		return at == 0
	case textEnd:
		return at == len(m.text)
	case lineStart:
		return at == 0 || m.text[at-1] == m.lineBreak()
	case lineEnd:
		return at == len(m.text) || m.text[at] == m.lineBreak()
	}
	before, after := m.inWord(utf8.DecodeLastRune(m.text[:at])), m.inWord(utf8.DecodeRune(m.text[at:]))
	switch a {
	case wordStart:
		return !before && after
	case wordEnd:
		return before && !after
	case wordEdge:
		return before != after
	case notWordEdge:
		return before == after
	case noWordBefore:
		return !before
	}
	return !after
}

func (m *machine) inWord(r rune, size int) bool { return isWord(r) && (size == 1 || !m.Bytes) }
