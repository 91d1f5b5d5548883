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
// at path, which it does not change. It reports as [Check] does, and marks each gap.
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
	if sizeOf(src.path) == 0 {
		return r, r.nothingLeft()
	}
	dir, err := os.MkdirTemp(filepath.Dir(into), "."+filepath.Base(into)+"-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	if err := src.repair(dir, &r); err != nil {
		return r, err
	}
	if err := os.Rename(dir, into); err != nil {
		return r, err
	}
	return r, syncDir(filepath.Dir(into))
}

func (r *Report) nothingLeft() error {
	return fmt.Errorf("no user, network or history can be read (%s); restore a backup with 'sluice restore'", r.Damage[0].Detail)
}

// repair fills an empty folder, and adds to r what it has salvaged. It first copies
// the database, so that it has sound pages to work on.
func (src *source) repair(dir string, r *Report) error {
	var holes []Damage
	j, generation := journal{dir: dir}, uint64(0)
	err := copyDatabase(src.path, filepath.Join(dir, fileName), func(c *treeCopy) error {
		found, err := salvage(c, src.journals)
		if err != nil {
			return err
		}
		var after Report
		if err := repairDatabase(c.db, &after); err != nil {
			return err
		}
		generation = lastCheckpoint(c.db)
		return c.db.View(func(tx *bolt.Tx) error {
			after.checkEssentials(tx)
			r.update(tx, after)
			holes = found.report(tx, r)
			r.Unplaced, err = found.writeUnplaced(tx, filepath.Join(dir, UnplacedFile))
			if err == nil && r.Users+r.Networks+r.Unplaced == 0 && len(r.Damage) > 0 {
				return r.nothingLeft()
			}
			return err
		})
	})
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
	for _, d := range holes {
		s.reportDamage(d)
		s.markGap(d)
	}
	err = errors.Join(repairUploads(s, src.uploads), s.writer.checkpoint(), s.Close())
	kept, listErr := keptJournals(dir)
	for _, f := range kept { // the original has these
		err = errors.Join(err, os.Remove(filepath.Join(dir, keptPrefix+f.name)))
	}
	return errors.Join(err, listErr, syncDir(dir))
}

// update replaces what a check of the original has counted, and the blocks that it took for lost, with what a repair has found.
func (r *Report) update(tx *bolt.Tx, after Report) {
	r.Users, r.Networks, r.Records, r.Salvaged = after.Users, after.Networks, after.Records, max(after.Records-r.Records, 0)
	r.Damage = slices.DeleteFunc(r.Damage, func(d Damage) bool {
		return d.Part == BlockPart && d.Detail != setAsideDetail && networkBucket(tx, d.NetworkID) != nil
	})
	for _, d := range after.Damage {
		d.nameOwner(tx)
		r.Damage = append(r.Damage, d)
	}
}

// repairDatabase adds to r the records that it keeps, and the blocks that are lost.
func repairDatabase(db *bolt.DB, r *Report) error {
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
			deleteInvalid(tx.Bucket(userDataBucket), func(_, value []byte) bool { return value == nil }),
			repairUserTables(tx),
			deleteInvalid(tx.Bucket(usersBucket), validUser))
	})
	for i := 0; i < len(ids) && err == nil; i++ {
		err = db.Update(func(tx *bolt.Tx) error { return repairNetwork(tx, c, ids[i], r) })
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

// ownerOf returns the user whose network it is, or "" if that cannot be told.
func ownerOf(tx *bolt.Tx, id NetworkID) string {
	n, err := getNetwork(tx, id)
	if err == nil || errors.Is(err, ErrNotFound) {
		return n.User
	}
	if owner := settingsOwner.FindSubmatch(networkBucket(tx, id).Get(settingsKey)); owner != nil && tx.Bucket(usersBucket).Get(owner[1]) != nil {
		return string(owner[1])
	}
	return ""
}

func repairNetwork(tx *bolt.Tx, c codec, id NetworkID, r *Report) error {
	network := networkBucket(tx, id)
	if !validSettings(tx, id) {
		owner := ownerOf(tx, id)
		if owner == "" {
			return tx.Bucket(networksBucket).DeleteBucket(id.key()) // history must not go to the wrong user
		}
		name := fmt.Sprintf("recovered-%d", id)
		settings := Network{User: owner, Name: name, URL: "ircs://recovered.invalid", Nick: "recovered", Disabled: true}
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
	h := surveyHistory(c, id, network)
	r.Records += h.records
	r.Damage = append(r.Damage, slices.DeleteFunc(h.damage(), func(d Damage) bool { return d.Part != BlockPart })...)
	return repairHistory(h, network)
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
		err = errors.Join(err, t.buffers.Put(b.key(), b.encode(b.name)))
	}
	return errors.Join(err, t.forgetSize())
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
