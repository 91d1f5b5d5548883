package ircstate

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/secure/precis"
)

// A CaseMapping is a server's rule for which names are the same.
type CaseMapping uint8

// The case mappings. The zero value is the protocol's default.
const (
	RFC1459       CaseMapping = iota // A-Z and [ \ ] ^ fold to a-z and { | } ~
	RFC1459Strict                    // the same, without ^
	ASCII                            // A-Z only
	PRECIS                           // Unicode, by RFC 8265
)

func parseCaseMapping(name string) CaseMapping {
	switch strings.ToLower(name) {
	case "", "rfc1459":
		return RFC1459
	case "rfc1459-strict", "strict-rfc1459":
		return RFC1459Strict
	case "rfc7613", "rfc8265", "precis":
		return PRECIS
	default:
		// Every mapping folds A-Z, so this never confuses two people.
		return ASCII
	}
}

// Fold returns the key by which name is compared. Never send the key:
// send a name in its own spelling.
func (c CaseMapping) Fold(name string) string {
	var buf [64]byte
	if key := c.appendKey(buf[:0], name); string(key) != name {
		return string(key)
	}
	return name
}

// Equal reports whether a and b are the same name.
func (c CaseMapping) Equal(a, b string) bool {
	var roomA, roomB [64]byte
	return a == b || string(c.appendKey(roomA[:0], a)) == string(c.appendKey(roomB[:0], b))
}

func (c CaseMapping) appendKey(key []byte, name string) []byte {
	last := byte('Z')
	switch c {
	case RFC1459:
		last = '^'
	case RFC1459Strict:
		last = ']'
	case PRECIS:
		name = foldUnicode(name)
	case ASCII:
	}
	for _, b := range []byte(name) {
		if 'A' <= b && b <= last {
			b += 'a' - 'A'
		}
		key = append(key, b)
	}
	return key
}

// foldUnicode leaves alone what the profile rejects, since the server cannot
// have folded it either.
func foldUnicode(name string) string {
	if utf8.RuneCountInString(name) == len(name) || !utf8.ValidString(name) {
		return name
	}
	// A leading # would make a right-to-left name break the profile's bidi rule.
	bare := strings.TrimLeft(name, "#")
	key, err := precis.UsernameCaseMapped.CompareKey(bare)
	if err != nil {
		return name
	}
	return name[:len(name)-len(bare)] + key
}
