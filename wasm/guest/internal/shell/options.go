package shell

import (
	"maps"
	"slices"
	"strings"
)

// An option is one of set -o or of shopt that changes what this shell does.
type option int

const (
	allexport option = iota
	errexit
	noglob
	hashall
	noexec
	nounset
	verbose
	xtrace
	braceexpand
	noclobber
	errtrace
	physical
	functrace
	pipefail
	posix
	// Those of shopt start here.
	dotglob
	execfail
	expandAliases
	extglob
	failglob
	globstar
	inheritErrexit
	lastpipe
	nocaseglob
	nocasematch
	nullglob
	patsubReplacement
	shiftVerbose
	sourcepath
	xpgEcho
	optionCount
)

// The names of the options above, and the letters of the first ones.
const (
	activeSet     = "allexport errexit noglob hashall noexec nounset verbose xtrace braceexpand noclobber errtrace physical functrace pipefail posix"
	activeShopt   = "dotglob execfail expand_aliases extglob failglob globstar inherit_errexit lastpipe nocaseglob nocasematch nullglob patsub_replacement shift_verbose sourcepath xpg_echo"
	optionLetters = "aefhnuvxBCEPT"
)

// Idle options matter only at a terminal, so they are just remembered. Fixed
// ones cannot be changed here. Each list marks those that start on with a plus.
const (
	idleSet   = "emacs histexpand history ignoreeof +interactive-comments monitor nolog notify privileged vi"
	idleShopt = "autocd cdspell checkhash checkjobs +checkwinsize +cmdhist +complete_fullquote direxpand dirspell +force_fignore " +
		"histappend histreedit histverify +hostcomplete huponexit +interactive_comments lithist login_shell mailwarn " +
		"no_empty_cmd_completion +progcomp progcomp_alias +globasciiranges noexpand_translation"
	fixedSet   = "keyword onecmd"
	fixedShopt = "assoc_expand_once cdable_vars compat31 compat32 compat40 compat41 compat42 compat43 compat44 extdebug +extquote " +
		"+globskipdots gnu_errfmt localvar_inherit localvar_unset +promptvars restricted_shell varredir_close"
)

type options struct {
	on [optionCount]bool
	// idle holds the idle options that were set. It is replaced, never changed.
	idle map[string]bool
}

func defaultOptions(d dialect) (o options) {
	o.on[hashall], o.on[sourcepath], o.on[patsubReplacement] = true, true, true
	o.on[braceexpand] = d != asSh
	o.on[xpgEcho], o.on[expandAliases], o.on[inheritErrexit] = d == asSh, d == asSh, d == asSh
	return o
}

// optionLists returns the active, idle and fixed options of set or of shopt.
func optionLists(shopt bool) (active, idle, fixed []string) {
	if shopt {
		return strings.Fields(activeShopt), strings.Fields(idleShopt), strings.Fields(fixedShopt)
	}
	return strings.Fields(activeSet), strings.Fields(idleSet), strings.Fields(fixedSet)
}

func optionNames(shopt bool) []string {
	active, idle, fixed := optionLists(shopt)
	names := mapped(slices.Concat(active, idle, fixed), func(name string) string { return strings.TrimPrefix(name, "+") })
	if slices.Sort(names); shopt {
		// Bash lists autocd first.
		names[0], names[1] = names[1], names[0]
	}
	return names
}

// optionNamed returns the name of the option with a letter, or "".
func optionNamed(letter byte) string {
	if i := strings.IndexByte(optionLetters, letter); i >= 0 {
		return strings.Fields(activeSet)[i]
	}
	return map[byte]string{'b': "notify", 'm': "monitor", 'p': "privileged", 'H': "histexpand", 'k': "keyword", 't': "onecmd"}[letter]
}

func (o *options) letters() (letters string) {
	for i := range len(optionLetters) {
		if o.on[i] {
			letters += optionLetters[i : i+1]
		}
	}
	return letters
}

func (o *options) active(name string, shopt bool) *bool {
	names, _, _ := optionLists(shopt)
	switch i := option(slices.Index(names, name)); {
	case i < 0:
		return nil
	case shopt:
		return &o.on[dotglob+i]
	default:
		return &o.on[i]
	}
}

func (o *options) get(name string, shopt bool) (on, known bool) {
	if flag := o.active(name, shopt); flag != nil {
		return *flag, true
	}
	if !slices.Contains(optionNames(shopt), name) {
		return false, false
	}
	if on, ok := o.idle[name]; ok {
		return on, true
	}
	_, idle, fixed := optionLists(shopt)
	return slices.Contains(slices.Concat(idle, fixed), "+"+name), true
}

// setOption changes an option. It reports one that is known and unsupported.
func (sh *shell) setOption(name string, shopt, on bool) (known, ok bool) {
	o := &sh.options
	was, known := o.get(name, shopt)
	if flag := o.active(name, shopt); flag != nil {
		if *flag = on; name == "posix" {
			o.on[expandAliases], o.on[inheritErrexit] = on, on
		}
		return true, true
	}
	if !known || was == on {
		return known, known
	}
	if _, _, fixed := optionLists(shopt); slices.Contains(fixed, name) || slices.Contains(fixed, "+"+name) {
		sh.unsupported("changing the option " + name)
		return true, false
	}
	o.idle = maps.Clone(o.idle)
	put(&o.idle, name, on)
	return true, true
}

// showOption prints an option's state, or the command that would restore it.
func (c *call) showOption(name string, shopt, asCommand bool) (on bool) {
	on, _ = c.options.get(name, shopt)
	pick := func(ifOn, ifOff string) string { return map[bool]string{true: ifOn, false: ifOff}[on] }
	switch {
	case !asCommand:
		c.printf("%-15s\t%s\n", name, pick("on", "off"))
	case shopt:
		c.printf("shopt %s %s\n", pick("-s", "-u"), name)
	default:
		c.printf("set %s %s\n", pick("-o", "+o"), name)
	}
	return on
}

func (c *call) setBuiltin() int {
	args := c.args
	if len(args) == 0 {
		c.listAssignments()
	}
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		arg := args[0]
		if args = args[1:]; arg == "--" {
			c.params, c.paramsSet = args, true
			return 0
		} else if arg == "-" {
			c.options.on[xtrace], c.options.on[verbose] = false, false
			break
		}
		for _, letter := range []byte(arg[1:]) {
			name := optionNamed(letter)
			switch {
			case letter == 'o' && (len(args) == 0 || strings.HasPrefix(args[0], "-")):
				for _, name := range optionNames(false) {
					c.showOption(name, false, arg[0] == '+')
				}
				continue
			case letter == 'o':
				name, args = args[0], args[1:]
			case name == "":
				return c.invalidOption(arg[:1] + string(letter))
			}
			if known, ok := c.setOption(name, false, arg[0] == '-'); !known {
				c.failf("%s: invalid option name", name)
				return 2
			} else if !ok {
				return 2
			}
		}
	}
	if len(args) > 0 {
		c.params, c.paramsSet = args, true
	}
	return 0
}

func (c *call) shopt() (status int) {
	shopt, changing := !c.has('o'), c.has('s') || c.has('u')
	if c.has('s') && c.has('u') {
		return c.failf("cannot set and unset shell options simultaneously")
	}
	if len(c.args) == 0 && !c.has('q') {
		for _, name := range optionNames(shopt) {
			if on, _ := c.options.get(name, shopt); !changing || on == c.has('s') {
				c.showOption(name, shopt, c.has('p'))
			}
		}
	}
	for _, name := range c.args {
		switch on, known := c.options.get(name, shopt); {
		case !known && shopt:
			status = c.failf("%s: invalid shell option name", name)
		case !known:
			status = c.failf("%s: invalid option name", name)
		case changing:
			_, ok := c.setOption(name, shopt, c.has('s'))
			status |= failed(!ok)
		case c.has('q'):
			status |= failed(!on)
		default:
			status |= failed(!c.showOption(name, shopt, c.has('p')))
		}
	}
	return status
}
