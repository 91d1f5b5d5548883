package storage

import (
	"slices"

	bolt "go.etcd.io/bbolt"
)

// trimStep is how many blocks one transaction deletes or rewrites.
const trimStep = 256

// expiredKey holds, in a network's bucket, the highest Seq of any message that has expired.
var expiredKey = []byte("expired")

// A Retention gives the times before which history is deleted. Zero deletes nothing.
type Retention struct {
	All, Membership Millis
}

// Keeps reports whether r is recent enough to keep.
func (keep Retention) Keeps(r *Record) bool {
	return (keep.All == 0 || r.Time >= keep.All) && (keep.Membership == 0 || r.Kind != Membership || r.Time >= keep.Membership)
}

// Trim deletes what is too old, and returns how many records that was.
func (l *Log) Trim(keep Retention) (deleted int, err error) {
	if keep == (Retention{}) {
		return 0, nil
	}
	if err := l.store.writer.checkpoint(); err != nil {
		return 0, err
	}
	for _, b := range l.Buffers(0) {
		// Most buffers have nothing to delete, so check before starting a write transaction.
		next := End
		err = b.view(func(v *view) error {
			blocks, err := v.expiring(Start, keep, 1)
			if len(blocks) > 0 {
				next = Start
			}
			return err
		})
		for next != End && err == nil {
			err = l.store.db.update(func(tx *bolt.Tx) (err error) {
				var n int
				n, next, err = trim(tx, b, next, keep)
				deleted += n
				return err
			})
		}
		if err != nil {
			break
		}
	}
	return deleted, err
}

// expiring returns the first blocks after a key that hold something too old, up to most of them.
func (s *bufferBlocks) expiring(after SortKey, keep Retention, most int) (blocks []loadedBlock, err error) {
	err = s.walk(after, StartOf(max(keep.All, keep.Membership)), false, func(key []byte, b *block) (bool, error) {
		if b.memberships == 0 && keep.Keeps(&Record{Time: b.first}) {
			return true, nil
		}
		h, err := loadBlock(key, b)
		if slices.ContainsFunc(h.records, func(r Record) bool { return !keep.Keeps(&r) }) {
			blocks = append(blocks, h)
		}
		return len(blocks) < most, err
	})
	return blocks, err
}

// trim deletes from up to trimStep blocks of a buffer, and returns the key to continue from.
func trim(tx *bolt.Tx, b *Buffer, after SortKey, keep Retention) (deleted int, next SortKey, err error) {
	s, err := openBlocks(tx, b)
	if s == nil {
		return 0, End, err
	}
	blocks, err := s.expiring(after, keep, trimStep)
	if err != nil || len(blocks) == 0 {
		return 0, End, err
	}
	expired := expiredIn(tx, b.log.id)
	for _, h := range blocks {
		kept := slices.DeleteFunc(h.records, func(r Record) bool {
			if !keep.Keeps(&r) && r.Kind == Chat && !r.Imported {
				expired = max(expired, r.Seq)
			}
			return !keep.Keeps(&r)
		})
		if err := s.replace(h, kept); err != nil {
			return 0, End, err
		}
		deleted, next = deleted+h.header.count-len(kept), sortKeyOf(h.key)
	}
	if len(blocks) < trimStep {
		next = End
	}
	return deleted, next, networkBucket(tx, b.log.id).Put(expiredKey, appendUints(nil, uint64(expired)))
}

func expiredIn(tx *bolt.Tx, id NetworkID) Seq {
	var d decoder
	if network := networkBucket(tx, id); network != nil {
		d.rest = network.Get(expiredKey)
	}
	return Seq(d.uint())
}

// Expired returns the highest Seq of a message that retention has deleted. A device whose
// position is below it has missed messages that no longer exist.
func (l *Log) Expired() (seq Seq, err error) {
	err = l.store.db.view(func(tx *bolt.Tx) error {
		seq = expiredIn(tx, l.id)
		return nil
	})
	return seq, err
}
