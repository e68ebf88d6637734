// Package regex matches GNU's basic and extended regular expressions, leftmost
// and longest, as well as fixed strings and Perl-compatible expressions.
//
// Text is UTF-8. As in the GNU C library, a byte that is not part of a valid
// character matches only itself, not "." or a bracket expression.
package regex

import (
	"bytes"
	"errors"
)

// A Syntax is a language of patterns.
type Syntax int

// The languages.
const (
	Basic Syntax = iota
	Extended
	Fixed
	Perl
)

// Options say how to read and match a pattern.
type Options struct {
	Syntax     Syntax
	IgnoreCase bool
	// Multiline has ^ and $ match at newlines, and keeps "." from matching one.
	Multiline bool
	// NulLines has Multiline take NUL for the end of a line.
	NulLines bool
	// Word and Line accept only whole words, or only the whole text.
	Word, Line bool
	// Bytes makes every byte a character, as the C locale does.
	Bytes bool
	// Tolerant accepts what grep does and regcomp does not: a repetition of
	// nothing, and an unmatched ")" or "{" in an extended expression.
	Tolerant bool
	// Picky refuses what grep and sed do: a class without its outer brackets,
	// and a range that reaches beyond ASCII.
	Picky bool
	// Warn, if set, is told of a repetition of nothing.
	Warn func(message string)
	// Yield, if set, is called now and then during a long match.
	Yield func()
}

func (o *Options) lineBreak() byte {
	if o.NulLines {
		return 0
	}
	return '\n'
}

// ErrBareClass is the error for [:space:] without its outer brackets.
var ErrBareClass = errors.New("character class syntax is [[:space:]], not [:space:]")

// A syntaxError is worded as GNU's tools word it.
type syntaxError string

func (e syntaxError) Error() string { return string(e) }

// An UnsupportedError names a construct of PCRE that this package lacks.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) + " is not supported in this sandbox" }

// A Regexp is a compiled pattern. It keeps scratch space, so it belongs to one
// goroutine.
type Regexp struct {
	groups int
	// Exactly one of these does the matching.
	literal []byte
	machine *machine
	perl    *perlMatcher
}

// Compile reads a pattern. Its errors are worded as GNU's are.
func Compile(pattern string, opts Options) (*Regexp, error) {
	return CompileAny([]string{pattern}, opts)
}

// CompileAny returns an expression that matches what any of the patterns does.
func CompileAny(patterns []string, opts Options) (*Regexp, error) {
	if opts.Syntax == Perl {
		return compilePerl(patterns, opts)
	}
	p := parser{Options: opts}
	tree := &node{kind: alternation}
	for _, pattern := range patterns {
		branch, err := p.parse(pattern)
		if err != nil {
			return nil, err
		}
		tree.subs = append(tree.subs, branch)
	}
	if len(tree.subs) == 1 {
		tree = tree.subs[0]
	}
	switch {
	case opts.Line:
		tree = between(textStart, tree, textEnd)
	case opts.Word:
		tree = between(noWordBefore, tree, noWordAfter)
	case tree.kind == literal && tree.text != "":
		return &Regexp{literal: []byte(tree.text)}, nil
	}
	m, err := assemble(tree, &p)
	if err != nil {
		return nil, err
	}
	return &Regexp{groups: p.groups, machine: m}, nil
}

func between(before anchor, tree *node, after anchor) *node {
	return &node{kind: sequence, subs: []*node{{kind: assertion, anchor: before}, tree, {kind: assertion, anchor: after}}}
}

// Groups returns the number of capturing groups, which is 0 for Perl's syntax.
func (re *Regexp) Groups() int { return re.groups }

// Match reports whether the text contains a match.
func (re *Regexp) Match(text []byte) bool {
	if re.machine != nil {
		return re.machine.search(text, 0, false)
	}
	return re.Find(text, 0) != nil
}

// Find returns the first match that starts at or after from, or nil. The result
// holds the start and end of the match and then of each group, with -1 for a
// group that took no part. Anchors see the whole text, which must not change
// between one search and another that resumes it.
func (re *Regexp) Find(text []byte, from int) []int {
	switch {
	case re.perl != nil:
		return re.perl.find(text, from)
	case re.machine == nil:
		if i := bytes.Index(text[from:], re.literal); i >= 0 {
			return []int{from + i, from + i + len(re.literal)}
		}
	case re.machine.search(text, from, true):
		return append([]int(nil), re.machine.best[:2*re.groups+2]...)
	}
	return nil
}

// FindString is Find from the start of a string.
func (re *Regexp) FindString(text string) []int { return re.Find([]byte(text), 0) }
