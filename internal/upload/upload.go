// Package upload keeps the files that users share: within limits, without the
// location data of photos, and behind links that cannot be guessed. It serves
// them over HTTP, and takes new ones as soju.im/FILEHOST describes.
//
// A [Host] is safe for concurrent use.
package upload

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/sluice/storage"
)

// Path is where files are posted, and under which they are served.
const Path = "/upload"

// ErrNotFound reports that there is no such upload, or that it is someone else's.
var ErrNotFound = errors.New("there is no such upload")

// DefaultLimits apply until others are set.
var DefaultLimits = storage.UploadLimits{Size: 100 << 20, Quota: 1 << 30}

// A Host holds every user's uploads.
type Host struct {
	// Site is the origin of links, or nil if nothing serves the files. Set it before any other use.
	Site *url.URL

	limits    atomic.Pointer[storage.UploadLimits]
	store     *storage.Store
	files     storage.Uploads
	freeSpace func(dir string) (int64, error)

	// changing orders the changes to what is stored. It is taken before mu, which guards what is in memory.
	changing sync.Mutex
	mu       sync.Mutex
	// byID is nil until the uploads have been loaded.
	byID   map[string]storage.Upload
	owners map[string]*owner
}

// An owner is what one user has stored, and is sending.
type owner struct {
	ids    map[string]bool
	stored int64
	// sending counts the uploads under way, and reserved their bytes.
	sending  int
	reserved int64
}

// NewHost returns the uploads of a data folder. It reads the list of them only once it is used.
func NewHost(store *storage.Store) *Host {
	h := &Host{store: store, files: storage.NewUploads(store), freeSpace: freeSpace, owners: map[string]*owner{}}
	h.limits.Store(&DefaultLimits)
	if saved, found := h.files.Limits(); found {
		h.limits.Store(&saved)
	}
	return h
}

// Limits returns those that apply now.
func (h *Host) Limits() storage.UploadLimits { return *h.limits.Load() }

// SetLimits also saves them, for commands that run while the bouncer does not. They apply to h even if that fails.
func (h *Host) SetLimits(limits storage.UploadLimits) error {
	if *h.limits.Swap(&limits) == limits {
		return nil
	}
	return h.files.SaveLimits(limits)
}

// QuotaOf returns the most bytes that a user may keep, or 0 for no limit.
func (h *Host) QuotaOf(u storage.User) int64 {
	return max(cmp.Or(int64(u.Limits.Uploads), h.Limits().Quota), 0)
}

// locked calls f with mu held and the uploads loaded.
func (h *Host) locked(f func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byID == nil {
		all, err := h.files.Recover()
		if err != nil {
			return fmt.Errorf("cannot read the uploads: %w", err)
		}
		h.byID = map[string]storage.Upload{}
		for _, up := range all {
			h.index(up)
		}
	}
	return f()
}

func (h *Host) owner(user string) *owner {
	if h.owners[user] == nil {
		h.owners[user] = &owner{ids: map[string]bool{}}
	}
	return h.owners[user]
}

func (h *Host) index(up storage.Upload) {
	o := h.owner(up.User)
	h.byID[up.ID], o.ids[up.ID] = up, true
	o.stored += up.Size
}

func (h *Host) forget(user string, ids []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	o := h.owner(user)
	for _, id := range ids {
		o.stored -= h.byID[id].Size
		delete(o.ids, id)
		delete(h.byID, id)
	}
}

// PathOf returns where an upload is served.
func PathOf(up storage.Upload) string { return Path + "/" + up.ID + extension(up) }

// Expires returns when an upload will be deleted, or zero for never.
func (h *Host) Expires(up storage.Upload) time.Time {
	if h.Limits().Expiry == 0 || up.Avatar {
		return time.Time{}
	}
	return up.Created.Add(h.Limits().Expiry)
}

func (h *Host) expired(up storage.Upload) bool {
	at := h.Expires(up)
	return !at.IsZero() && !time.Now().Before(at)
}

// find returns the upload that an id or a link names.
func (h *Host) find(link string) (up storage.Upload, err error) {
	err = h.locked(func() error {
		var found bool
		if up, found = h.byID[idOf(link)]; !found || h.expired(up) {
			return ErrNotFound
		}
		return nil
	})
	return up, err
}

// List returns a user's uploads, newest first.
func (h *Host) List(user string) (list []storage.Upload, err error) {
	err = h.locked(func() error {
		for id := range h.owner(user).ids {
			if up := h.byID[id]; !h.expired(up) {
				list = append(list, up)
			}
		}
		return nil
	})
	slices.SortFunc(list, func(a, b storage.Upload) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
	return list, err
}

// Usage returns how much a user has stored.
func (h *Host) Usage(user string) (files int, bytes int64, err error) {
	err = h.locked(func() error {
		if o := h.owners[user]; o != nil {
			files, bytes = len(o.ids), o.stored
		}
		return nil
	})
	return files, bytes, err
}

// Remove deletes the user's upload that an id or a link names.
func (h *Host) Remove(user, link string) (storage.Upload, error) {
	h.changing.Lock()
	defer h.changing.Unlock()
	up, err := h.find(link)
	if err != nil || up.User != user {
		return storage.Upload{}, cmp.Or(err, ErrNotFound)
	}
	return up, h.remove(user, []string{up.ID})
}

func (h *Host) remove(user string, ids []string) error {
	err := h.files.Remove(user, ids)
	if err == nil {
		h.forget(user, ids)
	}
	return err
}

// AddUser takes in the uploads of a user from a backup, if addAccount succeeds. That returns those whose files are lost.
func (h *Host) AddUser(uploads []storage.Upload, addAccount func() (lost []storage.Upload, err error)) error {
	h.changing.Lock()
	defer h.changing.Unlock()
	if err := h.locked(func() error {
		for _, up := range uploads {
			if other, taken := h.byID[up.ID]; taken {
				return fmt.Errorf("the user %s has the same uploads, and so is the same user under another name; remove that one first", other.User)
			}
		}
		return nil
	}); err != nil {
		return err
	}
	lost, err := addAccount()
	if err != nil {
		return err
	}
	return h.locked(func() error {
		for _, up := range uploads {
			if !slices.Contains(lost, up) {
				h.index(up)
			}
		}
		return nil
	})
}

// RemoveUser deletes a user's uploads, and fails those under way, if deleteAccount succeeds.
func (h *Host) RemoveUser(user string, deleteAccount func() error) error {
	h.changing.Lock()
	defer h.changing.Unlock()
	var ids []string
	if err := h.locked(func() error { ids = slices.Collect(maps.Keys(h.owner(user).ids)); return nil }); err != nil {
		return err
	}
	if err := h.files.RemoveWith(ids, deleteAccount); err != nil {
		return err
	}
	h.forget(user, ids)
	return h.locked(func() error { delete(h.owners, user); return nil })
}

// RenameUser gives a user's uploads to their new name, and fails those under way, if renameAccount succeeds.
func (h *Host) RenameUser(from, to string, renameAccount func() error) error {
	h.changing.Lock()
	defer h.changing.Unlock()
	return h.locked(func() error {
		if err := renameAccount(); err != nil {
			return err
		}
		delete(h.owners, to)
		for id := range h.owner(from).ids {
			up := h.byID[id]
			up.User = to
			h.index(up)
		}
		delete(h.owners, from)
		return nil
	})
}

// Trim deletes the uploads that have expired. The first use of a Host also deletes what a crash has left.
func (h *Host) Trim() error {
	h.changing.Lock()
	defer h.changing.Unlock()
	expired := map[string][]string{}
	err := h.locked(func() error {
		for id, up := range h.byID {
			if h.expired(up) {
				expired[up.User] = append(expired[up.User], id)
			}
		}
		return nil
	})
	for user, ids := range expired {
		err = errors.Join(err, h.remove(user, ids))
	}
	return err
}
