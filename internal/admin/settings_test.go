package admin

import (
	"testing"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

func TestOnlyAnAdministratorsAddressMayBePrivate(t *testing.T) {
	const url, proxy = "irc://private.test", "socks5://proxy.test"
	n, user := storage.Network{}, accounts.Caller{User: "al"}
	for i, step := range []struct {
		caller     accounts.Caller
		values     Values
		restricted bool
	}{
		{user, Values{"url": {url}}, true},
		{user, Values{"url": {url}}, true},
		{accounts.Local, Values{"nick": {"al"}}, true},
		{accounts.Local, Values{"url": {url}}, false},
		{user, Values{"nick": {"me"}}, false},
		{user, Values{"proxy": {proxy}}, true},
		{accounts.Local, Values{"url": {url}}, true},
		{accounts.Local, Values{"url": {"irc://other.test"}}, true},
		{accounts.Local, Values{"proxy": {proxy}}, true},
		{accounts.Local, Values{"url": {url}, "proxy": {proxy}}, false},
		{user, Values{"url": {"irc://other.test"}}, true},
		{user, Values{"url": {url}}, true},
		{accounts.Local, Values{"proxy": {""}}, true},
		{user, Values{"proxy": {proxy}}, true},
		{accounts.Local, Values{"url": {url}, "proxy": {""}}, false},
	} {
		step.values.apply(step.caller, &n)
		if n.Restricted != step.restricted {
			t.Fatalf("step %d: restricted is %v", i, n.Restricted)
		}
	}
}

func TestOneKindOfLoginGivenAloneReplacesTheOther(t *testing.T) {
	var n storage.Network
	for i, step := range []struct {
		values                   Values
		sasl, identify, replaces bool
	}{
		{Values{"sasl-user": {"al"}, "sasl-password": {"secret"}}, true, false, false},
		{Values{"identify": {"NickServ"}, "identify-password": {"secret"}}, false, true, true},
		{Values{"sasl-user": {""}}, false, true, false},
		{Values{"sasl-mechanism": {"external"}}, true, false, true},
		{Values{"identify": {"q"}, "identify-password": {"secret"}, "sasl-optional": {"true"}}, true, true, false},
		{Values{"identify": {""}}, true, false, false},
	} {
		removed := step.values.apply(accounts.Local, &n)
		if network.UsesSASL(n) != step.sasl || (n.Identify+n.IdentifyPassword != "") != step.identify || (removed != NoLogin) != step.replaces {
			t.Fatalf("step %d: got %+v, and removed %v", i, n, removed)
		}
	}
}
