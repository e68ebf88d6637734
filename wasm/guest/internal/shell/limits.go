package shell

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

const limitLetters = "Rcdefilmnpqrstuvx"

// usualLimits are those of an ordinary Linux account, in the order of
// limitLetters: the name, the unit and the value.
const usualLimits = `real-time non-blocking time,microseconds,unlimited
core file size,blocks,0
data seg size,kbytes,unlimited
scheduling priority,,0
file size,blocks,unlimited
pending signals,,256
max locked memory,kbytes,8192
max memory size,kbytes,unlimited
open files,,1024
pipe size,512 bytes,8
POSIX message queues,bytes,819200
real-time priority,,0
stack size,kbytes,8192
cpu time,seconds,unlimited
max user processes,,
virtual memory,kbytes,unlimited
file locks,,unlimited`

// ulimit notes a new limit and shows it, but nothing enforces it.
func (c *call) ulimit() int {
	var chosen []int
	for i := range len(limitLetters) {
		if c.has('a') || c.has(limitLetters[i]) {
			chosen = append(chosen, i)
		}
	}
	if chosen == nil {
		chosen = []int{strings.IndexByte(limitLetters, 'f')}
	}
	for _, i := range chosen {
		letter, row := limitLetters[i], strings.Split(strings.Split(usualLimits, "\n")[i], ",")
		value := cmp.Or(c.limits[letter], row[2], strconv.Itoa(c.p.System.MaxProcesses))
		switch {
		case len(c.args) > 0:
			if n, ok := parseInteger(c.args[0]); (!ok || n < 0) && c.args[0] != "unlimited" {
				return c.failf("%s: invalid number", c.args[0])
			}
			if put(&c.limits, letter, c.args[0]); c.args[0] != "unlimited" && c.args[0] != value {
				c.p.Gap("bash ulimit -" + string(letter))
				c.failf("warning: -%c is not enforced in this sandbox", letter)
			}
		case len(chosen) == 1:
			c.print(value + "\n")
		default:
			unit := "(" + strings.TrimPrefix(row[1]+", -"+string(letter), ", ") + ")"
			c.printf("%-20s %*s %s\n", row[0], max(39-max(20, len(row[0])), len(unit)+1), unit, value)
		}
	}
	return 0
}

func (c *call) umask() int {
	if len(c.args) > 0 {
		mask, err := parseUmask(c.args[0], c.p.Umask)
		if err != nil {
			return c.failf("%v", err)
		}
		if c.p.Umask = mask; !c.has('S') {
			return 0
		}
	}
	text := fmt.Sprintf("%04o", uint32(c.p.Umask))
	if c.has('S') {
		var classes []string
		for i, who := range []string{"u=", "g=", "o="} {
			for j, letter := range "rwx" {
				if c.p.Umask&(0o400>>(3*i+j)) == 0 {
					who += string(letter)
				}
			}
			classes = append(classes, who)
		}
		text = strings.Join(classes, ",")
	}
	if c.has('p') {
		text = "umask " + strings.Repeat("-S ", failed(c.has('S'))) + text
	}
	c.print(text + "\n")
	return 0
}

func parseUmask(text string, mask vfs.Mode) (vfs.Mode, error) {
	if text != "" && text[0] >= '0' && text[0] <= '9' {
		n, err := strconv.ParseUint(text, 8, 12)
		if err != nil {
			return 0, fmt.Errorf("%s: octal number out of range", text)
		}
		return vfs.Mode(n) & 0o777, nil
	}
	bits := func(letters string) (mode vfs.Mode) {
		for _, letter := range letters {
			mode |= map[rune]vfs.Mode{'u': 0o700, 'g': 0o70, 'o': 0o7, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}[letter]
		}
		return mode
	}
	for clause := range strings.SplitSeq(text, ",") {
		rest := strings.TrimLeft(clause, "ugoa")
		if rest == "" || !strings.Contains("+-=", rest[:1]) {
			return 0, fmt.Errorf("`%.1s': invalid symbolic mode operator", rest)
		} else if bad := strings.TrimLeft(rest[1:], "rwx"); bad != "" {
			return 0, fmt.Errorf("`%.1s': invalid symbolic mode character", bad)
		}
		who := cmp.Or(bits(clause[:len(clause)-len(rest)]), 0o777)
		switch named := who & bits(rest[1:]); rest[0] {
		case '+':
			mask &^= named
		case '-':
			mask |= named
		default:
			mask = (mask | who) &^ named
		}
	}
	return mask, nil
}
