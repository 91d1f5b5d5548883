// Package sojudb reads the SQLite database of soju, another bouncer, without changing it or the folder that it is in.
// A [DB] is for one goroutine.
package sojudb

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver "sqlite"
)

// The versions of soju's schema, which count its migrations.
const (
	// oldestVersion is that of soju 0.7, the first to keep messages in the database.
	oldestVersion       = 24
	maxNetworksVersion  = 25
	pinnedVersion       = 26
	blockedVersion      = 28 // soju 0.10
	certificatesVersion = 29
	newestVersion       = 30
)

// Recognise reports whether a file that begins with head is an SQLite database.
func Recognise(head []byte) bool { return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) }

// A DB is one snapshot of soju's database.
type DB struct {
	pool    *sql.DB
	tx      *sql.Tx
	version int
	// release undoes what [chooseAccess] has arranged.
	release func() error
}

// Open opens the database at path. It refuses a schema that it does not know.
func Open(ctx context.Context, path string) (*DB, error) {
	source, release, err := chooseAccess(path)
	if err != nil {
		return nil, err
	}
	db := &DB{release: release}
	if db.pool, err = sql.Open("sqlite", source); err != nil {
		return nil, errors.Join(err, release())
	}
	if err := db.begin(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *DB) begin(ctx context.Context) (err error) {
	if db.tx, err = db.pool.BeginTx(ctx, nil); err != nil {
		return err
	}
	var tables int
	if err := db.tx.QueryRowContext(ctx, `SELECT user_version, (SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name IN ('User', 'Network', 'Channel'))
		FROM pragma_user_version`).Scan(&db.version, &tables); err != nil {
		return err
	}
	switch {
	case tables != 3:
		return errors.New("this SQLite database is not soju's")
	case db.version < oldestVersion:
		return fmt.Errorf("its schema has version %d, and Sluice reads %d to %d; start soju 0.7 or later on a copy, which upgrades it", db.version, oldestVersion, newestVersion)
	case db.version > newestVersion:
		return fmt.Errorf("its schema has version %d, and Sluice reads %d to %d; it needs a newer Sluice", db.version, oldestVersion, newestVersion)
	}
	return nil
}

// Close releases the database. It reports an error if what was read may not be one snapshot.
func (db *DB) Close() error {
	if db.tx != nil {
		_ = db.tx.Rollback() // it has written nothing
	}
	return errors.Join(db.pool.Close(), db.release())
}

// chooseAccess returns a data source for the database at path. Even with mode=ro, SQLite
// would create the -wal and -shm files of a database in WAL mode, and write to the second.
func chooseAccess(path string) (source string, release func() error, err error) {
	if path, err = filepath.EvalSymlinks(path); err != nil { // those files stand beside the real one
		return "", nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", nil, err
	}
	before, err := os.Stat(path)
	switch {
	case err != nil:
		return "", nil, err
	case !exists(path + "-wal"):
		// soju has closed it. An immutable database is read without locks, so check that soju stays away.
		return dataSource(path, "immutable=1"), func() error { return checkUnchanged(path, before) }, nil
	case exists(path + "-shm"):
		// soju is running, or was killed. In that case SQLite builds its own index of the WAL in memory.
		return dataSource(path, "mode=ro&readonly_shm=1"), func() error { return nil }, nil
	}
	// SQLite cannot read a WAL without making a -shm file, so it gets a copy.
	dir, err := os.MkdirTemp("", "sluice-import-")
	if err != nil {
		return "", nil, err
	}
	release = func() error { return os.RemoveAll(dir) }
	copied := filepath.Join(dir, "main.db")
	if err := errors.Join(copyFile(path, copied), copyFile(path+"-wal", copied+"-wal")); err != nil {
		return "", nil, errors.Join(err, release())
	}
	return dataSource(copied, "mode=ro"), release, nil
}

func dataSource(path, options string) string {
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options + "&_pragma=busy_timeout(5000)"}).String()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func checkUnchanged(path string, before os.FileInfo) error {
	if after, err := os.Stat(path); err == nil && !after.ModTime().Equal(before.ModTime()) {
		return errors.New("the database changed while it was being read; undo this import, and run it again")
	}
	return nil
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// each runs a query, and calls visit after it has scanned each row into fields.
func (db *DB) each(ctx context.Context, query string, args, fields []any, visit func() error) error {
	rows, err := db.tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// since returns a column that the schema has from some version on, or else the value that stands in for it.
func (db *DB) since(version int, column, otherwise string) string {
	if db.version < version {
		return otherwise
	}
	return column
}
