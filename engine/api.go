package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// Send queues a command of the user's, ahead of all background work. Its
// replies are reported as [Message] events that carry the returned id, and
// then [Done].
//
// A long PRIVMSG or NOTICE is split. While there is no connection, a command
// waits up to [MaxOffline] for one.
func (c *Core) Send(m ircmsg.Message) (RequestID, error) {
	r, err := c.newRequest(m)
	if err != nil {
		return 0, err
	}
	return c.enqueue(r)
}

// Say is like [Core.Send] for a PRIVMSG or NOTICE whose text may hold line
// breaks. It goes as one message where the server has draft/multiline, and as
// one for each line elsewhere.
func (c *Core) Say(m ircmsg.Message) (RequestID, error) {
	if !hasText(&m) {
		return 0, errors.New("only a PRIVMSG or NOTICE with a target and a text can have several lines")
	}
	text := strings.Trim(strings.ReplaceAll(m.Params[1], "\r\n", "\n"), "\n")
	m.Params = []string{m.Params[0], strings.ReplaceAll(text, "\n", " ")}
	r, err := c.newRequest(m)
	if err != nil {
		return 0, err
	}
	r.lines[0].Params[1] = text
	return c.enqueue(r)
}

// SendBackground is like [Core.Send] for a query that must not delay the
// user's own commands. It spends only what the server's throttle has to spare.
func (c *Core) SendBackground(m ircmsg.Message) (RequestID, error) {
	r, err := c.newRequest(m)
	switch {
	case err != nil:
		return 0, err
	case c.phase != ready:
		return 0, ErrNotSent
	case !c.requests.addBackground(r):
		return 0, ErrQueueFull
	}
	return r.id, nil
}

func (c *Core) newRequest(m ircmsg.Message) (*request, error) {
	// Only client tags may come from a caller. Copying also keeps our label off their message.
	m = ircmsg.MakeMessage(m.ClientOnlyTags(), "", strings.ToUpper(m.Command), slices.Clone(m.Params)...)
	if isReserved(m.Command) {
		return nil, fmt.Errorf("%s: %w", m.Command, ErrReserved)
	}
	if m.Command == "METADATA" && c.phase == ready && c.dialect() == metadata.None {
		return nil, metadata.ErrUnsupported
	}
	if !wire.IsWord(m.Command) || m.Command[0] == '@' {
		return nil, fmt.Errorf("%q is not a command", m.Command)
	}
	line, err := m.LineBytesStrict(true, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot send %s: %w", m.Command, err)
	}
	encoded, err := c.encoder.encodeText(m)
	if err != nil {
		return nil, err
	}
	if !c.encoder.fits(&encoded) {
		return nil, ErrTooLong
	}
	r := internalRequest(m)
	r.id, r.internal, r.size = c.requests.newID(), false, len(line)
	if m.Command == "METADATA" {
		c.editor.prepare(r)
	}
	return r, nil
}

func (c *Core) enqueue(r *request) (RequestID, error) {
	if !c.requests.user.push(r) {
		return 0, ErrQueueFull
	}
	r.expires = c.now.Add(MaxOffline)
	if r.command.Command == "PART" {
		c.joiner.notePart(r)
	}
	c.joiner.queue.promote(c.state.Fold(c.targetOf(&r.command)))
	return r.id, nil
}

// Queued returns how many of the user's commands wait to be sent.
func (c *Core) Queued() int { return len(c.requests.user.requests) }

// BeforeSending has f called just before the first line of a queued command of
// the user's goes out, for a caller that keeps such commands on disk. f must
// not call the Core.
func (c *Core) BeforeSending(id RequestID, f func()) { c.requests.beforeSending(id, f) }

// Cancel drops those of the given requests that are still queued. Each ends
// with [ErrCancelled].
func (c *Core) Cancel(ids ...RequestID) { c.requests.cancel(ids...) }

// CancelQueued drops all of the user's commands that wait to be sent, such as
// the rest of a paste, and returns how many there were.
func (c *Core) CancelQueued() int { return c.requests.cancelQueued() }

// Join makes channels wanted, whether or not the server lets us in, and joins
// them now or on the next connection. A refusal is reported by [JoinFailed].
func (c *Core) Join(channels ...Channel) error { return c.joiner.join(channels...) }

// Joining reports whether the JOIN of a wanted channel is queued or unanswered, and if so moves it to the front.
func (c *Core) Joining(name string) bool { return c.joiner.joining(name) }

// Forget stops wanting a channel, without telling the server, and reports
// whether it was wanted. A channel that it has forwarded us to is left, and forgetting
// such a one forgets the channel that led to it.
func (c *Core) Forget(name string) bool { return c.joiner.forget(name) }

// Wanted returns the channels that are joined on every connection, sorted by name.
func (c *Core) Wanted() []Channel { return c.wanted.list() }

// Channels is like [Core.Wanted], but has each channel by the server's name
// for it, and adds those that we have been forwarded to.
func (c *Core) Channels() []Channel { return c.wanted.listed() }

// FindChannel returns the name that [Core.Channels] has for a channel, if it has that channel.
func (c *Core) FindChannel(name string) (string, bool) { return c.wanted.find(name) }

// Staying reports whether we are in a channel and have not asked to leave it.
func (c *Core) Staying(name string) bool { return c.wanted.staying(name) }

// Who makes sure that the state describes every member of a channel that we
// are in. It returns zero if it does already, or if channel is nil. Otherwise
// [Done] will report the returned request, which all who ask meanwhile share.
func (c *Core) Who(channel *ircstate.Channel) RequestID { return c.channelSync.ensureWho(channel) }

// Modes makes sure that the state holds the modes of a channel that we are in,
// in the manner of [Core.Who].
func (c *Core) Modes(channel *ircstate.Channel) RequestID { return c.channelSync.ensureModes(channel) }

// Monitor has [Presence] report on nicks, until as many calls of
// [Core.Unmonitor] have named them. Where the server lacks MONITOR, or its list
// is full, they are polled by ISON once a minute.
func (c *Core) Monitor(nicks ...string) error { return c.monitor.add(nicks...) }

// Unmonitor undoes one [Core.Monitor] of each nick.
func (c *Core) Unmonitor(nicks ...string) { c.monitor.count(nicks, -1) }

// Presence returns the last news of a monitored nick, if there has been any.
func (c *Core) Presence(nick string) (Presence, bool) { return c.monitor.presence(nick) }

// NickTaken returns the nick that we want, and whether we had to register with
// another and are still trying to get it.
func (c *Core) NickTaken() (nick string, taken bool) { return c.cfg.Nick, c.nickKeeper.regaining }

// Authenticate logs in by SASL on a connection that is already registered.
// [Authenticated] reports the outcome. A login that succeeds replaces
// Config.SASL and Config.Identify.
func (c *Core) Authenticate(sasl SASL) error { return c.registration.authenticate(sasl) }

// AwaitsLogin reports whether a login by message or certificate is still to succeed on this connection.
func (c *Core) AwaitsLogin() bool { return c.identifier.awaitsLogin() }

// Policies returns the policies that are in force, one for each host. See [Config.Policies].
func (c *Core) Policies() []Policy { return c.registration.sts.inForce() }

// Secure returns where to connect in place of address: with TLS, if the server
// has asked for that or a policy demands it.
//
// A policy for any of the network's other servers demands it too. Otherwise
// whoever can block TLS to that one could steer us to a plain connection.
func (c *Core) Secure(address Address, others ...Address) Address {
	return c.registration.sts.secure(address, others...)
}

// Lag returns how long the server last took to answer, or has so far taken if that is longer.
func (c *Core) Lag() time.Duration { return c.keepalive.currentLag() }

// Quit says goodbye at once, ahead of anything queued, and sends nothing more.
// The connection ends when the server has read that, which frees our nick, or
// after a few seconds.
func (c *Core) Quit(reason string) { c.keepalive.quit(reason) }
