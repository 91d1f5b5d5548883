package storage

import (
	"hash/maphash"
	"maps"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// An index keeps bucketBits of an id's hash as the number of a bucket. An entry there
	// has more of the hash, and in its low rangeBits the number of a range.
	bucketBits = 10
	rangeBits  = 14
	rangeMask  = 1<<rangeBits - 1

	// A range has up to a block's worth of ids. So an index holds up to 4 million,
	// in 4 bytes each and at most as much spare room, and all together twice that.
	maxIndexRanges = 1 << rangeBits
	maxTotalRanges = 2 * maxIndexRanges
	// spareRanges are left for new records, so that a full index is not built again after each checkpoint.
	spareRanges = 1024
	// indexLife is how long an index is kept after the last search that needed it.
	indexLife = time.Minute

	// Reading a block's ids costs about as much as testing its filter for indexCost ids, and
	// getting to the filter as much as walkCost. A buffer is indexed once its searches have cost that much.
	indexCost = 256
	walkCost  = 16
)

// idSeed keeps a server from choosing ids that crowd into one part of an index.
var idSeed = maphash.MakeSeed()

// A keyRange is the keys after one, up to and including another.
type keyRange struct {
	after, through SortKey
}

var allKeys = keyRange{Start, End}

func (r keyRange) empty() bool { return r.after.Compare(r.through) >= 0 }

func (r keyRange) within(other keyRange) keyRange {
	if r.after.Compare(other.after) < 0 {
		r.after = other.after
	}
	if r.through.Compare(other.through) > 0 {
		r.through = other.through
	}
	return r
}

// justBefore returns the key before that of a stored record.
func justBefore(key SortKey) SortKey { return SortKey{key.Time, key.Seq - 1} }

// idIndexes holds the indexes of the buffers that are being searched by id. The zero value is ready to use.
type idIndexes struct {
	byBuffer sync.Map // of *Buffer to *idIndex
	ranges   atomic.Int64
}

// An idIndex says roughly where in a buffer's blocks each id is. It covers the newest
// records, and grows backwards as searches need. A record's key never changes, so the
// index stays right as blocks are rewritten. It may list records that have been deleted.
//
// The methods that readers call take the buffer's highest Seq as of their transaction.
type idIndex struct {
	all    *idIndexes
	buffer *Buffer

	mu sync.Mutex
	// The index has every record with a key after floor and a Seq up to through.
	floor   SortKey
	through Seq
	// buckets are appended to and scanned. Filling a hash table, with a cache miss for each id, takes several times as long.
	buckets *[1 << bucketBits][]uint32
	ranges  []keyRange
	// spent is what searches have cost without the index, in tests of a filter for each block.
	spent   int
	expiry  *time.Timer
	dropped bool
}

// of returns a buffer's index, or nil if it has none that is as new as the transaction.
func (all *idIndexes) of(b *Buffer, committed Seq) *idIndex {
	found, ok := all.byBuffer.Load(b)
	if !ok {
		return nil
	}
	x := found.(*idIndex)
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.through < committed { // it was made while a checkpoint was being committed
		x.drop()
		return nil
	}
	return x
}

// create returns a buffer's index, which is empty unless another search has just made it.
func (all *idIndexes) create(b *Buffer, committed Seq) *idIndex {
	x := &idIndex{all: all, buffer: b, floor: End, through: committed}
	x.mu.Lock()
	if _, exists := all.byBuffer.LoadOrStore(b, x); !exists {
		x.expiry = time.AfterFunc(indexLife, func() {
			x.mu.Lock()
			defer x.mu.Unlock()
			x.drop()
		})
	}
	x.mu.Unlock()
	return all.of(b, committed)
}

// drop frees the index. Searches that still hold it find that it covers nothing. The caller holds x.mu.
func (x *idIndex) drop() {
	x.all.byBuffer.CompareAndDelete(x.buffer, x)
	x.all.ranges.Add(-int64(len(x.ranges)))
	x.floor, x.buckets, x.ranges, x.dropped = End, nil, nil, true
	x.expiry.Stop()
}

// charge counts a long search for some ids, and reports whether indexing has become worth its cost.
func (x *idIndex) charge(ids int) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.spent = min(x.spent+walkCost+ids, indexCost)
	return x.spent == indexCost
}

// lookUp returns the parts of r that may hold one of ids, newest first, and the part that the index does not cover.
func (x *idIndex) lookUp(ids map[string]uint64, r keyRange) (found []keyRange, uncovered keyRange) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.dropped {
		x.expiry.Reset(indexLife)
	}
	covered, uncovered := r.within(keyRange{x.floor, End}), r.within(keyRange{Start, x.floor})
	if x.buckets == nil || covered.empty() {
		return nil, uncovered
	}
	numbers := map[uint32]bool{}
	for id := range ids {
		bucket, tag := x.bucketOf(maphash.String(idSeed, id))
		for _, entry := range *bucket {
			if entry&^rangeMask == tag {
				numbers[entry&rangeMask] = true
			}
		}
	}
	newestFirst := func(a, b uint32) int { return x.ranges[b].through.Compare(x.ranges[a].through) }
	for _, n := range slices.SortedFunc(maps.Keys(numbers), newestFirst) {
		if part := x.ranges[n].within(covered); !part.empty() {
			found, covered.through = append(found, part), part.after // ranges may overlap
		}
	}
	return found, uncovered
}

// bucketOf returns the bucket of a hash, and the part of it that entries hold.
func (x *idIndex) bucketOf(hash uint64) (bucket *[]uint32, tag uint32) {
	return &x.buckets[hash>>(64-bucketBits)], uint32(hash) &^ rangeMask
}

// insert adds a range with up to a block's worth of hashes, unless that would leave room for fewer ranges than spare.
func (x *idIndex) insert(r keyRange, hashes []uint64, spare int) bool {
	if len(x.ranges) >= maxIndexRanges-spare {
		return false
	}
	if x.all.ranges.Add(1) > int64(maxTotalRanges-spare) {
		x.all.ranges.Add(-1)
		return false
	}
	if x.buckets == nil {
		x.buckets = new([1 << bucketBits][]uint32)
	}
	for _, hash := range hashes {
		bucket, tag := x.bucketOf(hash)
		*bucket = append(*bucket, tag|uint32(len(x.ranges)))
	}
	x.ranges = append(x.ranges, r)
	return true
}

// extend lowers the floor to the start of r, given the hashes of the ids in it. There must be no record
// between r and the last floor that the caller saw. It reports false if the index is full or has moved on.
func (x *idIndex) extend(r keyRange, hashes []uint64, committed Seq) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.through != committed || x.dropped {
		return false
	}
	if r.after.Compare(x.floor) >= 0 {
		return true
	}
	if len(hashes) > 0 && !x.insert(r, hashes, spareRanges) {
		return false
	}
	x.floor = r.after
	return true
}

// add takes sorted records that are about to be stored, and the Seq that the buffer will then have reached.
func (x *idIndex) add(records []Record, through Seq) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.through = max(x.through, through)
	first := sort.Search(len(records), func(i int) bool { return records[i].SortKey().Compare(x.floor) > 0 })
	hashes := make([]uint64, 0, blockRecords)
	for chunk := range slices.Chunk(records[first:], blockRecords) {
		hashes = hashes[:0]
		for i := range chunk {
			hashes = append(hashes, maphash.String(idSeed, chunk[i].ID))
		}
		if !x.insert(keyRange{justBefore(chunk[0].SortKey()), chunk[len(chunk)-1].SortKey()}, hashes, 0) {
			x.drop()
			return
		}
	}
}
