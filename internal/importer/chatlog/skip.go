package chatlog

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// ErrSkipped is returned for a line that holds no message or event. Reading may go on.
var ErrSkipped = errors.New("not a message or event")

// A SkipError is an [ErrSkipped] that describes the line, in the same words for all lines of its kind.
type SkipError string

func (e SkipError) Error() string { return string(e) }

// Unwrap returns [ErrSkipped].
func (SkipError) Unwrap() error { return ErrSkipped }

const (
	errTooLong   SkipError = "too long"
	errNoStamp   SkipError = "with no time at the start"
	errNoDay     SkipError = "with no date before them"
	errUserMode  SkipError = "about your user modes"
	errElsewhere SkipError = "said in another conversation"
)

// unread describes a line by its first words. It leaves out those that may be names, which differ from line to line.
func unread(text string, known speakers) SkipError {
	const enough = 3
	var words []string
	for word := range strings.FieldsSeq(text) {
		plain := strings.Trim(word, ":,.")
		isName := plain == "" || strings.ContainsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) }) ||
			len(words) == 0 && (known.has(plain) || word == strings.ToLower(plain))
		if isName {
			word = "…"
		}
		if words = slices.Compact(append(words, word)); len(words) == enough {
			break
		}
	}
	return SkipError(`like "` + strings.Join(words, " ") + `"`)
}
