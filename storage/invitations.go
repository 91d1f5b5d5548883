package storage

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"
)

const invitationPrefix = "invitation-"

// An Invitation lets whoever has its code become a user.
type Invitation struct {
	// Hash is that of the code, which is not stored.
	Hash string `json:"hash"`
	// Name is the user to create, or empty if the guest chooses.
	Name    string    `json:"name,omitempty"`
	Expires time.Time `json:"expires"`
	// By is the administrator who made it, and PasswordID was theirs at the time. Both are empty for the shell.
	By         string `json:"by,omitempty"`
	PasswordID string `json:"password_id,omitempty"`
}

// Invitations holds the invitations that have been neither used nor revoked.
type Invitations struct {
	store *Store
}

// NewInvitations returns those of s.
func NewInvitations(s *Store) Invitations { return Invitations{s} }

func invitationKey(hash string) []byte { return []byte(invitationPrefix + hash) }

// All returns every invitation that can be read.
func (is Invitations) All() (all []Invitation, err error) {
	err = is.store.db.view(func(tx *bolt.Tx) error {
		c, prefix := tx.Bucket(metaBucket).Cursor(), invitationKey("")
		for key, value := c.Seek(prefix); bytes.HasPrefix(key, prefix); key, value = c.Next() {
			if inv := (Invitation{}); json.Unmarshal(value, &inv) == nil {
				all = append(all, inv)
			}
		}
		return nil
	})
	return all, err
}

// Get returns the invitation with that hash.
func (is Invitations) Get(hash string) (inv Invitation, found bool, err error) {
	err = is.store.db.view(func(tx *bolt.Tx) error {
		found = json.Unmarshal(tx.Bucket(metaBucket).Get(invitationKey(hash)), &inv) == nil
		return nil
	})
	return inv, found, err
}

// Add stores an invitation.
func (is Invitations) Add(inv Invitation) error {
	return is.store.db.update(func(tx *bolt.Tx) error { return putJSON(tx.Bucket(metaBucket), invitationKey(inv.Hash), inv) })
}

// Delete removes the invitations with these hashes.
func (is Invitations) Delete(hashes ...string) error {
	return is.store.db.update(func(tx *bolt.Tx) error {
		for _, hash := range hashes {
			if err := tx.Bucket(metaBucket).Delete(invitationKey(hash)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Redeem removes an invitation and adds u, or does neither. Its error wraps
// [ErrNotFound] if the invitation is gone, and [ErrExists] if the name is taken.
func (is Invitations) Redeem(hash string, u User) error {
	return is.store.db.update(func(tx *bolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		if meta.Get(invitationKey(hash)) == nil {
			return fmt.Errorf("the invitation %w", ErrNotFound)
		}
		if err := addUser(tx, u); err != nil {
			return err
		}
		return meta.Delete(invitationKey(hash))
	})
}
