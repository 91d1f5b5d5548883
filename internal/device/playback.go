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
	p := newPlayback(n, d, from, head.Seq, known)
	if p.fetches {
		for _, notice := range n.Notices.ProblemsSince(n, from.Seq) {
			d.unsolicited().sendOld(n, &notice)
		}
	}
	buffers := slices.DeleteFunc(n.Network.History.Buffers(from.Seq), func(b *storage.Buffer) bool { return n.Channels.IsDetached(n, b.Name()) })
	if len(buffers) == 0 || p.fetches && !known {
		s.cursor = head
		n.AdvancePosition(name, head)
		return
	}
	s.cursor, s.lagging, s.skipped = from, true, map[storage.Seq]bool{}
	d.jobs.Add(func() {
		if err := p.play(buffers); err != nil {
			s.fail(err)
			return
		}
		d.do(func(n network.Locked) {
			// The buffers went one after another, so only the end is a position.
			s.cursor = head
			s.requestAck(n)
			if !s.goLive(n) {
				s.feeder.Add(s.catchUp)
			}
		})
	})
}

// A playback sends a device what it has missed.
type playback struct {
	device *device
	// nick is ours as the device knows it. It hears of a later one after the playback.
	nick   string
	missed storage.Query
	// known is set if the device has been here before, and newest is then the latest time that it has seen.
	known  bool
	newest storage.Millis
	// fetches is set if it asks for what is newer than that, and so is sent only what it would never find.
	fetches bool
}

func newPlayback(n network.Locked, d *device, from storage.Position, head storage.Seq, known bool) *playback {
	ignored, name, caps := n.Preferences.Ignored(n), d.stream.positionName(), d.caps
	missed := storage.Query{
		Arrived: storage.Span{After: from.Seq, Through: head}, Kinds: storage.Chat, Newest: true,
		Hide: func(r *storage.Record) bool { return sentBy(r, name, caps) || ignored != nil && ignored(r) },
	}
	if caps.has(capTags) {
		missed.Kinds |= storage.Reaction
	}
	if caps.has(capRedaction) {
		missed.Kinds |= storage.Redaction
	}
	return &playback{device: d, nick: d.nick, missed: missed, known: known, newest: from.Newest, fetches: caps.has(capChathistory)}
}

// selection returns the query for what the device is to be sent of a buffer, and an upper bound on how much that is.
func (p *playback) selection(b *storage.Buffer) (storage.Query, storage.Totals, error) {
	q := p.missed
	if p.fetches && b.Name() != storage.ServerBuffer {
		q.Before = storage.EndOf(p.newest)
		total, err := b.LateTotals(q.Arrived, p.newest)
		return q, total, err
	}
	if p.fetches { // no client asks for the server's buffer
		q.Hide = func(r *storage.Record) bool {
			return p.missed.Hide(r) || r.Time > p.newest && !network.IsAnnouncement(r)
		}
	}
	total, err := b.Totals(q.Arrived)
	return q, total, err
}

func (p *playback) play(buffers []*storage.Buffer) (err error) {
	d := p.device
	queries, totals := make([]storage.Query, len(buffers)), make([]storage.Totals, len(buffers))
	for i, b := range buffers {
		if queries[i], totals[i], err = p.selection(b); err != nil {
			return err
		}
	}
	limit, room := playbackLimit(totals), maxPlaybackBytes
	var omitted omissions
	for i, b := range buffers {
		missed := queries[i]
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
		if !p.playBuffer(b, kept) {
			return nil
		}
	}
	expired, err := d.network.History.Expired()
	if notice := omitted.notice(p.known && !p.fetches && expired > p.missed.Arrived.After); notice != "" {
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

func (p *playback) playBuffer(b *storage.Buffer, records []storage.Record) bool {
	d := p.device
	r := d.unsolicited()
	if !p.fetches && len(records) > 0 && b.Name() != storage.ServerBuffer {
		d.do(func(network.Locked) { r.openBatch("chathistory", b.Name()) })
		defer d.do(func(network.Locked) { r.closeBatch() })
	}
	return feed(d, records, d.out.awaitDrain, func(n network.Locked, record *storage.Record) {
		r.sendOld(n, underNick(n.Core.State(), p.nick, b.Name(), *record))
	})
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
