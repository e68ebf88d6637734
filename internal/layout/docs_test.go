package layout_test

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheTestsThatTheDocsNameExist(t *testing.T) {
	declared, named := map[string]bool{}, 0
	declaration := regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)\(`)
	for _, name := range filesEnding(t, "_test.go") {
		for _, match := range declaration.FindAllStringSubmatch(read(t, name), -1) {
			declared[match[1]] = true
		}
	}
	for _, page := range filesEnding(t, ".md") {
		for _, match := range regexp.MustCompile("`((?:Test|Fuzz)\\w+)`").FindAllStringSubmatch(read(t, page), -1) {
			if named++; !declared[match[1]] {
				t.Errorf("%s names %s, which does not exist", page, match[1])
			}
		}
	}
	if named == 0 {
		t.Error("no test is named")
	}
}

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan  = regexp.MustCompile("`[^`\n]*`")
	link      = regexp.MustCompile(`\]\(([^)\s:]+)\)`) // with a colon it has a scheme
	heading   = regexp.MustCompile(`(?m)^#+ +(.*)`)
	notInSlug = regexp.MustCompile(`[^\p{L}\p{N}_ -]`)
)

// anchors returns those that GitHub gives to a page's headings.
func anchors(page string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		all = append(all, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksAndAnchorsResolve(t *testing.T) {
	anchored := 0
	for _, page := range filesEnding(t, ".md") {
		prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(read(t, page), ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			relative, anchor, hasAnchor := strings.Cut(match[1], "#")
			target := page
			if relative != "" {
				target = path.Join(path.Dir(page), relative)
			}
			if _, err := fs.Stat(root, target); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			} else if hasAnchor {
				if anchored++; !slices.Contains(anchors(read(t, target)), anchor) {
					t.Errorf("%s links to %s, and there is no such heading", page, match[1])
				}
			}
		}
	}
	if anchored == 0 {
		t.Error("no anchor was checked")
	}
}
