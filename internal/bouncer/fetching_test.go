package bouncer

import "testing"

func TestFetchedPrivateMessagesUseOurPresentNick(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").run("A> PRIVMSG #go :said in public").serve().run(`
			<- :bo!u@h PRIVMSG me :said by them
			<- :me!u@me.host PRIVMSG bo :said by us
			<- :me!u@me.host NICK you
			<- :bo!u@h NICK cy
		`).attach("B", "draft/chathistory draft/event-playback soju.im/search").run(`
			B> CHATHISTORY LATEST bo * 10
			B< :bo!u@h PRIVMSG you :said by them
			B< :you!u@me.host PRIVMSG bo :said by us
			B! ...NICK you
			skip
			B> SEARCH text=said
			B< :me!u@me.host PRIVMSG #go :said in public
			B< :bo!u@h PRIVMSG you :said by them
			B< :you!u@me.host PRIVMSG bo :said by us
		`)
	})
}

func TestOutageMarkStaysOutOfTheChannelWithoutReadMarkers(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).away("", "B").attach("A", "").attach("C", "draft/chathistory")
		s.run("cut\nwait 10s").register(stateCaps, "").join().run(`
			A! ...NOTICE #go...
			A<< 304 me :Messages may be missing in #go: Sluice was not connected...
			C<< NOTICE #go :Messages may be missing above...
		`).logIn("B", "").run(played("B! ...NOTICE #go...\nB<< 304 me :[now] Messages may be missing in #go..."))
	})
}
