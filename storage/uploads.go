package storage

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// uploadsName names both the folder of files and each user's table of them.
	uploadsName = "uploads"
	// pendingSuffix marks a file that is being added or removed. Its row decides: with one it stays, and without one it goes.
	pendingSuffix = ".pending"
)

// uploadID matches what is safe as a file's name, even if it comes from a damaged row.
var uploadID = regexp.MustCompile(`^[a-z0-9]{1,64}$`)

// An Upload describes a file that a user has shared.
type Upload struct {
	// ID consists of lower-case letters and digits, and is unique among all users.
	ID   string `json:"-"`
	User string `json:"-"`
	// Name is what its owner called it, and Type is its media type.
	Name    string    `json:"name"`
	Type    string    `json:"type"`
	Size    int64     `json:"size"`
	Sum     uint32    `json:"crc32c"`
	Created time.Time `json:"created"`
	Avatar  bool      `json:"avatar,omitempty"`
}

// Uploads holds users' files. Each has a row in its owner's table, and appears and disappears whole, even across a crash.
type Uploads struct {
	// Dir is the folder of the files. It is made for the first.
	Dir   string
	table UserTable[Upload]
}

// NewUploads returns the uploads of s.
func NewUploads(s *Store) Uploads {
	return Uploads{filepath.Join(s.dir, uploadsName), NewUserTable[Upload](s, uploadsName)}
}

func (u Uploads) path(id string) string { return filepath.Join(u.Dir, id) }

// UploadLimits apply to each user. Zero means no limit.
type UploadLimits struct {
	// Size is the most bytes in one file, and Quota in all of them.
	Size  int64 `json:"size"`
	Quota int64 `json:"quota"`
	// Expiry is how long a file is kept, unless it is an avatar.
	Expiry time.Duration `json:"expiry"`
}

// Limits returns those that were saved last, if any can be read.
func (u Uploads) Limits() (limits UploadLimits, found bool) {
	err := u.table.store.db.view(func(tx *bolt.Tx) error {
		return json.Unmarshal(tx.Bucket(metaBucket).Get([]byte(uploadsName)), &limits)
	})
	return limits, err == nil
}

// SaveLimits replaces the limits.
func (u Uploads) SaveLimits(limits UploadLimits) error {
	return u.table.store.db.update(func(tx *bolt.Tx) error { return putJSON(tx.Bucket(metaBucket), []byte(uploadsName), limits) })
}

// listUploads returns every user's readable rows.
func listUploads(tx *bolt.Tx) (all []Upload) {
	users := tx.Bucket(userDataBucket)
	if users == nil { // an older format
		return nil
	}
	_ = users.ForEachBucket(func(user []byte) error {
		rows := users.Bucket(user).Bucket([]byte(uploadsName))
		if rows == nil {
			return nil
		}
		return rows.ForEach(func(id, value []byte) error {
			if up := (Upload{ID: string(id), User: string(user)}); uploadID.Match(id) && json.Unmarshal(value, &up) == nil {
				all = append(all, up)
			}
			return nil
		})
	})
	return all
}

// Recover finishes or undoes what a crash has interrupted, and returns every upload. Call it before any change.
func (u Uploads) Recover() (all []Upload, err error) {
	if err := u.table.store.db.view(func(tx *bolt.Tx) error { all = listUploads(tx); return nil }); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(u.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return all, nil
	}
	hasRow := map[string]bool{}
	for _, up := range all {
		hasRow[up.ID] = true
	}
	for _, f := range files {
		if id, pending := strings.CutSuffix(f.Name(), pendingSuffix); pending {
			err = errors.Join(err, u.settle(id, hasRow[id]))
		}
	}
	return all, err
}

// settle keeps or deletes a pending file.
func (u Uploads) settle(id string, keep bool) error {
	if keep {
		return ignoreMissing(os.Rename(u.path(id)+pendingSuffix, u.path(id)))
	}
	return ignoreMissing(os.Remove(u.path(id) + pendingSuffix))
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Write has fill write a new file, and makes it durable. Follow it with [Uploads.Commit] or [Uploads.Discard], even if it fails.
// It sets the size and the checksum of up.
func (u Uploads) Write(up *Upload, fill func(*os.File) error) error {
	if err := os.MkdirAll(u.Dir, 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(u.path(up.ID)+pendingSuffix, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := fill(f); err != nil {
		return err
	}
	if up.Size, up.Sum, err = copyWithSum(io.Discard, io.NewSectionReader(f, 0, sizeOf(f.Name()))); err != nil {
		return err
	}
	return errors.Join(f.Sync(), syncDir(u.Dir))
}

func copyWithSum(w io.Writer, r io.Reader) (size int64, sum uint32, err error) {
	hash := crc32.New(castagnoli)
	size, err = io.Copy(io.MultiWriter(w, hash), r)
	return size, hash.Sum32(), err
}

// Commit gives a file that has been written to its owner.
func (u Uploads) Commit(up Upload) error {
	if err := u.table.Put(up.User, up.ID, up); err != nil {
		return err
	}
	_ = u.settle(up.ID, true) // if it fails, the file is read under its pending name
	return nil
}

// Discard deletes a file that has not been committed.
func (u Uploads) Discard(id string) error { return u.settle(id, false) }

// Open opens an upload's file.
func (u Uploads) Open(id string) (*os.File, error) {
	f, err := os.Open(u.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return os.Open(u.path(id) + pendingSuffix)
	}
	return f, err
}

// Remove deletes some of a user's uploads.
func (u Uploads) Remove(user string, ids []string) error {
	return u.RemoveWith(ids, func() error {
		return u.table.Update(user, func(rows map[string]Upload) error {
			for _, id := range ids {
				delete(rows, id)
			}
			return nil
		})
	})
}

// RemoveWith deletes files if deleteRows, which may remove their whole user, succeeds.
func (u Uploads) RemoveWith(ids []string, deleteRows func() error) (err error) {
	for _, id := range ids {
		err = errors.Join(err, ignoreMissing(os.Rename(u.path(id), u.path(id)+pendingSuffix)))
	}
	if err == nil {
		err = deleteRows()
	}
	for _, id := range ids {
		_ = u.settle(id, err != nil) // Recover tries again
	}
	return err
}
