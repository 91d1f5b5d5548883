package network

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/outbox"
	"example.com/sluice/internal/network/presence"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A snapshot is what a connected network knows that the store does not. Its encoding by gob is a
// released format: fields may be added, here and in every type that it holds, but the name and meaning of each stay.
type snapshot struct {
	Engine []byte
	// URL and Unread are those of the [engine.Connection].
	URL    string
	Unread []byte

	Requests map[engine.RequestID]requestSnapshot
	Said     map[engine.RequestID]outcomeSnapshot
	Outbox   outbox.Snapshot
	Away     presence.Snapshot
	// Secrets holds the words that are masked if a service quotes them.
	Secrets []string
	// Joins has our latest JOIN to each channel, by its folded name.
	Joins map[string]joinSnapshot

	ClockOffset   storage.Millis
	ClockMeasured bool

	ConnectedAt             time.Time
	Connections, ShortLives int
	NotLoggedIn             bool
}

type requestSnapshot struct {
	Origin, Command string
	Params          []string
	Typing          bool
}

type joinSnapshot struct {
	Claimed, Stored storage.Millis
	ReplayUntil     time.Time
	ReplayAfter     storage.Seq
}

func (s *snapshot) encode() ([]byte, error) {
	encoded := bytes.NewBuffer(make([]byte, 0, len(s.Engine)+4<<10))
	err := gob.NewEncoder(encoded).Encode(s)
	return encoded.Bytes(), err
}

func decodeSnapshot(encoded []byte) (*snapshot, error) {
	s := new(snapshot)
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(s); err != nil {
		return nil, fmt.Errorf("cannot read a network's state: %w", err)
	}
	return s, nil
}

func takeSnapshot(n Locked) (s *snapshot, err error) {
	h := &n.health
	s = &snapshot{
		Requests: map[engine.RequestID]requestSnapshot{}, Outbox: n.Queue.outbox.Snapshot(), Away: n.presence.Snapshot(), Joins: map[string]joinSnapshot{},
		Said: n.said.snapshot(), Secrets: knownSecrets(n),
		ClockOffset: n.timeline.offset, ClockMeasured: n.timeline.measured,
		ConnectedAt: h.connectedAt, Connections: h.connections, ShortLives: h.shortLives, NotLoggedIn: h.notLoggedIn,
	}
	for id := range n.Requests.byID {
		// The replies to the others were for one device alone.
		if r := n.Requests.first(id); r.id != 0 && !r.Background && !r.Exclusive {
			s.Requests[id] = requestSnapshot{r.Origin, r.Command.Command, r.Command.Params, IsTypingNotification(&r.Command)}
		}
	}
	for key, join := range n.replays.joins {
		s.Joins[key] = joinSnapshot{join.claimed, join.stored, join.replayUntil, join.replay.Through}
	}
	s.Engine, err = n.Core.Snapshot()
	return s, err
}

// restore takes the place of [Locked.connected], and of [Locked.synced] for each channel, on a resumed connection.
func (s *snapshot) restore(n Locked) {
	n.said.restore(s.Said)
	n.recorder.masker.Remember(s.Secrets...)
	for id, r := range s.Requests {
		command := wire.New(r.Command, r.Params...)
		var handler ReplyHandler = orphan{command, r.Typing}
		if c := n.said[id]; c != nil {
			handler = c
		}
		n.Requests.Await(id, &Request{Handler: handler, Command: command, Origin: r.Origin, id: id})
	}
	n.timeline = timeline{offset: s.ClockOffset, measured: s.ClockMeasured}
	n.replays.joins = map[string]*ownJoin{}
	for key, join := range s.Joins {
		n.replays.joins[key] = &ownJoin{join.Claimed, join.Stored, join.ReplayUntil, &storage.Replay{Through: join.ReplayAfter}}
		if !join.ReplayUntil.IsZero() {
			n.replays.open++
		}
	}
	n.health = health{connectedAt: s.ConnectedAt, connections: s.Connections, shortLives: s.ShortLives, notLoggedIn: s.NotLoggedIn}
	n.health.awaitStable(n)
	n.Features.update(n)
	n.Queue.outbox.Resume(outboxOwner(n.withCore()), s.Outbox)
	n.useConnection()
	n.presence.Resume(presenceOwner(n.withCore()), s.Away)
	for _, channel := range n.Core.State().Channels() {
		if !channel.Synced() {
			continue
		}
		n.Channels.quiet.start(n, channel.Name())
		if n.backfill.HasGap(channel.Name()) {
			n.backfill.Joined(backfillOwner(n.withCore()), channel.Name(), n.replays.joinedAt(n.Core.State().Fold(channel.Name())))
		}
	}
}

// An orphan is the [ReplyHandler] of a command whose device was attached to an earlier process.
type orphan struct {
	command ircmsg.Message
	typing  bool
}

func (orphan) Reply(Locked, *engine.Message, storage.Record) {}
func (orphan) Deferred(time.Duration)                        {}

func (o orphan) Done(n Locked, err error) {
	if err != nil && !errors.Is(err, engine.ErrCancelled) && wire.IsChat(o.command.Command) && !o.typing {
		n.Queue.ReportUndelivered(n, &o.command, n.Core.Now(), err)
	}
}
