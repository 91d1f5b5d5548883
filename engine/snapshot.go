package engine

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/sluice/internal/flood"
	"example.com/sluice/internal/quirks"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
)

// ErrNotSettled refuses a snapshot of a connection that is not yet, or no longer, in its steady state.
var ErrNotSettled = errors.New("the connection is registering, logging in or closing")

// A snapshot is a connection as plain data. Its encoding by gob is a released format: fields may be
// added, here and in every type that it holds, but the name and meaning of each stay.
type snapshot struct {
	Address     Address
	Server      Server
	Family      string
	ReadySince  time.Time
	LastHeard   time.Time
	Pinged      bool
	Pongs       string
	Offered     map[string]string
	Enabled     map[string]bool
	CapRequests int
	STSDuration time.Duration
	Failures    int // connections since the last stable one

	State    ircstate.Snapshot
	Profiles metadata.Snapshot
	Queries  map[string]queriesSnapshot // by channel

	Login    loginSnapshot
	Nick     nickSnapshot
	Monitor  monitorSnapshot
	Pace     paceSnapshot
	Commands commandsSnapshot
	Joins    joinsSnapshot
}

var pongNames = []string{pongsUntested: "untested", pongsOverdue: "overdue", pongsIgnored: "ignored", pongsAnswered: "answered"}

// named returns the constant that has a name in a snapshot, or else the first.
func named[T ~uint8](names []string, name string) T { return T(max(slices.Index(names, name), 0)) }

// Settled reports whether [Core.Snapshot] would succeed: registration, the login and the on-connect lines are over.
func (c *Core) Settled() bool {
	sasl := c.registration.sasl
	return c.phase == ready && c.err == nil && c.quitBy.IsZero() && c.joiner.allowed && !sasl.running() && sasl.asked == nil &&
		c.requests.setup.head() == nil && !c.tracker.window().busy[setupClass]
}

// Snapshot describes the present connection, so that a Core in another process, of this release or a
// later one, can go on with it by [Core.Resume]. Call it after [Core.Flush]. It changes nothing.
//
// The user's commands keep their ids, whether they are queued or unanswered. Queries that
// wait in the background, and what callers have asked of [Core.Monitor] and [Profiles], are left out.
// A snapshot may hold passwords that the user has typed, so never store one.
func (c *Core) Snapshot() ([]byte, error) {
	if !c.Settled() {
		return nil, ErrNotSettled
	}
	reg := c.registration
	s := snapshot{
		Address: reg.sts.address, Server: c.server, Family: c.family.Name, ReadySince: c.phaseSince, LastHeard: c.lastHeard,
		Pinged: c.keepalive.pinged, Pongs: pongNames[c.pongs], Offered: c.caps.offered, Enabled: c.caps.enabled,
		CapRequests: reg.capRequests, STSDuration: reg.sts.duration, Failures: c.backoff.failures,
		State: c.state.Snapshot(), Profiles: c.cache.Snapshot(), Queries: c.channelSync.snapshot(c.tracker.pending),
		Login: c.snapshotLogin(), Nick: c.nickKeeper.snapshot(), Monitor: c.monitor.snapshot(),
		Pace: c.snapshotPace(), Commands: c.snapshotCommands(), Joins: c.joiner.snapshot(c.tracker.pending),
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(&s)
	return encoded.Bytes(), err
}

// Resume takes the place of [Core.Connected] for the connection that a snapshot describes. The Core must be
// new, and have the settings and wanted channels of the one that made it. No [Ready] or [Synced] is
// reported for what is known already. After an error, the Core is as it was.
func (c *Core) Resume(now time.Time, encoded []byte) error {
	var s snapshot
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&s); err != nil {
		return fmt.Errorf("cannot read the snapshot: %w", err)
	}
	if err := s.Commands.validate(); err != nil {
		return err
	}
	if err := c.state.Restore(s.State); err != nil {
		return err
	}
	c.now, c.phase, c.phaseSince, c.lastHeard, c.server = now, ready, s.ReadySince, s.LastHeard, s.Server
	c.family = cmp.Or(quirks.Named(s.Family), quirks.Detect(s.Server.Name, s.Server.Version))
	c.keepalive.pinged, c.pongs = s.Pinged, named[pongRecord](pongNames, s.Pongs)
	maps.Copy(c.caps.offered, s.Offered)
	maps.Copy(c.caps.enabled, s.Enabled)
	c.state.MultiPrefix, c.state.AccountTag = c.HasCap("multi-prefix"), c.HasCap("account-tag")
	c.registration.registrationState = registrationState{capsListed: true, capsEnded: true, capRequests: s.CapRequests}
	c.registration.sts.stsState = stsState{s.Address, s.STSDuration}
	c.backoff.failures = max(s.Failures, 0)
	c.cache.Restore(s.Profiles)
	c.restoreLogin(s.Login)
	c.restorePace(s.Pace)
	c.restoreCommands(s.Commands)
	c.joiner.restore(s.Joins, c.tracker.pending)

	// These ask again for whatever the last Core was still finding out.
	c.channelSync.restore(s.Queries)
	c.nickKeeper.restore(s.Nick)
	c.monitor.restore(s.Monitor)
	if c.dialect() != metadata.None && len(c.cache.Profile(c.state.Self())) == 0 {
		c.profileSync.restoreOwnProfile()
	}
	return nil
}

type loginSnapshot struct {
	SASLTried, SASLDone, SASLReported bool
	LoggedIn, Heard, Judged, Refused  bool
	Deadline, SentAt, RetryAt         time.Time
	Retries                           int
	// Secrets holds the texts whose echoes are to be hidden.
	Secrets map[string]bool
}

func (c *Core) snapshotLogin() loginSnapshot {
	sasl, id := c.registration.sasl, c.identifier
	return loginSnapshot{
		SASLTried: sasl.tried, SASLDone: sasl.done, SASLReported: sasl.reported,
		LoggedIn: id.loggedIn, Heard: id.heard, Judged: id.judged, Refused: id.refused,
		Deadline: id.deadline, SentAt: id.sentAt, RetryAt: id.retryAt, Retries: id.retries, Secrets: c.startup.secrets,
	}
}

func (c *Core) restoreLogin(s loginSnapshot) {
	c.registration.sasl.login = login{tried: s.SASLTried, done: s.SASLDone, reported: s.SASLReported}
	c.identifier.identification = identification{
		loggedIn: s.LoggedIn, heard: s.Heard, judged: s.Judged, refused: s.Refused, deadline: s.Deadline, sentAt: s.SentAt, retries: s.Retries,
	}
	if c.cfg.Identify != nil {
		c.identifier.retryAt = s.RetryAt
	}
	c.startup.begun = true
	maps.Copy(c.startup.secrets, s.Secrets)
}

type paceSnapshot struct {
	Flood   flood.Snapshot
	Backlog *flood.BacklogSnapshot
	// Floods counts the times that a server has dropped us for flooding.
	Floods, Probes            int
	JoinSingly, Unthrottled   bool
	FirstAssumed, NewTargetAt time.Time
	LastTarget                string

	Pause                                    time.Duration
	PauseUntil, LastBackgroundAt, NextLookup time.Time
	LastForeground, LastBackground           string
}

func (c *Core) snapshotPace() paceSnapshot {
	p, t := c.pacer, c.scheduler.turns
	s := paceSnapshot{
		Flood: p.model.Snapshot(), Floods: p.floods, Probes: p.probes, JoinSingly: p.joinSingly, Unthrottled: p.unthrottled,
		FirstAssumed: p.firstAssumed, NewTargetAt: p.newTargetAt, LastTarget: p.lastTarget,
		Pause: t.pause, PauseUntil: t.pauseUntil, LastBackgroundAt: t.lastBackgroundAt, NextLookup: c.profileSync.nextLookup,
		LastForeground: classNames[t.lastForeground], LastBackground: classNames[t.lastBackground],
	}
	if p.backlog != nil {
		s.Backlog = p.backlog.Snapshot()
	}
	return s
}

func (c *Core) restorePace(s paceSnapshot) {
	p := c.pacer
	p.floods, p.joinSingly = max(s.Floods, 0), s.JoinSingly
	p.chooseModel()
	if s.Unthrottled {
		p.foundUnthrottled()
	}
	p.model.Restore(s.Flood)
	p.probes, p.firstAssumed, p.newTargetAt, p.lastTarget, p.backlog = s.Probes, s.FirstAssumed, s.NewTargetAt, s.LastTarget, nil
	if s.Backlog != nil {
		p.backlog = quirks.SlowestBacklog()
		p.backlog.Restore(s.Backlog)
	}
	c.profileSync.nextLookup = s.NextLookup
	c.scheduler.turns = turns{
		pause: s.Pause, pauseUntil: s.PauseUntil, lastBackgroundAt: s.LastBackgroundAt,
		lastForeground: named[class](classNames, s.LastForeground), lastBackground: named[class](classNames, s.LastBackground),
	}
}
