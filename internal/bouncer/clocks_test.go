package bouncer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"pgregory.net/rapid"

	"example.com/sluice/internal/testkit/seeded"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// stamp returns the time tag of a clock that is ahead of ours by skew.
func stamp(skew time.Duration) string {
	return "@time=" + time.Now().Add(skew).UTC().Format(wire.TimeFormat)
}

// joinSkewed joins #go on a server without echo-message or history, whose clock is ahead of ours by skew.
func (s *scene) joinSkewed(skew time.Duration) *scene {
	s.t.Helper()
	return s.register(stateCaps, "").serve().runf("<- %s :me!u@me.host JOIN #go\n<- :irc.test 366 me #go :End", stamp(skew)).serve()
}

func TestTalkKeepsItsOrderWhenTheServersClockIsWrong(t *testing.T) {
	for _, skew := range []time.Duration{90 * time.Second, -10 * time.Second, 72 * time.Hour, -72 * time.Hour} {
		play(t, func(s *scene) {
			s.joinSkewed(skew).attach("A", "")
			s.runf("<- %s :bo!u@h PRIVMSG #go :one\nwait 1s\nA> PRIVMSG #go :two", stamp(skew)).serve().run("wait 1s")
			third := stamp(skew)
			s.runf("<- %s :bo!u@h PRIVMSG #go :three", third)
			s.attach("B", historyCaps).run("B> CHATHISTORY LATEST #go * 9").got("B", "one two three")
			s.runf("B> CHATHISTORY LATEST #go * 1\nB<< ...%s...three", third[1:]) // the server's own time is kept
		})
	}
}

func TestWrongStampNeitherHidesNorReordersAMessage(t *testing.T) {
	for _, wrong := range []string{"1970-01-01T00:00:00.000Z", "1999-01-01T00:00:00.000Z", "2000-01-01T01:00:00.000Z", "2099-01-01T00:00:00.000Z"} {
		play(t, func(s *scene) {
			s.update(func(n *storage.Network) { n.Keep = "30d" })
			s.joinSkewed(0).attach("A", "")
			s.runf("<- %s :bo!u@h PRIVMSG #go :one\nwait 1s\n<- @time=%s :bo!u@h PRIVMSG #go :two\nwait 1s", stamp(0), wrong)
			s.runf("<- %s :bo!u@h PRIVMSG #go :three", stamp(0)).got("A", "one two three")
			s.run("wait 1s\nrestart").attach("A", historyCaps).asks("CHATHISTORY LATEST #go * 9", "one two three")
		})
	}
}

func TestRealRepeatsInAReplayAreKeptAndItsCopiesAreNot(t *testing.T) {
	play(t, func(s *scene) {
		start := time.Now().Add(-time.Minute)
		replay := func(lines int) {
			for i := range lines {
				s.runf("<- %s :bo!u@h PRIVMSG #go :ha", stamp(time.Until(start.Add(time.Duration(i)*400*time.Millisecond))))
			}
		}
		s.joinSkewed(0).attach("A", "")
		replay(10)
		s.got("A", strings.TrimSpace(strings.Repeat("ha ", 10)))
		s.run("A> PART #go\n<- :me!u@me.host PART #go").runf("<- %s :me!u@me.host JOIN #go", stamp(0))
		replay(12)
		s.got("A", "ha ha")
	})
}

func TestLaterReplayIsCheckedAgainstAllOfHistory(t *testing.T) {
	play(t, func(s *scene) {
		s.joinSkewed(0).attach("A", "")
		line := stamp(0)[1:] + " :bo!u@h PRIVMSG #go :once"
		s.runf("<- @%s\nwait 5s\n<- BATCH +1 chathistory #go\n<- @batch=1;%[1]s\n<- BATCH -1", line).got("A", "once")
	})
}

func TestBackfillSurvivesAWrongClock(t *testing.T) {
	for name, clocks := range map[string]struct{ last, outage int }{
		"the last message is an hour ahead": {3600, 0},
		"the clock is set back":             {0, -600},
	} {
		t.Run(name, func(t *testing.T) {
			withArchive(t, func(a *archive) {
				a.connect()
				a.say("m0")
				a.clock += clocks.last
				a.say("m1")
				a.clock += clocks.outage - clocks.last
				a.run("wait 1s")
				a.setDown(true)
				a.run("kill")
				a.online = false
				for i := 2; i <= 20; i++ {
					a.clock++
					a.say(fmt.Sprint("m", i))
				}
				a.connect()
				got := textsOf(a.logIn("A", "").peer("A").take())
				if got = slices.DeleteFunc(got, func(text string) bool { return text[0] != 'm' }); len(got) != 21 {
					t.Errorf("got %v", got)
				}
			})
		})
	}
}

func TestFilledGapIsNotMarkedOnAFastServer(t *testing.T) {
	withArchive(t, func(a *archive) {
		a.clock = 3600 + 90
		a.connect()
		a.say("before")
		a.cut()
		a.clock += 10
		a.say("missed")
		a.connect()
		a.attach("A", historyCaps).run("A> CHATHISTORY LATEST #go * 9\nA! ...missing...").got("A", "before missed")
	})
}

// A reader is a client of one kind, and what it has been shown over all its connections.
type reader struct {
	name string
	// by is how it fetches history: "msgid", "timestamp", or "" if it is played to.
	by       string
	attached bool
	shown    []string
	ids      map[string]bool
	// newest refers to the latest message that it has, by time.
	newest struct{ id, time string }
}

// read takes what the reader has been sent. One that fetches knows a message by its id, as such clients do.
func (r *reader) read(s *scene) {
	for _, line := range s.peer(r.name).take() {
		m, _ := ircmsg.ParseLine(line)
		id, at := wire.Tag(&m, "msgid"), wire.Tag(&m, "time")
		if m.Command != "PRIVMSG" || m.Params[0] != "#go" || r.by != "" && r.ids[id] {
			continue
		}
		r.shown, r.ids[id] = append(r.shown, timeLabel.ReplaceAllString(wire.Last(&m), "")), true
		if at >= r.newest.time {
			r.newest.id, r.newest.time = id, at
		}
	}
}

func (r *reader) attach(s *scene) {
	r.attached = true
	if r.by == "" {
		s.logIn(r.name, "")
		return
	}
	reference := "LATEST #go *"
	if r.newest.id != "" {
		reference = "AFTER #go " + r.by + "=" + map[string]string{"msgid": r.newest.id, "timestamp": r.newest.time}[r.by]
	}
	s.logIn(r.name, historyCaps).runf("%s> CHATHISTORY %s 1000", r.name, reference)
}

func (r *reader) detach(s *scene) {
	if r.attached {
		s.run("wait 1s") // for it to acknowledge what it has
		r.read(s)
		s.run(r.name + ".cut")
		r.attached = false
	}
}

// A clockModel is a network whose clock does anything, and the truth about what was said on it.
type clockModel struct {
	*archive
	t *rapid.T
	// plain is set for a server with no ids and no history.
	plain   bool
	readers []*reader
	// said is all that the devices must get, and live the part that came while we were connected.
	said, live []string
}

func (w *clockModel) talk() {
	text := fmt.Sprint("m", len(w.said))
	claim := w.clock + rapid.SampledFrom([]int{0, 0, 0, 0, -2, 3, -3600, 3600, -30 * 365 * 86400, 50 * 365 * 86400}).Draw(w.t, "error")
	line := fmt.Sprintf("time=%s;msgid=%s :bo!u@bo.host PRIVMSG #go :%[2]s", second(claim), text)
	if w.plain {
		text = rapid.SampledFrom([]string{text, "ha"}).Draw(w.t, "text")
		line = fmt.Sprintf("time=%s :bo!u@bo.host PRIVMSG #go :%s", second(claim), text)
	}
	if w.online || !w.plain {
		w.lines, w.said = append(w.lines, line), append(w.said, text)
	}
	if w.online {
		w.run("<- @" + line)
		w.live = append(w.live, text)
	}
}

func (w *clockModel) dial() {
	if w.plain {
		w.setDown(false)
		w.awaitDial()
		w.online = true
		w.register(stateCaps, "").runf("<- @time=%s :me!u@me.host JOIN #go\n<- :irc.test 366 me #go :End", second(w.clock)).serve()
	} else {
		w.connect()
	}
	w.pass(31) // until then, a line with an old time may be the server's replay
}

func (w *clockModel) pass(seconds int) {
	w.clock += seconds
	w.runf("wait %ds", seconds)
	if w.online {
		w.run("<- PING alive")
	}
}

func (w *clockModel) step() {
	r := w.readers[rapid.IntRange(0, len(w.readers)-1).Draw(w.t, "reader")]
	switch act := rapid.SampledFrom([]string{"say", "say", "say", "wait", "step", "attach", "attach", "detach", "cut", "dial", "dial", "restart", "kill"}).Draw(w.t, "act"); {
	case act == "say":
		for range rapid.IntRange(1, 4).Draw(w.t, "messages") {
			w.talk()
		}
	case act == "wait":
		w.pass(2)
	case act == "step":
		w.clock += rapid.SampledFrom([]int{-7200, -90, 90, 7200}).Draw(w.t, "step")
	case act == "attach" && !r.attached:
		r.attach(w.scene)
	case act == "detach":
		r.detach(w.scene)
	case act == "cut":
		w.cut()
	case act == "dial" && !w.online:
		w.dial()
	case act == "restart" || act == "kill":
		for _, r := range w.readers {
			r.detach(w.scene)
		}
		w.setDown(true)
		w.run("wait 1s").run(act)
		w.online = false
	}
}

func TestEachDeviceGetsEachMessageOnceWhateverTheClocksDo(t *testing.T) {
	seeded.Check(t, 40, func(rt *rapid.T) {
		rapid.SyncTest(rt, func(rt *rapid.T) {
			playIn(rt, t.TempDir, func(s *scene) {
				w := &clockModel{archive: &archive{scene: s, pages: 100_000}, t: rt, plain: rapid.Bool().Draw(rt, "plain")}
				w.clock = rapid.SampledFrom([]int{0, 3590, 3600, 3690, 7200}).Draw(rt, "clock") // ours is at 3600
				for i, by := range []string{"", "msgid", "timestamp"} {
					w.readers = append(w.readers, &reader{name: string(rune('A' + i)), by: by, ids: map[string]bool{}})
				}
				w.dial()
				w.talk()
				for range 30 {
					w.step()
				}
				if !w.online {
					w.dial()
				}
				fresh := &reader{name: "D", by: "msgid", ids: map[string]bool{}}
				for _, r := range append(w.readers, fresh) {
					r.detach(s)
					r.attach(s)
					r.detach(s)
					if !slices.Equal(slices.Sorted(slices.Values(r.shown)), slices.Sorted(slices.Values(w.said))) {
						rt.Fatalf("%s was shown %v, want %v", r.name, r.shown, w.said)
					}
				}
				if order := slices.DeleteFunc(fresh.shown, func(text string) bool { return !slices.Contains(w.live, text) }); !slices.Equal(order, w.live) {
					rt.Fatalf("history has the live messages as %v, want %v", order, w.live)
				}
			})
		})
	})
}
