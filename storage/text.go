package storage

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/encoding/charmap"

	"example.com/sluice/wire"
)

const (
	// toggles are the formatting codes that take no argument.
	toggles   = "\x02\x0f\x11\x16\x1d\x1e\x1f"
	colour    = '\x03'
	hexColour = '\x04'
)

// caseless has no state, so it may be shared.
var caseless = cases.Fold()

// appendSearchable appends text as it is displayed, without its letter case.
// Word filters are made from this, so it is part of the format.
func appendSearchable[Text string | []byte](b []byte, text Text) []byte {
	start := len(b)
	b = append(b, text...)
	for i, c := range b[start:] {
		if c < ' ' || c >= utf8.RuneSelf {
			return append(b[:start], caseless.String(displayed(string(text)))...)
		}
		if 'A' <= c && c <= 'Z' {
			b[start+i] = c + 'a' - 'A'
		}
	}
	return b
}

// displayed returns text without formatting or the wrapper of an action. A byte
// that is not part of any UTF-8 is read as Windows-1252, which includes Latin-1.
//
// ircfmt.Strip cannot do this: it leaves hex colours in, so it would make
// different words from those in the stored filters.
func displayed(text string) string {
	text, _ = wire.ParseAction(text)
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == utf8.RuneError }) {
		return text
	}
	shown := make([]byte, 0, len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == colour:
			size += colourSize(text[1:], "0123456789", 1, 2)
		case r == hexColour:
			size += colourSize(text[1:], "0123456789abcdefABCDEF", 6, 6)
		case r == utf8.RuneError && size == 1:
			shown = utf8.AppendRune(shown, charmap.Windows1252.DecodeByte(text[0]))
		case !strings.ContainsRune(toggles, r):
			shown = append(shown, text[:size]...)
		}
		text = text[size:]
	}
	return string(shown)
}

// colourSize returns the length of the "FOREGROUND[,BACKGROUND]" that text begins with, if any.
func colourSize(text, digits string, least, most int) int {
	number := func(s string) int {
		s = s[:min(len(s), most)]
		if n := len(s) - len(strings.TrimLeft(s, digits)); n >= least {
			return n
		}
		return 0
	}
	size := number(text)
	if rest, ok := strings.CutPrefix(text[size:], ","); ok && size > 0 && number(rest) > 0 {
		size += 1 + number(rest)
	}
	return size
}
