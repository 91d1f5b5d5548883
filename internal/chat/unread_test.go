package chat

import (
	"strings"
	"testing"

	"example.com/sluice/engine"
)

func TestWhatCountsAsUnreadAndWhatRings(t *testing.T) {
	connect(t, "", engine.Config{}, func(s *session) {
		s.join("#go").run(`
			<- :bo!u@h PRIVMSG #go :me: on screen
			is buffers: #go
			is bells: 1
		`)
		s.away = true
		s.run(`
			<- :me!u@h PRIVMSG #go :from my phone
			<- :al!u@h JOIN #go
			<- :irc.test NOTICE me :me: from the server
			is buffers: #go
			<- :bo!u@h PRIVMSG #go :news
			<- @msgid=1 :bo!u@h PRIVMSG #go :me: look
			<- :cy!u@h PRIVMSG me :psst
			<- :BouncerServ!u@h PRIVMSG me :me is connected
			is buffers: #go=2@1 BouncerServ=1@0 cy=1@1
			is bells: 3
			<- :bo!u@h REDACT #go 1
			is buffers: #go=1@0 ...
		`)
		s.check(s.Current.ToggleMute())
		s.run("<- :bo!u@h PRIVMSG #go :me: muted\nis buffers: ... #go=2@1\nis bells: 3")
		if count := s.Current.Network.Server.Unread.Count(); count > 0 {
			s.Errorf("%d unread in the server's buffer", count)
		}
	})
}

func TestGapMarkIsShownAndNotCounted(t *testing.T) {
	inChannel(t, "", `
		open cy
		<- :sluice.bouncer NOTICE #go :Messages may be missing
		is buffers: #go cy
		open #go
		shows ...Messages may be missing
	`)
}

func TestOfferIsAMessage(t *testing.T) {
	inChannel(t, "", "<- :cy!u@h PRIVMSG me :\x01DCC SEND a.txt 1 2 3\x01\nis buffers: #go cy=1@1\nopen cy\nshows cy: DCC SEND a.txt 1 2 3")
}

func TestCountingStopsLaterForMentions(t *testing.T) {
	inChannel(t, "", "open cy\n"+strings.Repeat("<- :bo!u@h PRIVMSG #go :news\n", maxUnread+1)+"is buffers: #go=1000@0 cy\n"+
		strings.Repeat("<- :bo!u@h PRIVMSG #go :me: look\n", maxUnread+1)+"is buffers: #go=2000@1000 cy")
}

func TestReadMarkerIsSentOnceASecondAndOnLeaving(t *testing.T) {
	inChannel(t, markerCap, `
		<- @time=2000-01-02T00:00:01.000Z :bo!u@h PRIVMSG #go :one
		read
		<- @time=2000-01-02T00:00:02.000Z :bo!u@h PRIVMSG #go :two
		read
		wait 999ms
		never MARKREAD...
		wait 1ms
		-> MARKREAD #go timestamp=2000-01-02T00:00:02.000Z
		<- :irc.test MARKREAD #go timestamp=2000-01-02T00:00:02.000Z
		wait 1s
		<- @time=2000-01-02T00:00:03.000Z :bo!u@h PRIVMSG #go :three
		read
		open cy
		wait 100ms
		-> MARKREAD #go timestamp=2000-01-02T00:00:03.000Z
	`)
}

func TestAnotherDevicesMarkerClearsOnlyWhatItCovers(t *testing.T) {
	inChannel(t, "", `
		open cy
		<- @time=2000-01-02T00:00:01.000Z :bo!u@h PRIVMSG #go :one
		<- @time=2000-01-02T00:00:02.000Z :bo!u@h PRIVMSG #go :two
		<- :irc.test MARKREAD #go timestamp=2000-01-02T00:00:01.000Z
		is buffers: #go=1@0 cy
		<- @time=2000-01-02T00:00:00.000Z :bo!u@h PRIVMSG #go :late, but live
		is buffers: #go=2@0 cy
	`)
}

func TestReplayedMessagesCountOnlyIfUnreadEverywhereAndNeverRing(t *testing.T) {
	withHistory(t, "", func(s *session) {
		s.run("<- :irc.test MARKREAD bo timestamp=1999-01-01T00:00:03.000Z").history("bo", 1, 5).run("is buffers: bo=2@2\nis bells: 0")
	})
	withHistory(t, "", func(s *session) {
		s.run("<- @msgid=4;time=1999-01-01T00:00:04.000Z :bo!u@h PRIVMSG me :4\nread").history("bo", 1, 5).run("is buffers: bo=1@1")
	})
}
