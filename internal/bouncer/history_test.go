package bouncer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/testkit/script"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	tagCaps     = "batch server-time message-tags "
	historyCaps = tagCaps + "draft/chathistory "
)

// second returns a time of the server's, which is an hour before the scene begins.
func second(n int) string {
	return time.Date(1999, time.December, 31, 23, 0, n, 0, time.UTC).Format(wire.TimeFormat)
}

// said is bo saying id, as the message of that id, at a second of the server's.
func said(id string, at int) string {
	return fmt.Sprintf("time=%s;msgid=%s :bo!u@bo.host PRIVMSG #go :%[2]s", second(at), id)
}

// talk has bo say the ids that a prefix and each number from first to last make.
func (s *scene) talk(prefix string, first, last int, padding string) *scene {
	s.t.Helper()
	var burst strings.Builder
	for i := first; i <= last; i++ {
		fmt.Fprintf(&burst, "@%s%s\r\n", said(fmt.Sprint(prefix, i), i/1000), padding)
	}
	s.ok(s.take(script.Step{Verb: "<-", Rest: burst.String()}))
	return s.run("wait 0s")
}

// timeLabel is what playback puts before the text for a device without server-time.
var timeLabel = regexp.MustCompile(`^\[[-0-9 ]+:\d\d\] `)

// textsOf returns the first word of each message among lines.
func textsOf(lines []string) (texts []string) {
	for _, line := range lines {
		if m, _ := ircmsg.ParseLine(line); m.Command == "PRIVMSG" {
			texts = append(texts, strings.Fields(timeLabel.ReplaceAllString(m.Params[1], ""))[0])
		}
	}
	return texts
}

// got checks the messages that a device has had since the last check.
func (s *scene) got(name, want string) *scene {
	s.t.Helper()
	if got := strings.Join(textsOf(s.peer(name).take()), " "); !script.Match(want, got) {
		s.t.Fatalf("%s got %.200q, want %q", name, got, want)
	}
	return s
}

func (s *scene) asks(command, want string) *scene {
	s.t.Helper()
	return s.run("A> "+command).got("A", want)
}

func TestMessageIsTheSameLiveAndReplayed(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", historyCaps).run("<- @+draft/reply=x\\sy :bo!u@bo.host PRIVMSG #go :ol\xe9\nwait 1m")
		live := strings.TrimPrefix(s.peer("A").take()[0], "@")
		if !script.Match(`time=...;msgid=s...;+draft/reply=x\sy :bo...`, live) {
			t.Fatalf("live: %q", live)
		}
		s.run("kill").logIn("B", tagCaps).run("B<< @batch=...;" + live)
		s.attach("A", historyCaps).run("A> CHATHISTORY LATEST #GO * 5\nA< BATCH +... chathistory #go\nA< @batch=...;" + live)
	})
}

func TestChathistorySubcommands(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo")
		for i, id := range strings.Fields("a b c d e") {
			s.run("<- @" + said(id, i))
		}
		s.run(strings.Repeat("<- :cy!u@h JOIN #go\n<- :cy!u@h PART #go\n", 30)).attach("A", historyCaps)
		s.asks("CHATHISTORY LATEST #go * 2", "d e").
			asks("CHATHISTORY LATEST #go msgid=b 9", "c d e").
			asks("CHATHISTORY LATEST #go timestamp="+second(1)+" 2", "d e").
			asks("CHATHISTORY BEFORE #go msgid=d 2", "b c").
			asks("CHATHISTORY BEFORE #go timestamp="+second(2)+" 9", "a b").
			asks("CHATHISTORY AFTER #go msgid=a 2", "b c").
			asks("CHATHISTORY AFTER #go timestamp="+second(3)+" 9", "e").
			asks("CHATHISTORY AROUND #go msgid=c 3", "b c d").
			asks("CHATHISTORY AROUND #go timestamp="+second(4)+" 3", "c d e").
			asks("CHATHISTORY BETWEEN #go msgid=a msgid=e 2", "b c").
			asks("CHATHISTORY BETWEEN #go msgid=e timestamp="+second(0)+" 2", "c d").
			asks("CHATHISTORY BEFORE #go timestamp=1970-01-01T00:00:00.000Z 9", "").
			asks("CHATHISTORY BEFORE #go msgid=unknown 9", "").run(`
			A> CHATHISTORY LATEST #nowhere * 5
			A< FAIL CHATHISTORY INVALID_TARGET LATEST #nowhere ...
			A> CHATHISTORY LATEST nobody * 5
			A< BATCH +... chathistory nobody
			A< BATCH -...
			A> CHATHISTORY FROB #go * 5
			A< FAIL CHATHISTORY INVALID_PARAMS FROB ...
			A> CHATHISTORY BEFORE #go timestamp=noon 5
			A< FAIL CHATHISTORY INVALID_PARAMS BEFORE timestamp=noon ...
			A> CHATHISTORY LATEST #go *
			A< FAIL CHATHISTORY INVALID_PARAMS LATEST ...
			silence
		`)
	})
}

func TestEventsAreKeptInEveryBufferThatTheyConcern(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").run(`
			<- :me!u@me.host JOIN #two
			<- :bo!u@bo.host JOIN #two acct :Bo
			<- :me!u@me.host PRIVMSG bo :mine
			<- @+typing=active :bo!u@bo.host TAGMSG me
			<- :bo!u@bo.host QUIT :one.example two.example
		`).attach("A", historyCaps+"draft/event-playback")
		for _, buffer := range []string{"#go", "#two", "bo"} {
			s.runf("A> CHATHISTORY LATEST %s * 1\nA<< ... QUIT :one.example two.example", buffer)
		}
		s.run(`
			A> CHATHISTORY LATEST #two * 2
			A<< ...:bo!u@bo.host JOIN #two
			A> CHATHISTORY LATEST bo * 2
			A<< ... PRIVMSG bo :mine
		`)
	})
}

func TestEventsDoNotUseUpAPageOfAClientThatTakesNone(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").run("<- @" + said("a", 0))
		for i := range 60 {
			s.runf("<- :p%d!u@h JOIN #go", i)
		}
		s.attach("A", historyCaps).asks("CHATHISTORY LATEST #go * 50", "a")
	})
}

func TestPagingByTimestampSkipsNothingAtATie(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").run("<- @"+said("a", 0)).talk("m", 1000, 1004, "").attach("A", historyCaps)
		before := "CHATHISTORY BEFORE #go timestamp=" + second(1) + " 2"
		s.asks(before, "a").asks("CHATHISTORY LATEST #go * 2", "m1003 m1004").asks(before, "m1001 m1002").asks(before, "a m1000")
		s.asks("CHATHISTORY AFTER #go msgid=a 3", "m1000 m1001 m1002").asks("CHATHISTORY AFTER #go timestamp="+second(1)+" 3", "m1003 m1004")

		for _, nick := range []string{"x", "y"} {
			s.runf("<- @time=%s :%s!u@h PRIVMSG me :hi", second(1), nick)
		}
		s.runf(`
			skip
			A> CHATHISTORY TARGETS timestamp=%s timestamp=%s 2
			A< BATCH +... draft/chathistory-targets
			A< ... CHATHISTORY TARGETS #go %s
			A< ... CHATHISTORY TARGETS x %[3]s
			A< BATCH -...
			A> CHATHISTORY TARGETS timestamp=%[3]s timestamp=%[2]s 2
			A< BATCH +...
			A< ... CHATHISTORY TARGETS y %[3]s
		`, second(0), second(9), second(1))
	})
}

func TestSearch(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").run(`
			<- @time=`+second(1)+` :bo!u@h PRIVMSG #go :one ZEPPELIN
			<- @time=`+second(2)+` :cy!u@h PRIVMSG me :two Zeppelins, ÉTÉ
			<- @time=`+second(3)+` :bo!u@h PRIVMSG #go :three これは日本語です
		`).attach("A", tagCaps+"soju.im/search")
		s.asks("SEARCH text=zepp", "one two").asks("SEARCH text=zepp;limit=1", "two").asks("SEARCH text=zepp;in=#GO", "one").
			asks("SEARCH text=日本語", "three").asks(`SEARCH text=été\szepp`, "two").asks("SEARCH from=BO", "one three").
			asks("SEARCH after="+second(2)+";limit=1", "two").asks("SEARCH before="+second(2), "one two").asks("SEARCH text=bo", "").
			run("A> SEARCH after=noon\nA< FAIL SEARCH INVALID_PARAMS after ...")
	})
}

func TestRedaction(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", historyCaps+"draft/message-redaction").attach("B", "").run(`
			<- @` + said("a", 1) + `
			<- @` + said("b", 2) + `
			skip
			<- :op!u@h REDACT #go b :spam
			A< ... REDACT #go b spam
			B!
			A> CHATHISTORY AFTER #go msgid=a 9
			A<< @...;draft/chathistory-context :op!u@h REDACT #go b spam
			skip
		`)
		for range 2 {
			s.asks("CHATHISTORY LATEST #go * 9", "a").asks("CHATHISTORY BEFORE #go msgid=b 9", "a").asks("SEARCH text=b", "")
			s.run("restart").attach("A", historyCaps)
		}
		s.logIn("C", "").got("C", "a")
	})
}

func TestReadMarkerIsSharedKeptAndOnlyMovesOn(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "draft/read-marker").attach("B", "draft/read-marker").attach("C", "").runf(`
			A> MARKREAD bo
			A< MARKREAD bo *
			A> MARKREAD #GO timestamp=%s
			A< MARKREAD #GO timestamp=%[1]s
			B< MARKREAD #GO timestamp=%[1]s
			B> MARKREAD #go timestamp=%s
			B< MARKREAD #go timestamp=%[1]s
			B> MARKREAD #go *
			B< FAIL MARKREAD INVALID_PARAMS ...
			A!
			C!
			silence
			wait 1s
			kill
		`, second(5), second(4)).logIn("A", "draft/read-marker").runf("A<< ... JOIN #go\nA< MARKREAD #go timestamp=%s\nA< 366 ...", second(5))
	})
}

func TestSecretsStayOutOfHistory(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", historyCaps+"draft/event-playback").attach("B", "").run(`
			A> PRIVMSG NickServ :IDENTIFY hunter2
			pong
			B< ... PRIVMSG NickServ :IDENTIFY ***
			<- :op!u@h MODE #go +k sesame
			A<< ... MODE #go +k sesame
			A> CHATHISTORY LATEST NickServ * 9
			A<< ... PRIVMSG NickServ :IDENTIFY ***
			A> CHATHISTORY LATEST #go * 1
			A<< ... MODE #go +k ***
		`)
	})
}

func TestRetentionRunsByItself(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("B", "").run("B.cut\n<- @" + said("old", 0)).setDown(true)
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Keep = "3h" }, nil))
		s.attach("A", historyCaps).asks("CHATHISTORY LATEST #go * 9", "old").run("wait 3h1m").asks("CHATHISTORY LATEST #go * 9", "")
		s.logIn("B", "").run("B<< NOTICE me :Some messages expired...\nB.cut").logIn("B", "").run("B! ...expired...")
	})
}

func TestFailingDiskIsToldOnceAndRelayingGoesOn(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "")
		for range 2 {
			s.bouncer.disk.report(errors.New("no space left"))
			s.run("wait 0s")
		}
		s.run("A< "+told+"History is not being saved: no space left...\nA!\n<- @"+said("a", 1)).got("A", "a")
		s.bouncer.disk.report(nil)
		s.run("wait 0s\nA< " + told + "History is being saved again")
	})
}
