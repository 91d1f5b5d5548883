package engine

import (
	"errors"
	"slices"
	"strings"
	"time"

	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

const (
	// Without MONITOR, the wait between tries for our nick doubles between these.
	firstRegain = 30 * time.Second
	lastRegain  = 30 * time.Minute
)

// A nickKeeper regains our nick when we had to register with another, and remembers a nick that the user picks.
type nickKeeper struct {
	*upstream
	requests *requestQueues
	monitor  *monitor

	regainState
}

// regainState is a nickKeeper's state for one connection.
type regainState struct {
	// regaining is set while we want Config.Nick back and may ask for it.
	regaining bool
	asking    bool // our own NICK is queued or in flight
	tries     int
	retryAt   time.Time
	// chosen holds the nicks that the user has asked for and not yet been answered on.
	chosen []string
}

// start sets about getting our nick, if we had to register with another.
func (n *nickKeeper) start() {
	if n.state.IsSelf(n.cfg.Nick) {
		return
	}
	n.regaining = true
	if n.state.ISupport().Has("MONITOR") {
		n.monitor.watchOwn(n.cfg.Nick, n.regain)
	} else {
		n.scheduleRegain()
	}
}

func (n *nickKeeper) scheduleRegain() {
	n.retryAt = n.now.Add(doubled(firstRegain, lastRegain, n.tries))
}

func (n *nickKeeper) stopRegaining() {
	n.regaining, n.retryAt = false, time.Time{}
	n.monitor.watchOwn("", nil)
}

func (n *nickKeeper) tick() {
	if n.due(n.retryAt) {
		n.regain()
	}
}

func (n *nickKeeper) regain() {
	n.retryAt = time.Time{}
	if !n.regaining || n.asking {
		return
	}
	n.asking = true
	n.tries++
	r := internalRequest(wire.New("NICK", n.cfg.Nick))
	r.needed = func() bool { return n.regaining }
	r.onDone = func(err error) {
		n.asking = false
		refusal, refused := errors.AsType[*ReplyError](err)
		passing := []string{irc.ERR_NICKNAMEINUSE, irc.ERR_UNAVAILRESOURCE, wire.ErrNickTooFast}
		switch {
		case !n.regaining || n.phase != ready:
		case refused && !slices.Contains(passing, refusal.Reply.Command):
			n.stopRegaining() // a ban or a channel mode forbids it, and asking again only annoys
		default:
			n.scheduleRegain()
		}
	}
	n.requests.addBackground(r)
}

func (n *nickKeeper) onQuit(in *incoming) {
	if n.regaining && n.state.Equal(in.Nick(), n.cfg.Nick) {
		n.regain()
	}
}

func (n *nickKeeper) onNick(in *incoming) {
	nick := in.Params[0]
	if !in.Own {
		if !n.state.Equal(nick, n.cfg.Nick) {
			n.onQuit(in)
		}
		return
	}
	// Whether we regained it, chose another or were renamed by force, this nick stands.
	n.stopRegaining()
	if slices.ContainsFunc(n.chosen, func(chosen string) bool { return n.state.Equal(chosen, nick) }) && nick != n.cfg.Nick {
		n.cfg.Nick = strings.Clone(nick)
		n.emit(NickChosen{n.cfg.Nick})
	}
}

// chooseNick notes the user's own NICK for as long as it is in flight.
func (n *nickKeeper) chooseNick(r *request, nick string) {
	n.chosen = append(n.chosen, nick)
	r.onDone = func(error) {
		if i := slices.Index(n.chosen, nick); i >= 0 {
			n.chosen = slices.Delete(n.chosen, i, i+1)
		}
	}
}

// A nickSnapshot is a nickKeeper's part of a [snapshot].
type nickSnapshot struct {
	Regaining bool
	Tries     int
	RetryAt   time.Time
}

func (n *nickKeeper) snapshot() nickSnapshot {
	s := nickSnapshot{n.regaining, n.tries, n.retryAt}
	if n.asking {
		s.RetryAt = n.now
	}
	return s
}

func (n *nickKeeper) restore(s nickSnapshot) {
	if s.Regaining {
		n.start()
		n.tries, n.retryAt = max(s.Tries, 0), s.RetryAt
	}
}
