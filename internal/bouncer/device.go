package bouncer

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/transport"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// serverName is the source of what the bouncer itself says.
	serverName = "sluice.bouncer"

	// maxOwnText is how much of a line of ours its text may take.
	maxOwnText = 380

	// A connection has this long, and this many lines and bytes, to log in.
	loginTimeout  = time.Minute
	maxLoginLines = 200
	maxLoginBytes = 32 << 10
)

// A Peer is what is known of a connection before it has said anything.
type Peer struct {
	// Login, if set, is what the connection is logged in as, with no password.
	Login string

	certificate string // the fingerprint of the one that it presented
	admitted    func() // called once it has logged in
}

// A device is one client's connection. Its own goroutine owns it until it is
// attached to a network, and from then on that network does.
type device struct {
	bouncer *Bouncer
	log     *slog.Logger
	out     *transport.Writer
	gone    chan struct{} // closed when the device stops being read
	peer    Peer
	address netip.Addr

	// account is nil until the device has proved whose it is.
	account *account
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
	// Room in which lines are built.
	scratch, tagged []byte

	stream
	paging
	// chore is slow work that a command has left for the device's goroutine to do, outside the network.
	chore func()

	subscriptions []string
	viewer        metadata.Asker // for its visibility reports
	waiting       int            // of its commands, on the upstream or the drip

	// upstreamSASL is set while the device gives a login for its network.
	upstreamSASL *saslExchange

	away      string // the reason that it has given, if any
	monitored []string
	// unseenParts holds the channels that it may yet try to join from memory.
	unseenParts []string
	// toldQueued is set once it has been told, in this outage, that its messages wait.
	toldQueued bool
}

// ServeDevice speaks IRC to a client until the connection ends or ctx is done.
func (b *Bouncer) ServeDevice(ctx context.Context, conn net.Conn, peer Peer) {
	d := &device{
		bouncer: b, log: b.log.With("peer", conn.RemoteAddr().String()), out: transport.NewWriter(journalled{conn, b.store}, liveBudget),
		greeting: &greeting{}, nick: "*", offered: allCaps, gone: make(chan struct{}), peer: peer, address: addressOf(conn.RemoteAddr()),
	}
	defer context.AfterFunc(ctx, func() { d.close("The bouncer is stopping") })()
	d.read(conn)
	close(d.gone)

	if d.account != nil {
		d.account.leave(d)
	}
	if n := d.network; n != nil {
		n.do(func() { n.detach(d) })
	}
	d.out.Close()
	if err := d.out.Wait(); errors.Is(err, transport.ErrBacklog) {
		d.log.Warn("dropped a device", "err", err)
	} else if d.greeting == nil {
		d.log.Info("device left")
	}
}

func (d *device) read(conn net.Conn) {
	_ = conn.SetReadDeadline(time.Now().Add(loginTimeout)) // fails only if closed, which the read finds
	allowance := &io.LimitedReader{R: conn, N: maxLoginBytes}
	reader := wire.NewReader(allowance)
	for count := 1; !d.out.Closed(); count++ {
		line, err := reader.ReadLine()
		switch {
		case d.greeting != nil && (count > maxLoginLines || err != nil && allowance.N == 0 || errors.Is(err, os.ErrDeadlineExceeded)):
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
				allowance.N = math.MaxInt64
				_ = conn.SetReadDeadline(time.Time{})
			}
		}
		for chore := d.chore; chore != nil; chore = d.chore {
			d.chore = nil
			chore()
		}
	}
}

// A journalled connection shows its peer nothing that would not survive the process.
type journalled struct {
	net.Conn
	store *storage.Store
}

func (c journalled) Write(p []byte) (int, error) {
	c.store.Flush()
	return c.Conn.Write(p)
}

// do runs f as the owner of d. The caller must not already be that.
func (d *device) do(f func()) {
	if d.network == nil {
		f()
		return
	}
	d.network.do(f)
}

// close says why and ends the connection. It is safe to call from any goroutine.
func (d *device) close(reason string) {
	d.out.Queue(d.encode(wire.New("ERROR", reason)))
	d.out.Close()
}

// send writes a message that is not part of a reply.
func (d *device) send(m ircmsg.Message) { d.sendLine(d.encode(m)) }

func (d *device) sendLine(line []byte) {
	d.release()
	d.queue(line)
}

// release lets out a held message, which must not be overtaken.
func (d *device) release() {
	if d.held != nil {
		d.held.openFrame()
	}
}

func (d *device) queue(line []byte) {
	d.sent += len(line)
	d.out.Queue(line)
}

// encode returns nothing for a message that cannot be a line.
func (d *device) encode(m ircmsg.Message) []byte {
	line, err := wire.Encode(m)
	if err != nil {
		d.log.Warn("cannot send a message to a device", "command", m.Command, "err", err)
		return nil
	}
	return line
}

func (d *device) numeric(code string, params ...string) ircmsg.Message {
	return wire.From(serverName, code, append([]string{d.nick}, params...)...)
}

func (d *device) notice(text string) ircmsg.Message { return d.numeric("NOTICE", oneLine(text)) }

// oneLine makes text that quotes others fit in a line of ours.
func oneLine(text string) string {
	return lineBreaks.Replace(ircmsg.TruncateUTF8Safe(text, maxOwnText))
}

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ", "\x00", " ")

// rename tells d of a change of nick that no NICK from the upstream showed.
func (d *device) rename(nick string) {
	if nick != d.nick {
		d.send(wire.From(d.nick, "NICK", nick))
		d.nick = nick
	}
}
