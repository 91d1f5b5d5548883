package wire_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"example.com/sluice/wire"
)

func TestReaderSkipsOnlyOverlongLines(t *testing.T) {
	legal := "@" + strings.Repeat("t", 8189) + " " + strings.Repeat("b", 510)
	r := wire.NewReader(strings.NewReader(legal + "\r\n" + strings.Repeat("x", 1<<20) + "\r\nnext\ncut"))
	for _, want := range []struct {
		line string
		err  error
	}{{legal, nil}, {"", wire.ErrLineTooLong}, {"next", nil}, {"cut", io.EOF}} {
		if line, err := r.ReadLine(); line != want.line || !errors.Is(err, want.err) {
			t.Fatalf("got %.20q, %v; want %.20q, %v", line, err, want.line, want.err)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{"a\r\n\nb", "....abc\nnext", "....abcd\nnext", "....abc\r\n", ".\n.a\n.....", ".........\n\r"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.Replace(text, ".", strings.Repeat("x", wire.MaxLine/4-1), 20)
		r := wire.NewReader(iotest.HalfReader(strings.NewReader(text)))
		for whole := range strings.Lines(text) {
			want, wantErr := strings.TrimRight(whole, "\r\n"), error(nil)
			if len(whole) > wire.MaxLine {
				want, wantErr = "", wire.ErrLineTooLong
			} else if !strings.HasSuffix(whole, "\n") {
				wantErr = io.EOF
			}
			if line, err := r.ReadLine(); line != want || !errors.Is(err, wantErr) {
				t.Fatalf("a line of %d bytes gave %d, and %v", len(whole), len(line), err)
			}
		}
	})
}
