package secrets_test

import (
	"slices"
	"testing"

	"example.com/sluice/internal/secrets"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

func TestTheWordPasswordIsASecretUnlessItNamesASetting(t *testing.T) {
	for sent, want := range map[string][]string{
		"REGISTER password me@example.org": {"me", "Your *** is set"},
		"SET password hunter22":            nil,
	} {
		var masker secrets.Masker
		state := ircstate.New().State
		command, answer := wire.New("PRIVMSG", "NickServ", sent), wire.From("NickServ!s@s", "NOTICE", "me", "Your password is set")
		masker.Params(&command, true, state)
		if got := masker.Params(&answer, false, state); !slices.Equal(got, want) {
			t.Errorf("after %q: got %q, want %q", sent, got, want)
		}
	}
}
