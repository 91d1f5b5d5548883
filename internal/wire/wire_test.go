package wire_test

import (
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"example.com/sluice/internal/wire"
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

func TestWriterSendsAllBeforeClosing(t *testing.T) {
	ours, theirs := net.Pipe()
	w := wire.NewWriter(ours, 100)
	w.Queue([]byte("one "))
	w.Queue([]byte("two"))
	w.Close()
	if got, _ := io.ReadAll(theirs); string(got) != "one two" || w.Wait() != nil {
		t.Errorf("got %q, %v", got, w.Wait())
	}
}

func TestWriterDropsAPeerThatStopsReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, _ := net.Pipe()
		w := wire.NewWriter(ours, 100)
		for range 11 {
			w.Queue(make([]byte, 10))
			synctest.Wait()
		}
		if err := w.Wait(); !errors.Is(err, wire.ErrBacklog) {
			t.Errorf("got %v", err)
		}
	})
}
