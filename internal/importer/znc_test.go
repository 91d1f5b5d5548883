package importer

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/sluice/internal/admin"
	"example.com/sluice/storage"
)

func TestImportNeverLeavesAPasswordToCrossInClear(t *testing.T) {
	mixed := storage.Network{URL: "irc://a.test", MoreURLs: []string{"ircs://b.test"}, IdentifyPassword: "secret"}
	if told := protectPasswords(&mixed); !strings.Contains(told, "(irc://a.test)") || !slices.Equal(mixed.URLs(), []string{"ircs://b.test"}) || mixed.Disabled || mixed.PlainPasswords {
		t.Errorf("got %+v, and told %q", mixed, told)
	}
	plain := storage.Network{URL: "irc://a.test", IdentifyPassword: "secret"}
	if told := protectPasswords(&plain); !strings.Contains(told, "disabled") || !plain.Disabled {
		t.Errorf("got %+v, and told %q", plain, told)
	}
}

func TestOnlyAnAdministratorImportsUsers(t *testing.T) {
	if _, err := (storeConfig{}).Run(t.Context(), admin.Env{}); !errors.Is(err, admin.ErrNotAdmin) {
		t.Errorf("got %v", err)
	}
}
