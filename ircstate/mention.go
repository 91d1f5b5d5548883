package ircstate

import (
	"strings"
	"unicode"

	"github.com/ergochat/irc-go/ircfmt"
)

// Mentions reports whether text holds our nick as a word of its own.
func (s *State) Mentions(text string) bool {
	nick := s.self.Name()
	if nick == "" {
		return false
	}
	if strings.IndexByte(text, '\x03') >= 0 {
		text = ircfmt.Strip(text) // the digits of a colour would join the word
	}
	endsWord := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' && !strings.ContainsRune(nick, r)
	}
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if s.Equal(word, nick) {
			return true
		}
	}
	return false
}
