package bouncer

import (
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// maxUnsifted bounds the replayed messages that wait to be checked against
// history. At the bound, further ones are taken to be known.
const maxUnsifted = 200_000

// mayBeKnown reports whether m may be a replay of what history has, which only the disk can tell.
func (n *network) mayBeKnown(m *engine.Message, r *storage.Record) bool {
	// Some servers replay a channel on JOIN with nothing but the old time to show it.
	return m.Historical || r.Kind == storage.Chat && r.Time < n.lastJoin && !m.Own && m.HasTag("time") && r.Time < n.joinedAt[n.core.State().Fold(m.Buffer)]
}

func (n *network) noteJoin(channel string, at storage.Millis) {
	if n.joinedAt == nil {
		n.joinedAt = map[string]storage.Millis{}
	}
	n.joinedAt[strings.Clone(n.core.State().Fold(channel))], n.lastJoin = at, max(n.lastJoin, at)
}

// sift has a message that the server replayed unasked checked against history.
func (n *network) sift(m *engine.Message) {
	if m.Buffer == "" || len(n.unsifted) >= maxUnsifted {
		return
	}
	n.unsifted = append(n.unsifted, *m)
	if len(n.unsifted) > 1 {
		return
	}
	n.assign(&n.sifter, func() {
		var messages []engine.Message
		n.do(func() { messages, n.unsifted = n.unsifted, nil })
		for len(messages) > 0 {
			buffer := messages[0].Buffer
			run := slices.IndexFunc(messages, func(m engine.Message) bool { return m.Buffer != buffer })
			if run < 0 {
				run = len(messages)
			}
			if err := n.takeLate(buffer, messages[:run]); err != nil {
				n.log.Error("cannot read history", "err", err)
			}
			messages = messages[run:]
		}
	})
}

// takeLate stores and relays those of messages that a buffer lacks. Each keeps
// its time and takes a new Seq. The caller is not the network's owner.
func (n *network) takeLate(buffer string, messages []engine.Message) error {
	var records []storage.Record
	n.do(func() {
		keep := n.ages.retention(n.core.Now())
		for i := range messages {
			for m := range partsOf(&messages[i]) {
				r := n.masked(m, recordOf(m))
				r.Backfilled, r.Detached = true, n.prefers(buffer, storage.Detached)
				if r.Kind != 0 && !isCTCPRequest(m) && keep.Keeps(&r) && (r.Kind != storage.Reaction || !isTyping(&m.Message)) {
					records = append(records, r)
				}
			}
		}
	})
	records, err := n.history.Dedupe(buffer, records)
	n.do(func() {
		for i := range records {
			// It may have come live while the disk was being asked.
			if r := &records[i]; !n.repeats(buffer, r) {
				n.history.Append(r, buffer)
				n.broadcastLate(r)
				n.followRedaction(buffer, *r)
				// What was said before we ever joined is no call for the user.
				if state := n.core.State(); r.Kind == storage.Chat && n.hasGap(buffer) && state.ISupport().IsChannel(buffer) && !state.IsSelf(r.Nick()) {
					n.noteMention(buffer, r)
				}
			}
		}
	})
	return err
}

func (n *network) broadcastLate(r *storage.Record) {
	if r.Kind&storage.Messages != 0 {
		n.broadcast(r, nil)
		return
	}
	for _, d := range n.devices {
		if !d.lagging {
			d.advance(r)
		}
	}
}
