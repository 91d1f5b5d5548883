// Package textio reads the text files that users supply, and makes text fit to
// print. Above all it keeps other people's text from acting on a terminal.
package textio

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

var unsafeRunes = rangetable.Merge(unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)

// Unsafe reports whether r can move the cursor, start an escape sequence or reorder text.
func Unsafe(r rune) bool { return (r < ' ' || r > '~') && unicode.Is(unsafeRunes, r) }

// Escape returns text with what is unsafe, or is not UTF-8, spelt out.
func Escape(text string) string {
	var escaped []byte
	copied := 0
	for i, r := range text {
		switch {
		case r < utf8.RuneSelf && Unsafe(r), r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			escaped, copied = fmt.Appendf(append(escaped, text[copied:i]...), `\x%02x`, text[i]), i+1
		case Unsafe(r):
			escaped, copied = fmt.Appendf(append(escaped, text[copied:i]...), `\u%04x`, r), i+utf8.RuneLen(r)
		}
	}
	return string(escaped) + text[copied:]
}

// EncodeJSON writes v as one line of JSON, in which what is unsafe is escaped.
func EncodeJSON(w io.Writer, v any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	// The encoder has escaped the C0 controls. The others can stand only inside strings.
	isUnsafe := func(r rune) bool { return r > '~' && Unsafe(r) }
	out := line.Bytes()
	if bytes.ContainsFunc(out, isUnsafe) {
		out = nil
		for _, r := range line.String() {
			if isUnsafe(r) {
				out = fmt.Appendf(out, `\u%04x`, r)
			} else {
				out = utf8.AppendRune(out, r)
			}
		}
	}
	_, err := w.Write(out)
	return err
}
