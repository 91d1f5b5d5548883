package network

import (
	"context"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

const (
	// maxReplays bounds the replayed messages that wait to be checked against
	// history. At the bound, further ones are stored unchecked.
	maxReplays = 200_000
	// mergeStep is how many are merged under one hold of the lock.
	mergeStep = 1024
	// replayPause is the silence that ends a replay which is not in a batch.
	replayPause = 30 * time.Second
)

// replays picks out the old messages that a server sends unasked, which history may have already.
type replays struct {
	joins   map[string]*ownJoin // by folded channel
	waiting []replayed
	// open counts the joins whose replay has not ended.
	open int
}

// A replayed is an old message, and the replay after a JOIN that it is part of, or nil.
type replayed struct {
	message engine.Message
	replay  *storage.Replay
}

// An ownJoin is our latest JOIN to a channel.
type ownJoin struct {
	// claimed is its time by the server's clock, and stored its time in history.
	claimed, stored storage.Millis
	// replayUntil is when a replay is over if no more of it comes. It is zero once it is.
	replayUntil time.Time
	replay      *storage.Replay
}

// isOld reports whether m is old. Some servers replay a channel just after
// our JOIN with nothing but the old times to show it.
func (rp *replays) isOld(n Locked, m *engine.Message, r *storage.Record) bool {
	if m.Historical || r.Kind != storage.Chat {
		return m.Historical
	}
	join := rp.replaying(n, m.Buffer)
	if join == nil {
		return false
	}
	if claim, ok := claimOf(m); ok && claim < join.claimed && m.Request == 0 {
		return true
	}
	if m.Command != "NOTICE" { // a greeting from the server or a service may precede the replay
		rp.endReplay(join)
	}
	return false
}

// replaying returns our JOIN to a channel if its replay may still be coming, and otherwise nil.
func (rp *replays) replaying(n Locked, channel string) *ownJoin {
	if rp.open == 0 {
		return nil
	}
	join := rp.joins[n.Core.State().Fold(channel)]
	switch {
	case join == nil || join.replayUntil.IsZero():
		return nil
	case !n.Core.Now().Before(join.replayUntil):
		rp.endReplay(join)
		return nil
	default:
		return join
	}
}

func (rp *replays) endReplay(join *ownJoin) {
	join.replayUntil = time.Time{}
	rp.open--
}

// noteJoin takes our own JOIN to a channel, and its record.
func (rp *replays) noteJoin(n Locked, channel string, m *engine.Message, r *storage.Record) {
	if rp.joins == nil {
		rp.joins = map[string]*ownJoin{}
	}
	key := strings.Clone(n.Core.State().Fold(channel))
	if old := rp.joins[key]; old == nil || old.replayUntil.IsZero() {
		rp.open++
	}
	rp.joins[key] = &ownJoin{
		claimed: storage.At(m.Time), stored: r.Time, replayUntil: n.Core.Now().Add(replayPause), replay: &storage.Replay{Through: r.Seq},
	}
}

// joinedAt returns the time in history of our JOIN to a folded channel, or zero.
func (rp *replays) joinedAt(folded string) storage.Millis {
	if join := rp.joins[folded]; join != nil {
		return join.stored
	}
	return 0
}

func (rp *replays) forgetJoins() { rp.joins, rp.open = nil, 0 }

// add has m merged into history, together with whatever else arrives before the job starts.
func (rp *replays) add(n Locked, m *engine.Message) {
	switch {
	case m.Buffer == "":
		return
	case len(rp.waiting) >= maxReplays:
		rp.commitOld(n, m.Buffer, rp.oldRecords(n, m.Buffer, []engine.Message{*m}))
		return
	}
	old := replayed{message: *m}
	if join := rp.replaying(n, m.Buffer); join != nil {
		old.replay, join.replayUntil = join.replay, n.Core.Now().Add(replayPause)
	}
	rp.waiting = append(rp.waiting, old)
	if nw := n.Network; len(rp.waiting) == 1 {
		nw.reads.Add(func() { rp.mergeWaiting(nw) })
	}
}

// mergeWaiting runs without the lock, until nothing waits.
func (rp *replays) mergeWaiting(nw *Network) {
	for more := true; more; {
		var buffer string
		var records []storage.Record
		var replay *storage.Replay
		nw.Do(func(n Locked) {
			buffer, replay = rp.waiting[0].message.Buffer, rp.waiting[0].replay
			var run []engine.Message
			for _, old := range rp.waiting {
				if len(run) == mergeStep || old.message.Buffer != buffer || old.replay != replay {
					break
				}
				run = append(run, old.message)
			}
			records = rp.oldRecords(n, buffer, run)
			clear(rp.waiting[:len(run)])
			rp.waiting = rp.waiting[len(run):]
			if more = len(rp.waiting) > 0; !more {
				rp.waiting = nil
			}
		})
		fresh, err := nw.History.DedupeReplay(buffer, records, replay)
		if err != nil {
			nw.Log.Error("cannot check a replay against history, so all of it is kept", "err", err)
			fresh = records
		}
		nw.Do(func(n Locked) { rp.commitOld(n, buffer, fresh) })
	}
}

// merge commits those of a server's old messages that a buffer lacks.
// It takes its turn after any replay that came first, which may hold the same messages.
func (nw *Network) merge(ctx context.Context, buffer string, messages []engine.Message) error {
	done := make(chan error, 1)
	nw.reads.Add(func() {
		var records []storage.Record
		nw.Do(func(n Locked) { records = n.replays.oldRecords(n, buffer, messages) })
		records, err := nw.History.Dedupe(buffer, records)
		nw.Do(func(n Locked) { n.replays.commitOld(n, buffer, records) })
		done <- err
	})
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// oldRecords returns those of a server's old messages that are worth storing. Each keeps its time, unless that is yet to come.
func (rp *replays) oldRecords(n Locked, buffer string, messages []engine.Message) (records []storage.Record) {
	keep, _ := retentionOf(n.Settings, n.Core.Now()) // the settings have been validated
	now := storage.At(n.Core.Now())
	for i := range messages {
		for m := range partsOf(&messages[i]) {
			r := recordOf(m)
			if _, ok := claimOf(m); !ok || n.timeline.measured && r.Time > n.timeline.latest(now) {
				r.Time = n.timeline.serverNow(now)
			}
			r.Line = n.recorder.mask(n.Core.State(), m, r.Line) // history can be compared only with the masked form
			r.Backfilled, r.Detached = true, n.Preferences.Has(buffer, storage.Detached)
			tagAccount(n, m, &r)
			if r.Kind != 0 && !isForOneClient(m) && keep.Keeps(&r) && (r.Kind != storage.Reaction || !isTyping(&m.Message)) {
				records = append(records, r)
			}
		}
	}
	return records
}

// commitOld commits records that [replays.oldRecords] has made. Each takes a new Seq.
func (rp *replays) commitOld(n Locked, buffer string, records []storage.Record) {
	isChannel := n.Core.State().ISupport().IsChannel(buffer)
	predatesJoin := isChannel && !n.backfill.HasGap(buffer)
	for i := range records {
		r := &records[i]
		decision, fresh := n.commit(r, origin{buffers: []string{buffer}, predatesJoin: predatesJoin})
		if !fresh {
			continue // it came live while the disk was being read
		}
		n.redactions.follow(n, buffer, r)
		if isChannel && !predatesJoin {
			noteMention(n, buffer, r, decision)
		}
	}
}
