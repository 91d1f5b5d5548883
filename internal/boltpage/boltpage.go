// Package boltpage reads the pages of a bbolt file without trusting them. bbolt itself reaches
// a page only through the tree, and faults on a damaged one.
//
// A File is not safe for concurrent use.
package boltpage

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"io"
	"iter"
	"math"
	"os"
)

// bbolt writes its structures as they are in memory.
var order = binary.NativeEndian

const (
	headerSize       = 16
	elementSize      = 16
	bucketHeaderSize = 16
	metaSize         = 64
	magic            = 0xED0CDAED
	maxKeySize       = 32768

	branchPage   = 0x01
	leafPage     = 0x02
	metaPage     = 0x04
	freelistPage = 0x10
	bucketEntry  = 0x01

	// firstPage follows the two meta pages.
	firstPage = 2
	// maxSpan is far above the bytes of any page with its overflow, and bounds what a damaged header can ask for.
	maxSpan = 64 << 20
)

// An ID is the number of a page.
type ID uint64

// A File is a bbolt file, of which any part may be damaged or missing.
type File struct {
	r              io.ReaderAt
	size, pageSize int64
	root, freelist ID
	// free is nil if the list of free pages cannot be read.
	free map[ID]bool
}

// New reads the newer of the meta pages that are sound, and its list of free pages. A read that fails counts as damage.
func New(r io.ReaderAt, size int64) *File {
	f := &File{r: r, size: size, pageSize: int64(os.Getpagesize())}
	meta := f.meta(0)
	if meta != nil {
		f.pageSize = int64(order.Uint32(meta[8:]))
	}
	if other := f.meta(1); other != nil && (meta == nil || order.Uint64(other[48:]) > order.Uint64(meta[48:])) {
		meta = other
	}
	if meta != nil {
		f.root, f.size = ID(order.Uint64(meta[16:])), min(size, int64(order.Uint64(meta[40:]))*f.pageSize)
		f.freelist = ID(order.Uint64(meta[32:]))
		f.readFreelist(f.freelist)
	}
	return f
}

func (f *File) meta(id int64) []byte {
	meta, sum := make([]byte, metaSize), fnv.New64a()
	if _, err := f.r.ReadAt(meta, id*f.pageSize+headerSize); err != nil {
		return nil
	}
	sum.Write(meta[:metaSize-8])
	if order.Uint32(meta) != magic || order.Uint32(meta[8:]) < headerSize+metaSize || order.Uint64(meta[metaSize-8:]) != sum.Sum64() {
		return nil
	}
	return meta
}

func (f *File) readFreelist(id ID) {
	page := f.read(id)
	if len(page) < headerSize+8 || order.Uint16(page[8:]) != freelistPage {
		return
	}
	count, ids := uint64(order.Uint16(page[10:])), page[headerSize:]
	if count == math.MaxUint16 { // the true count comes first
		count, ids = order.Uint64(ids), ids[8:]
	}
	if count > uint64(len(ids)/8) {
		return
	}
	f.free = make(map[ID]bool, count)
	for i := range count {
		f.free[ID(order.Uint64(ids[8*i:]))] = true
	}
}

// read returns as much of a page and its overflow as the file has, or nil if it does not begin with its own number.
func (f *File) read(id ID) []byte {
	if id < firstPage || id > ID(f.size/f.pageSize) {
		return nil
	}
	at := int64(id) * f.pageSize
	var header [headerSize]byte
	if _, err := f.r.ReadAt(header[:], at); err != nil || ID(order.Uint64(header[:])) != id {
		return nil
	}
	page := make([]byte, min((int64(order.Uint32(header[12:]))+1)*f.pageSize, f.size-at, maxSpan))
	n, _ := f.r.ReadAt(page, at)
	return page[:n]
}

// Root returns the bucket that holds all others.
func (f *File) Root() Bucket { return Bucket{Page: f.root} }

// KnowsFree reports whether the list of free pages could be read.
func (f *File) KnowsFree() bool { return f.free != nil }

// IsFree reports whether a page is listed as free, so that what it holds is out of date.
func (f *File) IsFree(id ID) bool { return f.free[id] }

// A Bucket says where a bucket's entries are.
type Bucket struct {
	// Page is its root, or zero if it is stored inline, in its parent's leaf.
	Page     ID
	Sequence uint64
	inline   []byte
}

// An Entry is a key with a value or a nested bucket.
type Entry struct {
	Key, Value []byte
	Bucket     *Bucket
	// Page is the leaf that holds it, or zero in an inline bucket.
	Page ID
	// child is set instead in a branch page.
	child ID
}

// A Node is a branch or a leaf page.
type Node struct {
	ID     ID
	IsLeaf bool
	// Entries holds those that can be read. In a branch, they have only keys.
	Entries []Entry
	whole   bool
}

// Nodes returns every page that reads as a branch or a leaf, whether or not the tree reaches it.
func (f *File) Nodes() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for id := ID(firstPage); int64(id)*f.pageSize < f.size; id++ {
			if n := f.parse(id, f.read(id)); len(n.Entries) > 0 && !yield(n) {
				return
			}
		}
	}
}

// maxElements returns how many elements a node has room for. bbolt splits a node before they fill one page,
// so only keys and values overflow. Any that a damaged header claims past that are another page's.
func (f *File) maxElements(page []byte) int {
	return (min(len(page), int(f.pageSize)) - headerSize) / elementSize
}

func (f *File) parse(id ID, page []byte) Node {
	n := Node{ID: id}
	if len(page) < headerSize {
		return n
	}
	flags, count := order.Uint16(page[8:]), int(order.Uint16(page[10:]))
	if n.IsLeaf = flags == leafPage; !n.IsLeaf && (flags != branchPage || count == 0) {
		return n
	}
	for i := range min(count, f.maxElements(page)) {
		e, ok := parseEntry(page[headerSize+i*elementSize:], n.IsLeaf)
		if ok && (len(n.Entries) == 0 || !bytes.Equal(n.Entries[len(n.Entries)-1].Key, e.Key)) {
			e.Page = id
			n.Entries = append(n.Entries, e)
		}
	}
	n.whole = len(n.Entries) == count
	return n
}

// parseEntry reads the element that b begins with. Its key and value follow at an offset from there.
func parseEntry(b []byte, leaf bool) (e Entry, ok bool) {
	field := func(i int) int64 { return int64(order.Uint32(b[4*i:])) }
	at, keySize, valueSize := field(0), field(1), int64(0)
	if leaf {
		at, keySize, valueSize = field(1), field(2), field(3)
	} else {
		e.child = ID(order.Uint64(b[8:]))
	}
	isBucket := leaf && field(0)&bucketEntry != 0
	if isBucket { // one that is cut short still has its first entries
		valueSize = max(min(valueSize, int64(len(b))-at-keySize), 0)
	}
	if keySize == 0 || keySize > maxKeySize || at+keySize+valueSize > int64(len(b)) {
		return e, false
	}
	e.Key, e.Value = b[at:][:keySize], b[at+keySize:][:valueSize]
	if isBucket {
		if valueSize < bucketHeaderSize {
			return e, false
		}
		e.Bucket, e.Value = &Bucket{ID(order.Uint64(e.Value)), order.Uint64(e.Value[8:]), e.Value[bucketHeaderSize:]}, nil
	}
	return e, true
}

// A Range is the keys from From up to, but not including, To. Nil means no bound.
type Range struct{ From, To []byte }

// Holds reports whether key is in r.
func (r Range) Holds(key []byte) bool {
	return bytes.Compare(key, r.From) >= 0 && (r.To == nil || bytes.Compare(key, r.To) < 0)
}

// A Walker follows trees of pages. It takes a page that it has already been to for damage.
type Walker struct {
	File *File
	// Stale is for trees that may be out of date, whose pages may since have been reused.
	// It passes over a page whose first key is not the one that its branch has.
	Stale bool
	// Seen holds the pages that it has read.
	Seen map[ID]bool
}

// Walk calls visit with each readable entry of b, but not of the buckets in it, and returns the
// ranges in which some may be missing.
func (w *Walker) Walk(b Bucket, visit func(Entry)) (lost []Range) {
	if b.Page == 0 {
		return w.walk(w.File.parse(0, b.inline), Range{}, visit)
	}
	return w.walk(w.node(b.Page), Range{}, visit)
}

func (w *Walker) node(id ID) Node {
	if w.Seen[id] {
		return Node{}
	}
	return w.File.parse(id, w.File.read(id))
}

func (w *Walker) walk(n Node, keys Range, visit func(Entry)) (lost []Range) {
	if !n.whole {
		lost = append(lost, keys)
	}
	if w.Seen == nil {
		w.Seen = map[ID]bool{}
	}
	if n.ID != 0 && len(n.Entries) > 0 {
		w.Seen[n.ID] = true
	}
	for i, e := range n.Entries {
		if n.IsLeaf {
			visit(e)
			continue
		}
		below, child := keys, w.node(e.child)
		if i > 0 {
			below.From = e.Key
		}
		if i+1 < len(n.Entries) {
			below.To = n.Entries[i+1].Key
		}
		if w.Stale && (len(child.Entries) == 0 || !bytes.Equal(child.Entries[0].Key, e.Key)) {
			child = Node{}
		}
		lost = append(lost, w.walk(child, below, visit)...)
	}
	return lost
}
