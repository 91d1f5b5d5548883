package storage

import (
	"cmp"
	"math"
	"slices"
)

// walkArrivals calls visit with the header of each block that holds a record of
// span, and a way to open it.
func (v *view) walkArrivals(span Span, visit func(h *header, open func() ([]Record, error)) error) error {
	if v.arrivals == nil {
		return nil
	}
	cursor := v.arrivals.Cursor()
	for key, value := cursor.Seek(v.arrivalKey(span.After + 1)); v.owns(key, 4+8); key, value = cursor.Next() {
		if len(value) < blockKeySize {
			return ErrCorrupt
		}
		d := decoder{rest: value[blockKeySize:]}
		if h := d.header(); d.err == nil && span.touches(&h) {
			d.err = visit(&h, func() ([]Record, error) {
				b, err := v.codec.parse(v.blobs.resolve(v.blocks.Get(value[:blockKeySize])))
				if err != nil {
					return nil, err
				}
				return b.open(nil)
			})
		}
		if d.err != nil {
			return d.err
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
	m := newMatcher(Query{Kinds: Visible, Arrived: span})
	for _, b := range l.Buffers(span.After) {
		if err := b.view(func(v *view) error {
			found = v.collect(found, v.tail, m, math.MaxInt)
			return v.walkArrivals(span, func(_ *header, open func() ([]Record, error)) error {
				records, err := open()
				found = v.collect(found, records, m, math.MaxInt)
				return err
			})
		}); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(found, func(a, b Record) int { return cmp.Compare(a.Seq, b.Seq) })
	// A QUIT or NICK stands in each of its buffers.
	return slices.CompactFunc(found, func(a, b Record) bool { return a.Seq == b.Seq }), nil
}
