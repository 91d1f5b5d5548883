package storage

// A SizeEstimate tells about how much records would add to [HistorySizes], by compressing them as a checkpoint does.
// The zero value is ready for use. It is not safe for concurrent use.
type SizeEstimate struct {
	codec codec
	// pending are the records of the last block, which is not full, and pendingSize their size before compression.
	pending     []Record
	pendingSize int
	seq         Seq
	bytes       int64
}

// Add counts records of one buffer. Call [SizeEstimate.Take] before those of another.
func (e *SizeEstimate) Add(records []Record) (err error) {
	if e.codec.compressor == nil {
		if e.codec, err = newCodec(); err != nil {
			return err
		}
	}
	for _, r := range records {
		e.seq++
		r.Seq = e.seq
		e.pending, e.pendingSize = append(e.pending, r), e.pendingSize+r.Size()
		if h := (header{count: len(e.pending), size: e.pendingSize}); h.full() {
			e.endBlock()
		}
	}
	return nil
}

// Take returns the bytes of the records that were added since the last call.
func (e *SizeEstimate) Take() (bytes int64) {
	e.endBlock()
	bytes, e.bytes = e.bytes, 0
	return bytes
}

func (e *SizeEstimate) endBlock() {
	if len(e.pending) > 0 {
		_, value := e.codec.encode(nil, e.pending)
		e.bytes += blockKeySize + int64(len(value))
		e.pending, e.pendingSize = e.pending[:0], 0
	}
}
