package diff

import (
	"iter"
	"math"
	"slices"
)

// A change replaces the lines [old.from, old.to) with [new.from, new.to).
type change struct {
	old, new span
	// trivial is set if the options say to overlook it.
	trivial bool
}

type span struct{ from, to int }

func (s span) empty() bool { return s.from == s.to }

// align returns the changes between two files whose lines have been numbered,
// equal lines alike. Among scripts of one length it chooses as GNU diff does.
func align(a, b []int, minimal bool, yield func()) (changes []change) {
	s := &search{yield: yield, changed: [2][]bool{make([]bool, len(a)), make([]bool, len(b))}}
	for side, pair := range [2][2][]int{{a, b}, {b, a}} {
		if !minimal {
			s.changed[side] = hopeless(pair[0], pair[1])
		}
		for i, line := range pair[0] {
			if !s.changed[side][i] {
				s.lines[side], s.origin[side] = append(s.lines[side], line), append(s.origin[side], i)
			}
		}
	}
	s.forward, s.backward = make([]int, len(a)+len(b)+3), make([]int, len(a)+len(b)+3)
	s.compare(span{0, len(s.lines[0])}, span{0, len(s.lines[1])})
	slide(a, s.changed[0], s.changed[1])
	slide(b, s.changed[1], s.changed[0])
	for x, y := 0, 0; x < len(a) || y < len(b); {
		c := change{old: span{x, runEnd(s.changed[0], x)}, new: span{y, runEnd(s.changed[1], y)}}
		if x, y = c.old.to+1, c.new.to+1; !c.old.empty() || !c.new.empty() {
			changes = append(changes, c)
		}
	}
	return changes
}

func runEnd(marks []bool, i int) int {
	for i < len(marks) && marks[i] {
		i++
	}
	return i
}

// hopeless marks the lines that are taken for changed without a search: those
// that the other file lacks, and a few very common ones deep among those.
func hopeless(lines, other []int) []bool {
	counts, often := map[int]int{}, 5
	for _, line := range other {
		counts[line]++
	}
	for n := len(lines) / 256; n > 0; n /= 4 {
		often *= 2
	}
	marks, common := make([]bool, len(lines)), make([]bool, len(lines))
	for i, line := range lines {
		marks[i], common[i] = counts[line] == 0, counts[line] > often
	}
	for from := 0; from < len(lines); from++ {
		if !marks[from] {
			continue
		}
		to := from
		for i := from; i < len(lines) && (marks[i] || common[i]); i++ {
			if marks[i] {
				to = i + 1
			}
		}
		for i, buried := range buried(common[from:to]) {
			marks[from+i] = marks[from+i] || buried
		}
		from = to
	}
	return marks
}

// buried picks, within a run of lines that are common or have no match, the
// common ones that are too few and too far inside to be worth matching.
func buried(common []bool) []bool {
	picked, count, tooLong := slices.Clone(common), 0, 1
	for n := len(common) / 16; n > 0; n /= 4 {
		tooLong *= 2
	}
	for i := 0; i < len(common); i++ {
		end := runEnd(common, i)
		if end-i > tooLong {
			clear(picked[i:end])
		}
		count, i = count+end-i, end
	}
	if 4*count > len(common) {
		return nil
	}
	for _, order := range []iter.Seq2[int, bool]{slices.All(common), slices.Backward(common)} {
		steps, unmatched := 0, 0
		for i, isCommon := range order {
			if unmatched == 3 || steps >= 8 && !isCommon {
				break
			}
			if steps, unmatched = steps+1, unmatched+1; isCommon {
				picked[i], unmatched = false, 0
			}
		}
	}
	return picked
}

// A search is Myers's algorithm in linear space.
type search struct {
	// lines holds the lines still in question, and origin their places in the files.
	lines, origin [2][]int
	changed       [2][]bool
	// forward and backward hold the furthest x reached on each diagonal.
	forward, backward []int
	yield             func()
}

func (s *search) compare(x, y span) {
	a, b := s.lines[0], s.lines[1]
	for !x.empty() && !y.empty() && a[x.from] == b[y.from] {
		x.from, y.from = x.from+1, y.from+1
	}
	for !x.empty() && !y.empty() && a[x.to-1] == b[y.to-1] {
		x.to, y.to = x.to-1, y.to-1
	}
	if x.empty() || y.empty() {
		for side, rest := range [2]span{x, y} {
			for _, i := range s.origin[side][rest.from:rest.to] {
				s.changed[side][i] = true
			}
		}
		return
	}
	midX, midY := s.middle(x, y)
	s.compare(span{x.from, midX}, span{y.from, midY})
	s.compare(span{midX, x.to}, span{midY, y.to})
}

// middle returns a point halfway along a shortest script.
func (s *search) middle(x, y span) (midX, midY int) {
	a, b := s.lines[0], s.lines[1]
	// The diagonal x-y has the index x-y+shift.
	shift := len(b) + 1
	lowest, highest := x.from-y.to+shift, x.to-y.from+shift
	widen := func(reach []int, low, high, outside int) (int, int) {
		if low++; low-2 >= lowest {
			low -= 2
			reach[low-1] = outside
		}
		if high--; high+2 <= highest {
			high += 2
			reach[high+1] = outside
		}
		return low, high
	}
	start, end := x.from-y.from+shift, x.to-y.to+shift
	s.forward[start], s.backward[end] = x.from, x.to
	odd := (start-end)%2 != 0
	for fLow, fHigh, bLow, bHigh := start, start, end, end; ; s.yield() {
		fLow, fHigh = widen(s.forward, fLow, fHigh, -1)
		for d := fHigh; d >= fLow; d -= 2 {
			i := max(s.forward[d-1]+1, s.forward[d+1])
			for i < x.to && i-d+shift < y.to && a[i] == b[i-d+shift] {
				i++
			}
			if s.forward[d] = i; odd && bLow <= d && d <= bHigh && s.backward[d] <= i {
				return i, i - d + shift
			}
		}
		bLow, bHigh = widen(s.backward, bLow, bHigh, math.MaxInt)
		for d := bHigh; d >= bLow; d -= 2 {
			i := min(s.backward[d-1], s.backward[d+1]-1)
			for i > x.from && i-d+shift > y.from && a[i-1] == b[i-d+shift-1] {
				i--
			}
			if s.backward[d] = i; !odd && fLow <= d && d <= fHigh && i <= s.forward[d] {
				return i, i - d + shift
			}
		}
	}
}

// slide moves each run of changed lines, where equal lines allow: to join other
// runs, and then as far down as it can go, or to the last place at which it
// faces a change in the other file.
func slide(lines []int, changed, other []bool) {
	// faces[n] is set if the other file changes after n unchanged lines.
	faces := []bool{false}
	for _, c := range other {
		if c {
			faces[len(faces)-1] = true
		} else {
			faces = append(faces, false)
		}
	}
	var from, to, unchanged int
	up := func() {
		from, to, unchanged = from-1, to-1, unchanged-1
		changed[from], changed[to] = true, false
	}
	for ; to < len(lines); to, unchanged = to+1, unchanged+1 {
		from, to = to, runEnd(changed, to)
		best := to
		for length := 0; length != to-from; {
			length = to - from
			for from > 0 && lines[from-1] == lines[to-1] {
				for up(); from > 0 && changed[from-1]; {
					from--
				}
			}
			for best = len(lines); ; unchanged++ {
				if faces[unchanged] {
					best = to
				}
				if to == len(lines) || lines[from] != lines[to] {
					break
				}
				changed[from], changed[to] = false, true
				from, to = from+1, runEnd(changed, to)
			}
		}
		for best < to {
			up()
		}
	}
}
