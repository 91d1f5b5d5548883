package hostmask_test

import (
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
