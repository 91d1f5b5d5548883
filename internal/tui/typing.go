package tui

import (
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

const (
	// The specification lets a notification stand for typingFor, and wants typingEvery between two.
	typingFor   = 6 * time.Second
	typingEvery = 3 * time.Second
	// maxTyping bounds how many are shown as typing in a buffer.
	maxTyping = 16
)

func (u *ui) sendTyping() {
	b, n := u.current, u.current.network
	if b.name == "" || b.name == botNick || n.trouble() != "" || strings.HasPrefix(u.editor.String(), "/") || time.Since(u.typedAt) < typingEvery {
		return
	}
	u.typedAt = time.Now()
	m := wire.New("TAGMSG", b.name)
	m.SetTag("+typing", "active")
	if ask(n, (*engine.Core).Queued) == 0 {
		n.submit((*engine.Core).Send, m, request{take: func(*engine.Message) bool { return true }})
	}
}

func (b *buffer) setTyping(nick string, typing bool) {
	if t := b.typing[nick]; t != nil {
		t.stop()
		delete(b.typing, nick)
	}
	if !typing || len(b.typing) >= maxTyping {
		return
	}
	if b.typing == nil {
		b.typing = map[string]*timer{}
	}
	b.typing[nick] = new(timer)
	b.network.reset(b.typing[nick], typingFor, func() {
		delete(b.typing, nick)
		b.network.dirty = true
	})
}
