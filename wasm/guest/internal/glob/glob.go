// Package glob matches shell patterns, as fnmatch does. It follows every
// reading of a pattern at once, so that stars never make it backtrack.
package glob

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

// Flags change how a pattern matches.
type Flags uint8

// The flags. With none, a star matches slashes and leading dots too.
const (
	// Pathname lets only a literal slash match a slash.
	Pathname Flags = 1 << iota
	// Period lets only a literal dot match a dot at the start.
	Period
	// Fold ignores case.
	Fold
	// Extended enables bash's ?(a|b), *(a|b), +(a|b), @(a|b) and !(a|b).
	Extended
	// LeadingDir also accepts a name whose part before a slash matches.
	LeadingDir
)

// A Pattern is a compiled pattern. Any text is one: what is malformed stands
// for itself.
type Pattern struct {
	nodes []node
	flags Flags
}

// Match reports whether all of name matches pattern.
func Match(pattern, name string, flags Flags) bool { return Compile(pattern, flags).Match(name) }

// Match reports whether all of name matches.
func (p *Pattern) Match(name string) bool {
	return slices.ContainsFunc(p.Prefixes(name), func(end int) bool {
		return end == len(name) || p.flags&LeadingDir != 0 && name[end] == '/'
	})
}

// Prefixes returns the lengths of the prefixes of text that match, ascending.
func (p *Pattern) Prefixes(text string) []int { return p.advance(p.nodes, text, []int{0}) }

// Suffixes returns the lengths of the suffixes of text that match, ascending.
// It is for a pattern without [Period].
func (p *Pattern) Suffixes(text string) []int {
	backwards := make([]byte, len(text))
	for i := 0; i < len(text); {
		_, size := utf8.DecodeRuneInString(text[i:])
		i += copy(backwards[len(text)-i-size:], text[i:i+size])
	}
	return p.advance(reversed(p.nodes), string(backwards), []int{0})
}

func reversed(nodes []node) []node {
	nodes = slices.Clone(nodes)
	slices.Reverse(nodes)
	for i, n := range nodes {
		nodes[i].choices = nil
		for _, choice := range n.choices {
			nodes[i].choices = append(nodes[i].choices, reversed(choice))
		}
	}
	return nodes
}

// Literal returns the only text that matches, if the pattern has no wildcards.
func (p *Pattern) Literal() (string, bool) {
	var text strings.Builder
	for _, n := range p.nodes {
		if n.kind != literal {
			return "", false
		}
		text.WriteString(n.text)
	}
	return text.String(), true
}

// Escape returns the pattern that matches only text.
func Escape(text string) string { return quote.Protect(text, `\*?[]()|!@+^-`) }

// advance returns the offsets that nodes can reach from the given ones, which
// it may overwrite. Both lists ascend.
func (p *Pattern) advance(nodes []node, text string, at []int) []int {
	for i := 0; i < len(nodes) && len(at) > 0; i++ {
		switch n := &nodes[i]; n.kind {
		case star:
			at = p.spread(text, at)
		case group:
			at = p.group(n, text, at)
		default:
			next := at[:0]
			for _, start := range at {
				if r, size := utf8.DecodeRuneInString(text[start:]); size > 0 && p.accepts(n, text, start, r, size) {
					next = append(next, start+size)
				}
			}
			at = next
		}
	}
	return at
}

func (p *Pattern) accepts(n *node, text string, at int, r rune, size int) bool {
	fold := p.flags&Fold != 0
	switch {
	case n.kind == literal:
		return text[at:at+size] == n.text || fold && strings.EqualFold(text[at:at+size], n.text)
	case p.guarded(text, at):
		return false
	case n.kind == anyOne:
		return true
	}
	return n.negated != (n.has(r) || fold && (n.has(unicode.ToLower(r)) || n.has(unicode.ToUpper(r))))
}

// guarded reports whether no wildcard may match the character at an offset.
func (p *Pattern) guarded(text string, at int) bool {
	return p.flags&Pathname != 0 && text[at] == '/' || p.hidden(text, at)
}

func (p *Pattern) hidden(text string, at int) bool {
	return p.flags&Period != 0 && at < len(text) && text[at] == '.' &&
		(at == 0 || p.flags&Pathname != 0 && text[at-1] == '/')
}

// spread returns the offsets that a star can reach.
func (p *Pattern) spread(text string, at []int) []int {
	next := make([]int, 0, len(text)-at[0]+1)
	for _, end := range at {
		if len(next) > 0 && end <= next[len(next)-1] || p.hidden(text, end) {
			continue
		}
		next = append(next, end)
		for end < len(text) && !p.guarded(text, end) {
			_, size := utf8.DecodeRuneInString(text[end:])
			end += size
			next = append(next, end)
		}
	}
	return next
}

func (p *Pattern) group(n *node, text string, at []int) []int {
	once := func(from ...int) (ends []int) {
		for _, choice := range n.choices {
			ends = append(ends, p.advance(choice, text, slices.Clone(from))...)
		}
		return ordered(ends)
	}
	var next []int
	switch n.text {
	case "!":
		for _, start := range at {
			matched := once(start)
			next = ordered(append(next, slices.DeleteFunc(p.spread(text, []int{start}), func(end int) bool {
				_, found := slices.BinarySearch(matched, end)
				return found
			})...))
		}
	case "@", "?":
		next = once(at...)
	default:
		seen := map[int]bool{}
		for fresh := once(at...); len(fresh) > 0; fresh = once(fresh...) {
			fresh = slices.DeleteFunc(fresh, func(end int) bool { return seen[end] })
			for _, end := range fresh {
				seen[end] = true
			}
			next = append(next, fresh...)
		}
	}
	if n.text == "?" || n.text == "*" {
		next = append(next, at...)
	}
	return ordered(next)
}

func ordered(offsets []int) []int {
	slices.Sort(offsets)
	return slices.Compact(offsets)
}
