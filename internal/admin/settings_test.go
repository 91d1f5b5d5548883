package admin

import (
	"testing"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

func TestOnlyAnAdministratorsAddressMayBePrivate(t *testing.T) {
	const url, proxy = "irc://private.test", "socks5://proxy.test"
	n, user := storage.Network{}, bouncer.Caller{User: "al"}
	for i, step := range []struct {
		caller     bouncer.Caller
		values     Values
		restricted bool
	}{
		{user, Values{"url": {url}}, true},
		{user, Values{"url": {url}}, true},
		{bouncer.Local, Values{"nick": {"al"}}, true},
		{bouncer.Local, Values{"url": {url}}, false},
		{user, Values{"nick": {"me"}}, false},
		{user, Values{"proxy": {proxy}}, true},
		{bouncer.Local, Values{"url": {url}}, true},
		{bouncer.Local, Values{"url": {"irc://other.test"}}, true},
		{bouncer.Local, Values{"proxy": {proxy}}, true},
		{bouncer.Local, Values{"url": {url}, "proxy": {proxy}}, false},
		{user, Values{"url": {"irc://other.test"}}, true},
		{user, Values{"url": {url}}, true},
		{bouncer.Local, Values{"proxy": {""}}, true},
		{user, Values{"proxy": {proxy}}, true},
		{bouncer.Local, Values{"url": {url}, "proxy": {""}}, false},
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
		removed := step.values.apply(bouncer.Local, &n)
		if bouncer.UsesSASL(n) != step.sasl || (n.Identify+n.IdentifyPassword != "") != step.identify || (removed != NoLogin) != step.replaces {
			t.Fatalf("step %d: got %+v, and removed %v", i, n, removed)
		}
	}
}
