package storage

import "bytes"

// A skimmer finds the texts of a block that have a matcher's words. It looks for
// one word in the whole column, and so passes over runs of plain texts at once.
type skimmer struct {
	*matcher
	column, lowered []byte
	// lowered is done, and printable, from the text at hand up to plain.
	plain int
	// No text that ends by clear can match.
	clear int
}

func (s *skimmer) load(column []byte) {
	s.column, s.lowered = column, append(s.lowered[:0], column...)
	s.plain = 0
	s.advance(0)
}

// passes reports whether the text at column[start:end] matches. It must be asked of each in turn.
func (s *skimmer) passes(start, end int) bool {
	if end <= s.clear {
		return false
	}
	s.advance(end)
	return hasWords(s.matcher, s.column[start:end])
}

func (s *skimmer) advance(from int) {
	if s.plain <= from {
		s.plain = from + lowerPrintable(s.lowered[from:])
	}
	s.clear = s.plain
	if i := bytes.Index(s.lowered[from:s.plain], s.words[0]); i >= 0 {
		s.clear = from + i
	}
}
