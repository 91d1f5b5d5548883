package bouncer

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/wire"
	"example.com/sluice/metadata"
)

const (
	// serverName is the source of what the bouncer itself says.
	serverName = "sluice.bouncer"

	// maxUnsent is how far a device may fall behind before it is disconnected.
	maxUnsent = 8 << 20

	// A connection has this long, and this many lines, to log in.
	loginTimeout  = time.Minute
	maxLoginLines = 200
)

// A device is one client's connection. Its own goroutine owns it until it is
// attached to a network, and from then on that network does.
type device struct {
	bouncer *Bouncer
	log     *slog.Logger
	out     *wire.Writer

	// greeting is nil once the device has registered.
	greeting *greeting
	// network is nil until then, and stays so for a login that names none.
	network *network
	nick    string

	offered, caps capSet
	cap302        bool
	negotiating   bool

	// held is the reply, if any, that is keeping a message back.
	held      *reply
	lastBatch uint64

	subscriptions []string
	viewer        metadata.Asker // for its visibility reports
	waiting       int            // of its commands, on the upstream or the drip
}

// ServeDevice speaks IRC to a client until the connection ends or ctx is done.
func (b *Bouncer) ServeDevice(ctx context.Context, conn net.Conn) {
	d := &device{
		bouncer: b, log: b.log.With("peer", conn.RemoteAddr().String()), out: wire.NewWriter(conn, maxUnsent),
		greeting: &greeting{}, nick: "*", offered: allCaps,
	}
	defer context.AfterFunc(ctx, func() { d.close("The bouncer is stopping") })()
	d.read(conn)

	b.mu.Lock()
	delete(b.devices, d)
	b.mu.Unlock()
	if n := d.network; n != nil {
		n.client.Do(func(*engine.Core) { n.detach(d) })
	}
	d.out.Close()
	if err := d.out.Wait(); errors.Is(err, wire.ErrBacklog) {
		d.log.Warn("dropped a device", "err", err)
	} else if d.greeting == nil {
		d.log.Info("device left")
	}
}

func (d *device) read(conn net.Conn) {
	_ = conn.SetReadDeadline(time.Now().Add(loginTimeout)) // fails only if closed, which the read finds
	reader := wire.NewReader(conn)
	for count := 1; !d.out.Closed(); count++ {
		line, err := reader.ReadLine()
		switch {
		case d.greeting != nil && (count > maxLoginLines || errors.Is(err, os.ErrDeadlineExceeded)):
			d.close("You did not log in")
		case errors.Is(err, wire.ErrLineTooLong):
			d.do(func() { d.send(d.numeric(wire.ErrInputTooLong, "Input line was too long")) })
		case err != nil:
			return
		case strings.TrimSpace(line) == "":
		case d.greeting == nil:
			d.do(func() { d.dispatch(line) })
		default:
			d.dispatch(line)
			if d.register() {
				_ = conn.SetReadDeadline(time.Time{})
			}
		}
	}
}

// do runs f as the owner of d. Only d's own goroutine may call it.
func (d *device) do(f func()) {
	if d.network == nil {
		f()
		return
	}
	d.network.client.Do(func(*engine.Core) { f() })
}

// close says why and ends the connection. It is safe to call from any goroutine.
func (d *device) close(reason string) {
	d.queue(wire.New("ERROR", reason))
	d.out.Close()
}

// send writes a message that is not part of a reply.
func (d *device) send(m ircmsg.Message) {
	d.release()
	d.queue(m)
}

// release lets out a held message, which must not be overtaken.
func (d *device) release() {
	if d.held != nil {
		d.held.openFrame()
	}
}

func (d *device) queue(m ircmsg.Message) {
	line, err := wire.Encode(m)
	if err != nil {
		d.log.Warn("cannot send a message to a device", "command", m.Command, "err", err)
		return
	}
	d.out.Queue(line)
}

func (d *device) numeric(code string, params ...string) ircmsg.Message {
	return wire.From(serverName, code, append([]string{d.nick}, params...)...)
}

func (d *device) notice(text string) ircmsg.Message { return d.numeric("NOTICE", oneLine(text)) }

// oneLine makes text that quotes others fit in a line of ours.
func oneLine(text string) string {
	return lineBreaks.Replace(ircmsg.TruncateUTF8Safe(text, 380))
}

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ", "\x00", " ")

// rename tells d of a change of nick that no NICK from the upstream showed.
func (d *device) rename(nick string) {
	if nick != d.nick {
		d.send(wire.From(d.nick, "NICK", nick))
		d.nick = nick
	}
}
