package network

import (
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A Request is a receiver's command that waits for the upstream.
type Request struct {
	From    Receiver
	Handler ReplyHandler
	Command ircmsg.Message
	// Origin is the position name of From, which is stored with the messages that it sends.
	Origin string
	// Background requests wait behind what the user types.
	Background bool
	// Exclusive is set if no reply may reach another receiver, or history.
	Exclusive bool
	// InPaste is set by Submit on messages of which a receiver has several in a row unanswered.
	InPaste bool
	// id is set if the engine sends Command, and not a query of its own.
	id engine.RequestID
}

// A ReplyHandler is told what becomes of a [Request], with the lock held.
type ReplyHandler interface {
	// Reply takes one reply, as the server sent it and as a record.
	Reply(Locked, *engine.Message, storage.Record)
	// Deferred says that the server has asked for a wait before the command is sent again.
	Deferred(wait time.Duration)
	// Done is called last, once.
	Done(Locked, error)
}

// isPrivate reports whether a reply is only for the receiver that asked, and not news of the network.
func (r *Request) isPrivate(n Locked, m *engine.Message) bool {
	switch {
	case r.Exclusive:
		return true
	case m.Historical:
		return r.Command.Command != "JOIN" // some servers replay a channel to whoever joins
	case r.IsEcho(m):
		return n.Core.State().IsSelf(m.Buffer) // a message to ourselves is also delivered
	default:
		fromServer := m.Command == "NOTICE" && m.Buffer == ""
		return fromServer || PushesMetadata(m.Command) || wire.IsReply(&m.Message)
	}
}

// IsEcho reports whether m is the server's copy of the message that r sends.
func (r *Request) IsEcho(m *engine.Message) bool {
	return m.Own && wire.IsChat(m.Command) && m.Command == r.Command.Command
}

// PushesMetadata reports whether a command is one with which a server volunteers profiles.
func PushesMetadata(command string) bool {
	return slices.Contains([]string{"METADATA", irc.RPL_KEYVALUE, wire.RplKeyNotSet, wire.RplMetadataSyncLater}, command)
}

// IsTypingNotification reports whether m is a typing notification, which is not worth sending late or reporting as failed.
func IsTypingNotification(m *ircmsg.Message) bool {
	return m.Command == "TAGMSG" && m.HasTag("+typing")
}

// Requests matches the engine's replies to the receivers that wait for them.
type Requests struct {
	// byID has several for one id when they ask the same thing.
	byID      map[engine.RequestID][]*Request
	lastAsker metadata.Asker
	// pasteAnnounced is set once the user has been told that the present paste is queueing.
	pasteAnnounced bool
}

func (rs *Requests) first(id engine.RequestID) *Request {
	if waiting := rs.byID[id]; len(waiting) > 0 {
		return waiting[0]
	}
	return nil
}

func (rs *Requests) finish(n Locked, e engine.Done) {
	waiting := rs.byID[e.Request]
	delete(rs.byID, e.Request)
	for _, r := range waiting {
		r.Handler.Done(n, e.Err)
	}
}

func (rs *Requests) deferred(e engine.Deferred) {
	for _, r := range rs.byID[e.Request] {
		r.Handler.Deferred(e.Wait)
	}
}

// queriesOf returns the background requests for which only one receiver waits.
func (rs *Requests) queriesOf(from Receiver) (ids []engine.RequestID) {
	for id, waiting := range rs.byID {
		if len(waiting) == 1 && waiting[0].From == from && waiting[0].Background {
			ids = append(ids, id)
		}
	}
	return ids
}

// Submit sends a command upstream. A message is also stored until the server has
// answered. If Submit returns an error, the handler is not called.
func (rs *Requests) Submit(n Locked, r *Request) error {
	m, send := &r.Command, n.Core.Send
	if r.Background {
		send = n.Core.SendBackground
	}
	// Clients set their user modes as soon as they connect, so those may wait for the network.
	ownModes := m.Command == "MODE" && len(m.Params) > 1 && n.Core.State().Equal(m.Params[0], n.Core.Nick())
	if !n.Core.Ready() && !ownModes {
		return engine.ErrNotSent
	}
	id, err := send(*m)
	if err != nil {
		return err
	}
	r.id = id
	rs.Await(id, r)
	if wire.IsChat(m.Command) && !IsTypingNotification(m) {
		if last := rs.first(id - 1); last != nil && last.From == r.From && wire.IsChat(last.Command.Command) {
			r.InPaste, last.InPaste = true, true
		}
		n.Queue.outbox.Track(outboxOwner(n.withCore()), id, r.Origin, m)
	}
	return nil
}

// Await has r wait for a request that the engine already has.
func (rs *Requests) Await(id engine.RequestID, r *Request) {
	if rs.byID == nil {
		rs.byID = map[engine.RequestID][]*Request{}
	}
	rs.byID[id] = append(rs.byID[id], r)
}

// TakesReplies reports whether id is an exclusive request of a receiver.
func (rs *Requests) TakesReplies(from Receiver, id engine.RequestID) bool {
	r := rs.first(id)
	return r != nil && r.From == from && r.Exclusive
}

// NewAsker returns an unused name under which to ask the engine for profiles.
func (rs *Requests) NewAsker() metadata.Asker {
	rs.lastAsker++
	return rs.lastAsker
}

// LongPasteBegan reports true once for each paste that makes the send queue long. Call it after each message.
func (rs *Requests) LongPasteBegan(n Locked) bool {
	const long = 30
	queued, announced := n.Core.Queued(), rs.pasteAnnounced
	rs.pasteAnnounced = queued >= long || announced && queued > 1
	return queued >= long && !announced
}
