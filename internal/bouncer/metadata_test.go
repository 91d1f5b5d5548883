package bouncer

import (
	"fmt"
	"testing"
)

const (
	legacyCaps = stateCaps + "draft/metadata"
	listEnd    = "\n<- :irc.test 762 me :end of metadata\n"
)

func TestEachDeviceHasItsOwnDialectAndSubscriptions(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(legacyCaps, "bo").attach("A", "batch draft/metadata-2").attach("B", "batch draft/metadata-3").attach("C", "").run(`
			<- :irc.test METADATA bo avatar * :a
			A> METADATA * SUB avatar display-name Bad$
			A< FAIL METADATA KEY_INVALID Bad$ ...
			A< 770 me avatar display-name
			A< METADATA bo avatar * :a
			B> METADATA * SUB display-name Bad$
			B< FAIL METADATA INVALID_KEY Bad$ ...
			B< 770 me display-name
			<- :irc.test METADATA bo display-name * :Bo B
			<- :irc.test METADATA bo avatar *
			<- :irc.test METADATA bo display-name *
			A< METADATA bo display-name * :Bo B
			A< METADATA bo avatar *
			A< METADATA bo display-name *
			B< 761 * bo display-name * :Bo B
			B< 766 * bo display-name ...
			B!
			C!
			A> METADATA * UNSUB avatar
			A< 771 me avatar
			A> METADATA * SUBS
			A<< @batch=... 772 me display-name
			silence
		`)
	})
}

func TestSecondDeviceIsServedFromTheCache(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(legacyCaps, "bo").run(`
			<- :irc.test METADATA bo avatar * :a
			B> CAP REQ :draft/metadata-2
			B> METADATA * SUB avatar
			B> METADATA * SET display-name :Saved in the client
			B<< FAIL METADATA KEY_NO_PERMISSION ...
		`).logIn("B", "batch").run(`
			B<< 366 ...
			B< METADATA bo avatar * :a
			B> METADATA bo GET avatar
			B<< @batch=... 761 me bo avatar * :a
			B> METADATA #go SYNC
			B<< @batch=... METADATA bo avatar * :a
			silence
		`)
	})
}

func TestDevicesShareALookupAndHearItOnce(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(legacyCaps, "bo").attach("A", "draft/metadata-2").attach("B", "draft/metadata-2").run(`
			A> METADATA * SUB avatar
			skip
			A> METADATA bo LIST
			B> METADATA BO GET display-name
			-> METADATA bo LIST
			<- :irc.test 761 me bo avatar * :a` + listEnd + `
			A< 761 me bo avatar * :a
			A!
			B< 766 me bo display-name ...
			B> METADATA bo LIST
			B< 761 me bo avatar * :a
			wait 1s
			silence
			B> SLUICE REFRESH bo
			-> METADATA bo LIST
		`)
	})
}

func TestFourHundredListsGoThroughTheDrip(t *testing.T) {
	play(t, func(s *scene) {
		var nicks []string
		for i := range 400 {
			nicks = append(nicks, fmt.Sprint("p", i))
		}
		s.inChannel(legacyCaps, nicks...).attach("A", "draft/metadata-3").attach("B", "")
		for _, nick := range nicks {
			s.runf("A> METADATA %s LIST", nick)
		}
		for i, nick := range nicks {
			s.runf("-> METADATA %s LIST\nsilence", nick)
			if i == 10 {
				s.run("B> WHOIS x\n-> WHOIS x\n<- :irc.test 318 me x :End")
			}
			s.runf("<- :irc.test 761 me %s avatar * :a"+listEnd+"A< 761 me %[1]s avatar * :a\nwait 199ms\nsilence\nwait 1ms", nick)
		}
	})
}

func TestLookupsLeaveWithTheirDevice(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(legacyCaps, "a", "b", "c").attach("A", "draft/metadata-3").run(`
			A> SLUICE VISIBLE :a b
			A> METADATA c LIST
			-> METADATA a LIST
			A.cut` + listEnd + `
			wait 10s
			silence
		`)
	})
}

func TestEditsAndErrorsAreTranslated(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(legacyCaps, "bo").attach("A", "draft/metadata-3").attach("B", "draft/metadata-2").run(`
			A> METADATA * SUB display-name
			B> METADATA * SUB display-name
			skip
			A> METADATA * SET display-name :Al A
			-> METADATA * SET display-name :Al A
			<- :irc.test 761 me me display-name * :Al A
			<- :me!u@me.host METADATA me display-name * :Al A
		`).serve().run(`
			A< 761 me me display-name * :Al A
			A!
			B< METADATA me display-name * :Al A
			B!
			A> METADATA bo SET avatar x
			<- :irc.test 769 me bo avatar :permission denied
		`).serve().run(`
			A< FAIL METADATA KEY_NO_PERMISSION bo avatar :permission denied
			A> METADATA nobody LIST
			<- :irc.test 401 me nobody :No such nick
			A< FAIL METADATA INVALID_TARGET nobody :No such nick
			A> METADATA * FROB
			A< FAIL METADATA INVALID_PARAMS FROB ...
			B!
		`)
	})
}

func TestUpstreamWithoutMetadata(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "batch draft/metadata-2").run(`
			A> METADATA bo LIST
			A< BATCH +... metadata bo
			A< BATCH -...
			A> METADATA * SET avatar a
			A< FAIL METADATA KEY_NO_PERMISSION me * :This network has no metadata
			silence
		`)
	})
}

func TestProfilesAreServedAtOnceAfterARestart(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(legacyCaps, "bo").run("<- :irc.test METADATA bo avatar * :a\nrestart")
		s.inChannel(legacyCaps, "bo").attach("A", "draft/metadata-2").run(`
			A> METADATA * SUB avatar
			A<< METADATA bo avatar * :a
			silence
			<- :bo!u@bo.host PRIVMSG #go :hi
			-> METADATA bo LIST` + listEnd + `
			A<< METADATA bo avatar *
		`)
	})
}

func TestPushesInsideAReplyAreNotPassedOnRaw(t *testing.T) {
	play(t, func(s *scene) {
		s.register(labelCaps+"draft/metadata-3", "").serve().attach("A", "").run("A> JOIN #go\n-> @label=2 JOIN #go")
		s.reply("@label=2", "761 * bo avatar * :a", "774 * #go 5")
		s.run("A!")
	})
}

// crowdSpeaks has p0 to p6 speak in #go. The first gets a LIST, and one SYNC answers for the rest.
func (s *scene) crowdSpeaks() *scene {
	s.t.Helper()
	for i := range 7 {
		s.runf("<- :p%d!u@p%[1]d.host PRIVMSG #go :hi", i)
	}
	return s.run("-> METADATA p0 LIST" + listEnd + `
		wait 200ms
		-> METADATA #go SYNC
		<- :irc.test BATCH +s metadata #go
		<- @batch=s :irc.test 761 * p1 display-name * :P One
		<- :irc.test BATCH -s
	`).serve()
}

func (s *scene) inCrowd() *scene {
	s.t.Helper()
	return s.inChannel(stateCaps+"batch draft/metadata-3", "p0", "p1", "p2", "p3", "p4", "p5", "p6")
}

const colorIsFound = `
	-> METADATA p1 LIST
	<- :irc.test 761 me p1 display-name * :P One
	<- :irc.test 761 me p1 color * :red` + listEnd + `
	A<< METADATA p1 color * :red
`

func TestFurtherKeyFollowsTheNameThatASyncGave(t *testing.T) {
	play(t, func(s *scene) {
		s.inCrowd().attach("A", "draft/metadata-2").run("A> METADATA * SUB display-name color").crowdSpeaks().run(`
			A<< METADATA p1 display-name * :P One
			wait 200ms` + colorIsFound + `
			A> METADATA * UNSUB color
			wait 10s
			silence
		`)
	})
}

func TestDeviceThatAttachesAfterASyncGetsAFurtherKey(t *testing.T) {
	play(t, func(s *scene) {
		s.inCrowd().crowdSpeaks().run(`
			wait 10s
			silence
			A> CAP REQ :draft/metadata-2
			A> METADATA * SUB color
		`).logIn("A", "batch").run(colorIsFound + "A.cut\nwait 10s\nsilence")
	})
}

func TestKeysThatASyncOrTheBouncerHoldsCauseNoList(t *testing.T) {
	play(t, func(s *scene) {
		s.inCrowd().attach("A", "draft/metadata-2").run("A> METADATA * SUB avatar soju.im/pinned").crowdSpeaks().run(`
			A> METADATA p1 GET avatar
			A<< 766 me p1 avatar ...
			wait 10s
			silence
		`)
	})
}
