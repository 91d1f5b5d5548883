package readline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A Motion returns where a cursor goes from the byte offset at.
type Motion func(text string, at int) int

func firstCharacter(text string) string {
	character, _, _, _ := uniseg.FirstGraphemeClusterInString(text, -1)
	return character
}

// ForwardChar moves over a character as the user sees it: a grapheme cluster.
func ForwardChar(text string, at int) int { return at + len(firstCharacter(text[at:])) }

// BackwardChar is the reverse of [ForwardChar].
func BackwardChar(text string, at int) int {
	// Clusters can be told apart only going forward. This is longer than any real one, and a whole number of flags.
	const lookBack = 256
	start := max(at-lookBack, 0)
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for start < at {
		next := ForwardChar(text[:at], start)
		if next == at {
			break
		}
		start = next
	}
	return start
}

func inWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

func not(f func(rune) bool) func(rune) bool { return func(r rune) bool { return !f(r) } }

// ForwardWord moves to the end of a run of letters and digits.
func ForwardWord(text string, at int) int {
	return len(text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(text[at:], not(inWord)), inWord))
}

// BackwardWord moves to the start of a run of letters and digits.
func BackwardWord(text string, at int) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(text[:at], not(inWord)), inWord))
}

// BackwardField moves to the start of a run of anything but white space.
func BackwardField(text string, at int) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(text[:at], unicode.IsSpace), not(unicode.IsSpace)))
}

// BeginningOfLine moves to just after the previous line feed.
func BeginningOfLine(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// EndOfLine moves to just before the next line feed.
func EndOfLine(text string, at int) int {
	line, _, _ := strings.Cut(text[at:], "\n")
	return at + len(line)
}

// RestOfLine is like [EndOfLine], but from there moves over the line feed.
func RestOfLine(text string, at int) int { return max(EndOfLine(text, at), ForwardChar(text, at)) }

// BeginningOfText moves to the start of the first line.
func BeginningOfText(string, int) int { return 0 }

// EndOfText moves to the end of the last line.
func EndOfText(text string, _ int) int { return len(text) }

// Capitalize returns text in lower case, but for the first letter of its first word.
func Capitalize(text string) string {
	word := strings.TrimLeftFunc(text, not(inWord))
	first := firstCharacter(word)
	return text[:len(text)-len(word)] + strings.ToTitle(first) + strings.ToLower(word[len(first):])
}
