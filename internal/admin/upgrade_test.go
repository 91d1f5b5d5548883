package admin

import (
	"testing"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/testkit/released"
)

func TestUpgradeCommandsKeepTheirReleasedFields(t *testing.T) {
	released.Fields(t, "testdata/upgrade-fields.txt", request{}, beginUpgrade{}, lastUpgrade{}, frame[Upgraded]{})
}

func TestOnlyTheShellCanUpgrade(t *testing.T) {
	var server struct{ Server } // whose methods would panic
	if err := errorOf(t, Env{Server: server, Caller: accounts.Caller{User: "al", Admin: true}}, beginUpgrade{"/bin/sh"}); err == nil {
		t.Error("an administrator on IRC has begun an upgrade")
	}
}
