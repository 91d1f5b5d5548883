package bouncer

import (
	"slices"

	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
)

// reattachContext is how many of a detached channel's messages are played when it returns.
const reattachContext = 100

// detachChannel stays in a channel and keeps its history, and shows it to no device.
func (n *network) detachChannel(name string) error {
	name, err := n.wantedChannel(name)
	if err == nil && n.prefer(name, storage.Detached, true) {
		n.hideChannel(name, "Detached; a mention or /join brings it back")
		n.notePart(name)
	}
	return err
}

// allDetached reports whether a message concerns only channels that no device shows.
func (n *network) allDetached(buffers []string) bool {
	return !slices.ContainsFunc(buffers, func(name string) bool { return !n.prefers(name, storage.Detached) })
}

// reattach shows a detached channel again, with its latest messages. It stays
// detached while those are read, so that none arrives out of order.
func (n *network) reattach(name string) {
	b := n.history.Buffer(name)
	switch {
	case !n.prefers(name, storage.Detached):
	case b == nil || len(n.devices) == 0:
		n.showAgain(name, nil)
	case !n.reattaching[b]:
		if n.reattaching == nil {
			n.reattaching = map[*storage.Buffer]bool{}
		}
		n.reattaching[b] = true
		since := n.preferences[ircstate.ASCII.Fold(name)].DetachedAt
		n.assign(&n.sifter, func() { n.readBack(name, b, since) })
	}
}

func (n *network) readBack(name string, b *storage.Buffer, since storage.Seq) {
	const tries = 5
	for try, done := 1, false; !done; try++ {
		last := b.Last()
		records, err := b.Read(storage.Query{Arrived: storage.Span{After: since, Through: last}, Kinds: storage.Messages, Newest: true, Limit: reattachContext})
		if err != nil {
			n.log.Error("cannot read history", "err", err)
		}
		n.do(func() {
			done = b.Last() == last || try == tries
			if done {
				delete(n.reattaching, b)
				n.showAgain(name, records)
			}
		})
	}
}

func (n *network) showAgain(name string, records []storage.Record) {
	if !n.prefer(name, storage.Detached, false) {
		return
	}
	for _, d := range n.devices {
		d.showChannel(name)
		for i := range records {
			// A device with chathistory fetches the rest by itself.
			if !d.hasSent(&records[i]) && (!d.caps.has(capChathistory) || n.core.State().Mentions(records[i].Text())) {
				d.unasked().sendRecord(&records[i])
			}
		}
	}
}

// DetachChannel hides a channel from the user's devices until it is joined again or they are mentioned in it.
func (b *Bouncer) DetachChannel(user, name, channel string) error {
	return b.inNetwork(user, name, func(n *network) error { return n.detachChannel(channel) })
}
