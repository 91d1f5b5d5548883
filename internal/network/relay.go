package network

import (
	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// relay routes a message from the upstream. A reply goes only to the receiver
// that asked; what happens on the network is committed, and so goes to all.
func (n Locked) relay(m *engine.Message) {
	request := n.Requests.first(m.Request)
	sender, fromOutbox := n.Queue.outbox.Sender(m.Request)
	if m.Request != 0 && request == nil && (!fromOutbox || !m.Own) {
		return // it answers a request of the bouncer's own
	}
	if m.Parts != nil {
		for part := range partsOf(m) {
			n.relay(part)
		}
		return
	}
	record := recordOf(m)
	if !m.Historical {
		tagAccount(n, m, &record)
	}
	switch {
	case request != nil && request.isPrivate(n, m):
		request.Handler.Reply(n, m, record)
	case n.Core.State().Self().Name() == "":
		// What precedes the welcome is the same on every connection.
	case n.replays.isOld(n, m, &record):
		n.replays.add(n, m)
	case isForOneClient(m):
		if request != nil {
			request.Handler.Reply(n, m, record)
		}
		answerCTCP(n, m, &record)
	default:
		if request != nil && request.IsEcho(m) {
			record.Sent, record.Origin = true, request.Origin
		} else if fromOutbox {
			record.Sent, record.Origin = true, sender
		}
		n.relayLive(m, &record, request)
	}
	if m.Command == "NICK" && m.Own && !m.Historical {
		n.Notify(NickChanged{Relayed: true})
		if n.Core.Ready() {
			n.health.checkNick(n)
		}
	}
}

// relayLive commits a message that is news, and then acts on it.
func (n Locked) relayLive(m *engine.Message, r *storage.Record, request *Request) {
	if !n.Core.Ready() && m.Command != "NICK" {
		n.Notify(NickChanged{})
	}
	buffers := buffersOf(n, m, r)
	if len(buffers) == 0 {
		r.Detached = m.Buffer != "" && n.Preferences.Has(m.Buffer, storage.Detached)
	} else {
		r.Detached = n.Preferences.allDetached(buffers) && (!m.Own || m.Command != "NICK")
	}
	decision, fresh := n.commit(r, origin{buffers: buffers, live: m, request: request})
	if !fresh {
		return
	}
	switch {
	case m.Command == "JOIN" && m.Own && len(buffers) > 0:
		n.replays.noteJoin(n, buffers[0], m, r)
	case r.Kind == storage.Redaction:
		n.redactions.follow(n, buffers[0], r)
	case m.Command == "CHGHOST":
		n.Notify(HostChanged{m.Nick(), m.Source})
	default:
		noteAttention(n, m, r, decision)
	}
}
