package storage

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(dir, func(err error) { t.Errorf("reported %v", err) })
	ok(t, err)
	return s
}

func withNetwork(t testing.TB, dir string) (*Store, NetworkID) {
	t.Helper()
	s := open(t, dir)
	ok(t, s.AddUser(User{Name: "al"}))
	return s, must(s.AddNetwork(Network{User: "al", Name: "net"}, []wire.Channel{{Name: "#gone"}}))
}

func TestQueuedWritesAreReadBackAndKeepTheirBytes(t *testing.T) {
	dir := t.TempDir()
	s, id := withNetwork(t, dir)
	channels := []wire.Channel{{Name: "#caf\xe9", Key: "cl\xe9"}}
	profiles := []metadata.Saved{
		{Name: "zed", Address: "u@h", Profile: metadata.Profile{{Key: "avatar", Visibility: "*", Value: "\xff"}}},
		{Name: "bo", Account: "bo", Realname: "Bo", Profile: metadata.Profile{{Key: "a"}, {Key: "b", Value: "2"}}},
	}
	s.Tables(id).QueueChannelRemoval("#gone")
	s.Tables(id).QueueChannel(channels[0])
	for i, p := range profiles {
		s.Tables(id).QueueProfile(p, time.Unix(int64(i), 0))
	}
	for range 2 {
		if got := must(s.Tables(id).Channels()); !reflect.DeepEqual(got, channels) {
			t.Errorf("channels are %q", got)
		}
		if got := must(s.Tables(id).Profiles()); !reflect.DeepEqual(got, profiles) {
			t.Errorf("profiles are %q", got)
		}
		ok(t, s.Close())
		s = open(t, dir)
	}
	ok(t, s.Close())
}

func TestRemovedUserLeavesNothingForTheNext(t *testing.T) {
	s, old := withNetwork(t, t.TempDir())
	defer s.Close()
	ok(t, s.RemoveUser("al"))
	ok(t, s.AddUser(User{Name: "al"}))
	id := must(s.AddNetwork(Network{User: "al", Name: "net"}, nil))
	if channels := must(s.Tables(id).Channels()); id == old || len(channels) > 0 {
		t.Errorf("network %d has channels %q", id, channels)
	}
	if _, err := s.AddNetwork(Network{User: "al", Name: "net"}, nil); !errors.Is(err, ErrExists) {
		t.Errorf("a second network of the name gave %v", err)
	}
}

func TestFolderIsPrivateAndExclusive(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	ok(t, os.Mkdir(dir, 0o755))
	s := open(t, dir)
	defer s.Close()
	for _, path := range []string{dir, filepath.Join(dir, fileName)} {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
	if _, err := Open(dir, nil); !errors.Is(err, ErrLocked) {
		t.Errorf("a second Open gave %v", err)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	ok(t, s.db.bolt.Update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(versionKey, []byte("99")) }))
	ok(t, s.Close())
	if _, err := Open(dir, nil); err == nil || !strings.Contains(err.Error(), "upgrade sluice") {
		t.Errorf("got %v", err)
	}
}
