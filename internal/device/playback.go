package device

import (
	"fmt"
	"slices"
	"strings"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// A device that attaches is played no more than the newest maxPlayback
// messages of each buffer, and fewer if that would pass maxPlaybackBytes in all.
const (
	maxPlayback      = 1000
	maxPlaybackBytes = 8 << 20
)

// start begins the stream of a device that has just been sent the state. All that
// arrives from now on reaches it in full; what it missed before is played back.
func (s *stream) start(n network.Locked) {
	d, name := s.device, s.positionName()
	s.acks.answered = make(chan struct{}, 1)
	var head storage.Position
	head.Seq, head.Newest = n.Network.History.Head()
	from, known := n.Positions.Get(name)
	blocked, caps := n.Preferences.Blocklist(), d.caps
	missed := storage.Query{
		Arrived: storage.Span{After: from.Seq, Through: head.Seq}, Kinds: storage.Chat, Newest: true,
		Hide: func(r *storage.Record) bool { return sentBy(r, name, caps) || blocked != nil && blocked(r) },
	}
	if caps.has(capTags) {
		missed.Kinds |= storage.Reaction
	}
	if caps.has(capRedaction) {
		missed.Kinds |= storage.Redaction
	}
	if caps.has(capChathistory) {
		for _, notice := range n.ProblemsSince(from.Seq) {
			d.unsolicited().sendRecord(n, &notice)
		}
		// It fetches what is newer than it has seen, and so would never find what was backfilled.
		missed.Backfilled, missed.Before = true, storage.EndOf(from.Newest)
	}
	buffers := slices.DeleteFunc(n.Network.History.Buffers(from.Seq), func(b *storage.Buffer) bool { return n.Preferences.Has(b.Name(), storage.Detached) })
	if len(buffers) == 0 || missed.Backfilled && !known {
		s.cursor = head
		n.Positions.Advance(name, head)
		return
	}
	s.cursor, s.lagging, s.skipped = from, true, map[storage.Seq]bool{}
	d.jobs.Add(func() {
		if err := playBack(d, buffers, missed, known); err != nil {
			s.fail(err)
			return
		}
		d.do(func(n network.Locked) {
			// The buffers went one after another, so only the end is a position.
			s.cursor = head
			s.requestAck(n)
			if span := s.nextSpan(n); span.After != span.Through {
				s.feeder.Add(s.catchUp)
			}
		})
	})
}

// playBack sends what missed selects from each buffer. known is set if the device has been here before.
func playBack(d *device, buffers []*storage.Buffer, missed storage.Query, known bool) error {
	totals := make([]storage.Totals, len(buffers))
	for i, b := range buffers {
		total, err := b.Totals(missed.Arrived)
		if err != nil {
			return err
		}
		totals[i] = total
		if missed.Backfilled && total.Count > 0 {
			totals[i] = storage.Totals{Count: total.Backfilled, Bytes: total.Bytes / total.Count * total.Backfilled}
		}
	}
	limit, room := playbackLimit(totals), maxPlaybackBytes
	var omitted omissions
	for i, b := range buffers {
		missed.Limit = min(totals[i].Count, limit)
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
			omitted.add(b.Name(), totals[i].Count-len(kept))
		}
		if !playBuffer(d, b, kept, !missed.Backfilled) {
			return nil
		}
	}
	expired, err := d.network.History.Expired()
	if notice := omitted.notice(known && !missed.Backfilled && expired > missed.Arrived.After); notice != "" {
		d.do(func(network.Locked) { d.out.send(d.notice(notice)) })
	}
	return err
}

// playbackLimit returns how many messages of each buffer are expected to fit the whole.
func playbackLimit(totals []storage.Totals) int {
	for limit := maxPlayback; ; limit = limit * 9 / 10 {
		total := 0
		for _, t := range totals {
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

func playBuffer(d *device, b *storage.Buffer, records []storage.Record, batched bool) bool {
	r := d.unsolicited()
	if batched && len(records) > 0 && b.Name() != storage.ServerBuffer {
		d.do(func(network.Locked) { r.openBatch("chathistory", b.Name()) })
		defer d.do(func(network.Locked) { r.closeBatch() })
	}
	return feed(d, records, d.out.awaitDrain, r.sendRecord)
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
