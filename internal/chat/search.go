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
	search(n, attrs, done)
	return nil
}

func search(n *Network, attrs string, done func([]Result, error)) {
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
}

// Open opens the result's buffer, and calls show with a buffer that has the lines around the result.
// If those must be fetched, that is a separate, unlisted buffer, since they would leave a gap in the
// real one. show is then called twice: at once with no line, and again when the line is there.
func (r Result) Open(show func(context *Buffer, l *Line)) {
	listed := r.network.Buffer(r.Buffer)
	r.network.client.Open(listed)
	if listed.Lines.Index(r.Line) >= 0 {
		show(listed, r.Line)
		return
	}
	b := newBuffer(r.network, listed.Name, listed.IsChannel)
	b.Unread.seen = time.Now().Add(24 * time.Hour) // so that nothing in it counts as unread
	show(b, nil)
	b.History.fetchAround(r.at, func() {
		show(b, cmp.Or(b.Lines.ByID(r.Line.ID), b.Lines.At(max(b.Lines.after(r.Line.Time)-1, 0))))
	})
}
