package admin

import (
	"errors"
	"log/slog"
	"testing"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
)

// The service bot does not offer these, but that must not be all that guards them.
func TestCommandsOnTheWholeFolderNeedAnAdministrator(t *testing.T) {
	b, err := bouncer.Open(t.TempDir(), "", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	env := Env{Bouncer: b, Caller: accounts.Caller{User: "al"}}
	if err := (Backup{}).Stream(t.Context(), env, func([]byte) error { return errors.New("got data") }); !errors.Is(err, ErrNotAdmin) {
		t.Errorf("a user's backup: %v", err)
	}
	if _, err := (Compact{}).Run(t.Context(), env); !errors.Is(err, ErrNotAdmin) {
		t.Errorf("a user's compaction: %v", err)
	}
}

func TestDevicesPasswordCannotChangeHowAnyoneLogsIn(t *testing.T) {
	env := Env{Caller: accounts.Caller{User: "al", Admin: true, ByDevice: true}}
	for i, err := range []error{
		errorOf(t, env, AddDevice{Name: "x"}), errorOf(t, env, RemoveDevice{Name: "x"}), errorOf(t, env, SetPassword{Password: "x"}),
		errorOf(t, env, SetCertificate{Allowed: true}), errorOf(t, env, AddUser{Name: "x"}), errorOf(t, env, RemoveUser{Name: "x"}), errorOf(t, env, SetRole{}),
	} {
		if !errors.Is(err, ErrByDevice) {
			t.Errorf("command %d gave %v", i, err)
		}
	}
}

func errorOf[R any](t *testing.T, env Env, c Command[R]) error {
	t.Helper()
	_, err := c.Run(t.Context(), env)
	return err
}
