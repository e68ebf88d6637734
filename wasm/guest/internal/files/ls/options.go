// Package ls holds the commands that list folders: ls and tree.
package ls

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
)

type lister struct {
	*job.Job
	// These hold the words that the long options take.
	format, sortBy, timeKind, indicators, quoting string

	all, almostAll, recursive, folderItself, reverse, foldersFirst bool
	inodes, blocks, numeric, noOwner, noGroup, maskControls        bool
	followAll, followOperands                                      bool
	ignore, hide                                                   []string
	sizeUnit, blockUnit                                            size.Unit
	width, tabSize                                                 int
	end                                                            *string
	// oldTime and recentTime are strftime formats.
	oldTime, recentTime string

	// listed is set once something has been, and open holds the folders in progress.
	listed bool
	open   map[uint64]bool
}

func (l *lister) parse() (operands []string) {
	opts := getopt.New(l.Proc, "[OPTION]... [FILE]...", "List each FILE, or what it holds if it is a folder.")
	opts.UsageStatus = 2
	l.declareSelection(opts)
	l.declareOrder(opts)
	l.declareLayout(opts)
	l.declareNames(opts)
	timeStyle := cmp.Or(l.Getenv("TIME_STYLE"), "locale")
	opts.Flag("full-time", "the same as -l --time-style=full-iso", func() { l.format, timeStyle = "long", "full-iso" })
	opts.String(&timeStyle, "time-style", "STYLE", "full-iso, long-iso, iso, locale or +FORMAT")
	if n, err := strconv.Atoi(l.Getenv("COLUMNS")); err == nil && n > 0 {
		l.width = n
	}
	operands = opts.Parse()
	if l.format == "long" {
		l.setTimeStyle(opts, timeStyle)
	} else if l.sortBy == "" && l.timeKind != "" {
		l.sortBy = "time"
	}
	return operands
}

// set returns an option's action that stores a word.
func set(target *string, word string) func() { return func() { *target = word } }

func (l *lister) choice(opts *getopt.Set, target *string, name, help string, choices ...string) {
	opts.Func(name, "WORD", help, func(v string) { *target = job.Choose(l.Proc, "--"+name, v, choices...) })
}

// when reads the value of an option whose "auto" depends on a terminal.
func (l *lister) when(option, value string) bool {
	return job.Choose(l.Proc, option, cmp.Or(value, "always"), "always,yes,force", "never,no,none", "auto,tty,if-tty") == "always"
}

func (l *lister) declareSelection(opts *getopt.Set) {
	opts.Flag("a,all", "show names that start with a dot", func() { l.all, l.almostAll = true, false })
	opts.Flag("A,almost-all", "the same, without . and ..", func() { l.all, l.almostAll = false, true })
	opts.Flag("B,ignore-backups", "leave out names that end with ~", func() { l.ignore = append(l.ignore, "*~", ".*~") })
	opts.Bool(&l.folderItself, "d,directory", "list folders themselves")
	opts.Bool(&l.followOperands, "H,dereference-command-line", "follow the links named as operands")
	opts.Func("hide", "PATTERN", "leave out what matches, unless -a or -A", func(v string) { l.hide = append(l.hide, v) })
	opts.Func("I,ignore", "PATTERN", "leave out what matches", func(v string) { l.ignore = append(l.ignore, v) })
	opts.Bool(&l.followAll, "L,dereference", "describe the file that a link leads to")
	opts.Bool(&l.recursive, "R,recursive", "list folders within folders")
}

func (l *lister) declareOrder(opts *getopt.Set) {
	opts.Flag("c", "use the time of the last change of status", set(&l.timeKind, "ctime"))
	opts.Flag("f", "the same as -aU", func() { l.all, l.sortBy = true, "none" })
	opts.Bool(&l.foldersFirst, "group-directories-first", "put folders before files")
	opts.Bool(&l.reverse, "r,reverse", "reverse the order")
	opts.Flag("S", "sort by size, largest first", set(&l.sortBy, "size"))
	l.choice(opts, &l.sortBy, "sort", "sort by none, time, size, extension, version or width", "none", "time", "size", "extension", "version", "width")
	opts.Flag("t", "sort by time, newest first", set(&l.sortBy, "time"))
	l.choice(opts, &l.timeKind, "time", "use atime or ctime", "atime,access,use", "ctime,status")
	opts.Flag("u", "use the time of the last access", set(&l.timeKind, "atime"))
	opts.Flag("U", "do not sort", set(&l.sortBy, "none"))
	opts.Flag("v", "sort numbers within names by value", set(&l.sortBy, "version"))
	opts.Flag("X", "sort by extension", set(&l.sortBy, "extension"))
}

func (l *lister) declareLayout(opts *getopt.Set) {
	number := func(target *int, what string) func(string) {
		return func(v string) {
			var err error
			if *target, err = strconv.Atoi(v); err != nil || *target < 0 {
				l.Fatalf(2, "invalid %s: %s", what, quote.Locale(v))
			}
		}
	}
	opts.Flag("1", "list one file a line", func() {
		if l.format != "long" {
			l.format = "single-column"
		}
	})
	opts.Flag("C", "list in columns", set(&l.format, "vertical"))
	l.choice(opts, &l.format, "format", "long, commas, across, vertical or single-column", "long,verbose", "commas", "across,horizontal", "vertical", "single-column")
	opts.Flag("g", "like -l, without the owner", func() { l.format, l.noOwner = "long", true })
	opts.Bool(&l.noGroup, "G,no-group", "leave the group out of -l")
	job.Units(l.Proc, opts, "block-size", func(u size.Unit) { l.sizeUnit, l.blockUnit = u, u })
	opts.Bool(&l.inodes, "i,inode", "show inode numbers")
	opts.Flag("l", "use the long format", set(&l.format, "long"))
	opts.Flag("m", "part names with commas", set(&l.format, "commas"))
	opts.Flag("n,numeric-uid-gid", "like -l, with numbers for owner and group", func() { l.format, l.numeric = "long", true })
	opts.Flag("o", "like -l, without the group", func() { l.format, l.noGroup = "long", true })
	opts.Bool(&l.blocks, "s,size", "show the space that each file takes")
	opts.Func("T,tabsize", "COLS", "assume tab stops every COLS", number(&l.tabSize, "tab size"))
	opts.Func("w,width", "COLS", "fit lines to COLS; 0 is no limit", number(&l.width, "line width"))
	opts.Flag("x", "list in rows", set(&l.format, "across"))
	l.end = job.Terminator(opts, "zero")
	opts.Ignore("k,kibibytes")
}

func (l *lister) declareNames(opts *getopt.Set) {
	opts.Flag("b,escape", "write odd characters as C does", set(&l.quoting, "escape"))
	opts.Optional("color", "WHEN", "never or auto: there is no terminal", func(v string) {
		// Without one of these GNU's ls shows no colours either.
		if l.when("--color", v) && (l.Getenv("LS_COLORS")+l.Getenv("COLORTERM") != "" || cmp.Or(l.Getenv("TERM"), "dumb") != "dumb") {
			l.Unsupported("--color=always")
		}
	})
	opts.Flag("F", "put one of */@| after names", set(&l.indicators, "classify"))
	opts.Optional("classify", "WHEN", "the same as -F", func(v string) {
		if l.when("--classify", v) {
			l.indicators = "classify"
		}
	})
	opts.Flag("file-type", "the same, without *", set(&l.indicators, "file-type"))
	l.choice(opts, &l.indicators, "indicator-style", "none, slash, file-type or classify", "none", "slash", "file-type", "classify")
	opts.Flag("N,literal", "do not quote names", set(&l.quoting, "literal"))
	opts.Flag("p", "put / after folders", set(&l.indicators, "slash"))
	opts.Bool(&l.maskControls, "q,hide-control-chars", "write ? for odd characters")
	opts.Flag("Q,quote-name", "put names in double quotes", set(&l.quoting, "c"))
	l.choice(opts, &l.quoting, "quoting-style", "literal, shell, shell-always, c, escape or locale",
		"literal", "shell,shell-escape", "shell-always,shell-escape-always", "c", "escape", "locale,clocale")
	opts.Flag("show-control-chars", "", func() { l.maskControls = false })
}

func (l *lister) setTimeStyle(opts *getopt.Set, style string) {
	formats, custom := strings.CutPrefix(style, "+")
	if !custom {
		formats = map[string]string{
			"full-iso": "%F %T.%N %z", "full": "%F %T.%N %z", "long-iso": "%F %R", "long": "%F %R",
			"iso": "%F \n%m-%d %R", "locale": "%b %e  %Y\n%b %e %R",
		}[strings.TrimPrefix(style, "posix-")]
		if formats == "" {
			opts.Usagef("invalid argument %s for 'time style'\nValid arguments are:\n"+
				"  - [posix-]full-iso\n  - [posix-]long-iso\n  - [posix-]iso\n  - [posix-]locale\n"+
				"  - +FORMAT (e.g., +%%H:%%M) for a 'date'-style format", quote.Locale(style))
		}
	}
	l.oldTime, l.recentTime, _ = strings.Cut(formats, "\n")
	l.recentTime = cmp.Or(l.recentTime, l.oldTime)
}
