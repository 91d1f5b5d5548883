package storage

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// Repair makes a new data folder, into, with all that can be read of the data folder or backup
// at path, which it does not change. It returns what [Check] would, and marks each gap.
func Repair(path, into string) (Report, error) {
	if _, err := os.Lstat(into); err == nil {
		return Report{}, fmt.Errorf("%s %w; move it away, or choose another name", into, ErrExists)
	}
	src, err := openSource(path)
	if err != nil {
		return Report{}, err
	}
	defer src.close()
	r, err := src.check()
	if err != nil {
		return r, err
	}
	if r.Users == 0 && r.Networks == 0 && len(r.Damage) > 0 {
		return r, fmt.Errorf("no user or network can be read (%s); restore a backup with 'sluice restore'", r.Damage[0].Detail)
	}
	dir, err := os.MkdirTemp(filepath.Dir(into), "."+filepath.Base(into)+"-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	if err := src.salvage(dir); err != nil {
		return r, err
	}
	if err := os.Rename(dir, into); err != nil {
		return r, err
	}
	return r, syncDir(filepath.Dir(into))
}

// salvage fills an empty folder. It first copies the database, so that it has sound pages to work on.
func (src *source) salvage(dir string) error {
	path := filepath.Join(dir, fileName)
	if err := src.db.View(func(tx *bolt.Tx) error { return copyReadable(tx, path) }); err != nil {
		return err
	}
	db, err := openBolt(path)
	if err != nil {
		return err
	}
	err = repairDatabase(db)
	j, generation := journal{dir: dir}, lastCheckpoint(db)
	err = errors.Join(err, db.Close())
	for _, f := range src.journals {
		generation++
		err = errors.Join(err, os.WriteFile(j.path(generation), f.contents, 0o600))
	}
	if err != nil {
		return err
	}
	s, err := Open(dir, func(error) {}) // the checkpoint returns the error
	if err != nil {
		return err
	}
	err = errors.Join(s.writer.checkpoint(), s.Close())
	kept, listErr := keptJournals(dir)
	for _, f := range kept { // the original has these
		err = errors.Join(err, os.Remove(filepath.Join(dir, keptPrefix+f.name)))
	}
	return errors.Join(err, listErr, syncDir(dir))
}

func repairDatabase(db *bolt.DB) error {
	c, err := newCodec()
	if err != nil {
		return err
	}
	var ids []NetworkID
	err = db.Update(func(tx *bolt.Tx) error {
		if err := createBuckets(tx); err != nil {
			return err
		}
		networks := tx.Bucket(networksBucket)
		ids = networkIDs(tx)
		return errors.Join(
			networks.SetSequence(max(networks.Sequence(), uint64(slices.Max(append(ids, 0))))),
			deleteInvalid(networks, func(key, value []byte) bool { return len(key) == 8 && value == nil }),
			deleteInvalid(tx.Bucket(usersBucket), validUser))
	})
	for i := 0; i < len(ids) && err == nil; i++ {
		err = db.Update(func(tx *bolt.Tx) error { return repairNetwork(tx, c, ids[i]) })
	}
	return err
}

func deleteInvalid(b *bolt.Bucket, valid func(key, value []byte) bool) (err error) {
	var invalid [][]byte
	eachReadable(b, func(key, value []byte) {
		if !valid(key, value) {
			invalid = append(invalid, key)
		}
	})
	for _, key := range invalid {
		if b.Bucket(key) != nil {
			err = errors.Join(err, b.DeleteBucket(key))
		} else {
			err = errors.Join(err, b.Delete(key))
		}
	}
	return err
}

// settingsOwner finds the user in settings that are no longer JSON.
var settingsOwner = regexp.MustCompile(`"user":"([^"]+)"`)

func repairNetwork(tx *bolt.Tx, c codec, id NetworkID) error {
	network := networkBucket(tx, id)
	if !validSettings(tx, id) {
		owner := settingsOwner.FindSubmatch(network.Get(settingsKey))
		if owner == nil || tx.Bucket(usersBucket).Get(owner[1]) == nil {
			return tx.Bucket(networksBucket).DeleteBucket(id.key()) // history must not go to the wrong user
		}
		name := fmt.Sprintf("recovered-%d", id)
		settings := Network{User: string(owner[1]), Name: name, URL: "ircs://recovered.invalid", Nick: "recovered", Disabled: true}
		if err := putJSON(network, settingsKey, settings); err != nil {
			return err
		}
	}
	history := []table{blocksTable, partialTable, fullTable, arrivalsTable, buffersTable}
	// Damage can turn a table into a plain value.
	if err := deleteInvalid(network, func(key, value []byte) bool {
		return table(key) != asideTable && (value == nil || !slices.Contains(history, table(key)))
	}); err != nil {
		return err
	}
	for _, t := range history {
		if _, err := network.CreateBucketIfNotExists([]byte(t)); err != nil {
			return err
		}
	}
	return repairHistory(surveyHistory(c, id, network), network)
}

func repairHistory(h *historySurvey, network *bolt.Bucket) error {
	t := &h.tables
	err := errors.Join(
		deleteInvalid(t.blocks, func(key, _ []byte) bool { _, sound := h.sound[string(key)]; return sound }),
		deleteInvalid(t.arrivals, func(_, _ []byte) bool { return !h.badArrivals && len(h.damaged) == 0 }),
		deleteInvalid(t.buffers, func(key, value []byte) bool { return parseBuffer(key, value) != nil }),
		deleteUnusedBlobs(t))
	for _, d := range h.damaged {
		if d.Part == BlockPart {
			h.count(d.key, d.substitute)
			err = errors.Join(err, put(network, damageTable, d.ID, d.encode()))
		}
		err = errors.Join(err, h.blocksOf(d.key).put(d.substitute))
	}
	for _, key := range slices.Sorted(maps.Keys(h.sound)) {
		if header := h.sound[key]; header.maxSeq != 0 && (h.badArrivals || len(h.damaged) > 0) {
			err = errors.Join(err, h.blocksOf([]byte(key)).putArrival([]byte(key), &header))
		}
	}
	for _, b := range h.stale {
		err = errors.Join(err, t.buffers.Put(b.key(), append(b.append(nil), b.name...)))
	}
	return err
}

// deleteUnusedBlobs also keeps the number of a new blob above those in use, in case the counter was damaged.
func deleteUnusedBlobs(t *bufferBlocks) (err error) {
	used := map[blobRef]bool{}
	eachReadable(t.blocks, func(_, value []byte) {
		if r, ok := parseBlobRef(value); ok {
			used[r] = true
		}
	})
	sweep := func(b, counter *bolt.Bucket, full byte) {
		last := counter.Sequence()
		swept := deleteInvalid(b, func(key, _ []byte) bool {
			r, ok := parseBlobRef(append([]byte{0, full}, key...))
			if ok = ok && used[r]; ok {
				last = max(last, r.number())
			}
			return ok
		})
		err = errors.Join(err, swept, counter.SetSequence(last))
	}
	sweep(t.blobs.partial, t.blobs.partial, 0)
	eachReadable(t.blobs.full, func(key, _ []byte) { sweep(t.blobs.full.Bucket(key), t.blobs.full, 1) })
	return errors.Join(err, deleteInvalid(t.blobs.full, func(_, value []byte) bool { return value == nil }))
}
