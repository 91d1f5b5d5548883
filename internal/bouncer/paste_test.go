package bouncer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/sluice/internal/network/outbox"
)

// throttled attaches A to a server that is sent only a few lines at a time.
func (s *scene) throttled() *scene {
	return s.run("<- :irc.test 004 me irc.test UnrealIRCd-6 i o").register(stateCaps, "-soju.im/SAFERATE").serve().attach("A", "").run("wait 1m").serve()
}

// firstWords returns how each message begins that bo has been sent since the last call.
func (s *scene) firstWords() (words []string) {
	for _, line := range s.peer("").take() {
		if text, ok := strings.CutPrefix(line, "PRIVMSG bo "); ok {
			words = append(words, strings.Fields(strings.TrimPrefix(text, ":"))[0])
		}
	}
	return words
}

// eachOutage runs a test with each way in which a paste is interrupted.
func eachOutage(t *testing.T, test func(s *scene, outage func())) {
	t.Helper()
	for name, outage := range map[string]func(*scene){
		"restart":    func(s *scene) { s.run("restart").register(stateCaps, "") },
		"kill":       func(s *scene) { s.run("kill").register(stateCaps, "") },
		"long drop":  func(s *scene) { s.goDown().run("wait 3m").comeBack() },
		"short drop": func(s *scene) { s.goDown().comeBack() },
	} {
		t.Run(name, func(t *testing.T) { play(t, func(s *scene) { test(s.throttled(), func() { outage(s) }) }) })
	}
}

func TestInterruptedPasteGoesOutWholeAndInOrder(t *testing.T) {
	eachOutage(t, func(s *scene, outage func()) {
		var want []string
		for i := range outbox.MaxMessages + 100 {
			want = append(want, fmt.Sprint(i))
			s.runf("A> PRIVMSG bo :%d %s", i, strings.Repeat("x", i%3*150))
		}
		got := s.firstWords()
		outage()
		for range 5 {
			got = append(got, s.firstWords()...)
			s.run("wait 31s")
		}
		if !slices.Equal(got, want) {
			s.t.Fatalf("sent %v", got)
		}
	})
}

func TestHalfOfASplitMessageIsNotSentAgain(t *testing.T) {
	eachOutage(t, func(s *scene, outage func()) {
		s.runf("A> PRIVMSG bo :a\nA> PRIVMSG bo :b\nA> PRIVMSG bo :c\nA> PRIVMSG bo :head%s", strings.Repeat(" word", 96))
		if got := s.firstWords(); !slices.Equal(got, []string{"a", "b", "c", "head"}) {
			s.t.Fatalf("sent %v", got)
		}
		outage()
		if got := s.firstWords(); slices.Contains(got, "head") {
			s.t.Fatalf("then sent %v", got)
		}
	})
}

func TestRestOfAPasteIsListedWhileTheNetworkIsDown(t *testing.T) {
	play(t, func(s *scene) {
		s.throttled()
		for i := range 6 {
			s.runf("A> PRIVMSG bo :%d", i)
		}
		s.goDown().run("A> PRIVMSG bo :6")
		waiting, total, err := s.bouncer.Networks.Named("al", "net").Queue()
		s.ok(err)
		if total != 3 || len(waiting) != 3 || !strings.HasSuffix(waiting[0].Line, "4") {
			t.Errorf("%d wait: %+v", total, waiting)
		}
	})
}

func TestMessageJustBeforeAStopIsConfirmed(t *testing.T) {
	play(t, func(s *scene) {
		s.throttled().run("A> PRIVMSG bo :bye\n->> PRIVMSG bo ...bye\nA.cut")
		s.bouncer.stop()
		s.run("wait 0s").serve().run("<- ERROR :Closing link (Quit)\nrestart")
		s.wantTold("before the server confirmed it", 0)
	})
}

func TestRestOfAPasteSurvivesADisconnectAndAKill(t *testing.T) {
	play(t, func(s *scene) {
		s.run("<- :irc.test CAP * LS :\n<- :irc.test 001 me :Welcome\n<- :irc.test 376 me :End").serve().attach("A", "")
		for i := range 20 {
			s.runf("A> PRIVMSG bo :line %d", i)
		}
		sent := len(slices.DeleteFunc(s.upstream().take(), func(line string) bool { return !strings.HasPrefix(line, "PRIVMSG") }))
		s.goDown().run("A> PRIVMSG bo :line 20\nkill").comeBack()
		for i := sent; i <= 20; i++ {
			s.runf("->> PRIVMSG bo :line %d", i)
		}
	})
}

func TestRestOfAPasteSurvivesAKill(t *testing.T) {
	play(t, func(s *scene) {
		s.run("<- :irc.test 004 me irc.test UnrealIRCd-6 i o").register(stateCaps+"echo-message", "-soju.im/SAFERATE").serve().attach("A", "").run(`
			wait 1m
			A> PRIVMSG bo :confirmed
			->> PRIVMSG bo ...confirmed
			<- :me!u@h PRIVMSG bo :confirmed
		`).serve().run("wait 1m")
		for i := range 9 {
			s.runf("A> PRIVMSG bo :line %d", i)
		}
		s.run("A> PRIVMSG NickServ :IDENTIFY hunter22")
		sent := slices.DeleteFunc(s.peer("").take(), func(line string) bool { return !strings.HasPrefix(line, "PRIVMSG") })
		if len(sent) == 0 || len(sent) > 8 {
			t.Fatalf("the server has %q", sent)
		}
		s.run("kill").register(stateCaps, "")
		for i := len(sent); i < 9; i++ {
			s.runf("->> PRIVMSG bo :line %d", i)
		}
		s.run("silence PRIVMSG...").wantTold("before the server confirmed it", len(sent))
		s.run("restart").register(stateCaps, "").run("silence PRIVMSG...")
	})
}
