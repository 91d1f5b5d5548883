package storage

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/internal/boltpage"
)

// A salvager puts back what is in the pages that a damaged tree no longer leads to.
//
// A page does not say whose it is, and a free one holds an old copy of anything. So a block
// goes to a network only on evidence, and only where the tree has a hole.
type salvager struct {
	*treeCopy
	codec    codec
	journals []journalFile

	// listed holds the networks that the tree has. It is all that there were, unless listLost is set.
	listed   map[NetworkID]bool
	listLost bool
	// lastID is the highest that is known to have been used.
	lastID NetworkID
	blocks []*foundBlock
	// redacted holds the ids that those blocks redact or have erased, wherever they end up.
	redacted map[string]bool
	// restored holds the networks that were found outside the tree, and whether only in a copy that may be old.
	restored map[NetworkID]bool
}

// salvage completes a copy of the tree.
func salvage(c *treeCopy, journals []journalFile) (*salvager, error) {
	codec, err := newCodec()
	if err != nil {
		return nil, err
	}
	s := &salvager{treeCopy: c, codec: codec, journals: journals, listed: map[NetworkID]bool{}, restored: map[NetworkID]bool{}, redacted: map[string]bool{}}
	// sound holds the networks that lack nothing, and owned those with an owner.
	sound, owned := map[NetworkID]bool{}, map[NetworkID]bool{}
	if err := c.db.Update(func(tx *bolt.Tx) error {
		s.listLost = tx.Bucket(networksBucket) == nil
		if err := createBuckets(tx); err != nil {
			return err
		}
		s.lastID = NetworkID(tx.Bucket(networksBucket).Sequence())
		for _, id := range networkIDs(tx) {
			s.listed[id], owned[id], s.lastID = true, ownerOf(tx, id) != "", max(s.lastID, id)
			sound[id] = owned[id]
		}
		return nil
	}); err != nil {
		return nil, err
	}
	for _, loss := range c.losses {
		delete(sound, loss.path.network())
		s.listLost = s.listLost || len(loss.path) == 1 && bytes.Equal(loss.path[0], networksBucket)
	}
	if len(c.losses) == 0 && !s.listLost && !slices.Contains(slices.Collect(maps.Values(owned)), false) {
		return s, nil
	}
	s.eachJournalRecord(func(id NetworkID, _ *Record) { s.lastID = max(s.lastID, id) })
	if err := s.restoreNetworks(s.scan(sound)); err != nil {
		return nil, err
	}
	s.blocks = slices.DeleteFunc(s.blocks, func(b *foundBlock) bool { return sound[b.owner] || s.wasRemoved(b.owner) })
	return s, s.placeBlocks()
}

func (s *salvager) wasRemoved(id NetworkID) bool { return id != 0 && !s.listLost && !s.listed[id] }

func (s *salvager) eachJournalRecord(visit func(NetworkID, *Record)) {
	for _, f := range s.journals {
		splitJournal(f.contents, func(_ int, entry []byte) {
			d := decoder{rest: entry}
			if kind, id, r := d.uint(), NetworkID(d.uint()), d.recordEntry(); kind == recordEntry && d.err == nil {
				visit(id, &r)
			}
		}, func(int, []byte) {})
	}
}

// scan finds the blocks in every page that is not known to be a sound network's.
// It returns the pages outside the tree that may hold users or networks.
func (s *salvager) scan(sound map[NetworkID]bool) (others []boltpage.Node) {
	file := s.from.File
	for n := range file.Nodes() {
		if sound[s.owners[n.ID]] {
			continue
		}
		if !s.from.Seen[n.ID] && slices.ContainsFunc(n.Entries, func(e boltpage.Entry) bool {
			return e.Bucket != nil || validUser(e.Key, e.Value) || !n.IsLeaf && isTableName(e.Key)
		}) {
			others = append(others, n)
		}
		if n.IsLeaf {
			s.scanLeaf(n)
		}
	}
	return others
}

func isTableName(key []byte) bool {
	return !bytes.ContainsFunc(key, func(r rune) bool { return r < 'a' || r > 'z' })
}

// scanLeaf gives all of a leaf's blocks one owner, since a page is part of one bucket.
func (s *salvager) scanLeaf(n boltpage.Node) {
	start, named := len(s.blocks), map[NetworkID]bool{}
	add := func(e boltpage.Entry) {
		if b, records := s.codec.identify(e.Key, e.Value); b != nil {
			b.page, b.free, s.blocks = n.ID, s.from.File.IsFree(n.ID), append(s.blocks, b)
			for i := range records {
				named[madeUpFor(&records[i])] = true
				s.noteRedaction(&records[i])
			}
		}
	}
	for _, e := range n.Entries {
		if add(e); e.Bucket != nil && e.Bucket.Page == 0 {
			(&boltpage.Walker{File: s.from.File}).Walk(*e.Bucket, add)
		}
	}
	owner := cmp.Or(s.owners[n.ID], soleNetwork(named))
	for _, b := range s.blocks[start:] {
		b.owner, s.lastID = owner, max(s.lastID, owner)
	}
}

func (s *salvager) noteRedaction(r *Record) {
	switch r.Kind {
	case Redaction:
		s.redacted[r.redacts()] = true
	case Redacted:
		s.redacted[r.ID] = true
	default:
	}
}

// soleNetwork returns the only network of a set other than zero, or zero.
func soleNetwork(ids map[NetworkID]bool) (sole NetworkID) {
	for id := range ids {
		if id != 0 && sole != 0 {
			return 0
		}
		sole = max(sole, id)
	}
	return sole
}

// lostKeys returns the parts of a network's blocks table that the tree does not have.
func (s *salvager) lostKeys(id NetworkID) (keys []boltpage.Range) {
	if s.restored[id] {
		return []boltpage.Range{{}}
	}
	for _, loss := range s.losses {
		switch {
		case loss.path.network() != id:
		case len(loss.path) == 2 && holds(loss.keys, []byte(blocksTable)):
			return []boltpage.Range{{}}
		case len(loss.path) == 3 && table(loss.path[2]) == blocksTable:
			keys = append(keys, loss.keys...)
		}
	}
	return keys
}

func holds(ranges []boltpage.Range, key []byte) bool {
	return slices.ContainsFunc(ranges, func(r boltpage.Range) bool { return r.Holds(key) })
}

// placeBlocks puts each block that has an owner into its buffer, if that lacks it.
func (s *salvager) placeBlocks() error {
	// Of the copies of a block, the newest has the latest record, or else has had the most expired or redacted.
	slices.SortStableFunc(s.blocks, func(a, b *foundBlock) int {
		return cmp.Or(cmp.Compare(max(b.maxSeq, b.last.Seq), max(a.maxSeq, a.last.Seq)), cmp.Compare(a.size, b.size))
	})
	var ids []NetworkID
	wanted := map[NetworkID]map[*foundBlock][]byte{}
	claims, byLast, byOwner := map[*foundBlock]int{}, map[SortKey][]*foundBlock{}, map[NetworkID][]*foundBlock{}
	for _, b := range s.blocks {
		byLast[b.last], byOwner[b.owner] = append(byLast[b.last], b), append(byOwner[b.owner], b)
	}
	err := s.db.Update(func(tx *bolt.Tx) error {
		ids = slices.DeleteFunc(networkIDs(tx), func(id NetworkID) bool { return ownerOf(tx, id) == "" })
		for _, id := range ids {
			wanted[id] = s.indexed(tx, id, byLast)
			blocks, blobs := tableOf(tx, id, blocksTable), blobStore{tableOf(tx, id, partialTable), tableOf(tx, id, fullTable)}
			for b, key := range wanted[id] {
				if claims[b]++; blocks != nil && blobs.resolve(blocks.Get(key)) != nil {
					delete(wanted[id], b) // it has its own copy
				}
			}
		}
		return tx.Bucket(networksBucket).SetSequence(uint64(s.lastID))
	})
	for i := 0; i < len(ids) && err == nil; i++ {
		id := ids[i]
		maps.DeleteFunc(wanted[id], func(b *foundBlock, _ []byte) bool { return claims[b] > 1 })
		if len(wanted[id])+len(byOwner[id]) > 0 {
			err = s.db.Update(func(tx *bolt.Tx) error { return s.place(tx, id, wanted[id], byOwner[id]) })
		}
	}
	return err
}

// indexed returns the blocks that a network's own indexes name exactly, with their keys.
func (s *salvager) indexed(tx *bolt.Tx, id NetworkID, byLast map[SortKey][]*foundBlock) map[*foundBlock][]byte {
	wanted := map[*foundBlock][]byte{}
	want := func(key []byte, is func(*foundBlock) bool) {
		if len(key) != blockKeySize {
			return
		}
		matches := slices.DeleteFunc(slices.Clone(byLast[sortKeyOf(key)]), func(b *foundBlock) bool {
			return b.owner != 0 && b.owner != id || !is(b) || s.codec.verify(key, b.stored) == nil
		})
		if len(matches) > 0 && !slices.ContainsFunc(matches, func(b *foundBlock) bool { return !bytes.Equal(b.stored, matches[0].stored) }) {
			wanted[matches[0]] = bytes.Clone(key)
		}
	}
	eachReadable(tableOf(tx, id, blocksTable), func(key, value []byte) {
		r, ok := parseBlobRef(value)
		want(key, func(b *foundBlock) bool { return ok && b.number == r.number() })
	})
	eachReadable(tableOf(tx, id, arrivalsTable), func(key, value []byte) {
		a, ok := parseArrival(key, value)
		want(a.block, func(b *foundBlock) bool { return ok && b.header == a.header })
	})
	return wanted
}

// place stores the wanted blocks, and then those of the network's others that fall in a hole.
// They are stored inline, which is valid for any size, since the counters of blobs may be lost.
func (s *salvager) place(tx *bolt.Tx, id NetworkID, wanted map[*foundBlock][]byte, owned []*foundBlock) error {
	tables, err := openBlocks(tx, &Buffer{log: &Log{id: id, store: &Store{codec: s.codec}}})
	if err != nil {
		return err
	}
	// A block may be from before a redaction that is in the tree.
	eachReadable(tables.blocks, func(_, value []byte) {
		for _, r := range s.codec.recordsIn(tables.blobs.resolve(value)) {
			s.noteRedaction(&r)
		}
	})
	put := func(b *foundBlock, key []byte) {
		b.owner, b.key = id, key
		records := s.codec.recordsIn(b.stored)
		if eraseNamed(records, s.redacted) {
			_, b.stored = s.codec.encode(key, records)
		}
		err = errors.Join(err, tables.blocks.Put(key, b.stored), nameBuffer(tables.buffers, key[:4], records))
	}
	for b, key := range wanted {
		put(b, key)
	}
	var ends [][]byte // of the blocks that the buffers had, by the arrivals table
	eachReadable(tables.arrivals, func(key, value []byte) {
		if a, ok := parseArrival(key, value); ok {
			ends = append(ends, a.block)
		}
	})
	slices.SortFunc(ends, bytes.Compare)
	holes := s.lostKeys(id)
	for _, b := range owned {
		if b.free || b.key == nil || !holds(holes, b.key) {
			continue
		}
		next, _ := slices.BinarySearchFunc(ends, b.firstKey(), bytes.Compare)
		if wasSplit := next < len(ends) && bytes.Compare(ends[next], b.key) < 0; !wasSplit && !s.overlaps(tables, b) {
			put(b, b.key)
		}
	}
	return err
}

// overlaps reports whether b's buffer has a block with any part of its range.
func (s *salvager) overlaps(tables *bufferBlocks, b *foundBlock) bool {
	key, value := tables.blocks.Cursor().Seek(b.firstKey())
	if len(key) != blockKeySize || !bytes.Equal(key[:4], b.key[:4]) {
		return false
	}
	if bytes.Compare(key, b.key) <= 0 {
		return true
	}
	records := s.codec.verify(key, tables.blobs.resolve(value))
	return records != nil && records[0].SortKey().Compare(b.last) <= 0
}

// nameBuffer gives a buffer that has lost its name that of the channel which records are from, if any.
func nameBuffer(buffers *bolt.Bucket, key []byte, records []Record) error {
	if parseBuffer(key, buffers.Get(key)) != nil {
		return nil
	}
	for i := range records {
		if name := channelOf(&records[i]); name != "" && !hasBufferNamed(buffers, name) {
			return buffers.Put(key, summary{}.encode(name))
		} else if name != "" {
			break
		}
	}
	return nil
}

// eraseNamed erases the messages with those ids, and reports whether there were any.
func eraseNamed(records []Record, ids map[string]bool) (erased bool) {
	for i := range records {
		if r := &records[i]; r.Kind&(Chat|Reaction) != 0 && ids[r.ID] {
			r.erase()
			erased = true
		}
	}
	return erased
}

// channelOf returns the channel that a message was sent to, or "".
func channelOf(r *Record) string {
	if words := strings.SplitN(r.Line, " ", 4); r.Kind == Chat && len(words) == 4 && strings.HasPrefix(words[2], "#") {
		return words[2]
	}
	return ""
}

func hasBufferNamed(buffers *bolt.Bucket, name string) (found bool) {
	eachReadable(buffers, func(key, value []byte) {
		b := parseBuffer(key, value)
		found = found || b != nil && nameOf(0, b.name) == nameOf(0, name)
	})
	return found
}

// report adds to r what the administrator must know of each network, and returns the losses that no gap mark of a block accounts for.
func (s *salvager) report(tx *bolt.Tx, r *Report) (holes []Damage) {
	for _, id := range networkIDs(tx) {
		note := func(detail string) Damage {
			d := Damage{ID: "pages-" + strconv.FormatUint(uint64(s.from.File.Root().Page), 10), Part: DatabasePart, NetworkID: id, Detail: detail}
			d.nameOwner(tx)
			r.Damage = append(r.Damage, d)
			return d
		}
		if len(s.lostKeys(id)) > 0 {
			holes = append(holes, note("part of the index of its history was lost, so lines may be missing from any buffer"))
		}
		if s.restored[id] {
			note("its settings may be out of date, so it is disabled; look them over, and use 'sluice network reconnect'")
		}
		if tx.Bucket(usersBucket).Get([]byte(ownerOf(tx, id))) == nil {
			note("its user is lost; 'sluice user add' with that name gives it back")
		}
	}
	return holes
}
