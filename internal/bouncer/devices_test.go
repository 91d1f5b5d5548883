package bouncer

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"testing"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/storage"
)

func TestAwayFollowsAllDevices(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "")
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.NoAutoAway = false }, nil))
		s.run("A.cut\nwait 2s").attach("A", "").run("wait 10s\nsilence AWAY...\nA.cut\nwait 6s\n->> AWAY Away").serve()
		s.run("B> AWAY *").attach("B", "draft/pre-away").run("wait 10s\nsilence AWAY...")
		s.attach("A", "").run("->> AWAY").serve().run("A> AWAY :at lunch\nA< 306 ...\n->> AWAY :at lunch").serve()
		s.reconnect(stateCaps).run("->> AWAY :at lunch")
	})
}

func TestCTCPHasOneResponderAndIsNeverPlayedBack(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").attach("B", "").run("<- :bo!u@h PRIVMSG me :\x01VERSION\x01\nwait 1s\n->> NOTICE bo :\x01VERSION Sluice\x01\npong\nA!\nB!")
		s.run("<- :bo!u@h PRIVMSG me :\x01TIME\x01\nA< :bo!u@h PRIVMSG me ...TIME...\nB!").logIn("C", "").run("C! ...PRIVMSG...")
	})
}

func TestCTCPAnswersAreFewAndSafe(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).run("<- :bo!u@h NOTICE me :\x01VERSION\x01\n<- :irc.test BATCH +h chathistory bo\n" +
			"<- @batch=h :bo!u@h PRIVMSG me :\x01VERSION\x01\n<- :irc.test BATCH -h\nwait 1s\nsilence NOTICE...")
		for range 10 {
			s.run("<- :bo!u@h PRIVMSG me :\x01PING 1\x01\x01DCC SEND x\x01")
		}
		answers := 0
		for range 10 {
			for _, line := range s.run("wait 31s\n<- PING alive").upstream().take() {
				if strings.HasPrefix(line, "NOTICE") {
					answers++
					if line != "NOTICE bo :\x01PING 1\x01" {
						t.Errorf("answered %q", line)
					}
				}
			}
		}
		if answers != ctcpBurst {
			t.Errorf("%d answers to ten requests at once", answers)
		}
	})
}

func TestMonitorIsMergedAcrossDevices(t *testing.T) {
	play(t, func(s *scene) {
		s.register(stateCaps, "MONITOR=100").serve().attach("A", "").attach("B", "").attach("C", "")
		s.run("A> MONITOR + bo\nwait 1s\n->> MONITOR + bo\n<- :irc.test 730 me :bo!u@h\nA< 730 me bo!u@h").serve().run(`
			B> MONITOR + BO
			B< 730 me bo!u@h
			A.cut
			wait 1s
			silence MONITOR...
			<- :irc.test 731 me :bo
			B< 731 me bo
			C!
			B> MONITOR C
			wait 1s
			->> MONITOR - ...
		`)
	})
}

func TestDetachedChannelReturnsOnAMention(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run(`
			A> PART #go detach
			A< :me!u@me.host PART #go ...
			<- :bo!u@h PRIVMSG #go :before
			<- :cy!u@h JOIN #go
			A!
			silence PART...
		`).logIn("B", "").run(`
			B! ...#go...
			<- :bo!u@h PRIVMSG #go :me: hello
			A< :me!u@me.host JOIN #go
			A<< 366 ...
			A< :bo!u@h PRIVMSG #go ...before
			A< :bo!u@h PRIVMSG #go :[...] me: hello
			A!
		`)
	})
}

func TestPreferencesAreSharedAndKept(t *testing.T) {
	const caps, sub = "draft/metadata-2 draft/chathistory", "METADATA * SUB soju.im/pinned"
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", caps).attach("B", caps).run(`
			B> `+sub+`
			A> METADATA #go SET soju.im/pinned 1
			A<< 761 me #go soju.im/pinned * ...1
			B<< METADATA #go soju.im/pinned * ...1
			A> METADATA bo SET soju.im/blocked 1
			<- :bo!u@h PRIVMSG #go :spam
			B> CHATHISTORY LATEST #go * 10
			B! ...spam
			silence METADATA...
			restart
		`).attach("A", caps).run(`
			A> ` + sub + `
			A<< METADATA #go soju.im/pinned * ...1
			A> METADATA bo SET soju.im/blocked 0
			A> CHATHISTORY LATEST #go * 10
			A<< ...spam
		`)
	})
}

func TestNoImplicitNames(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").logIn("A", "soju.im/no-implicit-names").run("A<< 332 ...\nA! 353 ...\nA> NAMES #go\nA<< 353 ...")
	})
}

func TestOneLoginFindsAndManagesEveryNetwork(t *testing.T) {
	const greeting = "%s> CAP REQ :batch soju.im/bouncer-networks soju.im/bouncer-networks-notify\n%[1]s> PASS al:pass:word\n%[1]s> NICK x\n%[1]s> USER x 0 * :x\n"
	play(t, func(s *scene) {
		s.runf(greeting+"A> CAP END\nA<< @batch=... BOUNCER NETWORK 1 ...name=net;...state=connecting...", "A")
		s.inChannel(stateCaps).run("A<< BOUNCER NETWORK 1 state=connected")
		s.runf(greeting+"B> BOUNCER BIND 1\nB> CAP END\nB<< 005 ...BOUNCER_NETID=1...\nB<< ...JOIN #go", "B")
		s.runf(greeting+"C> BOUNCER BIND 9\nC> CAP END\nC<< FAIL BOUNCER INVALID_NETID ...", "C")
		s.run(`
			A> BOUNCER ADDNETWORK host=other.test;name=Other\sNet
			A<< BOUNCER NETWORK 2 ...name=other-net;...port=6697...
			A<< BOUNCER ADDNETWORK 2
			A> BOUNCER CHANGENETWORK 2 state=x
			A<< FAIL BOUNCER READ_ONLY_ATTRIBUTE ...
			A> BOUNCER CHANGENETWORK 2 realname=fine;nickname=a\sb
			A<< FAIL BOUNCER INVALID_ATTRIBUTE CHANGENETWORK 2 nickname ...
			A> BOUNCER CHANGENETWORK 2 name=net
			A<< FAIL BOUNCER INVALID_ATTRIBUTE CHANGENETWORK 2 name ...
			A> BOUNCER ADDNETWORK host=third.test;tls=0;pass=x
			A<< FAIL BOUNCER INVALID_ATTRIBUTE ADDNETWORK * tls ...
			A> BOUNCER CHANGENETWORK 2 nickname=al2
			A<< BOUNCER NETWORK 2 ...nickname=al2...
		`)
		if n, _ := s.bouncer.Networks.Settings("al", "other-net"); !n.Restricted {
			t.Error("a network that a plain user added may reach private addresses")
		}
		s.run("A> BOUNCER DELNETWORK 2\nA<< BOUNCER NETWORK 2 *\nB<< BOUNCER NETWORK 2 *")

		s.ok(s.bouncer.Accounts.AddUser("bo", "pw", false))
		s.run("D> PASS bo:pw\nD> NICK x\nD> USER x 0 * :x\nD> BOUNCER LISTNETWORKS\nD! ...BOUNCER NETWORK...\nD> BOUNCER DELNETWORK 1\nD<< FAIL BOUNCER INVALID_NETID ...")
	})
}

func TestFailedLoginsAreThrottled(t *testing.T) {
	const attempt = "A> PASS al:%s\nA> NICK x\nA> USER x 0 * :x\nA< %s\nA.cut"
	play(t, func(s *scene) {
		for range userFailures {
			s.runf(attempt, "guess", "464 ...wrong user name...")
		}
		s.runf(attempt, "pass:word", "464 ...too many...").run("wait 11s").runf(attempt, "pass:word", "001 ...")
	})
}

func TestImportedPasswordWorksAndIsRenewed(t *testing.T) {
	play(t, func(s *scene) {
		sum := sha256.Sum256([]byte("secret" + "salt"))
		hash, _ := accounts.ForeignHash("sha256", "salt", hex.EncodeToString(sum[:]))
		s.ok(s.bouncer.Accounts.AddHashedUser("bo", hash, false))
		for _, step := range [][2]string{{"guess", "464"}, {"secret", "001"}, {"secret", "001"}} {
			s.runf("A> PASS bo:%s\nA> NICK x\nA> USER x 0 * :x\nA< %s ...\nA.cut", step[0], step[1])
		}
		if u, _ := s.bouncer.store.User("bo"); !strings.HasPrefix(u.PasswordHash, "$2") {
			t.Errorf("the hash is still %s", u.PasswordHash)
		}
	})
}

func TestAwayWithNoDeviceSinceTheStart(t *testing.T) {
	play(t, func(s *scene) {
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.NoAutoAway = false }, nil))
		s.run("restart\nwait 10s").register(stateCaps, "").serve().run("wait 6s\n->> AWAY Away")
	})
}

func TestStaleClientUndoesNeitherAPartNorADetach(t *testing.T) {
	for _, leave := range []string{"B> PART #go\n<- :me!u@me.host PART #go", "B> PART #go detach"} {
		play(t, func(s *scene) {
			s.inChannel(stateCaps, "bo").attach("A", "").attach("B", "").run("A.cut\n" + leave).serve()
			s.attach("A", "").run(`
				skip
				A> JOIN #go
				A< :me!u@me.host PART #go ...
				A!
				B!
				silence JOIN...
				A> JOIN #go
			`)
			if leave == "B> PART #go detach" {
				s.run("B< :me!u@me.host JOIN #go")
			} else {
				s.run("->> JOIN #go")
			}
		})
	}
}

func TestJoinThatTheUserTypesLaterIsNotStale(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").attach("B", "").run("A.cut\nB> PART #go\n<- :me!u@me.host PART #go").serve()
		s.attach("A", "").run("wait 10s\nA> JOIN #go\n->> JOIN #go")
	})
}

func TestPartOfSeveralChannelsLeavesEachOnce(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).run("<- :me!u@me.host JOIN #b\n<- :irc.test 366 me #b :End").serve().attach("A", "").run(`
			A> PART #b detach
			A> PART #b,#go :bye now
			->> PART #b
			<- :me!u@me.host PART #b
			->> PART #go :bye now
		`)
	})
}

func TestPartByTheBotIsShownOnce(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "")
		s.ok(s.bouncer.Networks.Named("al", "net").PartChannel("#go"))
		s.run("wait 0s\n->> PART #go\n<- :me!u@me.host PART #go\nA< :me!u@me.host PART #go ...\nA!")
	})
}

func TestReturningChannelDoesNotRepeatWhatTheDeviceSent(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").attach("B", "").run("A> PART #go detach\nA> PRIVMSG #go :mine").serve()
		s.run("A> JOIN #go\nB<< ...mine\nA! ...mine")
	})
}

func TestDeviceLearnsThatAReasonLeftWithAnother(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").run("A> AWAY :lunch").serve().logIn("B", "").run("B<< 306 ...\nskip\nA.cut\n->> AWAY\nB< 305 ...")
	})
}
