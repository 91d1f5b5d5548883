package storage

import (
	"cmp"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// scratchPrefix begins the name of a folder, in the data folder, that a user's backup passes through.
const scratchPrefix = ".sluice-moving-"

// incomingBucket holds the networks of a user who is being restored, until all are whole.
var incomingBucket = []byte("incoming")

// clearScratch deletes what a crash has left of a user's backup or restore.
func (s *Store) clearScratch() error {
	folders, _ := os.ReadDir(s.dir) // the database in it has just been opened
	for _, folder := range folders {
		if matched, _ := filepath.Match(scratchPrefix+"[0-9]*", folder.Name()); matched {
			_ = os.RemoveAll(filepath.Join(s.dir, folder.Name())) // the next start tries again
		}
	}
	var found bool
	if err := s.db.view(func(tx *bolt.Tx) error { found = tx.Bucket(incomingBucket) != nil; return nil }); err != nil || !found {
		return err
	}
	return s.db.update(func(tx *bolt.Tx) error { return tx.DeleteBucket(incomingBucket) })
}

// BackupUser is like [Store.Backup] for one user. The backup has nothing of any other, and none of the
// data folder's secrets. It needs room in the data folder for a copy of the user's history.
func (s *Store) BackupUser(name string, w io.Writer) error {
	scratch, err := os.MkdirTemp(s.dir, scratchPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	own, _, err := openDatabase(filepath.Join(scratch, fileName))
	if err != nil {
		return err
	}
	defer own.Close()
	own.NoSync = true
	var backlog checkpoint
	owned := map[NetworkID]bool{}
	copier := bucketCopy{to: &database{bolt: own}}
	if err := s.db.longView(func() { backlog = s.backlog.clone() }, func(tx *bolt.Tx) error {
		u, err := getUser(tx, name)
		if err != nil {
			return err
		}
		copier.write(bucketPath{usersBucket}, func(users *bolt.Bucket) error { return putJSON(users, []byte(name), u) })
		copier.write(bucketPath{networksBucket}, func(networks *bolt.Bucket) error { return networks.SetSequence(tx.Bucket(networksBucket).Sequence()) })
		err = copier.add(tx.Bucket(userDataBucket).Bucket([]byte(name)), bucketPath{userDataBucket, []byte(name)})
		for _, n := range s.listNetworks(tx, name) {
			owned[n.ID] = true
			err = cmp.Or(err, copier.add(networkBucket(tx, n.ID), networkPath(n.ID)))
		}
		return cmp.Or(err, copier.flush())
	}); err != nil {
		return err
	}
	maps.DeleteFunc(backlog.rows, func(r row, _ []byte) bool { return !owned[r.network] })
	backlog.tails = slices.DeleteFunc(backlog.tails, func(t bufferTail) bool { return !owned[t.buffer.log.id] })
	return writeBackup(w, copier.to.view, &backlog, uploadsIn(s.dir))
}
