package chat

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

// A Result is a message that a search has found.
type Result struct {
	// Buffer names the channel or conversation that has the Line.
	Buffer string
	Line   *Line

	network *Network
	at      wire.Reference
}

// Search looks for text in the history of b's network, or through soju, of b alone. The newest result comes first.
func Search(b *Buffer, text string, done func([]Result, error)) error {
	n, attrs := b.Network, "text="+ircmsg.EscapeTagValue(text)
	switch {
	case !n.conn.hasCap(searchCap):
		return errors.New("this server cannot search; a bouncer such as Sluice can")
	case n.viaSluice:
	case b.Name == "":
		return errors.New("open the channel or conversation to search")
	default:
		attrs += ";in=" + ircmsg.EscapeTagValue(b.Name)
	}
	n.conn.query(wire.New("SEARCH", attrs), func(replies []engine.Message, err error) {
		var results []Result
		for _, m := range slices.Backward(replies) {
			if l := newLine(n, &m); l != nil && l.IsMessage() {
				name := wire.Param(&m.Message, 0)
				if n.buffers.mapping.Equal(name, n.Nick) {
					name = l.Nick
				}
				results = append(results, Result{name, l, n, referenceTo(&m)})
			}
		}
		done(results, err)
	})
	return nil
}

// Open opens the result's buffer, and returns a separate, unlisted one for the
// history around the result, which would leave a gap in the real one. loaded is
// called with the result's line once the context has it.
func (r Result) Open(loaded func(*Line)) (context *Buffer) {
	listed := r.network.Buffer(r.Buffer)
	r.network.client.Open(listed)
	b := newBuffer(r.network, listed.Name, listed.IsChannel)
	b.Unread.seen = time.Now().Add(24 * time.Hour) // so that nothing in it counts as unread
	b.History.fetchAround(r.at, func() {
		loaded(cmp.Or(b.Lines.ByID(r.Line.ID), b.Lines.At(max(b.Lines.after(r.Line.Time)-1, 0))))
	})
	return b
}
