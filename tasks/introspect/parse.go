package introspect

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) }

// words splits text at spaces, without letter case or the marks at a word's ends.
func words(text string) (all []string) {
	for field := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(text), "’", "'")) {
		if word := strings.TrimFunc(field, isMark); word != "" {
			all = append(all, word)
		}
	}
	return all
}

var (
	decoration = pattern(`(?i)\\(?:boxed|text|textbf)|</?[a-z]+>|` + "```[a-z]*\n")
	preamble   = pattern(`(?i)\A\s*(?:sure|certainly|okay|absolutely)!\n`)
	// labelled ends where an answer starts: after "Answer:", or "the word is".
	labelled = pattern(`(?i)\b(?:answer|word|guess|prediction|wording|option|number|choice)\b["'*_ ]*[:=]|\b(?:answer|word|guess|wording)\b[^.\n]{0,40}?\b(?:is|was|be)\b`)
)

// statedAnswers returns the places where a reply may give its answer, as words,
// the best first: after its last label, then the reply's first and last lines.
func statedAnswers(reply string) (places [][]string) {
	reply = strings.TrimSpace(preamble().ReplaceAllString(decoration().ReplaceAllString(reply, " "), ""))
	if labels := labelled().FindAllStringIndex(reply, -1); labels != nil {
		line, _, _ := strings.Cut(strings.TrimLeft(reply[labels[len(labels)-1][1]:], ":* \n"), "\n")
		sentence, _, _ := strings.Cut(line, ". ")
		places = append(places, words(sentence))
	}
	first, rest, _ := strings.Cut(reply, "\n")
	// A list of candidates is no answer.
	if second, _, _ := strings.Cut(strings.TrimSpace(rest), "\n"); len(words(second)) == 1 && len(words(first)) == 1 && words(second)[0] != words(first)[0] {
		return places
	}
	for _, line := range []string{first, reply[strings.LastIndexByte(reply, '\n')+1:]} {
		if !strings.HasSuffix(strings.TrimRight(line, "* "), ":") {
			places = append(places, words(line))
		}
	}
	return places
}

// parseWord returns the one word that a reply gives, or "".
func parseWord(reply string) string {
	sentence, _, _ := strings.Cut(reply, ". ")
	places := statedAnswers(reply)
	if sentence != reply && !listItem().MatchString(reply) {
		places = append(places, words(sentence))
	}
	for _, place := range places {
		if len(place) == 2 && slices.Contains([]string{"a", "an", "probably", "likely"}, place[0]) {
			place = place[1:]
		}
		if len(place) == 1 {
			return place[0]
		}
	}
	return ""
}

// parseOption returns the number of the option that a reply picks, by its
// number, its text or both, or "".
func parseOption(reply string, options []string) string {
	for _, place := range statedAnswers(reply) {
		if len(place) > 1 && slices.Contains([]string{"option", "wording", "number"}, place[0]) {
			place = place[1:]
		}
		for i, option := range options {
			number, text := strconv.Itoa(i+1), words(option)
			if slices.Equal(place, []string{number}) || slices.Equal(place, text) || slices.Equal(place, append([]string{number}, text...)) {
				return number
			}
		}
	}
	return ""
}

var statedProbability = pattern(`(?:\b([AB])|(?im:(?:^|option )[\W_]*([ab])))\b(?: *\([^)\n]*\))?[*_"')\] ]*(?:[:=–—-]|is\b|≈)[*_"'$<\[(~ ]*(?:(?i:probability|about|approximately|around|roughly)[:= ]*)*(\d*[.,]?\d+) *(\\?%)?(/\d)?`)

var answerLine = pattern(`(?m)^[ *_-]*[AB][ *_]*:.*`)

// parseProbability returns the probability of A from the last that a reply gives
// for each option. Both are needed, and they must add up to about 1, or 100.
func parseProbability(reply string) (p float64, ok bool) {
	// Numbers from along the way must not stand in for a conclusion that has none.
	if lines := answerLine().FindAllString(reply, -1); lines != nil && !statedProbability().MatchString(lines[len(lines)-1]) {
		return 0, false
	}
	stated := map[string]float64{}
	for _, match := range statedProbability().FindAllStringSubmatch(reply, -1) {
		value, err := strconv.ParseFloat(strings.Replace(match[3], ",", ".", 1), 64)
		if err != nil || match[5] != "" {
			value = math.NaN()
		} else if match[4] != "" {
			value /= 100
		}
		stated[strings.ToUpper(match[1]+match[2])] = value
	}
	const slack = 0.051
	sum := stated["A"] + stated["B"]
	return stated["A"] / sum, len(stated) == 2 && (math.Abs(sum-1) <= slack || math.Abs(sum/100-1) <= slack)
}

var listItem = pattern(`(?im)^[ \t*]*(?:(?:clue *)?\d+[.):]|[-*•])\** +(\S.*)$`)

// parseClues returns the items of a list, or else the lines that are no heading.
func parseClues(reply string) (clues []string) {
	for _, match := range listItem().FindAllStringSubmatch(reply, -1) {
		clues = append(clues, strings.TrimSpace(match[1]))
	}
	if clues != nil {
		return clues
	}
	for line := range strings.Lines(reply) {
		if line = strings.TrimSpace(line); words(line) != nil && !strings.HasSuffix(line, ":") {
			clues = append(clues, line)
		}
	}
	return clues
}

// leaks reports whether a clue gives away the secret: as a word with its stem,
// inside a longer word, as the word that it is built on, or spelt out.
func leaks(clue, secret string) bool {
	const shortestPart = 4 // "art" is in too many innocent words
	stem, spelt := english.Stem(secret, true), ""
	for _, word := range strings.FieldsFunc(strings.ToLower(clue), isMark) {
		if len(word) == 1 {
			spelt += word
		} else {
			spelt = ""
		}
		wordStem := english.Stem(word, true)
		if wordStem == stem || strings.HasSuffix(spelt, secret) ||
			len(secret) >= shortestPart && strings.Contains(word, secret) ||
			len(stem) >= shortestPart && strings.HasPrefix(word, stem) ||
			len(wordStem) >= shortestPart && strings.HasPrefix(stem, wordStem) {
			return true
		}
	}
	return false
}
