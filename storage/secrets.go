package storage

import (
	"slices"

	bolt "go.etcd.io/bbolt"
)

// Secret returns the data folder's secret of that name. The first call has create make it.
func (s *Store) Secret(name string, create func() ([]byte, error)) (secret []byte, err error) {
	key := []byte("secret-" + name)
	err = s.db.view(func(tx *bolt.Tx) error {
		secret = slices.Clone(tx.Bucket(metaBucket).Get(key))
		return nil
	})
	if err != nil || secret != nil {
		return secret, err
	}
	err = s.db.update(func(tx *bolt.Tx) (err error) {
		meta := tx.Bucket(metaBucket)
		if secret = slices.Clone(meta.Get(key)); secret != nil {
			return nil // another caller was first
		}
		if secret, err = create(); err != nil {
			return err
		}
		return meta.Put(key, secret)
	})
	return secret, err
}
