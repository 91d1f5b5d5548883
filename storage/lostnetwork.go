package storage

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"slices"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/internal/boltpage"
)

// A foundNetwork is a network's bucket, or part of one, that the tree does not lead to.
type foundNetwork struct {
	root    boltpage.Bucket
	entries map[string]boltpage.Entry
	// settings has no user if they cannot be read.
	settings Network
	// blocks holds those that are shown to be its own, and last is the highest Seq in its list of buffers.
	blocks map[*foundBlock][]byte
	last   Seq
}

// local returns a table whose entry is in the same leaf as the settings, or nil.
func (n *foundNetwork) local(t table) *boltpage.Bucket {
	if e := n.entries[string(t)]; e.Page == n.entries[string(settingsKey)].Page {
		return e.Bucket
	}
	return nil
}

// localInline is local for a table whose rows are in that leaf too.
func (n *foundNetwork) localInline(t table) *boltpage.Bucket {
	if b := n.local(t); b != nil && b.Page == 0 {
		return b
	}
	return nil
}

// countersAre reports whether the last numbers given to a partial and to a full blob are these.
func (n *foundNetwork) countersAre(numbers [2]uint64) bool {
	partial, full := n.local(partialTable), n.local(fullTable)
	return partial != nil && partial.Sequence != 0 && partial.Sequence == numbers[0] && (full == nil || full.Sequence == numbers[1])
}

func (s *salvager) readNetwork(root boltpage.Bucket) *foundNetwork {
	n := &foundNetwork{root: root, entries: map[string]boltpage.Entry{}, blocks: map[*foundBlock][]byte{}}
	s.walkStale(&root, func(e boltpage.Entry) { n.entries[string(e.Key)] = e })
	if json.Unmarshal(n.entries[string(settingsKey)].Value, &n.settings) != nil {
		n.settings = Network{}
	}
	return n
}

func (s *salvager) walkStale(b *boltpage.Bucket, visit func(boltpage.Entry)) {
	if b != nil {
		(&boltpage.Walker{File: s.from.File, Stale: true}).Walk(*b, visit)
	}
}

// blocksUnder returns the blocks in the pages that a network's tables of history point to.
func (s *salvager) blocksUnder(n *foundNetwork, byPage map[boltpage.ID][]*foundBlock) (blocks []*foundBlock) {
	pages := map[boltpage.ID]bool{}
	note := func(e boltpage.Entry) { pages[e.Page] = true }
	for _, t := range []table{blocksTable, partialTable, fullTable} {
		note(n.entries[string(t)])
		s.walkStale(n.entries[string(t)].Bucket, func(e boltpage.Entry) {
			note(e)
			s.walkStale(e.Bucket, note)
		})
	}
	for page := range pages {
		blocks = append(blocks, byPage[page]...)
	}
	return blocks
}

// restoreNetworks copies the users and networks among nodes that the tree lacks.
func (s *salvager) restoreNetworks(nodes []boltpage.Node) error {
	byPage := map[boltpage.ID][]*foundBlock{}
	for _, b := range s.blocks {
		byPage[b.page] = append(byPage[b.page], b)
	}
	var inUse, stale []boltpage.Node
	for _, n := range nodes {
		if file := s.from.File; file.KnowsFree() && !file.IsFree(n.ID) {
			inUse = append(inUse, n)
		} else {
			stale = append(stale, n)
		}
	}
	s.restoreInUse(inUse, byPage)
	for _, b := range s.blocks {
		b.owner = cmp.Or(s.owners[b.page], b.owner)
	}
	if err := s.commit(); err != nil {
		return err
	}
	if err := s.restoreStale(stale, byPage); err != nil {
		return err
	}
	return s.commit()
}

// restoreInUse takes pages that are known not to be free, so that they and their pointers are current.
// Users come only from these, since an old copy could bring back a password or a removed user.
func (s *salvager) restoreInUse(nodes []boltpage.Node, byPage map[boltpage.ID][]*foundBlock) {
	for _, node := range nodes {
		for _, e := range node.Entries {
			if validUser(e.Key, e.Value) {
				s.put(bucketPath{usersBucket}, e.Key, e.Value)
			} else if s.listLost && len(e.Key) == 8 && e.Bucket != nil && s.readNetwork(*e.Bucket).settings.User != "" {
				s.copyEntry(e, bucketPath{networksBucket})
				s.lastID = max(s.lastID, NetworkID(binary.BigEndian.Uint64(e.Key)))
			}
		}
	}
	for _, leaves := range []bool{false, true} { // a branch takes its leaves with it
		for _, node := range nodes {
			if node.IsLeaf != leaves || s.from.Seen[node.ID] {
				continue
			}
			n, ids := s.readNetwork(boltpage.Bucket{Page: node.ID}), map[NetworkID]bool{}
			for _, b := range s.blocksUnder(n, byPage) {
				ids[b.owner] = true
			}
			if id := soleNetwork(ids); id != 0 && !s.wasRemoved(id) {
				s.copyBucket(n.root, networkPath(id))
			} else if n.settings.User != "" {
				s.lastID++
				s.listed[s.lastID] = true
				s.copyBucket(n.root, networkPath(s.lastID))
			}
		}
	}
}

// restoreStale takes pages that may be old copies, whose pointers may lead to what is now another user's.
func (s *salvager) restoreStale(nodes []boltpage.Node, byPage map[boltpage.ID][]*foundBlock) error {
	var found []*foundNetwork
	for _, node := range nodes {
		if n := s.readNetwork(boltpage.Bucket{Page: node.ID}); n.settings.User != "" {
			s.findOwnBlocks(n, s.blocksUnder(n, byPage))
			found = append(found, n)
		}
	}
	assignIDs(found)
	// A copy that has an ID comes first, and then the newest.
	slices.SortStableFunc(found, func(a, b *foundNetwork) int {
		return cmp.Or(cmp.Compare(b.settings.ID, a.settings.ID), cmp.Compare(min(len(b.blocks), 1), min(len(a.blocks), 1)), cmp.Compare(b.last, a.last))
	})
	return s.db.Update(func(tx *bolt.Tx) error {
		names := map[[2]string]bool{}
		for _, id := range networkIDs(tx) {
			n, _ := getNetwork(tx, id) // one that is unreadable has no name
			names[[2]string{n.User, n.Name}] = true
		}
		for _, n := range found {
			name, id := [2]string{n.settings.User, n.settings.Name}, n.settings.ID
			// With the list of free pages, every network that was in use has been found, unless its own page is damaged.
			unlisted := !s.listed[id] && (!s.listLost || s.from.File.KnowsFree() && id == 0)
			if names[name] || unlisted || id != 0 && ownerOf(tx, id) != "" {
				continue
			}
			if names[name] = true; id == 0 {
				s.lastID++
				id = s.lastID
			}
			if err := s.adopt(tx, id, n); err != nil {
				return err
			}
		}
		return nil
	})
}

// assignIDs gives each network the ID that its blocks have. What two users have a claim to goes to neither.
func assignIDs(found []*foundNetwork) {
	claimant, disputed := map[any]string{}, map[any]bool{}
	claim := func(what any, user string) {
		claimant[what] = cmp.Or(claimant[what], user)
		disputed[what] = disputed[what] || claimant[what] != user
	}
	for _, n := range found {
		for b := range n.blocks {
			if claim(b, n.settings.User); b.owner != 0 {
				claim(b.owner, n.settings.User)
			}
		}
	}
	for _, n := range found {
		ids := map[NetworkID]bool{}
		for b := range n.blocks {
			ids[b.owner] = true
			if disputed[b] || disputed[b.owner] {
				clear(n.blocks)
			}
		}
		delete(ids, 0)
		if n.settings.ID = soleNetwork(ids); len(ids) > 1 || len(n.blocks) == 0 {
			n.settings.ID, n.blocks = 0, nil
		}
	}
}

// findOwnBlocks keeps those of blocks that are named by an index which agrees with n's list of buffers.
func (s *salvager) findOwnBlocks(n *foundNetwork, blocks []*foundBlock) {
	summaries := map[uint32]summary{}
	s.walkStale(n.entries[string(buffersTable)].Bucket, func(e boltpage.Entry) {
		if b := parseBuffer(e.Key, e.Value); b != nil {
			summaries[b.id], n.last = b.summary, max(n.last, b.last)
		}
	})
	var inBlocks, inArrivals, inBlobs [][]byte
	var highest [2]uint64 // of the partial and the full blobs
	s.walkStale(n.entries[string(blocksTable)].Bucket, func(e boltpage.Entry) {
		inBlocks = append(inBlocks, e.Key)
		if r, ok := parseBlobRef(e.Value); ok {
			highest[bit(r.isFull())] = max(highest[bit(r.isFull())], r.number())
		}
	})
	s.walkStale(n.entries[string(arrivalsTable)].Bucket, func(e boltpage.Entry) {
		if a, ok := parseArrival(e.Key, e.Value); ok {
			inArrivals = append(inArrivals, a.block)
		}
	})
	// Only what shares a leaf with the settings is certainly that user's. If the list
	// of buffers does not, the counters of blobs there must vouch for the blocks table.
	if n.localInline(buffersTable) == nil && (!n.countersAre(highest) || !agree(summaries, inBlocks)) {
		delete(n.entries, string(buffersTable))
		n.last = 0
		return
	}
	for _, b := range blocks {
		if b.key != nil && b.number != 0 {
			inBlobs = append(inBlobs, b.key)
		}
	}
	named := map[SortKey][][]byte{}
	for _, keys := range [][][]byte{inBlocks, inArrivals, inBlobs} {
		if agree(summaries, keys) {
			for _, key := range keys {
				named[sortKeyOf(key)] = append(named[sortKeyOf(key)], key)
			}
		}
	}
	for _, b := range blocks {
		for _, key := range named[b.last] {
			if bytes.Equal(b.key, key) || b.key == nil && s.codec.verify(key, b.stored) != nil {
				n.blocks[b] = key
			}
		}
	}
}

// agree reports whether some key is exactly where a buffer ends, and none is beyond.
func agree(summaries map[uint32]summary, keys [][]byte) (exact bool) {
	for _, key := range keys {
		if len(key) != blockKeySize {
			return false
		}
		sum, at := summaries[binary.BigEndian.Uint32(key)], sortKeyOf(key)
		if at.Seq > sum.last {
			return false
		}
		exact = exact || at == SortKey{sum.newest, sum.last}
	}
	return exact
}

// adopt stores a network from a copy that may be old. It leaves out the rows that would
// then do harm, such as messages to send, and disables it, since it may have been removed.
func (s *salvager) adopt(tx *bolt.Tx, id NetworkID, n *foundNetwork) error {
	s.restored[id], n.settings.Disabled = true, true
	for b, key := range n.blocks {
		b.owner, b.key = id, key
	}
	network, err := tx.Bucket(networksBucket).CreateBucketIfNotExists(id.key())
	if err != nil {
		return err
	}
	for _, t := range []table{buffersTable, channelsTable} {
		e := n.entries[string(t)]
		if e.Bucket == nil || network.Get(e.Key) != nil || network.Bucket(e.Key) != nil {
			continue
		}
		// A list of buffers is only left if it was vouched for.
		if t == buffersTable || n.localInline(t) != nil {
			s.walkStale(e.Bucket, func(row boltpage.Entry) { err = cmp.Or(err, put(network, t, string(row.Key), row.Value)) })
		}
	}
	return cmp.Or(err, putJSON(network, settingsKey, n.settings))
}
