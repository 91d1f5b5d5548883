package tui

import (
	"strings"
	"testing"

	"example.com/sluice/internal/textio"
)

func FuzzWrap(f *testing.F) {
	f.Add("\x02bold\x0f \x031,02x\x0399 see https://a.test/b, \x1b[2J\n👩‍👩‍👧 日本語\u202e\xff", uint8(1))
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		spans := formatted(text, normal)
		var want, got strings.Builder
		for _, s := range spans {
			want.WriteString(strings.ReplaceAll(safe(s.text), "\n", ""))
		}
		for _, r := range wrap(spans, int(width)) {
			for _, s := range r {
				got.WriteString(s.text)
			}
		}
		if got.String() != want.String() || strings.ContainsFunc(got.String(), textio.Unsafe) {
			t.Errorf("got %q, want %q", &got, &want)
		}
	})
}
