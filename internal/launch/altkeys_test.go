package launch

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/gdamore/tcell/v2"
)

type readerTty struct {
	tcell.Tty
	input io.Reader
}

func (t readerTty) Read(p []byte) (int, error) { return t.input.Read(p) }

// keysOf names the keys that tcell finds in input.
func keysOf(t *testing.T, input io.Reader) (names string) {
	t.Helper()
	respelled, err := io.ReadAll(&altKeysTty{Tty: readerTty{input: input}})
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(*testing.T) {
		events := make(chan tcell.Event, len(respelled))
		tcell.NewInputProcessor(events).ScanUTF8(respelled)
		for len(events) > 0 {
			if key, ok := (<-events).(*tcell.EventKey); ok {
				names += key.Name() + " "
			}
		}
	})
	return strings.TrimSpace(names)
}

func TestAltKeysDoNotSwallowWhatFollows(t *testing.T) {
	for key := range strings.SplitSeq(`]X^_N\Pb`, "") {
		typed, want := "\x1b"+key+"_\x1b[A", "Alt+Rune["+key+"] Rune[_] Up"
		for _, input := range []io.Reader{strings.NewReader(typed), iotest.OneByteReader(strings.NewReader(typed))} {
			if got := keysOf(t, input); got != want {
				t.Errorf("%q gives %q, want %q", typed, got, want)
			}
		}
	}
}

func TestAStrayReplyIsNotTyped(t *testing.T) {
	if got := keysOf(t, strings.NewReader("\x1b]11;rgb:0/0/0\aa\x1b_Gi=1;OK\x1b\\\x1bP>|xterm\x1b\\b")); got != "Rune[a] Rune[b]" {
		t.Errorf("got %q", got)
	}
}
