package storage

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/ircstate"
)

// A Query selects records of a buffer. Every condition is applied before Limit.
type Query struct {
	// After and Before are exclusive. Their zero values stand for [Start] and [End].
	After, Before SortKey
	// Newest takes the last Limit records in place of the first. The result is oldest first either way.
	Newest bool
	Limit  int
	Kinds  Kind

	// Text must be in a [Chat] as it is displayed, word by word, in any order and
	// any letter case. A word may be part of a longer one.
	Text string
	// From is the sender's nick.
	From string

	// Hide, if set, leaves out the records for which it is true.
	Hide func(*Record) bool

	// Arrived, unless zero, selects by arrival, and leaves out what was imported.
	Arrived Span
}

// A Span is a range of arrival order: the records after one Seq, up to and including another.
type Span struct {
	After, Through Seq
}

func (s Span) holds(r *Record) bool { return r.Seq > s.After && r.Seq <= s.Through && !r.Imported }

func (s Span) touches(h *header) bool { return h.maxSeq > s.After && h.minSeq <= s.Through }

// A matcher tests blocks and records against a Query.
type matcher struct {
	Query
	words      [][]byte
	grams      []uint64
	searchable []byte // reused for each text
}

func newMatcher(q Query) *matcher {
	q.After, q.Before = cmp.Or(q.After, Start), cmp.Or(q.Before, End)
	m := &matcher{Query: q}
	for word := range strings.FieldsSeq(q.Text) {
		searchable := appendSearchable(nil, word)
		m.words, m.Kinds = append(m.words, searchable), m.Kinds&Chat
		for i := range len(searchable) - gramSize + 1 {
			m.grams = append(m.grams, hashGram(searchable[i:]))
		}
	}
	return m
}

// mayMatch reports whether a block is worth opening.
func (m *matcher) mayMatch(b *block) bool {
	if m.Arrived != (Span{}) && !m.Arrived.touches(&b.header) || m.Kinds&Membership == 0 && b.memberships == b.count {
		return false
	}
	return !slices.ContainsFunc(m.grams, func(hash uint64) bool { return !b.words.mayHold(hash, gramProbes) })
}

func (m *matcher) matches(r *Record) bool {
	switch {
	case r.Kind&m.Kinds == 0, r.SortKey().Compare(m.After) <= 0, r.SortKey().Compare(m.Before) >= 0,
		m.Arrived != (Span{}) && !m.Arrived.holds(r),
		m.Hide != nil && m.Hide(r), m.From != "" && !ircstate.PRECIS.Equal(m.From, r.Nick()):
		return false
	case len(m.words) == 0:
		return true
	}
	return hasWords(m, r.Text())
}

// rulesOut reports whether a record cannot match, given only its numbers and its cell in the column of texts.
func (m *matcher) rulesOut(r *Record, text []byte) bool {
	return m.Arrived != (Span{}) && !m.Arrived.holds(r) || len(m.words) > 0 && len(text) > 0 && !hasWords(m, text)
}

func hasWords[Text string | []byte](m *matcher, text Text) bool {
	m.searchable = appendSearchable(m.searchable[:0], text)
	return !slices.ContainsFunc(m.words, func(word []byte) bool { return !bytes.Contains(m.searchable, word) })
}

// A view is a consistent snapshot of a buffer: its blocks and its tail.
type view struct {
	*bufferBlocks
	tail []Record
	// redacted holds the ids that the tail redacts, which a checkpoint has yet to erase from the blocks.
	redacted map[string]bool
}

// view calls read with a view of b, unless its network is removed.
func (b *Buffer) view(read func(*view) error) error {
	s := b.log.store
	s.backlog.mu.Lock()
	v := view{tail: b.tail} // read before bbolt, because a checkpoint moves records from the tail to there
	s.backlog.mu.Unlock()
	return s.db.view(func(tx *bolt.Tx) (err error) {
		if v.bufferBlocks, err = openBlocks(tx, b); v.bufferBlocks == nil {
			return err
		}
		committed, _ := slices.BinarySearchFunc(v.tail, v.lastCommitted()+1, func(r Record, seq Seq) int { return cmp.Compare(r.Seq, seq) })
		v.tail = v.tail[committed:]
		for i := range v.tail {
			if r := &v.tail[i]; r.Kind == Redaction {
				if v.redacted == nil {
					v.redacted = map[string]bool{}
				}
				v.redacted[r.redacts()] = true
			}
		}
		return read(&v)
	})
}

func (v *view) notRedacted(r *Record) bool { return r.Kind&(Chat|Reaction) == 0 || !v.redacted[r.ID] }

// collect appends the records that match, in the query's direction, until found has limit.
func (v *view) collect(found, records []Record, m *matcher, limit int) []Record {
	for i := 0; i < len(records) && len(found) < limit; i++ {
		r := &records[i]
		if m.Newest {
			r = &records[len(records)-1-i]
		}
		if m.matches(r) && v.notRedacted(r) {
			found = append(found, *r)
		}
	}
	return found
}

// Read returns the records that q selects, oldest first.
func (b *Buffer) Read(q Query) (found []Record, err error) {
	m := newMatcher(q)
	err = b.view(func(v *view) error {
		fresh := v.collect(nil, v.tail, m, len(v.tail))
		if len(fresh) >= m.Limit {
			fresh = m.truncate(fresh)
			m.narrow(fresh)
		}
		var opened []Record
		var wanted *matcher
		if len(m.words) > 0 {
			wanted = m
		}
		err := v.walk(m.After, m.Before, m.Newest, func(_ []byte, b *block) (_ bool, err error) {
			if m.mayMatch(b) {
				opened, err = b.search(opened, wanted)
				found = v.collect(found, opened, m, m.Limit)
			}
			return len(found) < m.Limit, err
		})
		found = m.truncate(append(found, fresh...))
		return err
	})
	return found, err
}

// truncate sorts records, and keeps those within the limit.
func (q *Query) truncate(records []Record) []Record {
	slices.SortFunc(records, bySortKey)
	if q.Newest {
		return records[max(len(records)-q.Limit, 0):]
	}
	return records[:min(len(records), q.Limit)]
}

// narrow shrinks the query's range, given a sorted result that has reached the limit, to the
// records that could still enter it.
func (q *Query) narrow(full []Record) {
	switch {
	case len(full) == 0:
	case q.Newest:
		q.After = full[0].SortKey()
	default:
		q.Before = full[len(full)-1].SortKey()
	}
}

// Search returns what q selects from several buffers together, oldest first,
// and the buffer of each record.
func Search(buffers []*Buffer, q Query) ([]Record, map[SortKey]*Buffer, error) {
	var found []Record
	origins := map[SortKey]*Buffer{}
	for _, b := range buffers {
		if newest, lastChat := b.Times(); q.After != (SortKey{}) && max(newest, lastChat) < q.After.Time {
			continue
		}
		more, err := b.Read(q)
		if err != nil {
			return nil, nil, err
		}
		for i := range more {
			origins[more[i].SortKey()] = b
		}
		if found = q.truncate(append(found, more...)); len(found) == q.Limit {
			q.narrow(found)
		}
	}
	return found, origins, nil
}

// Horizon bounds the work of a search for the newest records, if no filter can spare it reading every block.
// It returns the key after which buffers have about that many blocks before q.Before, or zero if there is no need.
func Horizon(buffers []*Buffer, q Query, blocks int) (SortKey, error) {
	m := newMatcher(q)
	if len(m.grams) > 0 {
		return SortKey{}, nil
	}
	var newest []SortKey // the ends of blocks, newest first
	for _, b := range buffers {
		after, own := Start, 0
		if len(newest) > blocks {
			after = newest[blocks]
		}
		if err := b.view(func(v *view) error {
			return v.walk(after, m.Before, true, func(key []byte, _ *block) (bool, error) {
				if end := sortKeyOf(key); end.Compare(m.Before) < 0 {
					newest, own = append(newest, end), own+1
				}
				return own <= blocks, nil
			})
		}); err != nil {
			return SortKey{}, err
		}
		if own > 0 {
			slices.SortFunc(newest, func(a, b SortKey) int { return b.Compare(a) })
			newest = newest[:min(len(newest), blocks+1)]
		}
	}
	if len(newest) <= blocks {
		return SortKey{}, nil
	}
	return newest[blocks], nil
}
