package bouncer

import (
	"testing"

	"example.com/sluice/internal/network"
)

func TestCapListFitsALineWithoutVersion302(t *testing.T) {
	play(t, func(s *scene) {
		lines := s.run("A> CAP LS").peer("A").take()
		if size := len(":" + network.ServerName + " " + lines[0] + "\r\n"); len(lines) != 1 || size > 512-30 {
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
				<- :irc.test 315 me #far :End
				A> WHO #far %%fnt,7
				<- :irc.test 354 me 7 cy H*@+
				A<< :irc.test 354 me 7 cy H*%[1]s
			`, prefixes)
		})
	}
}

func TestChangeOfHostLooksLikeARejoinWithoutChghost(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "@+bo").attach("A", "chghost").attach("B", "away-notify").run(`
			<- :bo!u@bo.host AWAY :at tea
			skip
			<- :bo!u@bo.host CHGHOST v new.host
			<- :me!u@me.host CHGHOST v new.host
			A< :bo!u@bo.host CHGHOST v new.host
			A< :me!u@me.host CHGHOST v new.host
			A!
			B< :bo!u@bo.host QUIT ...
			B< :bo!v@new.host JOIN #go
			B< MODE #go +ov bo bo
			B< :bo!v@new.host AWAY ...
			B!
		`)
	})
}

func TestClearTakesPreferencesToo(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(legacyCaps).attach("A", "draft/metadata-3").run(`
			A> METADATA #go SET soju.im/pinned 1
			A> METADATA #go CLEAR
			-> METADATA #go CLEAR
			<- :irc.test 769 me #go * :permission denied
		`).serve().run(`
			A<< FAIL METADATA KEY_NO_PERMISSION ...
			A> METADATA #go GET soju.im/pinned
			A< 761 me #go soju.im/pinned * :1
			A> METADATA #go CLEAR
			-> METADATA #go CLEAR
			<- :irc.test 762 me :end of metadata
		`).serve().run(`
			A< 761 me #go soju.im/pinned * :0
			A> METADATA #go GET soju.im/pinned
			A< 766 me #go soju.im/pinned ...
		`)
	})
}

func TestRefusedValueIsInTheDevicesDialect(t *testing.T) {
	for dialect, want := range map[string]string{"2": "VALUE_INVALID :The value...", "3": "INVALID_VALUE soju.im/muted :The value..."} {
		play(t, func(s *scene) {
			s.inChannel(legacyCaps).attach("A", "draft/metadata-"+dialect).run("A> METADATA #go SET soju.im/muted 2\nA< FAIL METADATA " + want)
		})
	}
}

func TestMonitorIsAdvertisedOnlyWithANetwork(t *testing.T) {
	play(t, func(s *scene) {
		const greeting = "%s> CAP REQ soju.im/bouncer-networks\n%[1]s> PASS %s:pass:word\n%[1]s> NICK x\n%[1]s> USER x 0 * :x\n%[1]s> CAP END\n"
		s.runf(greeting+"A! ...MONITOR...\nA<< 005 ...CHATHISTORY=...", "A", "al")
		s.runf(greeting+"B<< 005 ...MONITOR=200...", "B", "al/net")
	})
}
