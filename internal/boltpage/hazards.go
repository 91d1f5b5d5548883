package boltpage

import (
	"fmt"
	"math"
)

// Hazards holds the damage that bbolt would believe. It leaves out a page that is missing
// or has the wrong number, on which bbolt panics, since a panic can be recovered from.
type Hazards struct {
	// Read can make a read run out of memory, as when it sends a cursor round in a loop.
	Read error
	// Write can make a commit allocate without bound, or overwrite a page that is in use.
	Write error
}

// Hazards follows the tree, from the top down, until it has read all of it or limit bytes.
func (f *File) Hazards(limit int64) Hazards {
	s := hazardSearch{file: f, reached: map[ID]bool{}}
	if f.root == 0 { // bbolt refuses a file without a meta page
		return Hazards{}
	}
	s.follow(f.root)
	for i := 0; i < len(s.queue) && limit > 0 && s.Read == nil; i++ {
		if id, page := s.queue[i], f.read(s.queue[i]); len(page) >= headerSize {
			limit -= int64(len(page))
			s.checkLength(id, page)
			s.checkNode(id, page, false)
		}
	}
	s.checkFreelist()
	s.checkOverlaps()
	return s.Hazards
}

type hazardSearch struct {
	Hazards
	file    *File
	queue   []ID
	reached map[ID]bool
	// overflows holds the first and the last page of each node that has several.
	overflows [][2]ID
}

func note(first *error, id ID, problem string) {
	if *first == nil {
		*first = fmt.Errorf("page %d %s", id, problem)
	}
}

func (s *hazardSearch) pageCount() ID { return ID(s.file.size / s.file.pageSize) }

func (s *hazardSearch) follow(id ID) {
	if id < firstPage || s.reached[id] {
		note(&s.Read, id, "is pointed to from the wrong place")
		return
	}
	s.reached[id], s.queue = true, append(s.queue, id)
}

func (s *hazardSearch) checkLength(id ID, page []byte) {
	if last := id + ID(order.Uint32(page[12:])); last >= s.pageCount() {
		note(&s.Write, id, "runs past the end")
	} else if last > id {
		s.overflows = append(s.overflows, [2]ID{id, last})
	}
}

// checkNode checks page id, or else an inline bucket in it.
func (s *hazardSearch) checkNode(id ID, page []byte, inline bool) {
	flags, count := order.Uint16(page[8:]), int(order.Uint16(page[10:]))
	leaf := flags == leafPage
	switch {
	case !inline && !leaf && flags != branchPage && flags != metaPage && flags != freelistPage:
		return // bbolt panics
	case !leaf && (inline || flags != branchPage || count == 0): // a cursor takes all but a leaf for a branch
		note(&s.Read, id, "has the wrong type")
		return
	case count > s.file.maxElements(page):
		note(&s.Read, id, "has more entries than fit in it")
		return
	}
	for i := range count {
		element := page[headerSize+i*elementSize:]
		e, ok := parseEntry(element, leaf)
		if !ok {
			note(&s.Write, id, "has an entry that does not fit in it")
		}
		if !leaf {
			s.follow(e.child)
		} else if order.Uint32(element)&bucketEntry != 0 {
			s.checkBucket(id, e.Bucket, inline)
			if ok && int64(order.Uint32(element[12:])) != int64(bucketHeaderSize+len(e.Bucket.inline)) {
				note(&s.Read, id, "has a bucket that does not fit in it") // bbolt may copy all that it claims
			}
		}
	}
}

func (s *hazardSearch) checkBucket(id ID, b *Bucket, inInline bool) {
	switch {
	case b == nil, inInline, b.Page == 0 && len(b.inline) < headerSize: // bbolt inlines only a bucket that holds no other
		note(&s.Read, id, "has a bucket that cannot be read")
	case b.Page == 0:
		s.checkNode(id, b.inline, true)
	default:
		s.follow(b.Page)
	}
}

func (s *hazardSearch) checkFreelist() {
	id := s.file.freelist
	if page := s.file.read(id); len(page) >= headerSize+8 {
		s.checkLength(id, page)
		count := uint64(order.Uint16(page[10:]))
		if count == math.MaxUint16 {
			count = order.Uint64(page[headerSize:])
		}
		if count > uint64(s.pageCount()) || !s.file.KnowsFree() && len(page) < maxSpan {
			note(&s.Write, id, "is not a list of free pages")
		}
	}
	s.reached[id] = true
	for free := range s.file.free {
		if free < firstPage || free >= s.pageCount() || s.reached[free] {
			note(&s.Write, id, "lists a page as free that is not")
		}
	}
}

func (s *hazardSearch) checkOverlaps() {
	for _, pages := range s.overflows {
		for id := pages[0] + 1; id <= pages[1]; id++ {
			if s.reached[id] || s.file.IsFree(id) {
				note(&s.Write, pages[0], "runs into another")
				return
			}
		}
	}
}
