package accounts

import (
	"testing"

	"example.com/sluice/storage"
)

func TestFirstAdmin(t *testing.T) {
	admin := func(name string, sequence uint64) storage.User {
		return storage.User{Name: name, Admin: true, Sequence: sequence}
	}
	networks := []storage.Network{{ID: 3, User: "amy"}, {ID: 9, User: "zed"}, {ID: 2, User: "zed"}, {ID: 1, User: "new"}}
	for _, c := range []struct {
		want  string
		users []storage.User
	}{
		{"", []storage.User{{Name: "amy"}}},
		{"bo", []storage.User{admin("amy", 3), admin("bo", 2), {Name: "zed", Sequence: 1}}},
		{"zed", []storage.User{admin("al", 0), admin("amy", 0), admin("new", 1), admin("zed", 0)}},
		{"al", []storage.User{admin("al", 0), admin("bo", 0), admin("new", 1)}},
	} {
		if got := firstAdmin(c.users, networks); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
