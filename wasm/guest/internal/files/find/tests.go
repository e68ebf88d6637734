package find

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// Each of the parse methods here returns nil for a word that is not its own.

func (f *finder) parseNameTest(word string) test {
	kind, fold := strings.CutPrefix(word, "-i")
	if !fold {
		kind = strings.TrimPrefix(word, "-")
	}
	var flags glob.Flags
	if fold {
		flags = glob.Fold
	}
	compile := func() *glob.Pattern { return glob.Compile(f.argument(word), flags) }
	if kind == word {
		return nil
	}
	switch kind {
	case "name":
		pattern := compile()
		return func(at *file) bool { return pattern.Match(paths.Base(at.path)) }
	case "path", "wholename":
		pattern := compile()
		return func(at *file) bool { return pattern.Match(at.path) }
	case "lname":
		pattern := compile()
		return func(at *file) bool { return at.Mode.IsSymlink() && pattern.Match(paths.Target(f.Proc, at.path)) }
	case "regex":
		re := f.compileRegex(f.argument(word), fold)
		return func(at *file) bool { return re.Match([]byte(at.path)) }
	}
	return nil
}

func (f *finder) compileRegex(given string, fold bool) *regex.Regexp {
	pattern, opts := given, regex.Options{Line: true, IgnoreCase: fold, Yield: f.Yield}
	switch f.regexType {
	case "emacs", "findutils-default":
		pattern = emacsToBasic(given)
	case "posix-extended", "egrep", "posix-egrep", "awk", "gnu-awk", "posix-awk":
		opts.Syntax = regex.Extended
	case "posix-basic", "posix-minimal-basic", "grep", "sed", "ed":
	default:
		f.Fatalf(1, "Unknown regular expression type %s; valid types are 'findutils-default', 'ed', 'emacs', 'gnu-awk', 'grep', "+
			"'posix-awk', 'awk', 'posix-basic', 'posix-egrep', 'egrep', 'posix-extended', 'posix-minimal-basic', 'sed'.", quote.Locale(f.regexType))
	}
	re, err := regex.Compile(pattern, opts)
	if err != nil {
		f.Fatalf(1, "failed to compile regular expression '%s': %v", given, err)
	}
	return re
}

// emacsToBasic rewrites a pattern in which + and ? repeat, and braces never do.
func emacsToBasic(pattern string) string {
	var out strings.Builder
	for pattern != "" {
		n := 1
		switch c := pattern[0]; {
		case c == '+' || c == '?':
			out.WriteByte('\\')
		case c == '\\' && len(pattern) > 1 && strings.Contains("+?{}", pattern[1:2]):
			pattern = pattern[1:]
		case c == '\\':
			n = min(2, len(pattern))
		case c == '[' && len(pattern) > 2:
			n = 3 + strings.IndexByte(pattern[2:], ']')
		}
		out.WriteString(pattern[:n])
		pattern = pattern[n:]
	}
	return out.String()
}

// A bound is a number as find takes them: +n, -n or n.
type bound struct {
	sign  int
	value float64
}

func (f *finder) parseBound(predicate, text string) bound {
	var b bound
	digits := strings.TrimLeft(text, "+-")
	if digits != text {
		b.sign = map[byte]int{'+': 1, '-': -1}[text[0]]
	}
	var err error
	if b.value, err = strconv.ParseFloat(digits, 64); err != nil {
		f.Fatalf(1, "invalid argument `%s' to `%s'", text, predicate)
	}
	return b
}

func (b bound) holds(n int64) bool { return cmp.Compare(float64(n), b.value) == b.sign }

func stamp(info vfs.Info, kind byte) time.Time {
	switch kind {
	case 'a':
		return info.Accessed
	case 'c':
		return info.Changed
	}
	return info.Modified
}

func (f *finder) parseTimeTest(word string) test {
	switch word {
	case "-atime", "-ctime", "-mtime", "-amin", "-cmin", "-mmin":
		b, now, unit := f.parseBound(word, f.argument(word)), f.now, time.Minute
		// An age in days is rounded down, and one in minutes up.
		oldest := b.value
		if strings.HasSuffix(word, "time") {
			unit, oldest = 24*time.Hour, b.value+1
		}
		return func(at *file) bool {
			age := float64(now.Sub(stamp(at.Info, word[1]))) / float64(unit)
			switch b.sign {
			case 1:
				return age >= oldest
			case -1:
				return age < b.value
			}
			return age >= oldest-1 && age < oldest
		}
	case "-newer":
		return f.newer(word, 'm', 'm')
	case "-anewer", "-cnewer":
		return f.newer(word, word[1], 'm')
	}
	if xy, ok := strings.CutPrefix(word, "-newer"); ok && len(xy) == 2 && strings.Contains("acm", xy[:1]) && strings.Contains("acmt", xy[1:]) {
		return f.newer(word, xy[0], xy[1])
	}
	return nil
}

func (f *finder) newer(predicate string, own, other byte) test {
	var than time.Time
	if text, ok := f.argument(predicate), false; other != 't' {
		than = stamp(f.reference(text), other)
	} else if than, ok = datetime.Parse(text, datetime.Now(f.Proc)); !ok {
		f.Fatalf(1, "I cannot figure out how to interpret %s as a date or time", quote.Locale(text))
	}
	return func(at *file) bool { return stamp(at.Info, own).After(than) }
}

func (f *finder) reference(name string) vfs.Info {
	info, err := f.describe(name, true)
	if err != nil {
		f.fail(name, err)
		f.Exit(1)
	}
	return info
}

func (f *finder) parseAttributeTest(word string) test {
	number := func(of func(*file) int) test {
		b := f.parseBound(word, f.argument(word))
		return func(at *file) bool { return b.holds(int64(of(at))) }
	}
	switch word {
	case "-true":
		return always
	case "-false", "-nouser", "-nogroup":
		return func(*file) bool { return false }
	case "-type", "-xtype":
		return f.typeTest(word, f.argument(word))
	case "-size":
		return f.sizeTest(f.argument(word))
	case "-perm":
		return f.permTest(f.argument(word))
	case "-empty":
		return func(at *file) bool {
			names, err := f.FS().ReadDir(f.Abs(at.path))
			return at.Mode.IsRegular() && at.Size == 0 || at.Mode.IsDir() && err == nil && len(names) == 0
		}
	case "-readable", "-writable", "-executable":
		access := map[byte]vfs.Mode{'r': vfs.CanRead, 'w': vfs.CanWrite, 'e': vfs.CanExecute}[word[1]]
		return func(at *file) bool {
			info, err := f.Stat(at.path)
			return err == nil && info.Allows(access)
		}
	case "-user", "-group":
		name := f.argument(word)
		id, ok := attr.LookupID(name)
		if !ok {
			f.Fatalf(1, "%s is not the name of %s", quote.Locale(name), map[byte]string{'u': "a known user", 'g': "an existing group"}[word[1]])
		}
		return func(at *file) bool { return attr.OwnerID(at.Info) == id }
	case "-uid", "-gid":
		return number(func(at *file) int { return attr.OwnerID(at.Info) })
	case "-links":
		return number(func(at *file) int { return at.Links })
	case "-inum":
		return number(func(at *file) int { return int(at.Inode) })
	case "-samefile":
		other := f.reference(f.argument(word))
		return func(at *file) bool { return at.Inode == other.Inode }
	}
	return nil
}

func (f *finder) typeTest(predicate, list string) test {
	for i, letter := range list {
		if i%2 == 1 && letter != ',' {
			f.Fatalf(1, "Must separate multiple arguments to %s using: ','", predicate)
		} else if i%2 == 0 && !strings.ContainsRune("bcdpfls", letter) {
			f.Fatalf(1, "Unknown argument to %s: %c", predicate, letter)
		}
	}
	return func(at *file) bool {
		mode := at.Mode
		if predicate == "-xtype" {
			if other, err := paths.Describe(f.Proc, at.path, f.follow != 'L'); err == nil {
				mode = other.Mode
			}
		}
		return strings.Contains(list, attr.Letter(mode))
	}
}

func (f *finder) sizeTest(text string) test {
	digits, unit := text, int64(512)
	if n := len(text) - 1; n >= 0 && text[n] > '9' {
		digits, unit = text[:n], map[byte]int64{'b': 512, 'c': 1, 'w': 2, 'k': 1 << 10, 'M': 1 << 20, 'G': 1 << 30}[text[n]]
		if unit == 0 {
			f.Fatalf(1, "invalid -size type `%s'", text[n:])
		}
	}
	if _, err := strconv.ParseInt(digits, 10, 64); err != nil {
		f.Fatalf(1, "Invalid argument `%s' to -size", text)
	}
	b := f.parseBound("-size", digits)
	return func(at *file) bool { return b.holds(size.Blocks(at.Size, unit)) }
}

func (f *finder) permTest(text string) test {
	mode, all := strings.CutPrefix(text, "-")
	mode, some := strings.CutPrefix(mode, "/")
	change, ok := attr.ParseChange(mode)
	if !ok || len(text) > 1 && text[0] == '+' && text[1] <= '9' {
		f.Fatalf(1, "invalid mode %s", quote.Locale(text))
	}
	return func(at *file) bool {
		switch want := change.Apply(at.Mode.Type(), 0); {
		case all:
			return at.Mode&want == want
		case some:
			return want == 0 || at.Mode&want != 0
		default:
			return at.Mode.Perm() == want
		}
	}
}
