package archive

import (
	"archive/tar"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

type archiver struct {
	*job.Job
	opts *getopt.Set
	// mode is the letter of the operation.
	mode                 byte
	archive, compression string
	verbosity, strip     int
	operands             []operand
	// scope is what the options so far mean for the next operand.
	scope operand

	auto, absolute, follow, removeFiles, null, wildcards bool
	toStdout, keepOld, skipOld, keepModes, noTimes       bool
	numeric, fullTime, hasList                           bool
	owner, group, modified                               string
	transforms                                           []func(string) string

	// listing is where names go under -v.
	listing io.Writer
	// ownerWidth is the room for owner and size in a listing. It only grows.
	ownerWidth int
	warned     map[string]bool
}

// An operand is a name, with the options that apply only to the names after them.
type operand struct {
	name, dir   string
	exclude     []string
	noRecursion bool
}

// Tar is the tar command.
func Tar(p *proc.Proc) int {
	a := &archiver{Job: job.New(p), archive: "-", listing: p.Stdout, ownerWidth: 19, warned: map[string]bool{}}
	a.parse()
	switch a.mode {
	case 'c', 'r', 'u':
		a.create()
	case 'D':
		a.deleteMembers()
	case 't', 'x':
		a.read()
	default:
		a.usagef("You must specify one of the '-Acdtrux', '--delete' or '--test-label' options")
	}
	if a.Status != 0 {
		p.Fatalf(2, "Exiting with failure status due to previous errors")
	}
	return 0
}

func (a *archiver) usagef(format string, args ...any) {
	a.Fatalf(2, format+"\nTry 'tar --help' or 'tar --usage' for more information.", args...)
}

func (a *archiver) abortf(format string, args ...any) {
	a.Errorf(format, args...)
	a.Fatalf(2, "Error is not recoverable: exiting now")
}

// check reports whether err is nil, and fails in tar's words if not.
func (a *archiver) check(err error, name, action string) bool {
	return err == nil || a.Failf("%s: Cannot %s: %v", shown(name), action, err)
}

func shown(name string) string { return quote.Escape(name, "") }

func (a *archiver) parse() {
	a.opts = getopt.New(a.Proc, "-c|-t|-x|-r|-u [OPTION]... [FILE]...", "Make, list or unpack an archive, as in tar -czf a.tgz dir or tar -xf a.tgz.")
	a.opts.UsageStatus, a.opts.InOrder = 64, true
	a.declareOperations()
	a.declareSelection()
	a.declareAttributes()
	args := a.expandOldStyle(a.Args[1:])
	var literal []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, literal = args[:i], args[i+1:]
	}
	for args = a.opts.ParseArgs(args); len(args) > 0; args = a.opts.ParseArgs(args[1:]) {
		a.addOperands(args[0])
	}
	a.addOperands(literal...)
}

func (a *archiver) addOperands(names ...string) {
	for _, name := range names {
		a.operands = append(a.operands, a.scope)
		a.operands[len(a.operands)-1].name = name
	}
}

// expandOldStyle turns "czf a.tgz" into "-c -z -f a.tgz".
func (a *archiver) expandOldStyle(args []string) (expanded []string) {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	letters, args := args[0], args[1:]
	for _, letter := range letters {
		expanded = append(expanded, "-"+string(letter))
		if strings.ContainsRune("fCTXH", letter) {
			if len(args) == 0 {
				a.usagef("Old option '%c' requires an argument.", letter)
			}
			expanded, args = append(expanded, args[0]), args[1:]
		}
	}
	return append(expanded, args...)
}

func (a *archiver) declareOperations() {
	operation := func(mode byte, names, help string) {
		a.opts.Flag(names, help, func() {
			if a.mode != 0 && a.mode != mode {
				a.usagef("You may not specify more than one '-Acdtrux', '--delete' or  '--test-label' option")
			}
			a.mode = mode
		})
	}
	operation('c', "c,create", "make an archive")
	operation('t', "t,list", "list an archive")
	operation('x', "x,extract,get", "unpack an archive")
	operation('r', "r,append", "add files to an archive")
	operation('u', "u,update", "add the files that are newer")
	operation('D', "delete", "remove files from an archive")
	a.opts.String(&a.archive, "f,file", "ARCHIVE", "use ARCHIVE, not standard input or output")
	a.opts.Flag("z,gzip,gunzip,ungzip", "compress with gzip", func() { a.compression = "gzip" })
	a.opts.Flag("j,bzip2", "read an archive compressed with bzip2", func() { a.compression = "bzip2" })
	a.opts.Flag("J,xz", "", func() { a.Unsupported("xz compression") })
	a.opts.Bool(&a.auto, "a,auto-compress", "choose the compression by the archive's name")
	a.opts.Flag("v,verbose", "name each file; twice for details", func() { a.verbosity++ })
	a.opts.Bool(&a.toStdout, "O,to-stdout", "unpack to standard output")
	a.opts.Bool(&a.keepOld, "k,keep-old-files", "fail on files that exist")
	a.opts.Bool(&a.skipOld, "skip-old-files", "pass over files that exist")
	a.opts.Bool(&a.removeFiles, "remove-files", "remove files once they are archived")
}

func (a *archiver) declareSelection() {
	exclude := func(patterns ...string) { a.scope.exclude = slices.Concat(a.scope.exclude, patterns) }
	a.opts.Func("C,directory", "DIR", "work in DIR for the names that follow", func(v string) { a.scope.dir = under(a.scope.dir, v) })
	a.opts.Func("exclude", "PATTERN", "leave out what matches, for the names that follow", func(v string) { exclude(v) })
	a.opts.Func("X,exclude-from", "FILE", "take such patterns from FILE", func(v string) { exclude(a.readList(v)...) })
	a.opts.Flag("exclude-vcs", "leave out .git and the like", func() {
		exclude(".git", ".gitignore", ".gitattributes", ".gitmodules", ".svn", ".hg", ".hgignore", ".bzr", "CVS")
	})
	a.opts.Func("T,files-from", "FILE", "take names from FILE", func(v string) {
		a.addOperands(a.readList(v)...)
		a.hasList = true
	})
	a.opts.Bool(&a.null, "null", "names in FILE end with NUL")
	a.opts.Bool(&a.scope.noRecursion, "no-recursion", "do not descend into folders")
	a.opts.Bool(&a.wildcards, "wildcards", "take the names of members for patterns")
	a.opts.Bool(&a.follow, "h,dereference", "follow links")
	a.opts.Bool(&a.absolute, "P,absolute-names", "keep a leading / or ../")
	a.opts.Func("strip-components", "N", "drop N leading parts of each name when unpacking", func(v string) {
		var err error
		if a.strip, err = strconv.Atoi(v); err != nil {
			a.usagef("%s: Invalid number of elements", v)
		}
	})
	a.opts.Func("transform,xform", "s/OLD/NEW/", "rename files as sed would", a.addTransform)
}

func (a *archiver) declareAttributes() {
	a.opts.Bool(&a.keepModes, "p,preserve-permissions,same-permissions", "do not apply the umask")
	a.opts.Bool(&a.noTimes, "m,touch", "do not restore times")
	a.opts.String(&a.owner, "owner", "NAME", "store NAME as the owner")
	a.opts.String(&a.group, "group", "NAME", "store NAME as the group")
	a.opts.String(&a.modified, "mtime", "DATE", "store DATE as the time")
	a.opts.Bool(&a.numeric, "numeric-owner", "use numbers for owner and group")
	a.opts.Bool(&a.fullTime, "full-time", "list times with seconds")
	a.opts.Func("sort", "ORDER", "files are always sorted by name", func(v string) { job.Choose(a.Proc, "--sort", v, "none", "name") })
	a.opts.Ignore("overwrite,no-same-owner,no-same-permissions,one-file-system,force-local,utc")
}

func (a *archiver) readList(name string) []string {
	data, err := a.ReadInput(name)
	if err != nil {
		a.abortf("%s: Cannot stat: %v", shown(name), err)
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == 0 || r == '\n' && !a.null })
}

// under returns a name as seen from a folder.
func under(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return paths.Join(dir, name)
}

func (a *archiver) enter(dir string) {
	if _, err := a.Stat(paths.Join(cmp.Or(dir, "."), "")); err != nil {
		a.abortf("%s: Cannot open: %v", shown(dir), err)
	}
}

// safeName removes what would lead a member out of the working folder.
func (a *archiver) safeName(name, what string) string {
	if a.absolute {
		return name
	}
	safe := name
	if i := strings.LastIndex("/"+name+"/", "/../"); i >= 0 {
		safe = name[i+2:]
	}
	safe = strings.TrimLeft(safe, "/")
	if prefix := name[:len(name)-len(safe)]; prefix != "" && !a.warned[prefix+what] {
		a.warned[prefix+what] = true
		a.Errorf("Removing leading `%s' from %s", prefix, what)
	}
	return cmp.Or(safe, ".")
}

// list names a member, in as much detail as was asked for.
func (a *archiver) list(h *tar.Header, name string) {
	line := shown(name)
	if a.verbosity > 1 {
		owner, mode := h.Uname+"/"+h.Gname, attr.ModeString(vfs.Mode(h.Mode).Perm())[1:]
		if a.numeric || h.Uname == "" {
			owner = fmt.Sprintf("%d/%d", h.Uid, h.Gid)
		}
		kind := cmp.Or(map[byte]string{tar.TypeDir: "d", tar.TypeSymlink: "l", tar.TypeLink: "h", tar.TypeFifo: "p"}[h.Typeflag], "-")
		layout, bytes := "2006-01-02 15:04", strconv.FormatInt(h.Size, 10)
		if a.fullTime {
			layout += ":05"
		}
		a.ownerWidth = max(a.ownerWidth, len(owner)+1+len(bytes))
		line = fmt.Sprintf("%s%s %s%*s %s %s", kind, mode, owner, a.ownerWidth-len(owner), bytes, h.ModTime.In(datetime.Now(a.Proc).Location()).Format(layout), line)
		if link := map[string]string{"l": " -> ", "h": " link to "}[kind]; link != "" {
			line += link + shown(h.Linkname)
		}
	}
	if a.verbosity > 0 {
		_, _ = io.WriteString(a.listing, line+"\n")
	}
}
