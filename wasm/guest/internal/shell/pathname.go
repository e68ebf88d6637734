package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
)

// appendMatches appends a field, or the files that it matches.
func (sh *shell) appendMatches(fields []string, field []piece) []string {
	text := join(field, nil)
	wild := func(p piece) bool { return p.kind != quoted && strings.ContainsAny(p.text, "*?[(") }
	if sh.options.on[noglob] || !slices.ContainsFunc(field, wild) {
		return append(fields, text)
	}
	pattern := join(field, glob.Escape)
	g := globber{sh: sh, flags: sh.matchFlags() & glob.Extended}
	if _, literal := glob.Compile(pattern, g.flags).Literal(); literal {
		return append(fields, text)
	}
	ignore := sh.get("GLOBIGNORE")
	if !sh.options.on[dotglob] && ignore == "" {
		g.flags |= glob.Period
	}
	if sh.options.on[nocaseglob] {
		g.flags |= glob.Fold
	}
	g.walk("", strings.Split(pattern, "/"))
	for unwanted := range strings.SplitSeq(ignore, ":") {
		g.found = slices.DeleteFunc(g.found, glob.Compile(unwanted, g.flags|glob.Pathname).Match)
	}
	switch {
	case len(g.found) > 0:
	case sh.options.on[failglob]:
		sh.abortf("no match: %s", text)
	case !sh.options.on[nullglob]:
		return append(fields, text)
	}
	slices.Sort(g.found)
	return append(fields, slices.Compact(g.found)...)
}

// A globber finds the files that match a pattern.
type globber struct {
	sh    *shell
	flags glob.Flags
	found []string
}

// walk matches the remaining segments below dir, which is "" or ends in a slash.
func (g *globber) walk(dir string, segments []string) {
	g.sh.p.Yield()
	pattern := glob.Compile(segments[0], g.flags)
	rest := segments[1:]
	name, literal := pattern.Literal()
	for !literal && len(rest) > 1 && rest[0] == "" {
		rest = rest[1:]
	}
	switch {
	case segments[0] == "**" && g.sh.options.on[globstar]:
		if len(rest) == 0 {
			g.walk(dir, []string{""})
		}
		g.descend(dir, pattern, rest, true)
	case literal && len(rest) > 0:
		g.walk(dir+name+"/", rest)
	case literal:
		if _, err := g.sh.p.Lstat(dir + name); err == nil {
			g.found = append(g.found, dir+name)
		}
	default:
		for _, name := range g.matching(dir, pattern) {
			if len(rest) == 0 {
				g.found = append(g.found, dir+name)
			} else {
				g.walk(dir+name+"/", rest)
			}
		}
	}
}

// descend is ** at dir. It does not go down through links.
func (g *globber) descend(dir string, pattern *glob.Pattern, rest []string, deeper bool) {
	if len(rest) > 0 {
		g.walk(dir, rest)
	}
	if !deeper {
		return
	}
	for _, name := range g.matching(dir, pattern) {
		if len(rest) == 0 {
			g.found = append(g.found, dir+name)
		}
		info, err := g.sh.p.Lstat(dir + name)
		if err == nil && (info.Mode.IsDir() || info.Mode.IsSymlink() && len(rest) == 1 && rest[0] == "") {
			g.descend(dir+name+"/", pattern, rest, info.Mode.IsDir())
		}
	}
}

func (g *globber) matching(dir string, pattern *glob.Pattern) (matches []string) {
	// What cannot be listed has no matches.
	names, _ := g.sh.p.FS().ReadDir(g.sh.p.Abs(cmp.Or(dir, ".")))
	for _, name := range names {
		if pattern.Match(name) {
			matches = append(matches, name)
		}
	}
	return matches
}
