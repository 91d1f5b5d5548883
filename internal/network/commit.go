package network

import (
	"hash/maphash"
	"maps"
	"slices"

	"example.com/sluice/engine"
	"example.com/sluice/internal/rules"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// An origin says where a record comes from, and where it belongs.
type origin struct {
	// buffers are those in whose history it belongs. With none, it is only published.
	buffers []string
	// live is the message as the server sent it. It is nil for a record that the
	// bouncer has composed, and for a backfilled one, which merge had to mask earlier.
	live *engine.Message
	// composed is set for a record that the bouncer has composed, which cannot be a server's repeat.
	composed bool
	// predatesJoin is set for what was said in a channel before we first joined it, which the user has not missed.
	predatesJoin bool
	// request is the command, if any, that the record answers.
	request *Request
}

// commit is the one way into history and out to the receivers, for live, own,
// replayed, backfilled and composed records alike. It deduplicates, orders, masks,
// stores and publishes, and gives a stored record its Seq and id. It returns what the
// receivers were told the record means. It reports false, and does nothing, for a second copy of a recent message.
func (n Locked) commit(r *storage.Record, from origin) (d rules.Decision, fresh bool) {
	if len(from.buffers) > 0 && !from.composed && n.recorder.isRepeat(n, from.buffers[0], r) {
		return d, false
	}
	n.timeline.place(n, r, from)
	p := Publication{}
	keptOut := len(from.buffers) > 0 && !n.Quota.admits(r, from)
	if len(from.buffers) > 0 {
		stored := *r
		if from.live != nil {
			stored.Line = n.recorder.mask(n.Core.State(), from.live, r.Line)
		}
		if p.Buffer = from.buffers[0]; keptOut {
			p.Unstored = stored.Line
		} else {
			n.Network.History.Append(&stored, from.buffers...)
		}
		r.Seq, r.ID = stored.Seq, stored.ID
		switch {
		case stored.Line == r.Line:
		case r.Kind == storage.Chat && from.live.Own:
			r.Line = stored.Line // devices keep logs too
		case r.Kind == storage.ChannelChange && !keptOut:
			n.recorder.keepUnmasked(r)
		}
	}
	if from.request != nil {
		p.Requester = from.request.From
		from.request.Handler.Reply(n, from.live, *r)
	}
	d = n.Preferences.Decide(n, r)
	d.Notify = d.Notify && !from.predatesJoin
	p.Record, p.Decision = *r, d
	n.Receivers.publish(n, p)
	if keptOut {
		n.Quota.keptOut(n, from.buffers)
	}
	return d, true
}

// commitLocal commits a record that the bouncer has made up.
func (n Locked) commitLocal(r *storage.Record, buffer string) {
	n.commit(r, origin{buffers: []string{buffer}, composed: true})
}

// markGap says in a buffer that messages before a time are missing.
func (n Locked) markGap(buffer string, at storage.Millis, text string) {
	target := buffer
	if buffer == storage.ServerBuffer {
		target = n.Core.Nick()
	}
	n.commitLocal(&storage.Record{
		Time: at, Kind: storage.Chat, Detached: n.Preferences.Has(buffer, storage.Detached),
		Line: LineOf(wire.From(ServerName, "NOTICE", target, text)),
	}, buffer)
}

// recentIDs is how many of the latest messages are known by id without asking the store.
const recentIDs = 512

var hashSeed = maphash.MakeSeed()

// A recorder is what commit remembers between records: the secrets to mask, and the latest ids.
type recorder struct {
	masker secrets.Masker
	// unmasked holds the latest changes of channel keys as they came.
	unmasked map[storage.Seq]string
	// recent and older are two generations of hashes of the latest ids.
	recent, older map[uint64]struct{}
}

// mask returns line, which is that of m, with any secret hidden.
func (rec *recorder) mask(state *ircstate.State, m *engine.Message, line string) string {
	if params := rec.masker.Params(&m.Message, false, state); params != nil {
		return LineOf(wire.From(m.Source, m.Command, params...))
	}
	return line
}

// maskOnConnect keeps the secrets of the network's login and its on-connect lines out of history.
func (rec *recorder) maskOnConnect(settings storage.Network) {
	rec.masker.KeepTalk, rec.masker.Service = true, settings.Identify
	rec.masker.SetOnConnect(onConnectCommands(settings), engine.NickPlaceholder)
}

// isRepeat reports whether a message with the id of r came lately, and notes that this one has.
func (rec *recorder) isRepeat(n Locked, buffer string, r *storage.Record) bool {
	if r.ID == "" || r.Kind&storage.Messages == 0 {
		return false
	}
	key := maphash.Comparable(hashSeed, [2]string{n.Core.State().Fold(buffer), r.ID})
	_, recent := rec.recent[key]
	_, older := rec.older[key]
	if len(rec.recent) == recentIDs || rec.recent == nil {
		rec.older, rec.recent = rec.recent, rec.older
		clear(rec.recent)
		if rec.recent == nil {
			rec.recent = map[uint64]struct{}{}
		}
	}
	rec.recent[key] = struct{}{}
	return recent || older
}

// keepUnmasked remembers a change of a channel's key for receivers that lag, since history has the key masked.
func (rec *recorder) keepUnmasked(r *storage.Record) {
	const kept = 64
	if rec.unmasked == nil {
		rec.unmasked = map[storage.Seq]string{}
	}
	rec.unmasked[r.Seq] = r.Line
	if len(rec.unmasked) > kept {
		delete(rec.unmasked, slices.Min(slices.Collect(maps.Keys(rec.unmasked))))
	}
}

// Unmask restores a recent record from history to what live receivers were given.
func (n Locked) Unmask(r *storage.Record) {
	if line, ok := n.recorder.unmasked[r.Seq]; ok {
		r.Line = line
	}
}
