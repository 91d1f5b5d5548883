package bouncer

import "testing"

func TestCapListFitsALineWithoutVersion302(t *testing.T) {
	play(t, func(s *scene) {
		lines := s.run("A> CAP LS").peer("A").take()
		if size := len(":" + serverName + " " + lines[0] + "\r\n"); len(lines) != 1 || size > 512-30 {
			t.Errorf("%d lines, the first of %d bytes, leave no room for a nick", len(lines), size)
		}
		s.run("A> CAP REQ soju.im/no-implicit-names\nA< CAP * ACK ...")
	})
}

func TestRegistrationAbortsAnUnfinishedSASLExchange(t *testing.T) {
	play(t, func(s *scene) {
		s.run(`
			A> AUTHENTICATE PLAIN
			A< AUTHENTICATE +
			A> PASS al/net:pass:word
			A> NICK x
			A> USER x 0 * :x
			A< 906 x ...
			A< 001 ...
		`)
	})
}

func TestSetnameThatCannotBeSentFails(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "setname").run(`
			A> SETNAME :New name
			-> SETNAME ...
			cut
			A<< FAIL SETNAME CANNOT_CHANGE_REALNAME ...
		`)
	})
}

func TestNewsOfAStrangerGoesOnlyToThoseWhoMonitorThem(t *testing.T) {
	play(t, func(s *scene) {
		const extended = "away-notify extended-monitor"
		s.inChannel(stateCaps, "bo").attach("A", extended).attach("B", extended).attach("C", "away-notify").run(`
			A> MONITOR + cy
			C> MONITOR + cy
			skip
			<- :cy!u@cy.host AWAY :at lunch
			<- :bo!u@bo.host AWAY :at tea
			A< :cy!u@cy.host AWAY :at lunch
			A< :bo!u@bo.host AWAY :at tea
			B< :bo!u@bo.host AWAY :at tea
			C< :bo!u@bo.host AWAY :at tea
		`)
	})
}

func TestPreferencesAreAnsweredHereInAForwardedQuery(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(legacyCaps).attach("A", "draft/metadata-2").run(`
			A> METADATA #far SET soju.im/pinned 1
			skip
			A> METADATA #far GET soju.im/pinned rules soju.im/muted
			-> METADATA #far GET rules
			<- :irc.test 761 me #far rules * :none
		`).serve().run(`
			A< 761 me #far soju.im/pinned * :1
			A< 761 me #far rules * :none
			A< 766 me #far soju.im/muted ...
			A> METADATA #far LIST
			-> METADATA #far LIST
			<- :irc.test 762 me :end of metadata
		`).serve().run("A< 761 me #far soju.im/pinned * :1")
	})
}

func TestServerTagsPrecedeClientTags(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "message-tags account-tag").run(`
			<- @+x=1;account=bo;msgid=m :bo!u@bo.host PRIVMSG #go :hi
			A< @msgid=m;account=bo;+x=1 :bo!u@bo.host PRIVMSG #go :hi
		`)
	})
}

func TestOwnAwayIsNotNotified(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps).attach("A", "away-notify").run("<- :me!u@me.host AWAY :at lunch\nA!")
	})
}

func TestForwardedRepliesHaveSeveralPrefixesOnlyOnRequest(t *testing.T) {
	for caps, prefixes := range map[string]string{"batch": "@", "multi-prefix": "@+"} {
		play(t, func(s *scene) {
			s.inChannel(stateCaps).attach("A", caps).runf(`
				A> WHOIS cy
				<- :irc.test 319 me cy :@+#far +#near #plain
				<- :irc.test 318 me cy :End
				A< :irc.test 319 me cy :%s#far +#near #plain
				A> WHO #far
				<- :irc.test 352 me #far u h irc.test cy H*@+ :0 Cy
				A<< :irc.test 352 me #far u h irc.test cy H*%[1]s :0 Cy
			`, prefixes)
		})
	}
}
