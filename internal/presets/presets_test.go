package presets_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/presets"
	"example.com/sluice/internal/quirks"
)

func TestEveryPresetCanBeAdded(t *testing.T) {
	for _, n := range presets.All() {
		if address, err := engine.ParseURL(n.URL); err != nil || address.Secure != n.TLS() || address.Host != n.Host() {
			t.Errorf("%s: %+v, %v", n.URL, address, err)
		}
		if err := accounts.CheckName("network", n.Name); err != nil {
			t.Error(err)
		}
		byMessage := !slices.Contains([]presets.Login{presets.NoLogin, presets.SASL, presets.Token}, n.Login)
		if n.Login.Describe() == "" || byMessage && quirks.ServiceNamed(string(n.Login)) == nil {
			t.Errorf("%s has the unknown login %q", n.Name, n.Login)
		}
		for _, text := range []string{n.Name, strings.ToUpper(n.Title), n.Host()} {
			if found, _ := presets.Find(text); found != n {
				t.Errorf("Find(%q) = %+v", text, found)
			}
		}
	}
	if n, found := presets.Find("irc.libera.chat.example"); found {
		t.Errorf("found %+v", n)
	}
}
