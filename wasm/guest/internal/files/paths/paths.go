// Package paths takes file names apart and resolves them. Unlike package path
// it cleans nothing, because commands show names as they were typed.
package paths

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// Join puts a name under a folder.
func Join(dir, name string) string {
	if dir == "" || strings.HasSuffix(dir, "/") {
		return dir + name
	}
	return dir + "/" + name
}

// Trim removes trailing slashes, but leaves the root.
func Trim(name string) string {
	if trimmed := strings.TrimRight(name, "/"); trimmed != "" || name == "" {
		return trimmed
	}
	return "/"
}

// Base returns the last part of a name.
func Base(name string) string {
	if name = Trim(name); name == "/" {
		return name
	}
	return name[strings.LastIndexByte(name, '/')+1:]
}

// Dir returns all but the last part of a name.
func Dir(name string) string {
	name = Trim(name)
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		return Trim(name[:i+1])
	}
	return "."
}

// Ancestors returns the folders that a name spells out, outermost first.
func Ancestors(name string) (dirs []string) {
	name = Trim(name)
	for i := 1; i < len(name); i++ {
		if name[i] == '/' && name[i-1] != '/' {
			dirs = append(dirs, name[:i])
		}
	}
	return dirs
}

// MakeAncestors creates the missing folders above a name. A failure shows when
// the name is used.
func MakeAncestors(p *proc.Proc, name string) {
	for _, dir := range Ancestors(name) {
		_ = p.FS().Mkdir(p.Abs(dir), 0o777&^p.Umask)
	}
}

// Within reports whether a clean, absolute name is dir or lies under it.
func Within(name, dir string) bool { return name == dir || strings.HasPrefix(name, Join(dir, "")) }

// Relative returns the way from a folder to a name, both clean and absolute.
func Relative(name, from string) string {
	up := ""
	for !Within(name, from) {
		up, from = up+"../", Dir(from)
	}
	return path.Clean(up + strings.TrimPrefix(name[len(from):], "/"))
}

// Existence says which parts of a name must exist.
type Existence int

// The choices of realpath: its default, -e and -m.
const (
	AllButLast Existence = iota
	All
	None
)

// Canonical returns the absolute name without links, "." or "..".
func Canonical(p *proc.Proc, name string, must Existence) (string, error) {
	const mostLinks = 40
	if name == "" {
		return "", vfs.ENOENT
	}
	done, rest, links := "/", p.Abs(name), 0
	for rest != "" {
		part, after, slash := strings.Cut(rest, "/")
		next := path.Join(done, part)
		info, err := p.FS().Lstat(next)
		switch {
		case err == nil && info.Mode.IsSymlink() && links < mostLinks:
			links++
			target, _ := p.FS().Readlink(next)
			if path.IsAbs(target) {
				done = "/"
			}
			rest = target + rest[len(part):]
			continue
		case must == None:
		case err == nil && info.Mode.IsSymlink():
			return "", vfs.ELOOP
		case err == nil && slash && !info.Mode.IsDir():
			return "", vfs.ENOTDIR
		case errors.Is(err, vfs.ENOENT) && must == AllButLast && strings.Trim(after, "/") == "":
			return next, nil
		case err != nil:
			return "", err
		}
		done, rest = next, after
	}
	return done, nil
}

// Describe is Stat or Lstat.
func Describe(p *proc.Proc, name string, follow bool) (vfs.Info, error) {
	if follow {
		return p.Stat(name)
	}
	return p.Lstat(name)
}

// IsDir reports whether a name is a folder or a link to one.
func IsDir(p *proc.Proc, name string) bool {
	info, err := p.Stat(name)
	return err == nil && info.Mode.IsDir()
}

// Exists reports whether a name is taken, if only by a dangling link.
func Exists(p *proc.Proc, name string) bool {
	_, err := p.Lstat(name)
	return err == nil
}

// Target returns what a link holds, or "".
func Target(p *proc.Proc, name string) string {
	target, _ := p.FS().Readlink(p.Abs(name))
	return target
}

// MatchesAny reports whether a name matches one of the shell patterns, in which
// a wildcard also matches a slash.
func MatchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Match(pattern, name, 0) })
}

// Excluded is MatchesAny for a name or any tail of it that follows a slash.
func Excluded(patterns []string, name string) bool {
	for more := len(patterns) > 0; more; _, name, more = strings.Cut(name, "/") {
		if MatchesAny(patterns, name) {
			return true
		}
	}
	return false
}
