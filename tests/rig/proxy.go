package rig

import (
	"bufio"
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"gopkg.in/irc.v4"
)

// A Proxy stands between Sluice and a server, records what passes, and can
// cut the link. Its streams run on across reconnections.
type Proxy struct {
	Addr string
	Up   Stream // towards the server
	Down Stream // from the server

	tb         testing.TB
	target     string
	transcript transcript
	hangups    feed[struct{}]

	mu   sync.Mutex
	cuts []context.CancelFunc
	// outage is read-locked to connect, and locked for as long as that is to wait.
	outage sync.RWMutex
}

// NewProxy starts a proxy to the plain-text server at target.
func NewProxy(tb testing.TB, target string) *Proxy {
	tb.Helper()
	p := &Proxy{
		Up:         Stream{tb: tb, name: "towards the server"},
		Down:       Stream{tb: tb, name: "from the server"},
		tb:         tb,
		target:     target,
		transcript: transcript{name: "upstream link"},
	}
	p.Addr = accept(tb, &p.transcript, p.link)
	return p
}

// URL returns the address in the form that "sluice network add" takes.
func (p *Proxy) URL() string { return "irc://" + p.Addr }

// Cut closes both ends of every open connection. New ones are still accepted.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, cut := range p.cuts {
		cut()
	}
	p.cuts = nil
}

// Outage cuts the link, and keeps new connections waiting while during runs.
func (p *Proxy) Outage(during func()) {
	p.outage.Lock()
	defer p.outage.Unlock()
	p.Cut()
	during()
}

// Hangups returns how many connections have ended, for whatever reason.
func (p *Proxy) Hangups() int { return len(p.hangups.all()) }

// AwaitHangup waits until a connection has ended. All its lines are in the
// streams by then.
func (p *Proxy) AwaitHangup() {
	p.tb.Helper()
	if _, err := p.hangups.await(0, func(struct{}) bool { return true }); err != nil {
		p.tb.Fatalf("waiting for the upstream link to close: %v", err)
	}
}

func (p *Proxy) link(ctx context.Context, near net.Conn) {
	defer p.hangups.add(struct{}{})
	ctx, cut := context.WithCancel(ctx)
	defer cut()
	context.AfterFunc(ctx, func() { _ = near.Close() })
	p.mu.Lock()
	p.cuts = append(p.cuts, cut)
	p.mu.Unlock()

	p.outage.RLock()
	far, err := new(net.Dialer).DialContext(ctx, "tcp", p.target)
	p.outage.RUnlock()
	if err != nil {
		p.transcript.note("--", err.Error())
		return
	}
	context.AfterFunc(ctx, func() { _ = far.Close() })

	p.transcript.note("--", "connected")
	var directions sync.WaitGroup
	directions.Go(func() { p.relay(far, near, &p.Up, "->"); cut() })
	directions.Go(func() { p.relay(near, far, &p.Down, "<-"); cut() })
	directions.Wait()
}

// relay records each line before passing it on, so whoever sees the effect of
// a line will also find it in the stream.
func (p *Proxy) relay(to, from net.Conn, stream *Stream, mark string) {
	r := bufio.NewReader(from)
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			p.transcript.note(mark, "("+err.Error()+")")
			return
		}
		p.transcript.note(mark, line)
		if msg, err := irc.ParseMessage(line); err == nil {
			stream.lines.add(Line{msg, time.Now()})
		}
		if _, err := to.Write([]byte(line)); err != nil {
			return
		}
	}
}
