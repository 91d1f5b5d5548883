package transport_test

import (
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"

	"example.com/sluice/internal/transport"
)

func TestWriterSendsAllBeforeClosing(t *testing.T) {
	ours, theirs := net.Pipe()
	w := transport.NewWriter(ours, 100)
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
		w := transport.NewWriter(ours, 100)
		for range 11 {
			w.Queue(make([]byte, 10))
			synctest.Wait()
		}
		if err := w.Wait(); !errors.Is(err, transport.ErrBacklog) {
			t.Errorf("got %v", err)
		}
	})
}

// FuzzReader compares the Reader with splitting the whole. A dot stands for a long run, to reach the bounds.
