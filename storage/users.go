package storage

import (
	"encoding/json"
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// A User is someone who may log in to the bouncer.
type User struct {
	Name         string `json:"name"`
	PasswordHash string `json:"password_hash"`
	// PasswordID changes with the password, and not when only its hash is renewed.
	PasswordID string `json:"password_id"`
	// Certificates holds the SHA-256, in hexadecimal, of each client certificate that logs the user in.
	Certificates []string `json:"certificates,omitempty"`
	Admin        bool     `json:"admin,omitempty"`
	// Disabled keeps the user from logging in, and their networks from connecting.
	Disabled bool `json:"disabled,omitempty"`
	// Limits holds those that take the place of the defaults.
	Limits Limits `json:"limits,omitzero"`
	// Sequence orders users by when [Store.AddUser] stored them. It is 0 for those that were stored without one, who are older.
	Sequence uint64 `json:"sequence,omitempty"`
	// Import is the ID of the [Import] that added the user, if one did.
	Import string `json:"import,omitempty"`
}

// AddUser stores a new user. It returns an error that wraps [ErrExists] if the name is taken.
func (s *Store) AddUser(u User) error {
	return s.db.update(func(tx *bolt.Tx) error { return addUser(tx, u) })
}

func addUser(tx *bolt.Tx, u User) (err error) {
	users := tx.Bucket(usersBucket)
	if users.Get([]byte(u.Name)) != nil {
		return fmt.Errorf("user %q %w", u.Name, ErrExists)
	}
	if u.Sequence, err = users.NextSequence(); err != nil {
		return err
	}
	return putJSON(users, []byte(u.Name), u)
}

// User returns the user of that name, or an error that wraps [ErrNotFound].
func (s *Store) User(name string) (u User, err error) {
	err = s.db.view(func(tx *bolt.Tx) error {
		u, err = getUser(tx, name)
		return err
	})
	return u, err
}

// Users returns every user, sorted by name. One whose record is damaged has nothing but a name.
func (s *Store) Users() (users []User, err error) {
	err = s.db.view(func(tx *bolt.Tx) error {
		return tx.Bucket(usersBucket).ForEach(func(name, _ []byte) error {
			u, err := getUser(tx, string(name))
			if err != nil {
				u = User{Name: string(name)}
				s.damage.add(Damage{ID: "user-" + u.Name, Part: DatabasePart, Detail: fmt.Sprintf("the user %q cannot be read, and so cannot log in", name)})
			}
			users = append(users, u)
			return nil
		})
	})
	return users, err
}

// UpdateUser changes a stored user. change must leave the name alone.
func (s *Store) UpdateUser(name string, change func(*User)) error {
	return s.db.update(func(tx *bolt.Tx) error {
		u, err := getUser(tx, name)
		if err != nil {
			return err
		}
		change(&u)
		return putJSON(tx.Bucket(usersBucket), []byte(name), u)
	})
}

// RemoveUser deletes a user with all their networks and tables.
func (s *Store) RemoveUser(name string) error {
	return s.db.update(func(tx *bolt.Tx) error {
		if _, err := getUser(tx, name); err != nil {
			return err
		}
		for _, n := range s.listNetworks(tx, name) {
			if err := s.deleteNetwork(tx, n.ID); err != nil {
				return err
			}
		}
		return errors.Join(deleteUserData(tx, name), tx.Bucket(usersBucket).Delete([]byte(name)))
	})
}

// RenameUser gives a user, with their networks and tables, another name in one commit.
// It returns an error that wraps [ErrExists] if anything is stored under that name.
func (s *Store) RenameUser(from, to string) error {
	return s.db.update(func(tx *bolt.Tx) error {
		u, err := getUser(tx, from)
		if err != nil {
			return err
		}
		users := tx.Bucket(usersBucket)
		// A repair may have left networks that wait for their user to be added again.
		if users.Get([]byte(to)) != nil || len(s.listNetworks(tx, to)) > 0 {
			return fmt.Errorf("user %q %w", to, ErrExists)
		}
		for _, n := range s.listNetworks(tx, from) {
			n.User = to
			s.owners.add(to, n.ID)
			if err := putJSON(networkBucket(tx, n.ID), settingsKey, n); err != nil {
				return err
			}
		}
		u.Name = to
		return errors.Join(moveUserData(tx, from, to), putJSON(users, []byte(to), u), users.Delete([]byte(from)))
	})
}

func getUser(tx *bolt.Tx, name string) (u User, err error) {
	value := tx.Bucket(usersBucket).Get([]byte(name))
	if value == nil {
		return u, fmt.Errorf("user %q %w", name, ErrNotFound)
	}
	err = json.Unmarshal(value, &u)
	return u, err
}

func putJSON(bucket *bolt.Bucket, key []byte, v any) error {
	value, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return bucket.Put(key, value)
}
