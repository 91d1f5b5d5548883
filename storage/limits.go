package storage

import (
	"cmp"
	"encoding/json"

	bolt "go.etcd.io/bbolt"
)

// limitsKey holds the default limits, in the meta bucket.
var limitsKey = []byte("limits")

// A Limit is the most that a user may have of something. Zero is a limit that is not set.
type Limit int64

// Unlimited is a limit that is set, and that nothing reaches.
const Unlimited Limit = -1

// ReachedBy reports whether an amount leaves no room.
func (l Limit) ReachedBy(amount int64) bool { return l > 0 && amount >= int64(l) }

// Limits bound what one user has. History and Uploads are in bytes.
type Limits struct {
	Networks Limit `json:"networks,omitempty"`
	Devices  Limit `json:"devices,omitempty"`
	History  Limit `json:"history,omitempty"`
	Uploads  Limit `json:"uploads,omitempty"`
}

// Or returns l, with defaults in place of the limits that are not set.
func (l Limits) Or(defaults Limits) Limits {
	return Limits{
		cmp.Or(l.Networks, defaults.Networks), cmp.Or(l.Devices, defaults.Devices),
		cmp.Or(l.History, defaults.History), cmp.Or(l.Uploads, defaults.Uploads),
	}
}

// DefaultLimits returns those that were saved last. None is set if they cannot be read.
func (s *Store) DefaultLimits() (limits Limits) {
	_ = s.db.view(func(tx *bolt.Tx) error { return json.Unmarshal(tx.Bucket(metaBucket).Get(limitsKey), &limits) })
	return limits
}

// SaveDefaultLimits replaces the limits of users who have none of their own.
func (s *Store) SaveDefaultLimits(limits Limits) error {
	return s.db.update(func(tx *bolt.Tx) error { return putJSON(tx.Bucket(metaBucket), limitsKey, limits) })
}
