package storage

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// importsTable has, for each import that wrote to a network, the head of its log before that.
const importsTable table = "imports"

const importPrefix = "import-"

// An Import is one run of an importer. What it added names it: users and networks in
// their Import, and records in their Origin. So nothing of it is untraceable after a crash.
type Import struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Paths   []string  `json:"paths"`
	// Records is how many it added, and is known only if it has Ended.
	Records int  `json:"records"`
	Ended   bool `json:"ended"`
}

// Imports lists the imports that can be undone.
type Imports struct{ store *Store }

// NewImports returns the imports of s.
func NewImports(s *Store) Imports { return Imports{s} }

// Put adds or replaces an import.
func (ims Imports) Put(im Import) error {
	return ims.store.db.update(func(tx *bolt.Tx) error { return putJSON(tx.Bucket(metaBucket), []byte(importPrefix+im.ID), im) })
}

// Delete takes an import off the list.
func (ims Imports) Delete(id string) error {
	return ims.store.db.update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Delete([]byte(importPrefix + id)) })
}

// All returns every import, oldest first. One whose row is damaged has nothing but an ID.
func (ims Imports) All() (all []Import, err error) {
	err = ims.store.db.view(func(tx *bolt.Tx) error {
		c := tx.Bucket(metaBucket).Cursor()
		for key, value := c.Seek([]byte(importPrefix)); bytes.HasPrefix(key, []byte(importPrefix)); key, value = c.Next() {
			var im Import
			_ = json.Unmarshal(value, &im) // the key is enough to undo it
			im.ID = string(key[len(importPrefix):])
			all = append(all, im)
		}
		return nil
	})
	slices.SortFunc(all, func(a, b Import) int { return a.Started.Compare(b.Started) })
	return all, err
}

// Imports returns, by the ID of each import that has written to the log, a Seq below all of its records.
func (l *Log) Imports() (map[string]Seq, error) {
	heads := map[string]Seq{}
	return heads, l.store.Tables(l.id).scan(importsTable, func(id string, d *decoder) { heads[id] = Seq(d.uint()) })
}

// BeginImport must come before an import appends to the log. A repeat does nothing.
func (l *Log) BeginImport(id string) error {
	heads, err := l.Imports()
	if _, begun := heads[id]; !begun && err == nil {
		head, _ := l.Head()
		l.store.backlog.queue(row{l.id, importsTable, id}, appendUints(nil, uint64(head)))
	}
	return err
}

// QueueImportRemoval notes that the log has no records of an import.
func (l *Log) QueueImportRemoval(id string) { l.store.backlog.queue(row{l.id, importsTable, id}, nil) }
