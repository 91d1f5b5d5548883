package storage

import "bytes"

// A textScanner finds which texts of a block have a matcher's words. It searches
// the whole text column for the first word, and so skips many texts at once.
//
// It is for searches that open every block, such as for a word too short for
// the Bloom filters. Those need 10% more CPU if each text is tested by itself.
type textScanner struct {
	matcher         *matcher
	column, lowered []byte
	// From the current text up to asciiEnd, lowered is printable ASCII in lower case.
	asciiEnd int
	// No text that ends at or before skipTo can match.
	skipTo int
}

func (s *textScanner) load(column []byte) {
	s.column, s.lowered = column, append(s.lowered[:0], column...)
	s.asciiEnd = 0
	s.advance(0)
}

// matchesText reports whether the text at column[start:end] matches. It must be called for each text in turn.
func (s *textScanner) matchesText(start, end int) bool {
	if end <= s.skipTo {
		return false
	}
	s.advance(end)
	return hasWords(s.matcher, s.column[start:end])
}

// advance moves skipTo to the next occurrence of the first word, or the next byte that is not printable ASCII.
func (s *textScanner) advance(from int) {
	if s.asciiEnd <= from {
		s.asciiEnd = from + lowerPrintable(s.lowered[from:])
	}
	s.skipTo = s.asciiEnd
	if i := bytes.Index(s.lowered[from:s.asciiEnd], s.matcher.words[0]); i >= 0 {
		s.skipTo = from + i
	}
}
