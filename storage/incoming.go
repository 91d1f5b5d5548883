package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"

	bolt "go.etcd.io/bbolt"
)

// An IncomingUser is a user from a backup, on the way into another store.
type IncomingUser struct {
	// Store has the backup's contents, for any changes before [IncomingUser.Commit].
	*Store
	User User
	// NewIDs gives the ID that each of the user's networks will have.
	NewIDs map[NetworkID]NetworkID

	into *Store
}

// ReadUser reads a backup, of one user or of all, for the user of that name. Close the result after use.
func (s *Store) ReadUser(name string, backup io.Reader) (_ *IncomingUser, err error) {
	if _, err := s.User(name); err == nil {
		return nil, fmt.Errorf("the user %q %w here; rename or remove that one first", name, ErrExists)
	}
	scratch, err := os.MkdirTemp(s.dir, scratchPrefix)
	if err != nil {
		return nil, err
	}
	in := &IncomingUser{into: s, NewIDs: map[NetworkID]NetworkID{}}
	if err = Restore(scratch, backup); err == nil {
		in.Store, err = Open(scratch, func(error) {}) // each write returns its own error
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(scratch))
	}
	if err := in.choose(name); err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

func (in *IncomingUser) choose(name string) (err error) {
	if in.User, err = in.Store.User(name); errors.Is(err, ErrNotFound) {
		var names []string
		users, _ := in.Users() // they only help the message
		for _, u := range users[:min(len(users), 10)] {
			names = append(names, u.Name)
		}
		return fmt.Errorf("the user %q %w in this backup, which has %q", name, ErrNotFound, names)
	}
	networks, listErr := in.Networks(name)
	if err := cmp.Or(err, listErr); err != nil {
		return err
	}
	return in.into.db.update(func(tx *bolt.Tx) error {
		for _, n := range networks {
			next, err := tx.Bucket(networksBucket).NextSequence()
			if err != nil {
				return err
			}
			in.NewIDs[n.ID] = NetworkID(next)
		}
		return nil
	})
}

// DropTable leaves one of the user's tables behind.
func (in *IncomingUser) DropTable(name string) error {
	return in.db.update(func(tx *bolt.Tx) error {
		if tables := tx.Bucket(userDataBucket).Bucket([]byte(in.User.Name)); tables != nil && tables.Bucket([]byte(name)) != nil {
			return tables.DeleteBucket([]byte(name))
		}
		return nil
	})
}

// Close deletes what was read of the backup.
func (in *IncomingUser) Close() error { return errors.Join(in.Store.Close(), os.RemoveAll(in.dir)) }

// Stage copies the user's networks into the other store, where nothing sees them until [IncomingUser.Commit].
func (in *IncomingUser) Stage() error {
	if err := in.writer.checkpoint(); err != nil {
		return err
	}
	for id, newID := range in.NewIDs {
		if err := in.renumber(id, newID); err != nil {
			return err
		}
	}
	copier := bucketCopy{to: in.into.db}
	err := in.db.view(func(tx *bolt.Tx) (err error) {
		for id, newID := range in.NewIDs {
			err = cmp.Or(err, copier.add(networkBucket(tx, id), bucketPath{incomingBucket, newID.key()}))
		}
		return cmp.Or(err, copier.flush())
	})
	if err != nil {
		return errors.Join(err, in.unstage())
	}
	return nil
}

func (in *IncomingUser) unstage() error {
	return in.into.db.update(func(tx *bolt.Tx) (err error) {
		for _, id := range in.NewIDs {
			if staged := tx.Bucket(incomingBucket); staged != nil && staged.Bucket(id.key()) != nil {
				err = cmp.Or(err, staged.DeleteBucket(id.key()))
			}
		}
		return err
	})
}

// renumber puts a network's new ID in the message ids that were made up from its old one: a repair takes those
// to say whose a block is. It also keeps new records above every position, whatever the other machine's clock said.
func (in *IncomingUser) renumber(id, newID NetworkID) error {
	l, err := in.Log(id)
	positions, positionsErr := in.Tables(id).Positions()
	if err := cmp.Or(err, positionsErr); err != nil {
		return err
	}
	renumbered := &Log{id: newID}
	reference := regexp.MustCompile("(=" + madeUpPrefix + "[0-9a-z]+-)" + strconv.FormatUint(uint64(id), 36) + "(;|$)")
	for _, b := range l.Buffers(0) {
		if err := in.rewrite(b, func(r *Record) (changed bool) {
			if !l.HasServerID(r) {
				r.ID, changed = renumbered.idFor(r.Seq), true
			}
			if r.Sent && reference.MatchString(r.Tags) { // our own reply to such a message
				r.Tags, changed = reference.ReplaceAllString(r.Tags, "${1}"+strconv.FormatUint(uint64(newID), 36)+"$2"), true
			}
			return changed
		}); err != nil {
			return err
		}
	}
	return in.db.update(func(tx *bolt.Tx) error {
		highest := removedIn(tx, id)
		for _, p := range positions {
			highest = max(highest, p.Seq)
		}
		return networkBucket(tx, id).Put(removedKey, appendUints(nil, uint64(highest)))
	})
}

// rewrite lets change alter the ids and tags of a buffer's records, some blocks at a time.
func (in *IncomingUser) rewrite(b *Buffer, change func(*Record) bool) error {
	const step = 200
	in.db.bolt.NoSync = true // a crash discards this store
	for after, more := Start, true; more; {
		if err := in.db.update(func(tx *bolt.Tx) error {
			blocks, err := openBlocks(tx, b)
			if err != nil {
				return err
			}
			var loaded []loadedBlock
			err = blocks.walk(after, End, false, func(key []byte, b *block) (bool, error) {
				h, err := loadBlock(key, b)
				if err == nil {
					loaded = append(loaded, h)
				}
				return len(loaded) < step, err
			})
			more = len(loaded) == step
			for _, h := range loaded {
				changed := false
				for i := range h.records {
					changed = change(&h.records[i]) || changed
				}
				if after = sortKeyOf(h.key); changed && err == nil {
					err = blocks.replace(h, h.records)
				}
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// Uploads returns the user's uploads.
func (in *IncomingUser) Uploads() (uploads []Upload, err error) {
	err = in.db.view(func(tx *bolt.Tx) error {
		uploads = slices.DeleteFunc(listUploads(tx), func(up Upload) bool { return up.User != in.User.Name })
		return nil
	})
	return uploads, err
}

// Commit adds the user, with the staged networks, their tables and their uploads, all at once. It returns the
// uploads whose files the backup lacked. The other store must have no upload with one of their IDs.
func (in *IncomingUser) Commit() (lost []Upload, err error) {
	uploads, err := in.Uploads()
	from, to := NewUploads(in.Store), NewUploads(in.into)
	if len(uploads) > 0 {
		err = cmp.Or(err, os.MkdirAll(to.Dir, 0o700))
	}
	for _, up := range uploads {
		if moveErr := os.Rename(from.path(up.ID), to.path(up.ID)+pendingSuffix); errors.Is(moveErr, os.ErrNotExist) {
			lost, err = append(lost, up), cmp.Or(err, from.table.Delete(up.User, up.ID))
		} else {
			err = cmp.Or(err, moveErr)
		}
	}
	if err == nil && len(uploads) > 0 {
		err = syncDir(to.Dir)
	}
	if err == nil {
		err = in.db.view(func(from *bolt.Tx) error {
			return in.into.db.update(func(tx *bolt.Tx) error { return in.commit(from, tx) })
		})
	}
	for _, up := range uploads {
		_ = to.settle(up.ID, err == nil) // Recover tries again
	}
	if err != nil {
		return nil, errors.Join(err, in.unstage())
	}
	return lost, nil
}

func (in *IncomingUser) commit(from, tx *bolt.Tx) error {
	name := []byte(in.User.Name)
	if err := cmp.Or(addUser(tx, in.User), deleteUserData(tx, in.User.Name)); err != nil {
		return err
	}
	for _, id := range in.NewIDs {
		in.into.owners.add(in.User.Name, id)
		if err := tx.Bucket(incomingBucket).MoveBucket(id.key(), tx.Bucket(networksBucket)); err != nil {
			return err
		}
	}
	tables := from.Bucket(userDataBucket).Bucket(name)
	if tables == nil {
		return nil
	}
	return tables.ForEachBucket(func(table []byte) error {
		to, err := bucketPath{userDataBucket, name, table}.create(tx)
		if err != nil {
			return err
		}
		return tables.Bucket(table).ForEach(to.Put)
	})
}
