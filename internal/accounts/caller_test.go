package accounts

import (
	"strings"
	"testing"

	"example.com/sluice/storage"
)

func TestAdministratorAllowsOnlyTheAddressThatTheyGive(t *testing.T) {
	n := storage.Network{URL: "irc://irc.test"}
	for i, step := range []struct {
		admin      bool
		url, proxy string
		restricted bool
	}{
		{false, "irc://irc.test", "socks5://users.test", true},
		{true, "irc://admins.test", "socks5://users.test", true},
		{true, "irc://admins.test", "socks5://admins.test", true},
		{true, "irc://other.test", "socks5://other.test", false},
		{false, "irc://users.test", "socks5://admins.test", true},
		{true, "irc://users.test", "", true},
		{true, "irc://admins.test", "", false},
	} {
		Caller{Admin: step.admin}.Change(&n, func(n *storage.Network) { n.URL, n.Proxy = step.url, step.proxy })
		if n.Restricted != step.restricted {
			t.Errorf("step %d: restricted is %v", i, n.Restricted)
		}
	}
}

func TestAnyServerThatAUserChoseKeepsTheNetworkRestricted(t *testing.T) {
	n := storage.Network{URL: "irc://admins.test"}
	for i, step := range []struct {
		admin      bool
		urls       string
		restricted bool
	}{
		{false, "irc://admins.test irc://users.test", true},
		{true, "irc://other.test irc://users.test", true},
		{true, "irc://one.test irc://two.test", false},
		{false, "irc://one.test irc://two.test", false},
		{false, "irc://two.test irc://one.test", true},
	} {
		Caller{Admin: step.admin}.Change(&n, func(n *storage.Network) { n.SetURLs(strings.Fields(step.urls)) })
		if n.Restricted != step.restricted {
			t.Errorf("step %d: restricted is %v", i, n.Restricted)
		}
	}
}
