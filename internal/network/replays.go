package network

import (
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// maxReplays bounds the replayed messages that wait to be checked against
// history. At the bound, further ones are taken to be known.
const maxReplays = 200_000

// replays picks out the old messages that a server sends unasked, which history may have already.
type replays struct {
	// joinedAt gives the server's time of our JOIN to each channel, by folded
	// name, and lastJoin the latest of them.
	joinedAt map[string]storage.Millis
	lastJoin storage.Millis
	waiting  []engine.Message
}

func (rp *replays) mayBeReplay(n Locked, m *engine.Message, r *storage.Record) bool {
	// Some servers replay a channel on JOIN with nothing but the old time to show it.
	return m.Historical || r.Kind == storage.Chat && r.Time < rp.lastJoin && !m.Own && m.HasTag("time") && r.Time < rp.joinedAt[n.Core.State().Fold(m.Buffer)]
}

func (rp *replays) noteJoin(folded string, at storage.Millis) {
	if rp.joinedAt == nil {
		rp.joinedAt = map[string]storage.Millis{}
	}
	rp.joinedAt[strings.Clone(folded)], rp.lastJoin = at, max(rp.lastJoin, at)
}

func (rp *replays) forgetJoins() { rp.joinedAt, rp.lastJoin = nil, 0 }

// add has m merged into history, together with whatever else arrives before the job starts.
func (rp *replays) add(nw *Network, m *engine.Message) {
	if m.Buffer == "" || len(rp.waiting) >= maxReplays {
		return
	}
	rp.waiting = append(rp.waiting, *m)
	if len(rp.waiting) > 1 {
		return
	}
	nw.reads.Add(func() {
		var messages []engine.Message
		nw.Do(func(Locked) { messages, rp.waiting = rp.waiting, nil })
		for len(messages) > 0 {
			buffer := messages[0].Buffer
			run := slices.IndexFunc(messages, func(m engine.Message) bool { return m.Buffer != buffer })
			if run < 0 {
				run = len(messages)
			}
			if err := nw.merge(buffer, messages[:run]); err != nil {
				nw.Log.Error("cannot read history", "err", err)
			}
			messages = messages[run:]
		}
	})
}

// merge commits those of a server's old messages that a buffer lacks. Each keeps its time and takes a new Seq.
func (nw *Network) merge(buffer string, messages []engine.Message) error {
	var records []storage.Record
	nw.Do(func(n Locked) {
		keep, _ := retentionOf(n.Settings, n.Core.Now()) // the settings have been validated
		for i := range messages {
			for m := range partsOf(&messages[i]) {
				r := recordOf(m)
				r.Line = n.recorder.mask(n.Core.State(), m, r.Line) // history can be compared only with the masked form
				r.Backfilled, r.Detached = true, n.Preferences.Has(buffer, storage.Detached)
				if r.Kind != 0 && !isCTCPRequest(m) && keep.Keeps(&r) && (r.Kind != storage.Reaction || !isTyping(&m.Message)) {
					records = append(records, r)
				}
			}
		}
	})
	records, err := nw.History.Dedupe(buffer, records)
	nw.Do(func(n Locked) {
		for i := range records {
			r := &records[i]
			if !n.commit(r, origin{buffers: []string{buffer}}) {
				continue // it came live while the disk was being read
			}
			followRedaction(n, buffer, *r)
			// Without a gap, it was said before we first joined, and is not a mention that the user missed.
			if state := n.Core.State(); r.Kind == storage.Chat && n.backfill.HasGap(buffer) && state.ISupport().IsChannel(buffer) && !state.IsSelf(r.Nick()) {
				noteMention(n, buffer, r)
			}
		}
	})
	return err
}
