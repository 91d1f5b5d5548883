package geotag

import (
	"encoding/binary"
	"iter"
)

// brandsOf returns the brands in the ftyp box with which an ISO base media file begins.
func brandsOf(head string) map[string]bool {
	if len(head) < 12 || head[4:8] != "ftyp" {
		return nil
	}
	brands := map[string]bool{}
	for at := 8; at+4 <= len(head) && uint32(at) < binary.BigEndian.Uint32([]byte(head)); at += 4 {
		brands[head[at:at+4]] = true
	}
	return brands
}

// A box is a part of an ISO base media file, as in ISO/IEC 14496-12. Reading its fields advances at.
type box struct {
	e              *editor
	kind           string
	start, at, end int64
}

// number reads an unsigned field of n bytes.
func (b *box) number(n int64) (value int64) {
	if n > 8 || n > b.end-b.at {
		b.e.fail(errMalformed)
		return 0
	}
	for _, digit := range b.e.read(b.at, n) {
		value = value<<8 | int64(digit)
	}
	if b.at += n; value < 0 {
		b.e.fail(errMalformed)
	}
	return value
}

func (b *box) fourCC() string { return string(binary.BigEndian.AppendUint32(nil, uint32(b.number(4)))) }

func (b *box) version() int64 { return b.number(4) >> 24 }

// shortOrLong reads a field that later versions of a box have widened.
func (b *box) shortOrLong(long bool) int64 {
	if long {
		return b.number(4)
	}
	return b.number(2)
}

// children yields the boxes in the rest of b.
func (b *box) children() iter.Seq[*box] {
	return func(yield func(*box) bool) {
		for b.end-b.at >= 8 && b.e.err == nil {
			start := b.at
			size, kind := b.number(4), b.fourCC()
			switch size {
			case 0:
				size = b.end - start
			case 1:
				size = b.number(8)
			}
			if size < b.at-start || size > b.end-start {
				b.e.fail(errMalformed)
				return
			}
			child := &box{b.e, kind, start, b.at, start + size}
			if b.at = child.end; !yield(child) {
				return
			}
		}
	}
}

func (b *box) erase() {
	b.e.write(b.start+4, []byte("free"))
	b.e.fill(b.at, b.end-b.at, 0)
}

// cleanHEIF cleans HEIC and AVIF. Their orientation is a property of the image, and not read from Exif.
func cleanHEIF(e *editor) {
	for b := range (&box{e: e, end: e.size}).children() {
		switch b.kind {
		case "ftyp", "mdat":
		case "meta":
			cleanItems(b)
		case "moov":
			cleanSequence(b)
		default:
			b.erase()
		}
	}
}

func cleanSequence(moov *box) {
	for b := range moov.children() {
		switch {
		case b.kind == "udta", b.kind == "uuid":
			b.erase()
		case b.kind == "meta":
			if e := b.e; e.hasPrefix(b.at, b.end-b.at, "\x00\x00\x00\x00") { // QuickTime's has no version, and no items
				cleanItems(&box{e, b.kind, b.start, b.at, b.end})
			}
			b.erase()
		case b.kind == "trak" && moov.kind == "moov":
			cleanSequence(b)
		}
	}
}

// cleanItems overwrites the items that hold metadata.
func cleanItems(meta *box) {
	meta.version()
	var locations, data *box
	kinds := map[int64]string{}
	for b := range meta.children() {
		switch b.kind {
		case "iloc":
			locations = b
		case "idat":
			data = b
		case "xml ", "bxml", "uuid":
			b.erase()
		case "iinf":
			b.shortOrLong(b.version() > 0)
			for item := range b.children() {
				version := item.version()
				id, _ := item.shortOrLong(version > 2), item.number(2)
				if version < 2 { // it has only a MIME type
					kinds[id] = "mime"
				} else if kind := item.fourCC(); kind == "Exif" || kind == "mime" || kind == "uri " {
					kinds[id] = kind
				}
			}
		}
	}
	if locations != nil {
		eraseItems(locations, data, kinds)
	}
}

// eraseItems overwrites the extents of the items in kinds. data is the idat box, if there is one.
func eraseItems(iloc, data *box, kinds map[int64]string) {
	e, version, sizes := iloc.e, iloc.version(), iloc.number(2)
	offsetSize, lengthSize, baseSize, indexSize, methodSize := sizes>>12, sizes>>8&15, sizes>>4&15, sizes&15, int64(2)
	if version == 0 {
		indexSize, methodSize = 0, 0
	}
	for items := iloc.shortOrLong(version > 1); items > 0 && e.err == nil; items-- {
		kind, method := kinds[iloc.shortOrLong(version > 1)], iloc.number(methodSize)&15
		inOtherFile, base, extents := iloc.number(2) != 0, iloc.number(baseSize), iloc.number(2)
		for i := int64(0); i < extents && e.err == nil; i++ {
			_, at, n := iloc.number(indexSize), base+iloc.number(offsetSize), iloc.number(lengthSize)
			if method == 1 && data != nil {
				at += data.at
			}
			switch {
			case kind == "" || inOtherFile:
			case n == 0, method > 1, method == 1 && data == nil: // a length of 0 means the whole file
				e.fail(errMalformed)
			case kind == "Exif" && extents == 1 && n > 4 && e.allow(at, n):
				reduceExifItem(e, at, n)
			default:
				e.fill(at, n, ' ')
			}
		}
	}
}

// reduceExifItem is reduceExif for a block that begins with the offset of its TIFF header.
func reduceExifItem(e *editor, at, n int64) {
	skip := min(4+int64(binary.BigEndian.Uint32(e.read(at, 4))), n)
	if skip != 4+int64(len(exifPrefix)) {
		e.fill(at+4, skip-4, 0)
	}
	reduceExif(e, at+skip, n-skip)
}
