package storage

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sync"
)

var recordScratch = sync.Pool{New: func() any { return new([blockRecords]Record) }}

// An arrival is an entry of the arrivals table: the key and the header of a block.
type arrival struct {
	block []byte
	header
}

func (s *bufferBlocks) putArrival(blockKey []byte, h *header) error {
	key, value := s.arrivalKey(h.maxSeq), h.append(bytes.Clone(blockKey))
	return s.arrivals.Put(key, binary.LittleEndian.AppendUint32(value, checksum(key, value)))
}

// parseArrival reports false for a damaged entry. Older entries have no checksum.
func parseArrival(key, value []byte) (a arrival, ok bool) {
	d := decoder{rest: value}
	a = arrival{d.take(blockKeySize), d.header()}
	if d.err != nil || !d.more() {
		return a, d.err == nil
	}
	return a, len(d.rest) == sumSize && binary.LittleEndian.Uint32(d.rest) == checksum(key, value[:len(value)-sumSize])
}

// arrivalsIn returns the entries for the blocks that hold a record of span. It reports false if the table is damaged.
func (s *bufferBlocks) arrivalsIn(span Span) (found []arrival, ok bool) {
	cursor := s.arrivals.Cursor()
	for key, value := cursor.Seek(s.arrivalKey(span.After + 1)); s.owns(key, 4+8); key, value = cursor.Next() {
		a, ok := parseArrival(key, value)
		if !ok {
			return nil, false
		}
		if span.touches(&a.header) {
			found = append(found, a)
		}
	}
	return found, true
}

// walkArrivals calls visit with the header of each block that holds a record of
// span, and a way to get those records, which are valid until visit returns.
// If that fails, visit must return the error and count nothing.
func (v *view) walkArrivals(span Span, visit func(h *header, open func() ([]Record, error)) error) error {
	if v.arrivals == nil || v.blocks == nil {
		return nil
	}
	room, wanted := recordScratch.Get().(*[blockRecords]Record), newMatcher(Query{Arrived: span})
	defer recordScratch.Put(room)
	open := func(b *block) ([]Record, error) { return b.search(room[:], wanted) }
	arrivals, ok := v.arrivalsIn(span)
	if !ok { // the blocks have the same headers, only not in this order
		return v.walk(Start, End, false, func(_ []byte, b *block) (bool, error) {
			if !span.touches(&b.header) {
				return true, nil
			}
			return true, visit(&b.header, func() ([]Record, error) { return open(b) })
		})
	}
	for i := range arrivals {
		a := &arrivals[i]
		if err := visit(&a.header, func() (records []Record, err error) {
			_, err = v.visitBlock(a.block, v.blocks.Get(a.block), new(block), func(_ []byte, b *block) (_ bool, err error) {
				records, err = open(b)
				return false, err
			})
			return records, err
		}); err != nil {
			return err
		}
	}
	return nil
}

// Totals counts the messages that arrived in a span. It opens only the blocks at the edges of the span.
func (b *Buffer) Totals(span Span) (total Totals, err error) {
	err = b.view(func(v *view) error {
		count := func(records []Record) {
			for i := range records {
				if span.holds(&records[i]) && v.notRedacted(&records[i]) {
					total.include(&records[i])
				}
			}
		}
		count(v.tail)
		return v.walkArrivals(span, func(h *header, open func() ([]Record, error)) error {
			if h.minSeq > span.After && h.maxSeq <= span.Through {
				total = Totals{total.Count + h.Count, total.Bytes + h.Bytes, total.Backfilled + h.Backfilled}
				return nil
			}
			records, err := open()
			count(records)
			return err
		})
	})
	return total, err
}

// Arrivals returns the visible records of all buffers in a span, in arrival
// order. The caller bounds the result by the width of the span.
func (l *Log) Arrivals(span Span) ([]Record, error) {
	var found []Record
	for _, b := range l.Buffers(span.After) {
		var err error
		if found, err = b.AppendArrivals(found, span); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(found, func(a, b Record) int { return cmp.Compare(a.Seq, b.Seq) })
	// A QUIT or NICK stands in each of its buffers.
	return slices.CompactFunc(found, func(a, b Record) bool { return a.Seq == b.Seq }), nil
}

// AppendArrivals appends the buffer's visible records in a span to found, in no particular order.
func (b *Buffer) AppendArrivals(found []Record, span Span) ([]Record, error) {
	m := newMatcher(Query{Kinds: Visible, Arrived: span})
	err := b.view(func(v *view) error {
		found = v.collect(found, v.tail, m, math.MaxInt)
		return v.walkArrivals(span, func(_ *header, open func() ([]Record, error)) error {
			records, err := open()
			found = v.collect(found, records, m, math.MaxInt)
			return err
		})
	})
	return found, err
}

// NextSpan returns a span that starts at after and takes in the next arrival with those up to width
// numbers later. Numbers jump at each restart, so counting on would not do. It is empty if nothing has arrived.
func (l *Log) NextSpan(after, width Seq) (Span, error) {
	head, _ := l.Head()
	if head <= after+width {
		return Span{after, max(head, after)}, nil
	}
	rest, first := Span{after, head}, head
	lowest := func(records []Record) {
		for i := range records {
			if rest.holds(&records[i]) {
				first = min(first, records[i].Seq)
			}
		}
	}
	for _, b := range l.Buffers(after) {
		if first <= after+width {
			return Span{after, after + width}, nil
		}
		if err := b.view(func(v *view) error {
			lowest(v.tail)
			return v.walkArrivals(rest, func(h *header, open func() ([]Record, error)) error {
				if h.minSeq > after {
					first = min(first, h.minSeq)
					return nil
				}
				records, err := open()
				lowest(records)
				return err
			})
		}); err != nil {
			return Span{}, err
		}
	}
	return Span{after, min(head, first+width)}, nil
}
