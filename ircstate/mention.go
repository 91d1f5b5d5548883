package ircstate

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircfmt"
)

// Mentions reports whether text holds our nick as a word of its own.
func (s *State) Mentions(text string) bool {
	return s.ISupport().CaseMapping().Mentions(text, s.self.Name())
}

// Mentions reports whether text holds nick as a word of its own.
func (c CaseMapping) Mentions(text, nick string) bool {
	if nick == "" {
		return false
	}
	if strings.IndexByte(text, '\x03') >= 0 {
		text = ircfmt.Strip(text) // the digits of a colour would join the word
	}
	if !c.mayContain(text, nick) {
		return false
	}
	endsWord := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' && !strings.ContainsRune(nick, r)
	}
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if c.Equal(word, nick) {
			return true
		}
	}
	return false
}

// mayContain is a quick test that spares most texts being split into words. Outside Unicode, two cases differ only in the 0x20 bit.
func (c CaseMapping) mayContain(text, name string) bool {
	if c == PRECIS && utf8.RuneCountInString(text)+utf8.RuneCountInString(name) != len(text)+len(name) {
		return true
	}
	first := name[0] | 0x20
	for start := range len(text) - len(name) + 1 {
		if text[start]|0x20 != first {
			continue
		}
		same := 1
		for same < len(name) && text[start+same]|0x20 == name[same]|0x20 {
			same++
		}
		if same == len(name) {
			return true
		}
	}
	return false
}
