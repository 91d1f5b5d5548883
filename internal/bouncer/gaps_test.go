package bouncer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ergochat/irc-go/ircmsg"
	"pgregory.net/rapid"

	"example.com/sluice/internal/testkit/seeded"
	"example.com/sluice/wire"
)

const archiveCaps = labelCaps + "draft/chathistory "

// An archive is an upstream that keeps history, and gives it in pages of three.
type archive struct {
	*scene
	lines  []string // as said and its like give them, in order
	online bool
	// pages is how many more requests for history it answers.
	pages int
	clock int
}

// say adds a message, which reaches us if we are connected.
func (a *archive) say(id string) {
	a.lines = append(a.lines, said(id, a.clock))
	if a.online {
		a.run("<- @" + a.lines[len(a.lines)-1])
	}
}

func (a *archive) cut() {
	a.setDown(true)
	if a.online {
		a.run("cut")
	}
	a.online = false
}

// connect lets the bouncer back in, and answers it.
func (a *archive) connect() {
	a.setDown(false)
	a.awaitDial()
	a.online = true
	a.clock++
	a.runf(`
		<- :irc.test CAP * LS :%s
		<- :irc.test CAP * ACK :%[1]s
		<- :irc.test 001 me :Welcome
		<- @time=%s :irc.test 004 me irc.test v1 i n
		<- :irc.test 005 me CASEMAPPING=ascii WHOX soju.im/SAFERATE CHATHISTORY=3 :are supported
		<- :irc.test 376 me :End
		->> CAP END
		<- @time=%[2]s :me!u@me.host JOIN #go
		<- :irc.test 366 me #go :End
	`, archiveCaps, second(a.clock))
	a.answer()
}

func (s *scene) upstream() *peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peers[""]
}

func (a *archive) answer() {
	for lines := a.peer("").take(); len(lines) > 0; lines = a.peer("").take() {
		for _, line := range lines {
			m, _ := ircmsg.ParseLine(line)
			label := "@label=" + wire.Tag(&m, "label")
			if m.Command != "CHATHISTORY" {
				a.reply(label)
				continue
			}
			a.pages--
			if a.pages >= 0 {
				a.page(label, m.Params)
			}
		}
	}
}

func (a *archive) page(label string, params []string) {
	kind, found := "chathistory "+params[1], slices.Clone(a.lines)
	after, _ := wire.ParseReference(params[2])
	if params[0] == "TARGETS" {
		kind, found = "draft/chathistory-targets", nil
		since := "time=" + strings.TrimPrefix(params[1], "timestamp=")
		if slices.ContainsFunc(a.lines, func(line string) bool { return strings.Contains(line, "PRIVMSG me") && line > since }) {
			found = []string{"x CHATHISTORY TARGETS cy " + second(a.clock)}
		}
	} else {
		first := slices.IndexFunc(found, func(line string) bool { return strings.Contains(line, ";msgid="+after.ID+" ") })
		found = slices.DeleteFunc(found[first+1:], func(line string) bool {
			order := strings.Compare(line[len("time="):][:len(second(0))], after.Time.Format(wire.TimeFormat))
			outside := order <= 0
			switch params[0] {
			case "BEFORE":
				outside = order >= 0
			case "BETWEEN":
				outside = outside || line >= "time="+strings.TrimPrefix(params[3], "timestamp=")
			}
			return strings.Contains(line, "#go") != (params[1] == "#go") || after.ID == "" && outside
		})
	}
	if params[0] == "LATEST" || params[0] == "BEFORE" {
		slices.Reverse(found)
	}
	found = found[:min(len(found), 3)]
	slices.SortStableFunc(found, func(x, y string) int { return slices.Index(a.lines, x) - slices.Index(a.lines, y) })
	a.runf("<- %s :irc.test BATCH +h %s", label, kind)
	for _, line := range found {
		a.run("<- @batch=h;" + line)
	}
	a.run("<- :irc.test BATCH -h")
}

func withArchive(t *testing.T, test func(*archive)) {
	t.Helper()
	play(t, func(s *scene) { test(&archive{scene: s, pages: 1000}) })
}

func TestOutageEndsWithEveryMessageOnEveryDeviceOnce(t *testing.T) {
	withArchive(t, func(a *archive) {
		a.connect()
		a.attach("A", "").attach("B", "").attach("C", historyCaps).attach("D", historyCaps).run("B.cut")
		a.say("m0")
		a.run("wait 1s")
		a.cut()
		for i := 1; i <= 250; i++ {
			a.clock += i % 2
			a.say(fmt.Sprint("m", i))
		}
		// D reads past the gap and leaves before it is filled.
		a.pages = 0
		a.connect()
		a.say("live")
		a.run("wait 1s\nD.cut")
		a.cut()
		a.pages = 1000
		a.connect()

		gap := inOrder("m", 1, 250)
		a.got("A", "m0 live "+gap).got("C", "m0 live "+gap)
		a.logIn("B", "").got("B", "m0 "+gap+" live").logIn("D", historyCaps).got("D", gap)
		a.run("D.cut").logIn("D", historyCaps).got("D", "")
		a.run("C> CHATHISTORY LATEST #go * 300").got("C", "m0 "+gap+" live")
	})
}

func TestGapOutlivesAKillAndALiveMessage(t *testing.T) {
	withArchive(t, func(a *archive) {
		a.connect()
		a.say("before")
		a.run("wait 1s\nkill")
		a.online = false
		a.clock += 100
		a.say("missed")
		a.clock, a.pages = a.clock+100, 0
		a.connect()
		a.say("live")
		a.run("wait 1s\nkill")
		a.pages = 1000
		a.connect()
		a.logIn("A", "").got("A", "before missed live")
	})
}

func TestPrivateConversationsAreFilledToo(t *testing.T) {
	withArchive(t, func(a *archive) {
		a.connect()
		a.attach("A", "").run("cut")
		a.online = false
		for _, id := range []string{"1", "2"} {
			a.lines = append(a.lines, fmt.Sprintf("time=%s;msgid=%s :cy!u@h PRIVMSG me :ok", second(9), id))
		}
		a.connect()
		a.got("A", "ok ok")
	})
}

func TestPrivateConversationsAreFilledWhenTheServersClockIsSlow(t *testing.T) {
	withArchive(t, func(a *archive) {
		a.clock = 3600 // as ours is
		a.connect()
		a.say("m0")
		a.attach("A", "")
		a.cut()
		a.clock = 0
		a.lines = append(a.lines, fmt.Sprintf("time=%s;msgid=p :cy!u@h PRIVMSG me :ok", second(0)))
		a.connect()
		a.got("A", "ok")
	})
}

func TestMessageInBothAReplayAndBackfillIsStoredOnce(t *testing.T) {
	withArchive(t, func(a *archive) {
		a.connect()
		a.say("m0")
		a.cut()
		a.setDown(false)
		a.awaitDial()
		a.register(archiveCaps, "CHATHISTORY=3")
		a.lines = append(a.lines, "time="+second(5)+" :bo!u@h PRIVMSG #go :missed")
		a.runf("<- @time=%s :me!u@me.host JOIN #go\n<- @%s\n<- :irc.test 366 me #go :End", second(9), a.lines[1])
		a.answer()
		a.logIn("A", "").got("A", "m0 missed")
	})
}

func TestNewChannelGetsItsRecentHistory(t *testing.T) {
	withArchive(t, func(a *archive) {
		for id := range strings.FieldsSeq("a b c d") {
			a.say(id)
		}
		a.attach("A", "")
		a.connect()
		a.got("A", "b c d")
	})
}

func TestGapThatCannotBeFilledIsMarkedOnce(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "")
		for range 3 { // connections that end before the channel is back
			s.run("cut\nwait 10s").register(stateCaps, "")
		}
		s.join().run("A<< 304 me :" + gapText + "\nA! ...missing...\nA> PART #go\n<- :me!u@me.host PART #go").join().run("A! ...missing...")
	})
}

func TestReplayOnJoinIsNotStoredTwice(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "").run("<- @"+said("a", 1)+"\n<- @"+said("b", 2)+"\nwait 1s\nrestart").inChannel(stateCaps).attach("A", "").run(`
			<- BATCH +1 chathistory #go
			<- @batch=1;`+said("b", 2)+`
			<- @batch=1;time=`+second(3)+` :me!u@me.host PART #go
			<- @batch=1;`+said("c", 3)+`
			<- BATCH -1
			<- @`+said("a", 1)+`
			<- @`+said("c", 3)+`
			A! ...PART...
		`).got("A", "c")
	})
}

// A ledger is what one device has been sent, over all its connections.
type ledger struct {
	seen, acked map[string]bool
	attached    bool
	stalled     bool
}

// settle enters what a connection was sent, and ends it.
func (l *ledger) settle(t *rapid.T, name string, p *peer, ackedLines int) {
	this := map[string]bool{}
	for i, line := range p.take() {
		for _, text := range textsOf([]string{line}) {
			if l.acked[text] || this[text] {
				t.Fatalf("%s got %s again", name, text)
			}
			l.seen[text], this[text], l.acked[text] = true, true, i < ackedLines
		}
	}
	l.attached, l.stalled = false, false
}

// A storm is a scene in which anything may happen.
type storm struct {
	*archive
	t       *rapid.T
	ledgers map[string]*ledger
	count   int
}

func (w *storm) drop(name string) {
	if l := w.ledgers[name]; l.attached {
		p := w.peer(name)
		acked := p.acked - (p.read - len(p.lines))
		w.run(name + ".cut")
		l.settle(w.t, name, p, acked)
	}
}

func (w *storm) step() {
	name := rapid.SampledFrom([]string{"A", "B"}).Draw(w.t, "device")
	l := w.ledgers[name]
	switch act := rapid.SampledFrom([]string{"say", "say", "say", "wait", "attach", "attach", "drop", "stall", "cut", "connect", "connect", "restart", "kill"}).Draw(w.t, "act"); {
	case act == "say":
		w.clock += rapid.SampledFrom([]int{0, 1, 30}).Draw(w.t, "seconds")
		for range rapid.IntRange(1, 5).Draw(w.t, "messages") {
			w.count++
			w.say(fmt.Sprint("m", w.count))
		}
	case act == "wait":
		w.run("wait 600ms")
	case act == "attach" && !l.attached:
		l.attached = true
		w.logIn(name, "")
	case act == "drop":
		w.drop(name)
	case act == "stall" && l.attached && !l.stalled:
		l.stalled = true
		w.run(name + ".stall")
	case act == "cut":
		w.cut()
	case act == "connect" && !w.online:
		w.pages = rapid.SampledFrom([]int{0, 2, 1000}).Draw(w.t, "pages")
		w.connect()
	case act == "restart" || act == "kill":
		w.drop("A")
		w.drop("B")
		w.setDown(true)
		w.run(act)
		w.online = false
	}
}

func TestNothingIsLostOrRepeatedWhateverHappens(t *testing.T) {
	seeded.Check(t, 25, func(rt *rapid.T) {
		rapid.SyncTest(rt, func(rt *rapid.T) {
			playIn(rt, t.TempDir, func(s *scene) {
				w := &storm{archive: &archive{scene: s, pages: 1000}, t: rt, ledgers: map[string]*ledger{}}
				for _, name := range []string{"A", "B"} {
					w.ledgers[name] = &ledger{seen: map[string]bool{}, acked: map[string]bool{}}
				}
				w.connect()
				for range 30 {
					w.step()
				}
				w.cut()
				w.pages = 1000
				w.connect()
				for name, l := range w.ledgers {
					w.drop(name)
					w.logIn(name, "")
					l.attached = true
					w.drop(name)
					if len(l.seen) != w.count {
						rt.Fatalf("%s got %d of %d messages", name, len(l.seen), w.count)
					}
				}
			})
		})
	})
}
