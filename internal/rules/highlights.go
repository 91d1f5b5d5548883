package rules

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircfmt"
	"golang.org/x/text/unicode/norm"
)

// highlights matches text against words and patterns. A pattern runs only on a text that has a literal which it needs.
type highlights struct {
	index index[highlight]
	// unindexed holds the patterns that need no literal.
	unindexed []*pattern
}

// A highlight is a folded word, or else a pattern.
type highlight struct {
	word    string
	pattern *pattern
}

func (h *highlights) addWord(word string) {
	if word = fold(displayed(strings.TrimSpace(word))); word != "" {
		h.index.add(word, highlight{word: word})
	}
}

func (h *highlights) addPattern(source string) {
	p, err := compilePattern(source)
	if err != nil {
		return
	}
	for _, literal := range p.literals {
		h.index.add(literal, highlight{pattern: p})
	}
	if p.literals == nil {
		h.unindexed = append(h.unindexed, p)
	}
}

func (h *highlights) match(text string) bool {
	if h.index.empty() && h.unindexed == nil {
		return false
	}
	folded := text // the index disregards the case of ASCII by itself
	if !isPlainASCII(text) {
		text = displayed(text)
		folded = fold(text)
	}
	tried := make([]*pattern, 0, 8)
	for at, found := range h.index.find(folded) {
		if p := found.pattern; p == nil {
			if end := at + len(found.word); strings.EqualFold(folded[at:end], found.word) && isBoundary(folded, at) && isBoundary(folded, end) {
				return true
			}
		} else if !slices.Contains(tried, p) {
			if p.MatchString(text) {
				return true
			}
			tried = append(tried, p)
		}
	}
	return slices.ContainsFunc(h.unindexed, func(p *pattern) bool { return p.MatchString(text) })
}

// isPlainASCII reports whether text is ASCII without formatting codes.
func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i]-' ' >= utf8.RuneSelf-' ' {
			return false
		}
	}
	return true
}

// displayed returns text without formatting, and with one spelling for each accented letter.
func displayed(text string) string { return norm.NFC.String(ircfmt.Strip(text)) }

// fold returns text without regard to case. Going by the upper case unites the forms of a letter, such as σ and ς.
func fold(text string) string {
	return strings.ReplaceAll(strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text), "ß", "ss")
}

// isBoundary reports whether a word may begin or end at a position in text.
func isBoundary(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return !joinsWord(before) || !joinsWord(after)
}

// unspaced is the scripts that put no space between words or, as Korean, between a word and its particle.
var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan}

func joinsWord(r rune) bool {
	const prolongedSound = 'ー' // of Japanese, though Unicode gives it no script
	return (r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)) && r != prolongedSound &&
		!unicode.Is(unicode.Variation_Selector, r) && !unicode.In(r, unspaced...)
}
