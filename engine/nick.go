package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

const (
	maxNickAttempts = 12
	// shortNick is the length that every server accepts.
	shortNick = 9

	// Without MONITOR, the wait between tries for our nick doubles between these.
	firstRegain = 30 * time.Second
	lastRegain  = 30 * time.Minute
)

// ErrNick is wrapped by the reason for closing a connection on which no nick was accepted.
var ErrNick = errors.New("the server accepts none of our nicks")

type nickState struct {
	attempts int // refused during registration
	// regaining is set while we want Config.Nick back and may ask for it.
	regaining bool
	monitored string // that nick, while MONITOR is to tell us when it is free
	asking    bool   // our own NICK is queued or in flight
	tries     int
	retryAt   time.Time
	// chosen holds the nicks that the user has asked for and not yet been answered on.
	chosen []string
}

// Nick returns our nick, or the one that we want while the server has given us none.
func (c *Core) Nick() string {
	return cmp.Or(c.state.Self().Name(), c.cfg.Nick)
}

// NickTaken returns the nick that we want, and whether we had to register with
// another and are still trying to get it.
func (c *Core) NickTaken() (nick string, taken bool) { return c.cfg.Nick, c.nick.regaining }

func (c *Core) onNickRefused(in *incoming) {
	if c.phase != registering {
		return
	}
	c.nick.attempts++
	n := c.nick.attempts
	// A nick that is too long is "erroneous" on ngIRCd, and others cut it
	// silently, so later attempts are short.
	base, suffix := c.cfg.Nick, strings.Repeat("_", n)
	if n > 2 || in.Command == irc.ERR_ERRONEUSNICKNAME {
		suffix = strconv.Itoa(c.cfg.Rand.IntN(900) + 100)
		base = ircmsg.TruncateUTF8Safe(base, shortNick-len(suffix))
	}
	if n > maxNickAttempts {
		c.fail(fmt.Errorf("%w: %s", ErrNick, in.Text()))
		return
	}
	c.write(wire.New("NICK", base+suffix))
}

// startRegaining sets about getting our nick, if we had to register with another.
func (c *Core) startRegaining() {
	if c.nick.attempts == 0 || c.state.IsSelf(c.cfg.Nick) {
		return
	}
	c.nick.regaining = true
	if c.state.ISupport().Has("MONITOR") {
		c.nick.monitored = c.cfg.Nick
	} else {
		c.scheduleRegain()
	}
}

func (c *Core) scheduleRegain() {
	c.nick.retryAt = c.now.Add(doubled(firstRegain, lastRegain, c.nick.tries))
}

func (c *Core) stopRegaining() {
	c.nick.regaining, c.nick.monitored, c.nick.retryAt = false, "", time.Time{}
	c.syncMonitor()
}

func (c *Core) tickNick() {
	if c.due(c.nick.retryAt) {
		c.regain()
	}
}

func (c *Core) regain() {
	c.nick.retryAt = time.Time{}
	if !c.nick.regaining || c.nick.asking {
		return
	}
	c.nick.asking = true
	c.nick.tries++
	r := c.ownRequest(wire.New("NICK", c.cfg.Nick))
	r.needed = func() bool { return c.nick.regaining }
	r.onDone = func(err error) {
		c.nick.asking = false
		refusal, refused := errors.AsType[*ReplyError](err)
		passing := []string{irc.ERR_NICKNAMEINUSE, irc.ERR_UNAVAILRESOURCE, wire.ErrNickTooFast}
		switch {
		case !c.nick.regaining || c.phase != ready:
		case refused && !slices.Contains(passing, refusal.Reply.Command):
			c.stopRegaining() // a ban or a channel mode forbids it, and asking again only annoys
		default:
			c.scheduleRegain()
		}
	}
	c.addChore(r)
}

func (c *Core) onQuit(in *incoming) {
	if c.nick.regaining && c.state.Equal(in.Nick(), c.cfg.Nick) {
		c.regain()
	}
}

func (c *Core) onNick(in *incoming) {
	nick := in.Params[0]
	if !in.Own {
		if !c.state.Equal(nick, c.cfg.Nick) {
			c.onQuit(in)
		}
		return
	}
	// Whether we regained it, chose another or were renamed by force, this nick stands.
	c.stopRegaining()
	if slices.ContainsFunc(c.nick.chosen, func(chosen string) bool { return c.state.Equal(chosen, nick) }) && nick != c.cfg.Nick {
		c.cfg.Nick = strings.Clone(nick)
		c.emit(NickChosen{c.cfg.Nick})
	}
}

// chooseNick notes the user's own NICK for as long as it is in flight.
func (c *Core) chooseNick(r *request, nick string) {
	c.nick.chosen = append(c.nick.chosen, nick)
	r.onDone = func(error) {
		if i := slices.Index(c.nick.chosen, nick); i >= 0 {
			c.nick.chosen = slices.Delete(c.nick.chosen, i, i+1)
		}
	}
}
