package storage

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/ircstate"
)

// forgottenTable has, for each buffer, the ranges of time that were deleted by [Buffer.Forget].
const forgottenTable table = "forgotten"

// A Filter selects the records of a buffer that are between two keys, which are exclusive, and
// that Match accepts. The keys' zero values stand for [Start] and [End].
type Filter struct {
	After, Before SortKey
	Match         func(*Record) bool
}

func (f Filter) withBounds() Filter {
	f.After, f.Before = cmp.Or(f.After, Start), cmp.Or(f.Before, End)
	return f
}

func (f Filter) selects(r Record) bool {
	return r.SortKey().Compare(f.After) > 0 && r.SortKey().Compare(f.Before) < 0 && f.Match(&r)
}

// Each passes the visible records that f selects to visit, some at a time, oldest first.
func (b *Buffer) Each(f Filter, visit func([]Record)) error {
	q := Query{After: f.After, Before: f.Before, Kinds: Visible, Limit: 16 * blockRecords, Hide: func(r *Record) bool { return !f.Match(r) }}
	for {
		records, err := b.Read(q)
		if err != nil || len(records) == 0 {
			return err
		}
		q.After = records[len(records)-1].SortKey()
		visit(records)
	}
}

// Forget is [Log.Delete] for one buffer. It also remembers f's range of time, up to the
// present, so that [Log.Dedupe] does not take those records back from a server's history.
func (b *Buffer) Forget(f Filter) error {
	f = f.withBounds()
	newest, _ := b.Times()
	through := min(f.Before.Time, max(newest, At(time.Now())))
	if err := b.log.store.db.update(func(tx *bolt.Tx) error {
		network := networkBucket(tx, b.log.id)
		if network == nil {
			return nil
		}
		ranges := slices.Clone(forgottenIn(tx, b.log.id, b.name))
		return put(network, forgottenTable, ircstate.ASCII.Fold(b.name), binary.AppendVarint(binary.AppendVarint(ranges, int64(f.After.Time)), int64(through)))
	}); err != nil {
		return err
	}
	_, err := b.log.Delete([]*Buffer{b}, f)
	return err
}

func forgottenIn(tx *bolt.Tx, id NetworkID, buffer string) []byte {
	if t := tableOf(tx, id, forgottenTable); t != nil {
		return t.Get([]byte(ircstate.ASCII.Fold(buffer)))
	}
	return nil
}

// markForgotten sets drop for each of records that is backfilled into a range that the named buffer has forgotten.
func (l *Log) markForgotten(name string, records []Record, drop []bool) error {
	if b := l.Buffer(name); b != nil {
		name = b.name
	}
	return l.store.db.view(func(tx *bolt.Tx) error {
		for d := (decoder{rest: forgottenIn(tx, l.id, name)}); d.more() && d.err == nil; {
			after, through := Millis(d.int()), Millis(d.int())
			for i := range records {
				r := &records[i]
				drop[i] = drop[i] || d.err == nil && r.Backfilled && r.Time > after && r.Time <= through
			}
		}
		return nil
	})
}

// Delete deletes what f selects from buffers, and removes those that are then empty.
// It returns how many visible records that was.
func (l *Log) Delete(buffers []*Buffer, f Filter) (deleted int, err error) {
	if err := l.store.writer.checkpoint(); err != nil {
		return 0, err
	}
	var emptied []*Buffer
	for _, b := range buffers {
		d := deletion{Filter: f.withBounds()}
		for !d.done && err == nil {
			err = l.store.db.update(func(tx *bolt.Tx) error { return d.step(tx, b) })
		}
		if deleted += d.deleted; err != nil {
			return deleted, err
		}
		if d.empty {
			emptied = append(emptied, b)
		}
	}
	_, err = l.RemoveSilent(emptied)
	return deleted, err
}

// A deletion is a [Log.Delete] in progress in one buffer. Its filter's After moves on with each step.
type deletion struct {
	Filter
	deleted     int
	done, empty bool
}

// step deletes from the next [trimStep] blocks.
func (d *deletion) step(tx *bolt.Tx, b *Buffer) error {
	s, err := openBlocks(tx, b)
	if s == nil {
		d.done = true
		return err
	}
	var blocks []loadedBlock
	if err := s.walk(d.After, d.Before, false, func(key []byte, found *block) (bool, error) {
		h, err := loadBlock(key, found)
		if err == nil {
			blocks = append(blocks, h)
		}
		return len(blocks) < trimStep, err
	}); err != nil {
		return err
	}
	for _, h := range blocks {
		kept := slices.DeleteFunc(h.records, func(r Record) bool {
			selected := d.selects(r)
			if selected && r.Kind&Visible != 0 {
				d.deleted++
			}
			return selected
		})
		if len(kept) < h.header.count {
			if err := s.replace(h, kept); err != nil {
				return err
			}
		}
		d.After = sortKeyOf(h.key)
	}
	if d.done = len(blocks) < trimStep; d.done {
		d.empty, err = s.lowerTimes()
	}
	return err
}

// lowerTimes takes the times in a buffer's summary back to those of the records that remain, and reports whether none does.
func (s *bufferBlocks) lowerTimes() (empty bool, err error) {
	var left summary
	include := func(records []Record) {
		for i := range records {
			left.include(&records[i])
		}
	}
	empty = true
	if err := s.walk(Start, End, true, func(_ []byte, b *block) (bool, error) {
		records, err := b.open(nil)
		include(records)
		empty = false
		return left.newest == 0 || left.lastChat == 0, err
	}); err != nil {
		return false, err
	}
	b := s.buffer
	if left.last = s.lastCommitted(); left.last != 0 {
		err = s.buffers.Put(b.key(), left.encode(b.name))
	}
	b.log.store.backlog.mu.Lock()
	defer b.log.store.backlog.mu.Unlock()
	include(b.tail)
	b.newest, b.lastChat = left.newest, left.lastChat
	return empty, err
}
