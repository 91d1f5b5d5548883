package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A phase is how far a connection has come.
type phase uint8

const (
	offline     phase = iota
	registering       // until 001
	welcomed          // until the end of the MOTD
	ready
)

// An upstream is what every part of a [Core] shares: the time, the settings,
// what is known of the server, and the events that wait to be reported.
type upstream struct {
	now       time.Time
	cfg       Config
	state     *ircstate.Tracker
	events    []Event
	lastLabel uint64
	pongs     pongRecord

	connection
}

// A connection is what is known of the present connection, and is forgotten when it ends.
type connection struct {
	phase      phase
	phaseSince time.Time // when registration began, or else when it ended
	lastHeard  time.Time
	quitBy     time.Time // set once we have sent QUIT
	err        error     // why the connection must close
	server     Server
	family     *quirks.Family
	caps       capabilities
}

func newUpstream(cfg Config) *upstream {
	return &upstream{cfg: cfg, state: ircstate.New(), connection: newConnection()}
}

func newConnection() connection {
	return connection{family: quirks.Unknown, caps: capabilities{offered: map[string]string{}, enabled: map[string]bool{}}}
}

// dialect returns the metadata dialect that the connection speaks.
func (u *upstream) dialect() metadata.Dialect {
	if u.phase != ready {
		return metadata.None
	}
	return metadata.Best(u.HasCap)
}

// due reports whether a deadline is set and has come.
func (u *upstream) due(deadline time.Time) bool {
	return !deadline.IsZero() && !u.now.Before(deadline)
}

// State returns what the server has told us.
func (u *upstream) State() *ircstate.State { return u.state.State }

// Now returns the last time that the Core was told.
func (u *upstream) Now() time.Time { return u.now }

// Ready reports whether registration is complete.
func (u *upstream) Ready() bool { return u.phase == ready }

// Err returns why the connection must be closed, or nil while it may go on.
// The driver sends the last output, closes it and calls [Core.Disconnected].
func (u *upstream) Err() error { return u.err }

func (u *upstream) emit(e Event) { u.events = append(u.events, e) }

// fail asks the driver to close the connection. The first reason stands.
func (u *upstream) fail(err error) {
	if u.err == nil {
		u.err = err
	}
}

func (u *upstream) newLabel() string {
	u.lastLabel++
	return strconv.FormatUint(u.lastLabel, 10)
}

// Nick returns our nick, or the one that we want while the server has given us none.
func (u *upstream) Nick() string {
	return cmp.Or(u.state.Self().Name(), u.cfg.Nick)
}

// Server returns what the server we are connected to has said of itself.
func (u *upstream) Server() Server { return u.server }

// orderKeys returns the names within which m keeps its order: its targets, or else its command.
func (u *upstream) orderKeys(m *ircmsg.Message) []string {
	if m.Command == "AWAY" || len(m.Params) == 0 {
		return []string{m.Command}
	}
	keys := strings.Split(m.Params[0], ",")
	for i, key := range keys {
		_, keys[i] = u.state.ISupport().SplitStatus(key)
	}
	return keys
}

func (u *upstream) namesAny(m *ircmsg.Message, keys []string) bool {
	if len(keys) == 0 {
		return false
	}
	return slices.Contains(keys, wire.Param(m, 0)) || slices.ContainsFunc(u.orderKeys(m), func(name string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return u.state.Equal(key, name) })
	})
}

// targetOf returns the first channel or nick that m names, without a STATUSMSG prefix.
func (u *upstream) targetOf(m *ircmsg.Message) string {
	target, _, _ := strings.Cut(wire.Param(m, 0), ",")
	_, target = u.state.ISupport().SplitStatus(target)
	return target
}

// mayIgnorePing reports whether nothing shows that the server answers PING.
func (u *upstream) mayIgnorePing() bool {
	return u.pongs != pongsAnswered && u.family == quirks.Unknown && !u.labelled()
}

// HasCap reports whether a capability is enabled.
func (u *upstream) HasCap(name string) bool { return u.caps.enabled[name] }

func (u *upstream) offers(name string) bool {
	_, ok := u.caps.offered[name]
	return ok
}

// capOption returns one key=value of a capability's comma-separated value.
func (u *upstream) capOption(name, key string) string {
	for option := range strings.SplitSeq(u.caps.offered[name], ",") {
		if k, value, _ := strings.Cut(option, "="); k == key {
			return value
		}
	}
	return ""
}

// labelled reports whether replies will carry the labels of our commands.
func (u *upstream) labelled() bool { return u.HasCap("labeled-response") && u.HasCap("batch") }

// answersEveryLine reports whether even a message gets a reply.
func (u *upstream) answersEveryLine() bool { return u.HasCap("echo-message") || u.labelled() }

// capabilities holds what the server offers, with their values, and what is enabled.
type capabilities struct {
	offered map[string]string
	enabled map[string]bool
}
