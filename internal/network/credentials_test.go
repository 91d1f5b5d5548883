package network

import (
	"errors"
	"maps"
	"testing"

	"example.com/sluice/storage"
)

func TestPlainPasswordRuleHoldsForEveryServerAndSecret(t *testing.T) {
	const plain = "irc://second.test"
	for i, test := range []struct {
		n       storage.Network
		refused bool
	}{
		{storage.Network{SASLUser: "me", SASLPassword: "secret"}, true},
		{storage.Network{Identify: "q", IdentifyPassword: "secret"}, true},
		{storage.Network{Identify: "q", IdentifyPassword: "secret", PlainPasswords: true}, false},
		{storage.Network{ServerPasswords: map[string]string{plain: "secret"}}, true},
		{storage.Network{ServerPasswords: map[string]string{"ircs://irc.test": "secret"}}, false},
		{storage.Network{OnConnect: []string{"/msg NickServ identify secret"}}, true},
		{storage.Network{OnConnect: []string{"WAIT 1", "OPER me secret"}}, true},
		{storage.Network{OnConnect: []string{"MODE %nick% +x", "JOIN #a key", "MSG #a hello"}}, false},
	} {
		test.n.SetURLs([]string{"ircs://irc.test", plain})
		if err := checkLogin(test.n); errors.Is(err, ErrPlainPassword) != test.refused {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func TestServersPasswordFollowsOnlyItsHost(t *testing.T) {
	n := storage.Network{ServerPasswords: map[string]string{"irc://a": "of a", "irc://b": "of b", "irc://c:1": "of c"}}
	n.SetURLs([]string{"ircs://A", "irc://new", "irc://c:2"})
	got := KeepServerPasswords(n, []string{"irc://a", "irc://b", "irc://c:1", "irc://c:2"})
	if !maps.Equal(got, map[string]string{"ircs://A": "of a"}) {
		t.Errorf("got %v", got)
	}
}
