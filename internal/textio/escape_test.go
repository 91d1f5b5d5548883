package textio_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/sluice/internal/textio"
)

func TestWhatCouldActOnATerminalIsSpeltOut(t *testing.T) {
	for text, want := range map[string][2]string{
		"plain <日本> \ufffd":     {"plain <日本> \ufffd", "\"plain <日本> \ufffd\""},
		"a\x1b[2J\x7fb":         {`a\x1b[2J\x7fb`, `"a\u001b[2J\u007fb"`},
		"\u009b1\u202e2\u20283": {`\u009b1\u202e2\u20283`, `"\u009b1\u202e2\u20283"`},
		"\x9bcut\xe3\x81":       {`\x9bcut\xe3\x81`, `"\ufffdcut\ufffd\ufffd"`},
	} {
		var encoded strings.Builder
		err := textio.EncodeJSON(&encoded, text)
		if got := [2]string{textio.Escape(text), strings.TrimSuffix(encoded.String(), "\n")}; got != want || err != nil {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func FuzzEscape(f *testing.F) {
	f.Add("a\x1b[2J\u202e\xff\ufffd\u009b日本")
	f.Fuzz(func(t *testing.T, text string) {
		isSafe := func(s string) bool { return utf8.ValidString(s) && !strings.ContainsFunc(s, textio.Unsafe) }
		if got := textio.Escape(text); !isSafe(got) || isSafe(text) && got != text {
			t.Errorf("%q became %q", text, got)
		}
		var line strings.Builder
		var back string
		err := errors.Join(textio.EncodeJSON(&line, text), json.Unmarshal([]byte(line.String()), &back))
		if err != nil || !isSafe(strings.TrimSuffix(line.String(), "\n")) || back != string([]rune(text)) {
			t.Errorf("%q became the JSON %q: %v", text, line.String(), err)
		}
	})
}
