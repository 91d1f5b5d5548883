package network

import (
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/storage"
)

// Forget deletes what f selects of a buffer, with the notices that quote it, and returns how many lines that was.
func (nw *Network) Forget(b *storage.Buffer, f storage.Filter) (lines int, err error) {
	// The notices go first: after a crash in between, the records would no longer lead to them.
	if err := b.Each(f, func(records []storage.Record) {
		lines += len(records)
		nw.Do(func(n Locked) {
			for i := range records {
				r := &records[i]
				if id, tells := notices.IDOf(r.ID); tells && b.Name() == BotNick {
					n.Notices.list.Erase(bot{n}, id)
				} else if r.Kind == storage.Chat && !r.Imported {
					n.Notices.list.Erase(bot{n}, mentionID(n, b.Name(), r.ID, r.Time))
				}
			}
		})
	}); err != nil {
		return 0, err
	}
	if server := nw.History.Buffer(storage.ServerBuffer); server != nil {
		removals := f // each has the time of the KICK or PART that it quotes
		removals.Match = func(r *storage.Record) bool { return f.Match(r) && tellsOfRemovalFrom(r, b.Name()) }
		if _, err := nw.History.Delete([]*storage.Buffer{server}, removals); err != nil {
			return 0, err
		}
	}
	err = b.Forget(f)
	if nw.History.Buffer(b.Name()) == nil {
		nw.Do(func(n Locked) { n.Markers.forget(b.Name()) })
	}
	return lines, err
}
