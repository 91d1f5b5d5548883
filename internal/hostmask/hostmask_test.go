package hostmask_test

import (
	"strings"
	"testing"

	"example.com/sluice/internal/hostmask"
)

var syntax = hostmask.Syntax{Account: []string{"$a:"}}

func TestForCoversThePersonAndSparesUs(t *testing.T) {
	self := hostmask.Person{Nick: "me", User: "~u", Host: "shell.test", Account: "mine"}
	for want, p := range map[string]hostmask.Person{
		"$a:robert":                          {Nick: "bo", User: "~b", Host: "home.test", Account: "robert"},
		"*!*@home.test":                      {Nick: "bo", User: "~b", Host: "home.test", Account: "mine"},
		"*!*@user/bo":                        {Nick: "bo", User: "b", Host: "user/bo"},
		"*!b@shell.test":                     {Nick: "bo", User: "b", Host: "shell.test"},
		"bo!*@shell.test":                    {Nick: "bo", User: "~b", Host: "shell.test"},
		"*!uid7@id-7.hampstead.irccloud.com": {Nick: "bo", User: "uid7", Host: "id-7.hampstead.irccloud.com"},
		"*!b@gateway/shell/x/*":              {Nick: "bo", User: "b", Host: "gateway/shell/x/x-abcdef"},
	} {
		if got := syntax.For(p, self); got != want || !syntax.Matches(got, p) || syntax.Matches(got, self) {
			t.Errorf("%v: got %s, want %s", p, got, want)
		}
	}
}

func TestMatches(t *testing.T) {
	p := hostmask.Person{Nick: "Bo[m]", User: "~b", Host: "192.0.2.7"}
	for mask, want := range map[string]bool{
		"bo{m}": true, "b?*": true, "bo": false, "192.0.2.0/24": true, "192.0.3.0/24": false, "~b@*": true,
		"*!*@*.7$#elsewhere": true, "*!*@*.2": false, "$a:*": false, "$r:*": false, "m:*!*@*": false,
	} {
		if got := syntax.Matches(hostmask.Complete(mask), p); got != want {
			t.Errorf("%s: got %v", mask, got)
		}
	}
}

func TestComplete(t *testing.T) {
	for mask, want := range map[string]string{
		"bo*": "bo*!*@*", "a.test": "*!*@a.test", "user/bo": "*!*@user/bo", "fe80::1": "*!*@fe80::1", "b@h": "*!b@h", "bo!b": "bo!b@*",
		"$~a": "$~a", "R:bo": "R:bo", "~account:bo": "~account:bo",
	} {
		if got := hostmask.Complete(mask); got != want {
			t.Errorf("%s: got %s, want %s", mask, got, want)
		}
	}
}

// FuzzMask checks that completing a mask twice changes nothing, and that the mask chosen for someone covers them.
func FuzzMask(f *testing.F) {
	f.Add("$a:bo", "bo", "~b", "gateway/web/x-abc", "")
	f.Add("2001:db8::/32", "Bo[", "b", "2001:db8::1", "bo")
	f.Fuzz(func(t *testing.T, mask, nick, user, host, account string) {
		p := hostmask.Person{Nick: nick, User: user, Host: host, Account: account}
		complete := hostmask.Complete(mask)
		if again := hostmask.Complete(complete); again != complete {
			t.Errorf("%q becomes %q, and then %q", mask, complete, again)
		}
		syntax.Matches(complete, p)
		if strings.ContainsAny(nick+user+host+account, "!@$") { // these divide a mask
			return
		}
		if chosen := syntax.For(p, hostmask.Person{Nick: "me", User: "m", Host: "h"}); !syntax.Matches(chosen, p) {
			t.Errorf("%q does not cover %+v", chosen, p)
		}
	})
}
