package chat

import (
	"maps"
	"slices"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

const (
	// By the specification, a notification lasts for typingFor, and two are at least typingEvery apart.
	typingFor   = 6 * time.Second
	typingEvery = 3 * time.Second
	// maxTyping bounds how many people are shown as typing in a buffer.
	maxTyping = 16
)

// Typing receives and sends a buffer's typing notifications.
type Typing struct {
	buffer *Buffer
	expiry map[string]*timer // by nick
	sentAt time.Time
}

// Nicks returns who is typing, sorted.
func (t *Typing) Nicks() []string { return slices.Sorted(maps.Keys(t.expiry)) }

// Notify tells the others that the user is typing, unless that would delay a real message. Call it for each key.
func (t *Typing) Notify() {
	b, n := t.buffer, t.buffer.Network
	if b.Name == "" || b.Name == botNick || n.Offline() != "" || time.Since(t.sentAt) < typingEvery {
		return
	}
	t.sentAt = time.Now()
	m := wire.New("TAGMSG", b.Name)
	m.SetTag("+typing", "active")
	if withCore(n.conn, (*engine.Core).Queued) == 0 {
		n.conn.submit((*engine.Core).Send, m, request{reply: discard})
	}
}

func (t *Typing) set(nick string, typing bool) {
	if expiry := t.expiry[nick]; expiry != nil {
		expiry.stop()
		delete(t.expiry, nick)
	}
	if !typing || len(t.expiry) >= maxTyping {
		return
	}
	if t.expiry == nil {
		t.expiry = map[string]*timer{}
	}
	t.expiry[nick] = new(timer)
	t.expiry[nick].reset(t.buffer.Network.client.Loop, typingFor, func() { delete(t.expiry, nick) })
}
