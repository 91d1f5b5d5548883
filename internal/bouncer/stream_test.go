package bouncer

import (
	"fmt"
	"strings"
	"testing"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/testkit/script"
)

func TestDeviceGetsWhatItMissedOnce(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").talk("m", 1, 2, "").got("A", "m1 m2").run("wait 500ms\nA.cut").talk("m", 3, 4, "")
		s.logIn("A", "").got("A", "m3 m4").run("A.cut\nkill").logIn("A", "").got("A", "")
		s.logIn("B", "").got("B", "m1 m2 m3 m4").logIn("C", historyCaps).got("C", "")
	})
}

func TestPositionMovesOnlyWhenAcknowledged(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run("A.deaf").talk("m", 1, 3, "").run("wait 1m\nA> PONG something-else\nA.cut")
		s.logIn("A", "").got("A", "m1 m2 m3")
	})
}

func TestOneAckCoversManyMessages(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "")
		before := s.peer("A").acks
		for i := range 100 {
			s.talk("m", i, i, "").run("wait 10ms")
		}
		if acks := s.run("wait 1m").peer("A").acks - before; acks != 2 {
			t.Errorf("100 messages in a second had %d acks", acks)
		}
	})
}

func TestOwnMessageIsNotPlayedBackToItsSender(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").run("A> PRIVMSG #go :mine\npong\nA.cut").logIn("A", "").got("A", "").logIn("B", "").got("B", "mine")
	})
}

func TestPlaybackIsCappedForEachBuffer(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").run("<- :cy!u@h PRIVMSG me :private").talk("m", 1, 1250, "").logIn("A", "")
		lines := s.peer("A").take()
		if texts := textsOf(lines); len(texts) != 1001 || texts[0] != "m251" || texts[1000] != "private" {
			t.Errorf("got %d messages, from %q", len(texts), texts[:2])
		}
		if last := lines[len(lines)-1]; !strings.HasPrefix(last, "NOTICE me :250 more messages are in history (250 in #go)") {
			t.Errorf("ended with %q", last)
		}
		s.run("A.cut").logIn("A", "").run("A! ...more messages...").got("A", "")
	})
}

func TestPlaybackIsCappedInAll(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps)
		for i := range 10 {
			s.ok(s.take(script.Step{Verb: "<-", Rest: strings.Repeat(fmt.Sprintf(":p%d!u@h PRIVMSG me :%s\r\n", i, strings.Repeat("x", 10_000)), 100)}))
		}
		lines := s.run("wait 0s").logIn("A", "").peer("A").take()
		count := len(textsOf(lines))
		if size := len(strings.Join(lines, "")); size > maxPlaybackBytes || count < 700 || count%10 != 0 {
			t.Errorf("got %d messages in %d bytes", count, size)
		}
		if want := fmt.Sprintf("NOTICE me :%d more", 1000-count); !strings.HasPrefix(lines[len(lines)-1], want) {
			t.Errorf("ended with %.100q", lines[len(lines)-1])
		}
	})
}

func TestNetworkMadeAgainStartsAfresh(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").talk("old", 1, 9, "").run("wait 1s\nA.cut")
		s.ok(s.bouncer.Networks.Remove("al", "net"))
		s.addNetwork()
		s.inChannel(stateCaps, "bo").talk("new", 1, 2, "").logIn("A", "").got("A", "new1 new2")
	})
}

func inOrder(prefix string, first, last int) string {
	words := make([]string, 0, last-first+1)
	for i := first; i <= last; i++ {
		words = append(words, fmt.Sprint(prefix, i))
	}
	return strings.Join(words, " ")
}

func (s *scene) backlogOf(name string) (queued int, lagging bool) {
	s.bouncer.supervisor.running.find("al", "net").Do(func(n network.Locked) {
		for _, r := range n.Receivers.Statuses() {
			if r.Name == name {
				queued, lagging = r.Backlog, r.Lagging
			}
		}
	})
	return queued, lagging
}

func TestStalledDeviceDelaysNobodyAndLosesNothing(t *testing.T) {
	play(t, func(s *scene) {
		const burst = 25_000
		s.inChannel(stateCaps, "bo").attach("A", "").attach("B", historyCaps).run("B.stall")
		s.talk("m", 1, burst, " "+strings.Repeat("x", 400)).got("A", inOrder("m", 1, burst))
		if queued, lagging := s.backlogOf("b"); !lagging || queued > 2*maxQueued {
			t.Errorf("%d bytes are queued for the stalled device", queued)
		}
		s.run("<- :me!u@me.host JOIN #two\n<- :irc.test 366 me #two :End\nB.resume")
		lines := s.peer("B").take()
		if strings.Join(textsOf(lines), " ") != inOrder("m", 1, burst) || !strings.HasPrefix(lines[len(lines)-1], "366 me #two") {
			t.Errorf("it then got %d lines, ending with %.80q", len(lines), lines[len(lines)-1])
		}
		s.talk("n", 1, 1, "").got("B", "n1")
	})
}

func TestUnacknowledgedDataCountsAgainstTheBudget(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run("A.deaf")
		for i := range 10 {
			s.talk("m", i*100, i*100+99, " "+strings.Repeat("x", 9000))
		}
		size := len(strings.Join(s.peer("A").take(), "\r\n"))
		if _, lagging := s.backlogOf("a"); !lagging || size > liveBudget || size < liveBudget*9/10 {
			t.Errorf("a device that acknowledges nothing was sent %d bytes", size)
		}
		s.runf("A> PONG %s%d", ackPrefix, s.peer("A").acks).got("A", "... m999")
	})
}
