package diff

import "strings"

const tabSize = 8

// columns writes the side-by-side format.
type columns struct {
	*differ
	// half is the width of a column, and right is where the second starts.
	half, right int
}

func (d *differ) newColumns() columns {
	const gutter = 3
	step := tabSize
	if d.expandTabs {
		step = 1
	}
	right := (d.width + step + gutter) / (2 * step) * step
	half := min(right-gutter, d.width-right)
	if half <= 0 {
		return columns{d, 0, d.width}
	}
	return columns{d, half, right}
}

func (c columns) write(a, b *file, group change, common bool) {
	left, right := a.part(group.old), b.part(group.new)
	for i := range max(len(left), len(right)) {
		switch {
		case common && c.hideCommon:
		case i >= len(left) && common:
			c.row("", ")", right[i])
		case common && (c.leftColumn || i >= len(right)):
			c.row(left[i], "(", "")
		case common:
			c.row(left[i], "", right[i])
		case i >= len(left):
			c.row("", ">", right[i])
		case i >= len(right):
			c.row(left[i], "<", "")
		default:
			c.row(left[i], "|", right[i])
		}
	}
}

func (c columns) row(left, mark, right string) {
	left, leftEnds := strings.CutSuffix(left, "\n")
	right, rightEnds := strings.CutSuffix(right, "\n")
	if mark == "|" && leftEnds && !rightEnds {
		mark = "/"
	} else if mark == "|" && rightEnds && !leftEnds {
		mark = `\`
	}
	at := c.cell(left)
	if mark != "" {
		at = c.pad(at, (c.half+c.right-1)/2) + 1
		c.Print(mark)
	}
	if right != "" {
		c.pad(at, c.right)
		c.cell(right)
	}
	if leftEnds || rightEnds {
		c.Print("\n")
	}
}

// cell writes as much of a line as fits, and returns the width of that.
func (c columns) cell(line string) (at int) {
	if c.expandTabs {
		line = expandTabs(line)
	}
	for i, r := range line {
		next := at + 1
		if r == '\t' {
			next = at + tabSize - at%tabSize
		}
		if next > c.half || r == '\t' && next == c.half {
			line = line[:i]
			break
		}
		at = next
	}
	c.Print(line)
	return at
}

func (c columns) pad(from, to int) int {
	for ; !c.expandTabs && from+tabSize-from%tabSize <= to; from += tabSize - from%tabSize {
		c.Print("\t")
	}
	c.Print(strings.Repeat(" ", max(to-from, 0)))
	return to
}
