package misc

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// A process is what ps and pgrep know of one.
type process struct {
	*proc.Proc
	name, command string
}

func processes(p *proc.Proc) (all []process) {
	for _, other := range p.System.Processes() {
		if args := other.CommandLine(); len(args) > 0 {
			name := path.Base(args[0])
			// Linux names a script's process after the script.
			if len(args) > 1 && strings.HasPrefix(args[0], "/") && strings.Contains(args[1], "/") && strings.HasSuffix(name, "sh") {
				name = path.Base(args[1])
			}
			all = append(all, process{other, name[:min(len(name), 15)], strings.ReplaceAll(strings.Join(args, " "), "\n", " ")})
		}
	}
	return all
}

// A psColumn has a negative width if it is aligned to the left.
type psColumn struct {
	key, title string
	width      int
	// fixed is the text of a column for which nothing is measured.
	fixed string
}

func psColumnNamed(key string) (psColumn, bool) {
	for _, c := range []psColumn{
		{"pid", "PID", 5, ""}, {"ppid", "PPID", 5, ""}, {"comm ucmd", "COMMAND", -15, ""},
		{"args command", "COMMAND", -27, ""}, {"cmd", "CMD", -27, ""},
		{"user euser uname", "USER", -8, sandbox.User}, {"uid euid", "UID", 5, strconv.Itoa(sandbox.UID)},
		{"stat", "STAT", -4, ""}, {"state s", "S", -1, ""}, {"tty tt", "TT", -8, "?"}, {"tname", "TTY", -8, "?"},
		{"time cputime", "TIME", 8, "00:00:00"}, {"bsdtime", "TIME", 6, "0:00"}, {"etime", "ELAPSED", 11, "00:00"},
		{"%cpu pcpu", "%CPU", 4, "0.0"}, {"%mem pmem", "%MEM", 4, "0.0"}, {"c", "C", 2, "0"}, {"ni nice", "NI", 3, "0"},
		{"vsz", "VSZ", 6, "0"}, {"rss", "RSS", 5, "0"}, {"start_time", "START", -5, ""}, {"stime", "STIME", -5, ""},
	} {
		if keys := strings.Fields(c.key); slices.Contains(keys, key) {
			c.key = keys[0]
			return c, true
		}
	}
	return psColumn{}, false
}

func (c psColumn) of(p *proc.Proc, pr process) string {
	switch c.key {
	case "pid":
		return strconv.Itoa(pr.PID)
	case "ppid":
		return strconv.Itoa(pr.PPID)
	case "comm":
		return pr.name
	case "args", "cmd":
		return pr.command
	case "start_time", "stime":
		return time.Now().UTC().Format("15:04")
	case "stat", "state":
		if pr.Proc == p {
			return "R"
		}
		return "S"
	}
	return c.fixed
}

type psOptions struct {
	layout, chosen, order string
	noHeader              bool
	// filters choose processes by a column. A process needs to pass only one.
	filters [][2]string
}

func parsePSOptions(p *proc.Proc) *psOptions {
	o := &psOptions{layout: "pid,tname,time,comm=CMD"}
	opts := getopt.New(p, "[aux] [OPTION]...", "List the processes that the running command has started.")
	filter := func(key string) func(string) {
		return func(list string) {
			for _, wanted := range splitList(list) {
				o.filters = append(o.filters, [2]string{key, wanted})
			}
		}
	}
	opts.Flag("e,A,a,x", "all processes", func() {})
	opts.Flag("f", "the full layout", func() { o.layout = "user=UID,pid,ppid,c,stime,tname,time,cmd" })
	opts.Func("o,format", "COLUMNS", "show these columns", func(list string) { o.chosen += "," + list })
	opts.Func("p,q,pid", "PIDS", "these processes", filter("pid"))
	opts.Func("ppid", "PIDS", "the children of these", filter("ppid"))
	opts.Func("C", "NAMES", "those with these names", filter("comm"))
	opts.Func("u,U,user", "USERS", "those of these users", func(list string) { filter("user")(list); filter("uid")(list) })
	opts.String(&o.order, "sort", "[-]COLUMN", "sort by a column")
	opts.Bool(&o.noHeader, "no-headers,no-heading,no-header", "print no header")
	opts.Ignore("w")
	args := slices.Clone(p.Args[1:])
	for i, arg := range args {
		// BSD's options have no dash, and may end with one that takes a value.
		if letters := strings.TrimRight(arg, "op"); arg == "-aux" || i == 0 && arg != "" && strings.Trim(letters, "auxwf") == "" {
			if args[i], o.layout = "-e"+arg[len(letters):], "pid,tname,stat,bsdtime,args"; strings.Contains(arg, "u") {
				o.layout = "user,pid,%cpu,%mem,vsz,rss,tname,stat,start_time,bsdtime,args"
			}
		}
	}
	for _, operand := range opts.ParseArgs(args) {
		if _, err := strconv.Atoi(operand); err != nil {
			p.Unsupported(operand)
		}
		filter("pid")(operand)
		o.layout = "pid,tname,stat,bsdtime,args"
	}
	return o
}

func splitList(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func mustPSColumn(p *proc.Proc, spec string) psColumn {
	key, title, renamed := strings.Cut(spec, "=")
	c, ok := psColumnNamed(key)
	if !ok {
		p.Gap("ps -o " + key)
		p.Eprintf("error: unknown user-defined format specifier %q\n", key)
		p.Exit(1)
	} else if renamed {
		c.title = title
	}
	return c
}

func ps(p *proc.Proc) int {
	o := parsePSOptions(p)
	var columns []psColumn
	for _, spec := range splitList(cmp.Or(o.chosen, o.layout)) {
		columns = append(columns, mustPSColumn(p, spec))
	}
	shown := slices.DeleteFunc(processes(p), func(pr process) bool {
		return o.filters != nil && !slices.ContainsFunc(o.filters, func(f [2]string) bool {
			return mustPSColumn(p, f[0]).of(p, pr) == f[1]
		})
	})
	for _, spec := range slices.Backward(splitList(o.order)) {
		c := mustPSColumn(p, strings.TrimLeft(spec, "+-"))
		slices.SortStableFunc(shown, func(a, b process) int {
			if spec[0] == '-' {
				a, b = b, a
			}
			return strings.Compare(fmt.Sprintf("%*s", c.width, c.of(p, a)), fmt.Sprintf("%*s", c.width, c.of(p, b)))
		})
	}
	row := func(cell func(psColumn) string) {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = fmt.Sprintf("%*s", c.width, cell(c))
		}
		p.Print(strings.TrimRight(strings.Join(cells, " "), " ") + "\n")
	}
	if !o.noHeader && slices.ContainsFunc(columns, func(c psColumn) bool { return c.title != "" }) {
		row(func(c psColumn) string { return c.title })
	}
	for _, pr := range shown {
		row(func(c psColumn) string { return c.of(p, pr) })
	}
	if len(shown) == 0 {
		return 1
	}
	return 0
}
