package storage

import (
	"errors"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
)

func TestUserTableKeepsEachUsersRowsUntilTheUserGoes(t *testing.T) {
	dir := t.TempDir()
	s, _ := withNetwork(t, dir)
	ok(t, s.AddUser(User{Name: "bo"}))
	table := NewUserTable[int](s, "numbers")
	ok(t, errors.Join(table.Put("al", "one", 1), table.Put("al", "two", 2), table.Put("bo", "one", 100), table.Delete("al", "none")))
	ok(t, table.UpdateEach([]string{"gone", "al"}, func(_ string, rows map[string]int) { delete(rows, "one"); rows["three"] = 3 }))
	if err := table.Update("al", func(rows map[string]int) error { clear(rows); return ErrExists }); !errors.Is(err, ErrExists) {
		t.Errorf("got %v", err)
	}
	if err := table.Put("gone", "one", 1); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
	ok(t, errors.Join(s.RemoveUser("bo"), s.AddUser(User{Name: "bo"}), s.Close()))

	s = open(t, dir)
	defer s.Close()
	table = NewUserTable[int](s, "numbers")
	if rows := must(table.All("al")); !maps.Equal(rows, map[string]int{"two": 2, "three": 3}) {
		t.Errorf("al has %v", rows)
	}
	if _, found, err := table.Get("bo", "one"); found || err != nil {
		t.Errorf("the new bo has the old one's row: %v", err)
	}
}

func TestSecretIsMadeOnce(t *testing.T) {
	dir := t.TempDir()
	for _, made := range []string{"first", "second"} {
		s := open(t, dir)
		if got := must(s.Secret("key", func() ([]byte, error) { return []byte(made), nil })); string(got) != "first" {
			t.Errorf("got %q", got)
		}
		ok(t, s.Close())
	}
}

func TestCheckFindsAndRepairDropsAnUnreadableRow(t *testing.T) {
	dir, into := t.TempDir(), filepath.Join(t.TempDir(), "repaired")
	s, _ := withNetwork(t, dir)
	table := NewUserTable[int](s, "numbers")
	ok(t, table.Put("al", "sound", 1))
	ok(t, s.db.update(func(tx *bolt.Tx) error { return table.bucket(tx, "al").Put([]byte("damaged"), []byte("{")) }))
	ok(t, s.Close())
	for _, r := range []Report{must(Check(dir)), must(Repair(dir, into))} {
		if len(r.Damage) != 1 || !strings.Contains(r.Damage[0].Detail, `"numbers" of the user "al"`) {
			t.Errorf("the damage is %v", r.Damage)
		}
	}
	if r := must(Check(into)); len(r.Damage) != 0 {
		t.Errorf("after the repair, the damage is %v", r.Damage)
	}
	s = open(t, into)
	defer s.Close()
	if rows := must(NewUserTable[int](s, "numbers").All("al")); !maps.Equal(rows, map[string]int{"sound": 1}) {
		t.Errorf("al has %v", rows)
	}
}
