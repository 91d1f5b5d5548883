package bouncer

import (
	"fmt"
	"slices"
	"strings"

	"example.com/sluice/storage"
)

// A device that attaches is played no more than the newest maxPlayback
// messages of each buffer, and fewer if that would pass maxPlaybackBytes in all.
const (
	maxPlayback      = 1000
	maxPlaybackBytes = 8 << 20
)

// startStream places a device that has just been sent the state. All that
// arrives from now on reaches it in full; what it missed before is played back.
func (d *device) startStream() {
	n := d.network
	d.acknowledged = make(chan struct{}, 1)
	var head storage.Position
	head.Seq, head.Newest = n.history.Head()
	from, known := n.positions[d.positionName()]
	missed := storage.Query{Arrived: storage.Span{After: from.Seq, Through: head.Seq}, Kinds: storage.Chat, Newest: true}
	missed.Hide = n.hiddenFrom(d)
	if d.caps.has(capTags) {
		missed.Kinds |= storage.Reaction
	}
	if d.caps.has(capRedaction) {
		missed.Kinds |= storage.Redaction
	}
	if d.caps.has(capChathistory) {
		d.sendStanding(from)
		// It fetches what is newer than it has seen, and so would never find what came late.
		missed.Backfilled, missed.Before = true, storage.EndOf(from.Newest)
	}
	buffers := slices.DeleteFunc(n.history.Buffers(from.Seq), func(b *storage.Buffer) bool { return n.prefers(b.Name(), storage.Detached) })
	if len(buffers) == 0 || missed.Backfilled && !known {
		d.cursor = head
		n.movePosition(d.positionName(), head)
		return
	}
	d.cursor, d.lagging, d.answered = from, true, map[storage.Seq]bool{}
	d.chore = func() {
		if err := d.playBack(buffers, missed, known); err != nil {
			d.historyFailed(err)
			return
		}
		d.do(func() {
			// The buffers went one after another, so only the end is a position.
			d.cursor = head
			d.sendFence()
			if span := d.rejoin(); span.After != span.Through {
				d.bouncer.running.Go(d.catchUp)
			}
		})
	}
}

// hasSent reports whether d shows r already: without echo-message, it shows what it sends.
func (d *device) hasSent(r *storage.Record) bool {
	return r.Sent && r.Origin == d.positionName() && !d.caps.has(capEcho)
}

// hiddenFrom returns what a playback to d leaves out, for use outside the network.
func (n *network) hiddenFrom(d *device) func(*storage.Record) bool {
	blocked, frozen := n.blocklist(), &device{caps: d.caps, stream: stream{name: d.name}}
	return func(r *storage.Record) bool { return frozen.hasSent(r) || blocked != nil && blocked(r) }
}

func (d *device) playBack(buffers []*storage.Buffer, missed storage.Query, known bool) error {
	tallies := make([]storage.Totals, len(buffers))
	for i, b := range buffers {
		tally, err := b.Totals(missed.Arrived)
		if err != nil {
			return err
		}
		tallies[i] = tally
		if missed.Backfilled && tally.Count > 0 {
			tallies[i] = storage.Totals{Count: tally.Backfilled, Bytes: tally.Bytes / tally.Count * tally.Backfilled}
		}
	}
	limit, room := playbackLimit(tallies), maxPlaybackBytes
	var omitted omissions
	for i, b := range buffers {
		missed.Limit = min(tallies[i].Count, limit)
		if missed.Limit == 0 {
			continue
		}
		records, err := b.Read(missed)
		if err != nil {
			return err
		}
		cut := len(records) == missed.Limit
		kept := newestWithin(records, &room)
		if cut || len(kept) < len(records) {
			omitted.add(b.Name(), tallies[i].Count-len(kept))
		}
		if !d.playBuffer(b, kept, !missed.Backfilled) {
			return nil
		}
	}
	expired, err := d.network.history.Expired()
	if notice := omitted.notice(known && !missed.Backfilled && expired > missed.Arrived.After); notice != "" {
		d.do(func() { d.send(d.notice(notice)) })
	}
	return err
}

// playbackLimit returns how many messages of each buffer are expected to fit the whole.
func playbackLimit(tallies []storage.Totals) int {
	for limit := maxPlayback; ; limit = limit * 9 / 10 {
		total := 0
		for _, t := range tallies {
			total += t.Bytes * min(t.Count, limit) / max(t.Count, 1)
		}
		if total <= maxPlaybackBytes || limit == 1 {
			return limit
		}
	}
}

// newestWithin returns the last of records that fit in room, and takes their size from it.
func newestWithin(records []storage.Record, room *int) []storage.Record {
	first := len(records)
	for ; first > 0 && records[first-1].Size() <= *room; first-- {
		*room -= records[first-1].Size()
	}
	return records[first:]
}

func (d *device) playBuffer(b *storage.Buffer, records []storage.Record, batched bool) bool {
	r := d.unasked()
	if batched && len(records) > 0 && b.Name() != storage.ServerBuffer {
		d.do(func() { r.openBatch("chathistory", b.Name()) })
		defer d.do(r.closeBatch)
	}
	return d.feed(records, d.awaitDrain, r.sendRecord)
}

// omissions counts the messages that a playback left out.
type omissions struct {
	total   int
	buffers []string
}

func (o *omissions) add(buffer string, count int) {
	const named = 8
	o.total += count
	if count > 0 && len(o.buffers) < named {
		o.buffers = append(o.buffers, fmt.Sprintf("%d in %s", count, buffer))
	}
}

func (o *omissions) notice(expired bool) string {
	var sentences []string
	if o.total > 0 {
		sentences = append(sentences, fmt.Sprintf("%d more messages are in history (%s); read them with 'sluice export' or a client that has chathistory.",
			o.total, strings.Join(o.buffers, ", ")))
	}
	if expired {
		sentences = append(sentences, "Some messages expired while this device was away.")
	}
	return strings.Join(sentences, " ")
}
