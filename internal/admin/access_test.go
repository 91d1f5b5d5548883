package admin

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/importer/zncconf"
)

// The service bot does not offer these, but that must not be all that guards them.
func TestCommandsOnTheWholeFolderNeedAnAdministrator(t *testing.T) {
	b, err := bouncer.Open(t.TempDir(), "", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	for _, c := range []Command{Backup{}, Compact{}, importZNC{zncconf.Config{Users: []zncconf.User{{Name: "bo", Admin: true}}}}} {
		var out strings.Builder
		err := c.Run(t.Context(), Env{Bouncer: b, Caller: bouncer.Caller{User: "al"}, Out: &out})
		if !errors.Is(err, errNotAdmin) || out.Len() > 0 {
			t.Errorf("%T gave a user %d bytes, and %v", c, out.Len(), err)
		}
	}
}
