package replay_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/sluice/replay"
)

// onePipe is a listener that accepts one connection in memory.
type onePipe chan net.Conn

func (l onePipe) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l onePipe) Addr() net.Addr { return nil }

type closable struct {
	onePipe
	close func()
}

func (l closable) Close() error { l.close(); return nil }

func TestServePlaysALogAtTheChosenSpeed(t *testing.T) {
	const log = `2026-01-02T03:00:00Z <- @time=t;msgid=1 :bo!u@h PRIVMSG #go :one
2026-01-02T03:00:00Z -> PRIVMSG #go :not the server's
2026-01-02T03:00:00Z <- :bo!u@h AWAY :not asked for
2026-01-02T03:01:40Z <- :s 332 al #go :two
`
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		pipe := make(onePipe, 1)
		pipe <- theirs
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() {
			open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(log)), nil }
			if err := replay.Serve(ctx, closable{pipe, sync.OnceFunc(func() { close(pipe) })}, open, replay.ServeOptions{Speed: 10}); err != nil {
				t.Error(err)
			}
		}()
		go func() { _, _ = io.WriteString(ours, "CAP REQ server-time\r\nNICK me\r\nUSER me 0 * me\r\nCAP END\r\n") }()
		start, lines := time.Now(), bufio.NewScanner(ours)
		for _, want := range []string{
			"0s :replay.invalid CAP * ACK :server-time",
			"0s :replay.invalid 001 me :Welcome to a replay",
			"0s :replay.invalid 422 me :The log begins mid-session",
			"0s :me NICK al",
			"0s :al!replay@replay.invalid JOIN #go",
			"0s @time=t :bo!u@h PRIVMSG #go :one",
			"10s :s 332 al #go :two",
		} {
			lines.Scan()
			if time.Since(start).String()+" "+lines.Text() != want {
				t.Fatalf("got %q after %v, want %q", lines.Text(), time.Since(start), want)
			}
		}
	})
}
