package misc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
)

type pgrepOptions struct {
	pattern                               regex.Options
	full, inverse, newest, oldest         bool
	count, withName, withCommand, echoing bool
	parents, users, delimiter             string
	signal                                proc.Signal
}

// pgrep is pkill too.
func pgrep(p *proc.Proc) int {
	killing := p.Name() == "pkill"
	o, source := parsePgrepOptions(p, killing)
	re, err := regex.Compile(source, o.pattern)
	if err != nil {
		p.Fatalf(2, "regex error: %v", err)
	}
	found := slices.DeleteFunc(processes(p), func(pr process) bool { return pr.Proc == p || o.selects(pr, re) == o.inverse })
	if o.newest {
		found = found[max(len(found)-1, 0):]
	} else if o.oldest {
		found = found[:min(len(found), 1)]
	}
	var entries []string
	for _, pr := range found {
		entry := strconv.Itoa(pr.PID)
		switch {
		case killing && o.echoing:
			p.Printf("%s killed (pid %d)\n", pr.name, pr.PID)
		case o.withCommand:
			entry += " " + pr.command
		case o.withName:
			entry += " " + pr.name
		}
		if entries = append(entries, entry); killing && o.signal != 0 {
			pr.Signal(o.signal)
		}
	}
	if o.count {
		p.Printf("%d\n", len(found))
	} else if !killing && len(found) > 0 {
		p.Print(strings.Join(entries, o.delimiter) + "\n")
	}
	if len(found) == 0 {
		return 1
	}
	return 0
}

func (o *pgrepOptions) selects(pr process, re *regex.Regexp) bool {
	listed := func(list, item string) bool { return list == "" || slices.Contains(splitList(list), item) }
	subject := pr.name
	if o.full {
		subject = pr.command
	}
	return re.Match([]byte(subject)) && listed(o.parents, strconv.Itoa(pr.PPID)) &&
		(listed(o.users, sandbox.User) || listed(o.users, strconv.Itoa(sandbox.UID)))
}

func parsePgrepOptions(p *proc.Proc, killing bool) (o *pgrepOptions, pattern string) {
	o = &pgrepOptions{pattern: regex.Options{Syntax: regex.Extended, Yield: p.Yield}, delimiter: "\n", signal: proc.SIGTERM}
	opts := getopt.New(p, "[OPTION]... PATTERN", "Find processes by name: pgrep lists them, and pkill [-SIGNAL] signals them.")
	opts.UsageStatus = 2
	opts.Bool(&o.full, "f,full", "match the whole command line")
	opts.Bool(&o.pattern.Line, "x,exact", "match exactly")
	opts.Bool(&o.pattern.IgnoreCase, "i,ignore-case", "ignore case")
	opts.Bool(&o.newest, "n,newest", "only the newest")
	opts.Bool(&o.oldest, "o,oldest", "only the oldest")
	opts.Bool(&o.count, "c,count", "print how many match")
	opts.String(&o.parents, "P,parent", "PIDS", "only the children of these")
	opts.String(&o.users, "u,U,euid,uid", "USERS", "only those of these users")
	args := p.Args[1:]
	if killing {
		opts.Bool(&o.echoing, "e,echo", "name each process")
		opts.Func("signal", "SIGNAL", "send SIGNAL, not TERM", func(name string) {
			var ok bool
			if o.signal, ok = proc.ParseSignal(name); !ok {
				p.Fatalf(2, "Unknown signal %q.", name)
			}
		})
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
			name, dashed := strings.CutPrefix(arg, "-")
			signal, ok := proc.ParseSignal(name)
			if dashed && ok {
				o.signal = signal
			}
			return dashed && ok
		})
	} else {
		opts.Bool(&o.inverse, "v,inverse", "choose those that do not match")
		opts.Bool(&o.withName, "l,list-name", "add the name")
		opts.Bool(&o.withCommand, "a,list-full", "add the command line")
		opts.String(&o.delimiter, "d,delimiter", "TEXT", "put TEXT between the IDs")
	}
	operands := opts.ParseArgs(args)
	if len(operands) > 1 {
		p.Fatalf(2, "only one pattern can be provided\nTry `%s --help' for more information.", p.Name())
	} else if len(operands) == 0 && o.parents+o.users == "" && !o.newest && !o.oldest {
		p.Fatalf(2, "no matching criteria specified\nTry `%s --help' for more information.", p.Name())
	}
	return o, strings.Join(operands, "")
}
