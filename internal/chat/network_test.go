package chat

import (
	"errors"
	"strings"
	"testing"

	"example.com/sluice/engine"
)

const forwarding = `
	-> JOIN #go
	<- :irc.test 470 me #go #overflow :Forwarding to another channel
	<- :me!u@h JOIN #overflow
	<- :irc.test 366 me #overflow :End
	wait 1s
	is open: #overflow
	shows Cannot join #go: the server forwards you to #overflow | me joined
	open #go
	shows ! Cannot join #go: the server forwards you to #overflow
`

func TestForwardedJoinTakesTheUserAlong(t *testing.T) {
	connect(t, "", engine.Config{}, func(s *session) { s.run("join go").run(forwarding) })
	connect(t, "", engine.Config{Channels: []engine.Channel{{Name: "#go"}}}, func(s *session) { s.run(forwarding) })
}

func TestRefusedJoinIsShownInItsChannel(t *testing.T) {
	connect(t, "", engine.Config{Channels: []engine.Channel{{Name: "#go"}}}, func(s *session) {
		s.run(`
			<- :irc.test 474 me #go :You are banned
			wait 1s
			is open: #go
			shows ! Cannot join #go: You are banned
		`)
	})
}

func TestFailedLoginIsShownUntilOneSucceeds(t *testing.T) {
	connect(t, "", engine.Config{SASL: &engine.SASL{Username: "me", Password: "pw", Optional: true}}, func(s *session) {
		n := s.Current.Network
		if !errors.Is(n.LoginError, engine.ErrNoSASL) || n.Offline() != "" {
			s.Errorf("login error %v, offline %q", n.LoginError, n.Offline())
		}
		s.check(match("! login failed: the server does not offer SASL", describeLines(n.Server)[0]))
		s.run("<- :irc.test 900 me me!u@h me :You are now logged in")
		s.check(n.LoginError)
	})
}

func TestLinesAreInOrderOfTimeAndNeverRepeated(t *testing.T) {
	inChannel(t, "", "<- :bo!u@h PRIVMSG #go :\x01ACTION waves\x01\n<- :bo!u@h PRIVMSG #go :\x01VERSION\x01"+`
		<- @time=2000-01-05T12:02:00.000Z;msgid=b :cy!u@h NOTICE #go :second
		<- @time=2000-01-05T12:01:00.000Z;msgid=a :bo!u@h PRIVMSG #go :first
		<- @time=2000-01-05T12:01:00.000Z;msgid=a :bo!u@h PRIVMSG #go :first
		<- @+draft/reply=b;+draft/react=👍 :bo!u@h TAGMSG #go
		shows * bo waves | bo: first | -cy- second +👍
		<- @+draft/reply=b;+draft/unreact=👍 :bo!u@h TAGMSG #go
		<- :bo!u@h REDACT #go a
		shows bo: (redacted) | -cy- second
	`)
}

func TestMembersFollowJoinsModesAndKicks(t *testing.T) {
	inChannel(t, "", `
		is members: @cy bo me
		<- :al!u@h JOIN #go
		<- :bo!u@h NICK zed
		is members: @cy al me zed
		<- :cy!u@h MODE #go +v ZED
		<- :cy!u@h KICK #go al :spam
		is members: @cy +zed me
		shows me and al joined; bo is now zed | cy gave voice to ZED | cy kicked al: spam
	`)
}

func TestConversationAndDraftFollowANickChange(t *testing.T) {
	inChannel(t, "", `
		<- :bo!u@h PRIVMSG me :hello
		open bo
		<- :bo!u@h NICK rob
		is open: rob
		shows bo: hello | bo is now rob
		open robert
		open rob
		type half a thought
		<- :rob!u@h NICK robert
		is open: robert
		is draft: half a thought
		open #go
		is draft:
	`)
}

func TestTypingExpiresAndIsSentSparingly(t *testing.T) {
	connect(t, "", engine.Config{}, func(s *session) {
		s.join("#go").run(`
			<- @+typing=active :bo!u@h TAGMSG #go
			<- @+typing=active :cy!u@h TAGMSG #go
			is typing: bo cy
			<- :cy!u@h PRIVMSG #go :done
			wait 5999ms
			is typing: bo
			wait 1ms
			is typing:
		`)
		const sent = "-> @+typing=active TAGMSG #go\n"
		for _, then := range []string{sent + "wait 2999ms", "wait 1ms\nnever ...TAGMSG...", sent} {
			s.Current.Typing.Notify()
			s.run(then)
		}
	})
}

func TestPinnedBuffersComeFirstAndMutedLast(t *testing.T) {
	connect(t, "", engine.Config{}, func(s *session) {
		s.join("#a").run("wait 5s").join("#b").run("open al\nopen zed\nis buffers: #a #b al zed")
		s.check(s.Current.TogglePin())
		s.check(s.run("open #a").Current.ToggleMute())
		s.run("is buffers: zed #b al #a")
	})
}

func TestMembersAreListedBeforeWhoIsAnswered(t *testing.T) {
	connect(t, "", engine.Config{}, func(s *session) {
		s.run(`
			join #go
			<- :me!u@h JOIN #go
			<- :irc.test 353 me = #go :me @cy bo
			<- :irc.test 366 me #go :End
			is members: @cy bo me
		`)
	})
}

func TestCTCPIsAnsweredWithinALimit(t *testing.T) {
	inChannel(t, "", strings.ReplaceAll(`
		<- :bo!u@h PRIVMSG me :^VERSION^
		<- :bo!u@h PRIVMSG me :^TIME^
		<- :cy!u@h PRIVMSG #go :^PING 1^
		<- :cy!u@h PRIVMSG me :^PING 2^^VERSION^
		<- :cy!u@h PRIVMSG me :^PING 3^
		wait 4s
		-> NOTICE bo :^VERSION Sluice^
		-> NOTICE cy :^PING 1^
		-> NOTICE cy :^PING 2^
		never NOTICE...
		is buffers: #go
	`, "^", "\x01"))
}

func TestMentionsGoWithTheirNetwork(t *testing.T) {
	connect(t, "", engine.Config{}, func(s *session) {
		s.join("#go").run("<- :bo!u@h PRIVMSG #go :me: look")
		if s.Mentions.Buffer.Lines.Len() != 1 {
			t.Fatal("it is no mention")
		}
		other, err := s.connect("other", "other")
		s.check(err)
		other.conn.stop()
		s.Open(s.Mentions.Buffer)
		s.disconnect(s.first)
		if left := describeLines(s.Mentions.Buffer); len(left) > 0 || s.Current.Network != other {
			t.Errorf("%q is left, and %s is open", left, s.Current.Title())
		}
	})
}
