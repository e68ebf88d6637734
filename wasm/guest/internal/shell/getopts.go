package shell

import (
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

func (c *call) getopts() int {
	if len(c.args) < 2 {
		return c.badUsage()
	}
	spec, silent := strings.CutPrefix(c.args[0], ":")
	name, args := c.args[1], c.args[2:]
	if len(args) == 0 {
		args = c.params
	}
	if !script.IsName(name) {
		return c.invalidName(name)
	}
	letter, attached, next := c.nextOption(args)
	result, argument, status := letter, "", 0
	hasArgument := false
	complain := func(quietResult, message string) {
		if result = "?"; silent {
			result, argument, hasArgument = quietResult, letter, true
		} else if c.get("OPTERR") != "0" {
			c.p.Eprintf("%s: %s -- %s\n", c.name, message, letter)
		}
	}
	offset := c.optionOffset
	switch {
	case letter == "":
		result, status = "?", 1
	case letter == ":" || !strings.Contains(spec, letter):
		complain("?", "illegal option")
	case !strings.Contains(spec, letter+":"):
	case attached != "":
		argument, hasArgument, offset, next = attached, true, 0, next+1
	case next < len(args):
		argument, hasArgument, next = args[next], true, next+1
	default:
		complain(":", "option requires an argument")
	}
	c.set("OPTIND", strconv.Itoa(next+1))
	if c.optionOffset = offset; hasArgument {
		c.set("OPTARG", argument)
	} else {
		c.unsetVariable("OPTARG")
	}
	return max(status, 2*failed(!c.set(name, result)))
}

// nextOption returns the next option's letter, or "" at the end; the rest of
// its argument; and the position of the argument to look at next.
func (c *call) nextOption(args []string) (letter, attached string, next int) {
	index, _ := parseInteger(c.get("OPTIND"))
	next = int(min(max(index-1, 0), int64(len(args))))
	offset := max(1, c.optionOffset)
	c.optionOffset = 0
	switch {
	case next == len(args) || len(args[next]) <= offset || args[next][0] != '-':
		return "", "", next
	case args[next] == "--":
		return "", "", next + 1
	}
	letter, attached = args[next][offset:offset+1], args[next][offset+1:]
	if attached == "" {
		return letter, "", next + 1
	}
	c.optionOffset = offset + 1
	return letter, attached, next
}
