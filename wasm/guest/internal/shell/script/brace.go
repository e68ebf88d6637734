package script

import (
	"fmt"
	"strconv"
	"strings"
)

// MostWords bounds what one brace expansion may make.
const MostWords = 1 << 21

func mayHaveBraces(text string) bool {
	return strings.Contains(text, "{") && (strings.Contains(text, ",") || strings.Contains(text, "..")) && Find(text, 0, "{") >= 0
}

// ExpandBraces returns the sources of the words that a word's source stands
// for. It fails if they would be more than [MostWords], or very long.
func ExpandBraces(text string) (words []string, ok bool) { return expandBraces(text, 0) }

func expandBraces(text string, depth int) (words []string, ok bool) {
	const mostBytes = 64 << 20
	words = []string{""}
	for from := 0; ; {
		open := Find(text, from, "{")
		if open < 0 || depth > deepest {
			for i := range words {
				words[i] += text
			}
			return words, true
		}
		choices, end, ok := braceChoices(text, open, depth)
		if ok && choices == nil {
			from = open + 1
			continue
		}
		if !ok || len(choices) > MostWords/len(words) {
			return nil, false
		}
		product, size := make([]string, 0, len(words)*len(choices)), 0
		for _, word := range words {
			for _, choice := range choices {
				product = append(product, word+text[:open]+choice)
				if size += len(word) + len(text) + len(choice); size > mostBytes {
					return nil, false
				}
			}
		}
		words, text, from = product, text[end+1:], 0
	}
}

// braceChoices returns what the braces that open at an offset stand for, and
// where they close. There are no choices if they are ordinary text.
func braceChoices(text string, open, depth int) (choices []string, end int, ok bool) {
	var items []string
	start, nested := open+1, 0
	for end = Find(text, start, "{},"); end >= 0; end = Find(text, end+1, "{},") {
		if text[end] == '{' {
			nested++
		} else if nested == 0 {
			items, start = append(items, text[start:end]), end+1
			if text[end] == '}' {
				break
			}
		} else if text[end] == '}' {
			nested--
		}
	}
	if end < 0 {
		return nil, 0, true
	}
	if len(items) == 1 {
		choices, ok = sequence(items[0])
		return choices, end, ok
	}
	for _, item := range items {
		more, ok := expandBraces(item, depth+1)
		if choices = append(choices, more...); !ok || len(choices) > MostWords {
			return nil, 0, false
		}
	}
	return choices, end, true
}

// sequence expands first..last or first..last..step.
func sequence(text string) (items []string, ok bool) {
	terms := append(strings.Split(text, ".."), "1")
	if len(terms) != 3 && len(terms) != 4 {
		return nil, true
	}
	step, err := strconv.ParseInt(terms[2], 10, 64)
	first, err1 := strconv.ParseInt(terms[0], 10, 64)
	last, err2 := strconv.ParseInt(terms[1], 10, 64)
	isLetter := func(term string) bool { return len(term) == 1 && IsName(term) && term != "_" }
	letters := isLetter(terms[0]) && isLetter(terms[1])
	if letters {
		first, last = int64(terms[0][0]), int64(terms[1][0])
	}
	if err != nil || !letters && (err1 != nil || err2 != nil) {
		return nil, true
	}
	step = max(step, -step, 1)
	count := uint64(max(first, last)-min(first, last)) / uint64(step)
	if count >= MostWords {
		return nil, false
	}
	if last < first {
		step = -step
	}
	width := 0
	for _, term := range terms[:2] {
		if digits := strings.TrimPrefix(term, "-"); len(digits) > 1 && digits[0] == '0' {
			width = max(len(terms[0]), len(terms[1]))
		}
	}
	items = make([]string, count+1)
	for i := range items {
		switch n := first + int64(i)*step; {
		case letters:
			items[i] = `\` + string(rune(n))
			if isLetter(items[i][1:]) {
				items[i] = items[i][1:]
			}
		case width > 0:
			items[i] = fmt.Sprintf("%0*d", width, n)
		default:
			items[i] = strconv.FormatInt(n, 10)
		}
	}
	return items, true
}
