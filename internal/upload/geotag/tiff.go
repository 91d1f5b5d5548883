package geotag

import (
	"encoding/binary"
	"slices"
)

const (
	exifPrefix = "Exif\x00\x00"
	entrySize  = 12
)

// TIFF tags.
const (
	tagOrientation = 274
	tagSubIFDs     = 330
	tagXMP         = 700
	tagIPTC        = 33723
	tagPhotoshop   = 34377
	tagExifIFD     = 34665
	tagGPSIFD      = 34853
	tagMakerNote   = 37500
	tagDNGPrivate  = 50740
	tagC2PA        = 52545
)

// typeSizes gives the bytes in one value of each TIFF type.
var typeSizes = map[uint16]int64{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 129: 1}

func byteOrder(header []byte) binary.ByteOrder {
	if header[0] == 'I' {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

// reduceExif replaces an Exif block with one that has only its orientation.
func reduceExif(e *editor, at, n int64) {
	if e.hasPrefix(at, n, exifPrefix) {
		at, n = at+int64(len(exifPrefix)), n-int64(len(exifPrefix))
	}
	// A header, and a directory of one entry with no directory after it.
	reduced := []byte{'M', 'M', 0, '*', 0, 0, 0, 8, 0, 1, tagOrientation >> 8, tagOrientation & 0xff, 0, 3, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0}
	if n < int64(len(reduced)) {
		e.fill(at, n, 0)
		return
	}
	reduced[19] = orientation(&editor{file: e.file, size: at + n, budget: 1000 * operationCost}, at)
	e.fill(at, n, 0)
	e.write(at, reduced)
}

// orientation returns that of an Exif block, or 1, for upright, if it cannot be read.
func orientation(e *editor, start int64) byte {
	header := e.read(start, 8)
	order := byteOrder(header)
	directory := start + int64(order.Uint32(header[4:]))
	for i := int64(order.Uint16(e.read(directory, 2))) - 1; i >= 0 && e.err == nil; i-- {
		entry := e.read(directory+2+i*entrySize, entrySize)
		if value := order.Uint16(entry[8:]); order.Uint16(entry) == tagOrientation && value >= 1 && value <= 8 {
			return byte(value)
		}
	}
	return 1
}

// A tiff is a file whose pixels are described by the same directories as its metadata, so that only known tags can go.
type tiff struct {
	*editor
	order binary.ByteOrder
	// pending holds the offsets of the directories to visit. The editor's budget ends any cycle.
	pending []int64
}

func cleanTIFF(e *editor) {
	header := e.read(0, 8)
	t := tiff{editor: e, order: byteOrder(header)}
	for t.pending = []int64{int64(t.order.Uint32(header[4:]))}; len(t.pending) > 0 && e.err == nil; {
		directory := t.pending[0]
		if t.pending = t.pending[1:]; directory != 0 {
			end := t.eachEntry(directory, t.cleanEntry)
			t.pending = append(t.pending, t.offset(end))
		}
	}
}

func (t *tiff) offset(at int64) int64 { return int64(t.order.Uint32(t.read(at, 4))) }

// eachEntry calls visit with the place and length of each value in a directory, and returns where its entries end.
func (t *tiff) eachEntry(directory int64, visit func(tag uint16, at, n int64)) (end int64) {
	end = directory + 2 + entrySize*int64(t.order.Uint16(t.read(directory, 2)))
	for at := directory + 2; at < end && t.err == nil; at += entrySize {
		entry := t.read(at, entrySize)
		value, n := at+8, typeSizes[t.order.Uint16(entry[2:])]*int64(t.order.Uint32(entry[4:]))
		if n > 4 {
			value = int64(t.order.Uint32(entry[8:]))
		}
		visit(t.order.Uint16(entry), value, n)
	}
	return end
}

func (t *tiff) cleanEntry(tag uint16, at, n int64) {
	const mostPending = 1 << 10
	switch {
	case tag == tagGPSIFD:
		if gps := t.offset(at); gps != 0 {
			t.fill(gps, t.eachEntry(gps, func(_ uint16, at, n int64) { t.fill(at, n, 0) })-gps, 0)
		}
	case tag == tagSubIFDs, tag == tagExifIFD:
		if int64(len(t.pending))+n/4 > mostPending {
			t.fail(errMalformed)
		}
		for i := int64(0); i < n && t.err == nil; i += 4 {
			t.pending = append(t.pending, t.offset(at+i))
		}
	case tag == tagXMP:
		t.fill(at, n, ' ')
	case slices.Contains([]uint16{tagIPTC, tagPhotoshop, tagMakerNote, tagDNGPrivate, tagC2PA}, tag):
		t.fill(at, n, 0)
	}
}
