package storage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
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
	// summed is the header and the filters as stored, and sum their checksum. Older blocks have no sum.
	summed, sum []byte
}

const (
	zstdMagic = "\x28\xb5\x2f\xfd"
	// sumFrame begins a skippable zstd frame of 4 bytes. Since a decompressor passes over it,
	// blocks with and without a checksum are one format.
	sumFrame = "\x50\x2a\x4d\x18\x04\x00\x00\x00"
	sumSize  = 4
)

var errBadBlock = fmt.Errorf("%w: a block of history cannot be unpacked", ErrCorrupt)

// checksum includes a value's key, so that a value under the wrong key does not pass.
func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

// parseChecked is parse for a stored block, whose key, header and filters it verifies.
// The records have zstd's own checksums, which are verified when they are opened.
func (c codec) parseChecked(key, value []byte) (block, error) {
	b, err := c.parse(value)
	if err != nil || b.count == 0 || b.sum != nil && binary.LittleEndian.Uint32(b.sum) != checksum(key, b.summed) {
		return block{}, errBadBlock
	}
	return b, nil
}

func (c codec) parse(value []byte) (block, error) {
	d := decoder{rest: value}
	b := block{codec: c, header: d.header(), ids: d.bytes(), words: d.bytes()}
	b.summed = value[:len(value)-len(d.rest)]
	if bytes.HasPrefix(d.rest, []byte(sumFrame)) {
		d.take(uint64(len(sumFrame)))
		b.sum = d.take(sumSize)
	}
	if b.compressed = d.rest; !bytes.HasPrefix(b.compressed, []byte(zstdMagic)) {
		d.fail()
	}
	return b, d.err
}

func (c codec) encode(key []byte, records []Record) (header, []byte) {
	value := scratch.Get().(*[]byte)
	defer scratch.Put(value)
	h := headerOf(records)
	*value = h.append((*value)[:0])
	for _, f := range [...]bloomFilter{idFilter(records), wordFilter(records)} {
		*value = append(appendUints(*value, uint64(len(f))), f...)
	}
	sum := checksum(key, *value)
	*value = binary.LittleEndian.AppendUint32(append(*value, sumFrame...), sum)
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

// search is open, except that it may leave out the records that wanted rules out. Building
// those too would add 80% to the CPU of a search that opens every block.
func (b *block) search(records []Record, wanted *matcher) ([]Record, error) {
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	plain, err := b.codec.decompressor.DecodeAll(b.compressed, (*buf)[:0])
	*buf = plain
	if err != nil || b.count > blockRecords {
		return nil, errBadBlock
	}
	return readColumns(plain, slices.Grow(records[:0], b.count)[:b.count], wanted)
}

// eachID calls visit with the id of each record, at a fraction of the cost of open. It returns the key of the first.
func (b *block) eachID(visit func(id []byte)) (first SortKey, err error) {
	const frames = 4 // two of numbers, and at most one before the ids
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	plain, err := b.codec.decompressor.DecodeAll(firstFrames(b.compressed, frames), (*buf)[:0])
	*buf = plain
	if err != nil || b.count > blockRecords {
		return first, errBadBlock
	}
	return readIDs(plain, b.count, visit)
}

// firstFrames returns the first n zstd frames, or all of them if a header does not give the length of its frame.
func firstFrames(compressed []byte, n int) []byte {
	const blockHeaderSize = 3
	end := 0
	for range n {
		var h zstd.Header
		if h.Decode(compressed[end:]) != nil || !h.FirstBlock.OK || !h.FirstBlock.Last || !h.HasCheckSum {
			return compressed
		}
		if end += h.HeaderSize + blockHeaderSize + h.FirstBlock.CompressedSize + sumSize; end > len(compressed) {
			return compressed
		}
	}
	return compressed[:end]
}
