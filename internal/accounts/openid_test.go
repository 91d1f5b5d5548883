package accounts

import (
	"bytes"
	"errors"
	"testing"

	"example.com/sluice/internal/accounts/openid"
	"example.com/sluice/storage"
)

func TestLinkFromABackupNeedsTheAccountAndTheName(t *testing.T) {
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	newRegistry := func() *Registry {
		store, err := storage.Open(t.TempDir(), func(error) {})
		ok(err)
		t.Cleanup(func() { ok(store.Close()) })
		return NewRegistry(store, func() bool { return false })
	}
	logIn := func(reg *Registry, subject, name string) string {
		u, err := reg.OpenID.userOf(&OpenID{}, openid.Account{Issuer: "https://id.example", Subject: subject, Name: name})
		if err != nil {
			return "nobody"
		}
		return u.Name
	}
	from, to := newRegistry(), newRegistry()
	ok(from.AddOutsideUser("dana", false))
	logIn(from, "1", "dana")
	var backup bytes.Buffer
	ok(from.store.BackupUser("dana", &backup))
	in, err := to.store.ReadUser("dana", &backup)
	ok(err)
	ok(errors.Join(PrepareMove(in), in.Stage()))
	_, err = in.Commit()
	ok(errors.Join(err, in.Close()))

	for _, c := range []struct{ subject, name, want string }{
		{"1", "bo", "nobody"}, {"2", "dana", "nobody"}, {"1", "dana", "dana"}, {"1", "dee", "dana"},
	} {
		if got := logIn(to, c.subject, c.name); got != c.want {
			t.Errorf("the account %s, named %s, logs in %s", c.subject, c.name, got)
		}
	}
}
