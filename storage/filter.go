package storage

import (
	"encoding/binary"
	"hash/fnv"
)

// A bloomFilter can show that a block lacks an id or a word. Its hashes are part of the format.
type bloomFilter []byte

const (
	idBits   = 12 // the size of the filter for each id
	idProbes = 8

	// Text is indexed by every run of gramSize bytes, so that any part of a word, and
	// text without spaces, can be ruled out.
	gramSize   = 4
	gramProbes = 2
	// textPerByte is how many bytes of text share one byte of the filter.
	textPerByte = 8
)

func (f bloomFilter) bit(hash uint64, probe int) (index uint64, mask byte) {
	position := uint64(uint32(hash>>32)+uint32(probe)*uint32(hash)) * uint64(len(f)*8) >> 32
	return position / 8, 1 << (position % 8)
}

func (f bloomFilter) add(hash uint64, probes int) {
	for probe := range probes {
		index, mask := f.bit(hash, probe)
		f[index] |= mask
	}
}

func (f bloomFilter) mayHold(hash uint64, probes int) bool {
	for probe := range probes {
		if index, mask := f.bit(hash, probe); len(f) == 0 || f[index]&mask == 0 {
			return false
		}
	}
	return true
}

// mix spreads the bits of n.
func mix(n uint64) uint64 {
	n *= 0x9e3779b97f4a7c15
	return (n ^ n>>32) * 0x9e3779b97f4a7c15
}

// hashID is FNV-1a, mixed.
func hashID(id string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id)) // it never fails
	return mix(hash.Sum64())
}

func hashGram(text []byte) uint64 { return mix(uint64(binary.LittleEndian.Uint32(text))) }

func idFilter(records []Record) bloomFilter {
	f := make(bloomFilter, idBits*len(records)/8+2)
	for i := range records {
		f.add(hashID(records[i].ID), idProbes)
	}
	return f
}

func wordFilter(records []Record) bloomFilter {
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	text := (*buf)[:0]
	for i := range records {
		if records[i].Kind == Chat {
			text = append(appendSearchable(text, records[i].Text()), ' ')
		}
	}
	*buf = text
	f := make(bloomFilter, (len(text)+textPerByte-1)/textPerByte)
	run := 0 // the bytes since a space, which no search term spans
	for i, c := range text {
		run++
		if c == ' ' {
			run = 0
		} else if run >= gramSize {
			f.add(hashGram(text[i+1-gramSize:]), gramProbes)
		}
	}
	return f
}
