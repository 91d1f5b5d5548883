package network

import (
	"cmp"
	"slices"

	"example.com/sluice/internal/rules"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// followPage is how many sequence numbers [Network.ReadOn] covers at a time.
const followPage = 512

// An Arrival is a record of history, with what the user's rules make of it.
type Arrival struct {
	storage.Record
	rules.Decision
	Buffer string
	// Own is set if the user sent it, and Private if it is someone else's PRIVMSG to the user.
	Own, Private bool
}

// ReadOn returns the next records that have arrived after a position, in order, and the position
// after them. That is the same position if there are none yet. With a buffer, it returns only that one's.
func (nw *Network) ReadOn(after storage.Seq, buffer string) (arrivals []Arrival, through storage.Seq, err error) {
	span, err := nw.History.NextSpan(after, followPage)
	if err != nil || span.Through <= after {
		return nil, after, err
	}
	buffers := nw.History.Buffers(after)
	if buffer != "" {
		wanted := nw.History.Buffer(buffer)
		buffers = slices.DeleteFunc(buffers, func(b *storage.Buffer) bool { return b != wanted })
	}
	for _, b := range buffers {
		records, err := b.AppendArrivals(nil, span)
		if err != nil {
			return nil, after, err
		}
		for _, r := range slices.DeleteFunc(records, func(r storage.Record) bool { return r.Imported }) {
			arrivals = append(arrivals, Arrival{Record: r, Buffer: b.Name()})
		}
	}
	slices.SortStableFunc(arrivals, func(a, b Arrival) int { return cmp.Compare(a.Seq, b.Seq) })
	// A QUIT or NICK stands in each of its buffers.
	arrivals = slices.CompactFunc(arrivals, func(a, b Arrival) bool { return a.Seq == b.Seq })
	nw.Do(func(n Locked) {
		state := n.Core.State()
		for i := range arrivals {
			a := &arrivals[i]
			a.Decision, a.Own = n.Preferences.Decide(n, &a.Record), a.Sent || state.Equal(a.Nick(), n.Core.Nick())
			_, command, _ := wire.SplitCommand(a.Line)
			a.Private = command == "PRIVMSG" && !a.Own && a.Buffer != storage.ServerBuffer && !state.ISupport().IsChannel(a.Buffer)
		}
	})
	nw.env.Store.Flush() // so that nobody sees what a kill would lose
	return arrivals, span.Through, nil
}

// Follow signals wake, without waiting, after each record that is stored, until stop is called.
func (nw *Network) Follow(wake chan<- struct{}) (stop func()) {
	nw.Do(func(n Locked) { n.Receivers.followers = append(n.Receivers.followers, wake) })
	return func() {
		nw.Do(func(n Locked) {
			n.Receivers.followers = slices.DeleteFunc(n.Receivers.followers, func(other chan<- struct{}) bool { return other == wake })
		})
	}
}

// SavePosition advances the position of a reader that is not attached, so that it survives a kill.
func (nw *Network) SavePosition(name string, seq storage.Seq) {
	nw.Do(func(n Locked) {
		head, _ := nw.History.Head()
		position, _ := n.Positions.Get(name)
		position.Seq = min(seq, head)
		n.AdvancePosition(name, position)
	})
	nw.env.Store.Flush()
}
