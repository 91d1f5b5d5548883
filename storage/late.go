package storage

// LateTotals counts the messages that arrived in a span with a time no later than newest.
func (b *Buffer) LateTotals(span Span, newest Millis) (total Totals, err error) {
	err = b.view(func(v *view) error {
		count := func(records []Record) {
			for i := range records {
				if r := &records[i]; r.Time <= newest && span.holds(r) && v.notRedacted(r) {
					total.include(r)
				}
			}
		}
		count(v.tail)
		return v.walkArrivals(span, func(h *header, open func() ([]Record, error)) error {
			if h.first > newest {
				return nil
			}
			records, err := open()
			count(records)
			return err
		})
	})
	return total, err
}
