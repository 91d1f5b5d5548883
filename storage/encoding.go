package storage

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// ErrCorrupt is wrapped by the error for a record that cannot be decoded.
var ErrCorrupt = errors.New("damaged record")

// Records that hold bytes from the wire are varints and length-prefixed
// strings, because JSON would replace whatever is not UTF-8.

func appendStrings(b []byte, values ...string) []byte {
	for _, s := range values {
		b = append(binary.AppendUvarint(b, uint64(len(s))), s...)
	}
	return b
}

func appendUints(b []byte, values ...uint64) []byte {
	for _, n := range values {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

// A decoder reads a record. After an error it yields zero values.
type decoder struct {
	rest []byte
	err  error
}

func (d *decoder) more() bool { return len(d.rest) > 0 }

func (d *decoder) fail() { d.rest, d.err = nil, ErrCorrupt }

func (d *decoder) uint() uint64 {
	if len(d.rest) > 0 && d.rest[0] < 0x80 { // as most are
		n := d.rest[0]
		d.rest = d.rest[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// skipUints passes over n varints, each of which ends at a byte whose top bit is clear.
func (d *decoder) skipUints(n int) {
	for ; n >= 8 && len(d.rest) >= 8; d.rest = d.rest[8:] {
		n -= bits.OnesCount64(^binary.LittleEndian.Uint64(d.rest) & 0x8080808080808080)
	}
	for range n {
		d.uint()
	}
}

func (d *decoder) int() int64 {
	zigzag := d.uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// bytes returns a slice of the record, which is not a copy.
func (d *decoder) bytes() []byte { return d.take(d.uint()) }

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.fail()
		return nil
	}
	b := d.rest[:n]
	d.rest = d.rest[n:]
	return b
}

func (d *decoder) string() string { return string(d.bytes()) }
