package storage

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A block is a sorted run of one buffer's records, compressed together. A header and two Bloom
// filters come first, so that most reads need not decompress it. The blocks of a buffer do not
// overlap, and each is keyed by its last SortKey.
const (
	blockRecords = 256
	blockBytes   = 96 << 10
	// maxBlockSize is well above blockBytes and one longest record.
	maxBlockSize = 1 << 20
)

// A codec compresses and decompresses blocks.
type codec struct {
	compressor   *zstd.Encoder
	decompressor *zstd.Decoder
}

// newCodec uses little memory: a block needs only a small window, and checkpoints run one at a time.
func newCodec() (c codec, err error) {
	c.compressor, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(64<<10), zstd.WithLowerEncoderMem(true),
		zstd.WithAllLitEntropyCompression(true)) // ids never repeat, but have a small alphabet
	if err == nil {
		c.decompressor, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxBlockSize), zstd.WithDecoderLowmem(true))
	}
	return c, err
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// A header summarises a block.
type header struct {
	count, size int
	first       Millis
	memberships int
	// minSeq and maxSeq leave out imported records. If all are imported, maxSeq is zero.
	minSeq, maxSeq Seq
	Totals
}

// Totals counts the [Messages] among some records, other than imported ones.
type Totals struct {
	Count, Bytes int
	// Backfilled is how many of them came from a server's history.
	Backfilled int
}

func (t *Totals) include(r *Record) {
	if r.Kind&Messages != 0 && !r.Imported {
		t.Count++
		t.Bytes += r.Size()
		if r.Backfilled {
			t.Backfilled++
		}
	}
}

func headerOf(records []Record) header {
	h := header{count: len(records), first: records[0].Time, minSeq: math.MaxUint64}
	for i := range records {
		r := &records[i]
		h.size += r.Size()
		if r.Kind == Membership {
			h.memberships++
		}
		h.include(r)
		if !r.Imported {
			h.minSeq, h.maxSeq = min(h.minSeq, r.Seq), max(h.maxSeq, r.Seq)
		}
	}
	return h
}

func (h *header) full() bool { return h.count >= blockRecords || h.size >= blockBytes }

func (h *header) append(b []byte) []byte {
	for _, n := range [...]int{h.count, h.size, h.memberships, h.Count, h.Bytes, h.Backfilled} {
		b = appendUints(b, uint64(n))
	}
	return binary.AppendVarint(appendUints(b, uint64(h.minSeq), uint64(h.maxSeq)), int64(h.first))
}

func (d *decoder) header() (h header) {
	for _, n := range [...]*int{&h.count, &h.size, &h.memberships, &h.Count, &h.Bytes, &h.Backfilled} {
		*n = int(min(d.uint(), maxBlockSize))
	}
	h.minSeq, h.maxSeq, h.first = Seq(d.uint()), Seq(d.uint()), Millis(d.int())
	return h
}

// A block is a stored block with its records still compressed. It is valid only during its transaction.
type block struct {
	header
	codec      codec
	ids, words bloomFilter
	compressed []byte
}

func (c codec) parse(value []byte) (block, error) {
	d := decoder{rest: value}
	b := block{codec: c, header: d.header(), ids: d.bytes(), words: d.bytes()}
	b.compressed = d.rest
	return b, d.err
}

func (c codec) encode(records []Record) (header, []byte) {
	value := scratch.Get().(*[]byte)
	defer scratch.Put(value)
	h := headerOf(records)
	*value = h.append((*value)[:0])
	for _, f := range [...]bloomFilter{idFilter(records), wordFilter(records)} {
		*value = append(appendUints(*value, uint64(len(f))), f...)
	}
	// Each piece gets its own zstd frame, and so its own entropy code. The frames decompress as one.
	writeColumns(records, func(piece []byte) {
		if len(piece) > 0 {
			*value = c.compressor.EncodeAll(piece, *value)
		}
	})
	return h, slices.Clone(*value)
}

// open returns the block's records, which outlive the transaction. It reuses records if that has room.
func (b *block) open(records []Record) ([]Record, error) { return b.search(records, nil) }

// search is open, except that it may leave out the messages whose text is not wanted. Building
// their records too would add 80% to the CPU of a search that opens every block.
func (b *block) search(records []Record, wanted *matcher) ([]Record, error) {
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	plain, err := b.codec.decompressor.DecodeAll(b.compressed, (*buf)[:0])
	*buf = plain
	if err != nil || b.count > blockRecords {
		return nil, fmt.Errorf("%w: a block of history cannot be unpacked", ErrCorrupt)
	}
	return readColumns(plain, slices.Grow(records[:0], b.count)[:b.count], wanted)
}
