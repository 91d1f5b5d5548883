package storage

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// A UserTable holds rows of T for each user, as JSON under a key. It is for
// what changes seldom, since each change is a commit. A user's rows go when the user does.
type UserTable[T any] struct {
	store *Store
	name  string
}

// NewUserTable returns the table of that name. docs/storage.md lists those in use.
func NewUserTable[T any](s *Store, name string) UserTable[T] { return UserTable[T]{s, name} }

func (t UserTable[T]) bucket(tx *bolt.Tx, user string) *bolt.Bucket {
	if tables := tx.Bucket(userDataBucket).Bucket([]byte(user)); tables != nil {
		return tables.Bucket([]byte(t.name))
	}
	return nil
}

// decode reports a row that cannot be read, which then counts as absent.
func (t UserTable[T]) decode(user string, value []byte) (row T, ok bool) {
	if err := json.Unmarshal(value, &row); err != nil {
		t.store.damage.add(unreadableRows(user, t.name))
		return row, false
	}
	return row, true
}

func unreadableRows(user, table string) Damage {
	return Damage{ID: table + "-" + user, Part: DatabasePart, Detail: fmt.Sprintf("part of the table %q of the user %q cannot be read", table, user)}
}

func (t UserTable[T]) read(tx *bolt.Tx, user string) map[string]T {
	rows := map[string]T{}
	if b := t.bucket(tx, user); b != nil {
		c := b.Cursor()
		for key, value := c.First(); key != nil; key, value = c.Next() {
			if row, ok := t.decode(user, value); ok {
				rows[string(key)] = row
			}
		}
	}
	return rows
}

// All returns a user's rows by their keys.
func (t UserTable[T]) All(user string) (rows map[string]T, err error) {
	err = t.store.db.view(func(tx *bolt.Tx) error {
		rows = t.read(tx, user)
		return nil
	})
	return rows, err
}

// Get returns one row.
func (t UserTable[T]) Get(user, key string) (row T, found bool, err error) {
	err = t.store.db.view(func(tx *bolt.Tx) error {
		if b := t.bucket(tx, user); b != nil && b.Get([]byte(key)) != nil {
			row, found = t.decode(user, b.Get([]byte(key)))
		}
		return nil
	})
	return row, found, err
}

// Put adds or replaces one row. It returns an error that wraps [ErrNotFound] if there is no such user.
func (t UserTable[T]) Put(user, key string, row T) error {
	return t.store.db.update(func(tx *bolt.Tx) error {
		b, err := t.create(tx, user)
		if err != nil {
			return err
		}
		return putJSON(b, []byte(key), row)
	})
}

// Delete removes a row, if it is there.
func (t UserTable[T]) Delete(user, key string) error {
	return t.store.db.update(func(tx *bolt.Tx) error {
		if b := t.bucket(tx, user); b != nil {
			return b.Delete([]byte(key))
		}
		return nil
	})
}

// Update lets change add, alter and delete any of a user's rows, and saves them all or, if it fails, none.
func (t UserTable[T]) Update(user string, change func(rows map[string]T) error) error {
	return t.store.db.update(func(tx *bolt.Tx) error { return t.update(tx, user, change) })
}

// UpdateEach is [UserTable.Update] for several users in one commit. It passes over those who do not exist.
func (t UserTable[T]) UpdateEach(users []string, change func(user string, rows map[string]T)) error {
	return t.store.db.update(func(tx *bolt.Tx) error {
		for _, user := range slices.Sorted(slices.Values(users)) {
			if _, err := getUser(tx, user); err != nil {
				continue
			}
			if err := t.update(tx, user, func(rows map[string]T) error { change(user, rows); return nil }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t UserTable[T]) update(tx *bolt.Tx, user string, change func(map[string]T) error) error {
	b, err := t.create(tx, user)
	if err != nil {
		return err
	}
	rows := t.read(tx, user)
	before := slices.Collect(maps.Keys(rows))
	if err := change(rows); err != nil {
		return err
	}
	for _, key := range before {
		if _, kept := rows[key]; !kept {
			if err := b.Delete([]byte(key)); err != nil {
				return err
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		if err := putJSON(b, []byte(key), rows[key]); err != nil {
			return err
		}
	}
	return nil
}

func (t UserTable[T]) create(tx *bolt.Tx, user string) (*bolt.Bucket, error) {
	if _, err := getUser(tx, user); err != nil {
		return nil, err
	}
	tables, err := tx.Bucket(userDataBucket).CreateBucketIfNotExists([]byte(user))
	if err != nil {
		return nil, err
	}
	return tables.CreateBucketIfNotExists([]byte(t.name))
}

func deleteUserData(tx *bolt.Tx, user string) error {
	if all := tx.Bucket(userDataBucket); all.Bucket([]byte(user)) != nil {
		return all.DeleteBucket([]byte(user))
	}
	return nil
}

// eachUserTable calls visit with each table that can be reached.
func eachUserTable(tx *bolt.Tx, visit func(user, name string, rows *bolt.Bucket)) {
	users := readableBucket(rootOf(tx), userDataBucket)
	eachReadable(users, func(user, _ []byte) {
		tables := readableBucket(users, user)
		eachReadable(tables, func(name, _ []byte) {
			if rows := readableBucket(tables, name); rows != nil {
				visit(string(user), string(name), rows)
			}
		})
	})
}

func validUserRow(_, value []byte) bool { return json.Valid(value) }

func (r *Report) checkUserTables(tx *bolt.Tx) {
	eachUserTable(tx, func(user, name string, rows *bolt.Bucket) {
		sound := true
		eachReadable(rows, func(key, value []byte) { sound = sound && validUserRow(key, value) })
		if !sound {
			r.Damage = append(r.Damage, unreadableRows(user, name))
		}
	})
}

func repairUserTables(tx *bolt.Tx) (err error) {
	eachUserTable(tx, func(_, _ string, rows *bolt.Bucket) { err = errors.Join(err, deleteInvalid(rows, validUserRow)) })
	return err
}

// moveUserData moves each of a user's tables, whatever its name.
func moveUserData(tx *bolt.Tx, from, to string) error {
	all := tx.Bucket(userDataBucket)
	source := all.Bucket([]byte(from))
	if err := deleteUserData(tx, to); err != nil || source == nil {
		return err
	}
	target, err := all.CreateBucket([]byte(to))
	if err != nil {
		return err
	}
	if err := source.ForEachBucket(func(name []byte) error {
		rows, err := target.CreateBucket(name)
		if err != nil {
			return err
		}
		return source.Bucket(name).ForEach(rows.Put)
	}); err != nil {
		return err
	}
	return deleteUserData(tx, from)
}
