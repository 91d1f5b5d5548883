package replay

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/internal/transport"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const (
	captureTime = "2006-01-02T15:04:05.000000Z"

	// maxUnwritten is how far the destination of a capture may fall behind.
	maxUnwritten = 32 << 20
)

// ErrCaptureBehind ends a capture whose destination could not keep up.
var ErrCaptureBehind = fmt.Errorf("the capture ended early, because over %d MiB were waiting to be written", maxUnwritten>>20)

// A Capture records traffic, one message a line:
//
//	2026-01-02T03:04:05.000000Z <- :bo!b@h PRIVMSG #go :hi
//	2026-01-02T03:04:05.000120Z -> METADATA bo LIST
//
// Lines keep their exact bytes, except that passwords, SASL data, channel keys
// and commands to services are replaced by ***, in both directions.
//
// Pass its Record method to [engine.Client.Tap].
type Capture struct {
	out *transport.Writer

	mu     sync.Mutex
	state  *ircstate.Tracker // only our nick, our channels and ISUPPORT
	masker secrets.Masker
}

// NewCapture returns a Capture that writes to w in the background, so that the
// connection never waits for it.
func NewCapture(w io.Writer) *Capture {
	return &Capture{out: transport.NewWriter(sink{w}, maxUnwritten), state: ircstate.New()}
}

// SetOnConnect has the commands of [engine.Config.OnConnect] masked too, other
// than those that are known to hold no secret. See [engine.ParseOnConnect].
func (c *Capture) SetOnConnect(commands []ircmsg.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.masker.SetOnConnect(commands, engine.NickPlaceholder)
}

// Secrets returns the words that were given to services, which are masked if one is quoted back.
func (c *Capture) Secrets() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.masker.Remembered()
}

// Resume tells a Capture that begins in the middle of a connection what it would have
// learned by then. What is a secret depends on the server, our nick and our channels.
func (c *Capture) Resume(state *ircstate.State, secrets []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.masker.Remember(secrets...)
	nick := state.Self().Name()
	c.state.SetNick(nick)
	known := []ircmsg.Message{wire.New(irc.RPL_ISUPPORT, slices.Concat([]string{nick}, state.ISupport().Tokens(), []string{""})...)}
	for _, channel := range state.Channels() {
		known = append(known, wire.From(nick, "JOIN", channel.Name()))
	}
	for i := range known {
		c.state.Apply(&known[i], time.Time{})
	}
}

// Record adds a line that was sent to the server, or else received from it.
func (c *Capture) Record(at time.Time, sent bool, line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	arrow := " <- "
	if sent {
		arrow = " -> "
	}
	record := append(at.UTC().AppendFormat(make([]byte, 0, len(line)+40), captureTime), arrow...)
	c.out.Queue(append(append(record, c.mask(line, sent)...), '\n'))
}

// Close writes what is waiting, and returns any error that ended the capture
// early. It does not close the destination.
func (c *Capture) Close() error {
	c.out.Close()
	err := c.out.Wait()
	if errors.Is(err, transport.ErrBacklog) {
		return ErrCaptureBehind
	}
	return err
}

// forbidden removes the bytes that would keep a line from being parsed, and so from being masked.
var forbidden = strings.NewReplacer("\r", "", "\x00", "")

func (c *Capture) mask(line string, sent bool) string {
	line = strings.ReplaceAll(line, "\n", " ") // only a caller of Record can get one in
	head, command, tail := wire.SplitCommand(line)
	untagged := head
	if strings.HasPrefix(head, "@") {
		_, untagged, _ = strings.Cut(head, " ")
	}
	m, _ := ircmsg.ParseLine(forbidden.Replace(untagged + command + tail)) // without a command there is no secret
	switch {
	case sent:
	case m.Command == irc.RPL_WELCOME:
		c.state.Reset()
		fallthrough
	case m.Command == irc.RPL_ISUPPORT, m.Command == "NICK", (m.Command == "JOIN" || m.Command == "PART") && c.state.IsSelf(m.Nick()):
		c.state.Apply(&m, time.Time{})
	}
	params := c.masker.Params(&m, sent, c.state.State)
	if params == nil {
		return line
	}
	if last := &params[len(params)-1]; strings.Contains(tail, " :") || !wire.IsWord(*last) {
		*last = ":" + *last
	}
	return head + command + " " + strings.Join(params, " ")
}

// sink lets a transport.Writer write to what it must not close or hurry.
type sink struct {
	io.Writer
}

func (sink) Close() error                     { return nil }
func (sink) SetWriteDeadline(time.Time) error { return nil }
