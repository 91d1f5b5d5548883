package bouncer

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/testkit/released"
	"example.com/sluice/storage"
)

// handOver closes the bouncer as for an upgrade. The upstream stays connected, and the devices leave.
func (s *scene) handOver() []network.Handover {
	s.t.Helper()
	s.bouncer.Acceptor.accepted.Add(1) // the scene's devices have come through no listener
	handovers, err := s.bouncer.HandOver()
	s.ok(err)
	synctest.Wait()
	return handovers
}

// resume starts the next bouncer. Each device connects anew on its next step.
func (s *scene) resume(handovers []network.Handover) *scene {
	s.t.Helper()
	for name, p := range s.peers {
		if name != "" {
			_ = p.conn.Close()
			delete(s.peers, name)
		}
	}
	s.start(handovers...)
	synctest.Wait()
	return s
}

func (s *scene) upgrade() *scene {
	s.t.Helper()
	return s.resume(s.handOver())
}

// midConversation leaves a message of the user's unconfirmed, others queued, and half a line from the server read.
func midConversation(s *scene) {
	s.run(`
		<- :irc.test CAP * LS :batch echo-message labeled-response message-tags userhost-in-names multi-prefix draft/metadata-2
		<- :irc.test CAP * ACK :batch echo-message labeled-response message-tags userhost-in-names multi-prefix draft/metadata-2
		<- :irc.test 001 me :Welcome
		<- :irc.test 004 me irc.test solanum-1 i ov
		<- :irc.test 005 me CASEMAPPING=ascii WHOX :are supported
		<- :irc.test 376 me :End
	`).serve().join("@bo", "caf\xe9").run("wait 10s").serve("@bo", "caf\xe9", "me").attach("A", "").run(`
		<- :irc.test METADATA bo display-name * :Bo B
		A> PRIVMSG #go :one
		A> PRIVMSG #go :two
		A> PRIVMSG #go :three
		-> @label=4 PRIVMSG #go :one
		silence ...PRIVMSG...
	`)
	_, err := s.peer("").conn.Write([]byte(":cy!u@h JOIN #go\r\n:irc.test NOTICE me :cut in "))
	s.ok(err)
	synctest.Wait()
}

func finishConversation(s *scene) {
	s.run(`
		silence ...PRIVMSG...
		<- two pieces
		<- @label=4 :me!u@me.host PRIVMSG #go :one
		-> @label=5 PRIVMSG #go :two
		<- @label=5 :irc.test 404 me #go :Cannot send
		-> @label=6 PRIVMSG #go :three
		<- @label=6 :me!u@me.host PRIVMSG #go :three
		wait 1s
		silence
	`).logIn("B", "multi-prefix draft/metadata-2 batch").run(`
		B! ...missing...
		B<< 332 me #go :Topic
		B<< 353 me = #go :me @bo caf`+"\xe9"+` cy
		B<< ...:me!u@me.host PRIVMSG #go :...one
		B< ...:me!u@me.host PRIVMSG #go :...three
		B<< ...NOTICE me :...cut in two pieces
		B<< ...Message to #go: the server answered 404: Cannot send: two
		B> METADATA bo GET display-name
		B<< ...761 me bo display-name * :Bo B
	`).logIn("A", "").run("A! ...PRIVMSG #go...")
}

func TestConversationGoesOnAcrossAnUpgrade(t *testing.T) {
	play(t, func(s *scene) {
		midConversation(s)
		finishConversation(s.upgrade().upgrade())
	})
}

func TestStateOfFormat1IsResumed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		playIn(t, t.TempDir, func(s *scene) {
			midConversation(s)
			handovers := s.handOver()
			handovers[0].State = released.File(t, "testdata/state1.gob", func() []byte { return handovers[0].State })
			finishConversation(s.resume(handovers))
		})
	})
}

func TestDeviceIsNotPlayedWhatItHadJustRead(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run("<- :bo!u@bo.host PRIVMSG #go :seen\nA< ...seen")
		handovers := s.handOver()
		s.run("A< ERROR :The bouncer is being upgraded; reconnect").resume(handovers).run("<- :bo!u@bo.host PRIVMSG #go :missed")
		s.logIn("A", "").run("A! ...seen\nA<< ...missed")
	})
}

func TestSilentDeviceDelaysAnUpgradeOnlyBeforeMessagesWait(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").attach("B", "").run("B.deaf\n<- :bo!u@bo.host PRIVMSG #go :unconfirmed")
		s.bouncer.Acceptor.accepted.Add(1) // B, which will not go by itself
		s.bouncer.PrepareHandOver(context.Background())
		if silent := s.bouncer.devices.Silent(); silent != 1 {
			t.Errorf("%d devices are silent, want only B", silent)
		}
		s.run("<- :bo!u@bo.host PRIVMSG #go :meanwhile\nA<< ...meanwhile")
		paused := time.Now()
		handovers, err := s.bouncer.HandOver()
		if s.ok(err); time.Since(paused) >= leaveTimeout {
			t.Errorf("the handover has waited %v for B", time.Since(paused))
		}
		s.resume(handovers).logIn("B", "").run("B<< ...unconfirmed\nB<< ...meanwhile")
	})
}

func TestUpgradeDoesNotChangeWhetherTheUserIsAway(t *testing.T) {
	withAutoAway := func(s *scene) *scene {
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.NoAutoAway = false }, nil))
		return s.attach("A", "").inChannel(stateCaps, "bo")
	}
	play(t, func(s *scene) {
		withAutoAway(s).upgrade().run("wait 55s\nsilence AWAY...\nwait 5s\n->> AWAY Away")
	})
	play(t, func(s *scene) {
		withAutoAway(s).attach("B", "").run("B> AWAY :lunch\n->> AWAY lunch\n<- :irc.test 306 me :Away")
		s.upgrade().attach("A", "").run("wait 30s").logIn("B", "").run("B<< 306 ...\nwait 61s\nsilence AWAY...")
		s.upgrade().attach("A", "").run("<- PING :x\nwait 59s\nsilence AWAY...\nwait 2s\n->> AWAY")
	})
}

func TestNetworkWhoseStateCannotBeReadReconnectsWithItsGapMarked(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run("<- :bo!u@bo.host PRIVMSG #go :before")
		old, handovers := s.peer(""), s.handOver()
		handovers[0].State = handovers[0].State[:100]
		s.resume(handovers)
		s.ok(old.check("<<", "(closed)"))
		s.inChannel(stateCaps, "bo").logIn("A", "").run("A<< ...Messages may be missing...")
	})
}

func TestPasswordThatIsQuotedAfterAnUpgradeIsMasked(t *testing.T) {
	play(t, func(s *scene) {
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Capture = true }, nil))
		s.run("restart").attach("A", "").register("", "NETWORK=BitlBee").run("A> PRIVMSG NickServ :IDENTIFY hunter2").serve()
		s.upgrade().attach("A", "").run("<- :NickServ!s@services.test NOTICE me :hunter2 is wrong\nA> PRIVMSG root :account add jabber me@x.test hunter3").serve()
		s.logIn("B", "").run("B! ...hunter...\nB<< ...*** is wrong\nrestart")
		captured, err := os.ReadFile(s.bouncer.env.CapturePath("al", "net"))
		if s.ok(err); bytes.Contains(captured, []byte("hunter")) || !bytes.Contains(captured, []byte("account add")) {
			t.Errorf("the capture has\n%s", captured)
		}
	})
}

func TestWhatADeviceSendsAsItIsToldToLeaveIsSent(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "")
		s.bouncer.leave()
		s.run("wait 0s\nA< ERROR ...\nA> PRIVMSG #go :last words\n->> PRIVMSG #go :last words")
	})
}

func TestPlaybackThatAnUpgradeMeetsIsNotRepeated(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run("A.cut")
		for i := range 900 {
			s.runf("<- :bo!u@bo.host PRIVMSG #go :%d %s", i, strings.Repeat("x", 400))
		}
		s.run("A> PASS pass:word\nA> NICK x\nA.stall\nA> USER al/net@A 0 * :x")
		s.bouncer.leave()
		s.run("wait 0s\nA.resume\nA<< ...899 x...\nA<< ERROR ...").upgrade().logIn("A", "").run("A! ...PRIVMSG...")
	})
}

func TestStopThatComesWithAnUpgradeStillQuits(t *testing.T) {
	play(t, func(s *scene) {
		handovers := s.inChannel(stateCaps).handOver()
		s.start(handovers...)
		s.ok(s.bouncer.Close())
		s.run("->> QUIT...").start()
	})
}

func TestNetworkThatIsRegisteringIsNotHandedOver(t *testing.T) {
	play(t, func(s *scene) {
		handovers := s.handOver()
		if len(handovers) > 0 {
			t.Fatalf("got %v", handovers)
		}
		s.run("->> QUIT...").resume(nil).run("-> CAP LS 302")
	})
}

func TestKillAfterAnUpgradeReportsWhatMayHaveGoneAndSendsTheRest(t *testing.T) {
	play(t, func(s *scene) {
		midConversation(s)
		s.upgrade().run("kill").register("", "").run("<- :me!u@h JOIN #go\n<- :irc.test 366 me #go :End\nsilence ...one\n->> PRIVMSG #go ...two")
		s.logIn("A", "").run("A<< ...before the server confirmed it: one")
	})
}
