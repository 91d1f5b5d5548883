package replay

import (
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"sync"

	"example.com/sluice/wire"
)

// ServeOptions say how a log is played to a client.
type ServeOptions struct {
	Options
	// Speed is how many times faster than recorded to play. Zero means without waiting.
	Speed float64
	// Ready, if set, is called once the log has been checked.
	Ready func()
}

// Serve plays the server's side of a log to each client that connects to
// listener, from the start, until ctx is done. open is called for each client.
//
// A client registers as with any server, is offered the capabilities that the
// recorded one had, and has its PINGs answered. Whatever else it sends is
// ignored. It stays connected after the log has ended.
func Serve(ctx context.Context, listener net.Listener, open func() (io.ReadCloser, error), opts ServeOptions) error {
	defer listener.Close()
	caps, err := recordedCaps(open, opts.Options)
	if err != nil {
		return err
	}
	if opts.Ready != nil {
		opts.Ready()
	}
	var clients sync.WaitGroup
	defer clients.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		conn, err := listener.Accept()
		if err != nil {
			if ctx.Err() != nil {
				err = nil
			}
			return err
		}
		clients.Go(func() { (&audience{conn: conn, offered: caps, opts: opts}).serve(ctx, open) })
	}
}

// neededCaps gives the capability without which a client is not sent a command.
var neededCaps = map[string]string{
	"ACCOUNT": "account-notify", "AWAY": "away-notify", "BATCH": "batch", "CHGHOST": "chghost",
	"SETNAME": "setname", "TAGMSG": "message-tags",
}

// recordedCaps plays the log through, which also checks it, and returns what to offer clients.
func recordedCaps(open func() (io.ReadCloser, error), opts Options) ([]string, error) {
	caps := []string{"account-tag", "batch", "message-tags", "server-time"}
	err := withPlayer(open, opts, func(p *Player) error {
		for e, ok := p.Peek(); ok; e, ok = p.Peek() {
			_, command, tail := wire.SplitCommand(e.Line)
			if _, list, acked := strings.Cut(tail, " ACK "); command == "CAP" && acked && len(caps) < maxListed {
				caps = append(caps, strings.Fields(strings.TrimPrefix(list, ":"))...)
			} else if name := neededCaps[command]; name != "" && !slices.Contains(caps, name) {
				caps = append(caps, name)
			}
			_ = p.Step() // Peek has shown that there is a message
		}
		return p.ToEnd()
	})
	slices.Sort(caps)
	// These promise answers that a recording cannot give.
	return slices.DeleteFunc(slices.Compact(caps), func(name string) bool { return name == "sasl" || name == "labeled-response" }), err
}

func withPlayer(open func() (io.ReadCloser, error), opts Options, use func(*Player) error) error {
	log, err := open()
	if err != nil {
		return err
	}
	defer log.Close()
	p, err := NewPlayer(log, opts)
	if err != nil {
		return err
	}
	p.OnEvent, p.OnSent = func(Event) {}, func(Sent) {}
	return use(p)
}
