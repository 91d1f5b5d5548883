package bouncer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// privateGap is the gap of every private conversation, known or not.
	privateGap = "*"

	// A gap begins a little before the last record, since the servers of a network
	// disagree on the time. A private gap may begin at a time from our own clock.
	channelOverlap storage.Millis = 5000
	privateOverlap storage.Millis = 5 * 60_000

	gapText = "Messages may be missing above: Sluice was not connected, and the server has no history of them"
)

// backfill is what a network knows of the holes in its history, and the work of filling them.
type backfill struct {
	// gaps gives the time from which each buffer may lack messages, by its name
	// folded as ASCII. Only the end of its filling closes one.
	gaps map[string]storage.Millis

	// online is done when the present connection ends, and nil without one.
	online  context.Context
	offline context.CancelFunc
	// joinedAt gives the server's time of our JOIN to each channel, by folded
	// name, and lastJoin the latest of them.
	joinedAt map[string]storage.Millis
	lastJoin storage.Millis

	fetcher, sifter worker
	unsifted        []engine.Message
}

// openGaps notes that from now on we hear nothing. A gap that is still open keeps its start.
func (n *network) openGaps() {
	now := storage.At(n.core.Now())
	_, newest := n.history.Head()
	if newest == 0 {
		return
	}
	n.openGap(privateGap, min(newest, now)-privateOverlap)
	for _, channel := range n.core.Channels() {
		if b := n.history.Buffer(channel.Name); b != nil {
			newest, _ := b.Times()
			n.openGap(channel.Name, min(newest, now)-channelOverlap)
		}
	}
}

func (n *network) openGap(buffer string, from storage.Millis) {
	if old, open := n.gaps[ircstate.ASCII.Fold(buffer)]; !open || from < old {
		n.moveGap(buffer, from)
	}
}

func (n *network) moveGap(buffer string, from storage.Millis) {
	key := strings.Clone(ircstate.ASCII.Fold(buffer))
	n.gaps[key] = from
	n.bouncer.store.QueueGap(n.id, key, from)
}

func (n *network) closeGap(buffer string) {
	if key := ircstate.ASCII.Fold(buffer); n.hasGap(key) {
		delete(n.gaps, key)
		n.bouncer.store.QueueGapClosed(n.id, key)
	}
}

func (n *network) hasGap(buffer string) bool {
	_, open := n.gaps[ircstate.ASCII.Fold(buffer)]
	return open
}

// markGap closes a gap that cannot be filled, and says so in a channel's buffer.
func (n *network) markGap(buffer string, at storage.Millis) {
	if n.hasGap(buffer) && n.core.State().ISupport().IsChannel(buffer) {
		mark := storage.Record{Time: at, Kind: storage.Chat, Line: lineOf(wire.From(serverName, "NOTICE", buffer, gapText))}
		mark.Detached = n.prefers(buffer, storage.Detached)
		n.history.Append(&mark, buffer)
		n.broadcast(&mark, nil)
	}
	n.closeGap(buffer)
}

func (n *network) startBackfill() {
	n.online, n.offline = context.WithCancel(n.ctx)
	support := n.core.State().ISupport()
	n.history.SetCaseMapping(support.CaseMapping())
	for _, buffer := range slices.Sorted(maps.Keys(n.gaps)) {
		if !support.IsChannel(buffer) {
			n.fill(buffer, storage.End.Time)
		}
	}
}

func (n *network) stopBackfill() {
	if n.online != nil {
		n.offline()
		n.online, n.fetcher.jobs, n.joinedAt, n.lastJoin = nil, nil, nil, 0
		n.openGaps()
	}
}

// backfillChannel fetches what a channel that we have just joined lacks.
func (n *network) backfillChannel(name string) {
	if n.online == nil {
		return // the server joined us to it before it had finished welcoming us
	}
	// The gap has the spelling of the wanted channel, which the server's may not be.
	for _, buffer := range []string{name, n.markerKey(name)} {
		if n.hasGap(buffer) {
			n.fill(buffer, n.joinedAt[n.core.State().Fold(name)])
			return
		}
	}
	if f, ok := n.newFetch(name, 0); ok {
		n.assign(&n.fetcher, f.recent)
	}
}

func (n *network) fill(buffer string, until storage.Millis) {
	if f, ok := n.newFetch(buffer, until); ok {
		n.assign(&n.fetcher, f.run)
	} else {
		n.markGap(buffer, until)
	}
}
