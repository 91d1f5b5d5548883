package device

import (
	"errors"
	"io"
	"math"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/network/work"
	"example.com/sluice/internal/panics"
	"example.com/sluice/wire"
)

// A connection has this long, and this many lines and bytes, to log in.
const (
	loginTimeout  = time.Minute
	maxLoginLines = 200
	maxLoginBytes = 32 << 10
)

// A device is one client's connection. It reads the client's commands, and holds the parts that serve them.
type device struct {
	server *Server
	// user is empty until the device has logged in.
	user string
	// proof is the credential that it logged in with.
	proof accounts.Proof
	// registration is nil once the device has registered.
	registration *registration
	// network is nil until then, and stays so for a login that names none.
	network *network.Network
	// attachedTo is network for other goroutines, once the device has been welcomed to it.
	attachedTo atomic.Pointer[network.Network]
	nick       string
	caps       capSet

	out         output
	negotiation negotiation
	stream      stream
	paging      paging
	profiles    profiles
	monitored   monitorList
	staleJoins  staleJoins
	departure   departure
	// jobs holds a command's slow work. The device's goroutine does it before it reads the next command.
	jobs work.Queue

	// waiting counts its commands that wait for the upstream or the drip.
	waiting int
	// upstreamSASL is set while the device gives a login for its network.
	upstreamSASL *saslExchange
	// toldQueued is set once it has been told, in this outage, that its messages wait.
	toldQueued bool
	// panicked is set by its first panic. Any more, until it is detached, are not logged.
	panicked atomic.Bool
}

func (d *device) read(conn net.Conn) {
	_ = conn.SetReadDeadline(time.Now().Add(loginTimeout)) // it fails only on a closed connection, which the read then reports
	limited := &io.LimitedReader{R: conn, N: maxLoginBytes}
	reader := wire.NewReader(limited)
	for count := 1; !d.out.writer.Closed(); count++ {
		line, err := reader.ReadLine()
		switch {
		case d.registration != nil && (count > maxLoginLines || err != nil && limited.N == 0 || errors.Is(err, os.ErrDeadlineExceeded)):
			d.Close("You did not log in")
		case errors.Is(err, wire.ErrLineTooLong):
			d.do(func(network.Locked) { d.out.send(d.numeric(wire.ErrInputTooLong, "Input line was too long")) })
		case err != nil:
			return
		case strings.TrimSpace(line) == "":
		case d.registration == nil:
			d.do(func(n network.Locked) { dispatch(n, d, line) })
		default:
			dispatch(network.Locked{}, d, line)
			if d.registration.complete(d) {
				limited.N = math.MaxInt64
				_ = conn.SetReadDeadline(time.Time{})
			}
		}
		d.jobs.Drain()
	}
}

// do runs f with the lock of the device's network held, if it has a network. The caller must not hold that lock.
func (d *device) do(f func(network.Locked)) {
	if d.network == nil {
		f(network.Locked{})
	} else {
		d.network.Do(f)
	}
}

// guard calls f, and ends the connection if f panics.
func (d *device) guard(f func()) {
	defer d.closeOnPanic()
	f()
}

// closeOnPanic is deferred by each method that the network calls, so that a panic ends this connection
// and not the network. Nothing more is written, so the device's position cannot pass what it has missed.
func (d *device) closeOnPanic() {
	if value := recover(); value != nil {
		if !d.panicked.Swap(true) {
			panics.Log(d.out.log(), "dropped a device after an internal error", panics.New(value))
		}
		d.Close("An internal error ended this connection; the bouncer's log has the details")
	}
}

// jobGroup is the [work.Group] of a device's jobs.
type jobGroup struct{ device *device }

func (g jobGroup) Go(f func()) { g.device.server.Running.Go(func() { g.device.guard(f) }) }

// Close says why and ends the connection. It is safe to call from any goroutine.
func (d *device) Close(reason string) {
	d.out.writer.Queue(d.out.encode(wire.New("ERROR", reason)))
	d.out.writer.Close()
}

// Tell implements [accounts.Client]. Without a network, the nick of a device that has registered never changes.
func (d *device) Tell(text string) {
	d.out.writer.Queue(d.out.encode(wire.From(network.BotSource, "NOTICE", d.nick, notices.OneLine(text))))
}

// flushStore has what the present command stored reach the disk before the next is read.
func (d *device) flushStore() { d.jobs.Add(d.server.Store.Flush) }

func (d *device) numeric(code string, params ...string) ircmsg.Message {
	return wire.From(network.ServerName, code, append([]string{d.nick}, params...)...)
}

func (d *device) notice(text string) ircmsg.Message {
	return d.numeric("NOTICE", notices.OneLine(text))
}
