package printable_test

import (
	"strings"
	"testing"

	"example.com/sluice/internal/printable"
)

func TestWhatCouldActOnATerminalIsSpeltOut(t *testing.T) {
	for text, want := range map[string][2]string{
		"plain <日本> \ufffd":     {"plain <日本> \ufffd", "\"plain <日本> \ufffd\""},
		"a\x1b[2J\x7fb":         {`a\x1b[2J\x7fb`, `"a\u001b[2J\u007fb"`},
		"\u009b1\u202e2\u20283": {`\u009b1\u202e2\u20283`, `"\u009b1\u202e2\u20283"`},
		"\x9bcut\xe3\x81":       {`\x9bcut\xe3\x81`, `"\ufffdcut\ufffd\ufffd"`},
	} {
		var encoded strings.Builder
		err := printable.EncodeJSON(&encoded, text)
		if got := [2]string{printable.Escape(text), strings.TrimSuffix(encoded.String(), "\n")}; got != want || err != nil {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}
