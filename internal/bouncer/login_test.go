package bouncer

import (
	"encoding/base64"
	"strings"
	"testing"

	"example.com/sluice/storage"
)

func plain(name, password string) string {
	return "A> AUTHENTICATE PLAIN\nA< AUTHENTICATE +\nA> AUTHENTICATE " + base64.StdEncoding.EncodeToString([]byte("\x00"+name+"\x00"+password)) + "\n"
}

func TestEveryFormOfLoginReachesItsNetwork(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps)
		s.run("A> PASS pass:word\nA> NICK x\nA> USER al 0 * :x\nA<< :me!u@me.host JOIN #go\nA.cut")
		_, err := s.bouncer.Networks.Add(storage.Network{User: "al", Name: "other", URL: "irc://other.test"}, nil)
		s.ok(err)
		for _, name := range []string{"al/net", "AL/Net@phone", "al@phone/net"} {
			for _, login := range []string{
				plain(name, "pass:word") + "A> USER x 0 * :x",
				"A> PASS pass:word\nA> USER " + name + " 0 * :x",
				"A> PASS " + name + ":pass:word\nA> USER x 0 * :x",
			} {
				s.run(login + "\nA> NICK x\nA<< 001 me ...\nA<< :me!u@me.host JOIN #go\nA.cut")
			}
		}
		s.run(plain("al", "pass:word") + `
			A> NICK x
			A> USER x 0 * :x
			A<< NOTICE x :...al/net, al/other
			A> PRIVMSG #go :hi
			A< NOTICE x :This connection has no network...
		`)
	})
}

func TestNothingWithoutALogin(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps)
		for _, attempt := range []string{"", "A> PASS guess\n", "A> PASS bo/net:pass:word\n", plain("al/net", "guess") + "A< 904 ...\n"} {
			s.run(attempt + `
				A> PRIVMSG #go :hi
				A< 451 ...
				A> NICK x
				A> USER al/net 0 * :x
				A< 464 ...
				A< ERROR ...
				A< (closed)
				A.cut
			`)
		}
		s.run(`
			silence
			A> PASS al/nosuch:pass:word
			A> NICK x
			A> USER x 0 * :x
			A< ERROR :You have no network "nosuch"...al/net
			B> PING x
			wait 1m
			B<< ERROR :You did not log in
		`)
		if logs := s.logs.String(); strings.Contains(logs, "pass:word") || strings.Contains(logs, "guess") {
			t.Errorf("a password is in the log:\n%s", logs)
		}
	})
}

func TestChangesToAUserEndTheirConnections(t *testing.T) {
	play(t, func(s *scene) {
		s.register("", "").attach("A", "")
		s.ok(s.bouncer.Accounts.SetPassword("al", "pass:word"))
		s.run("wait 0s\nA< ERROR :Your password was changed").attach("B", "")
		s.ok(s.bouncer.Users.Remove("al"))
		s.run("wait 0s\nB< ERROR :Your user was removed\n->> QUIT...")
	})
}
