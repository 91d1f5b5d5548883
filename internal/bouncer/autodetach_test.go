package bouncer

import (
	"testing"
	"time"

	"example.com/sluice/storage"
)

func (s *scene) autoDetach(auto storage.AutoDetach) *scene {
	_, err := s.bouncer.Networks.Named("al", "net").SetAutoDetach("#GO", func(a *storage.AutoDetach) { *a = auto })
	s.ok(err)
	return s
}

const detachedByQuiet = "A<< :me!u@me.host PART #go :Detached after 10s of quiet..."

func TestWhatRestartsTheQuietTime(t *testing.T) {
	const message, highlight, own = "<- :bo!u@h PRIVMSG #go :hi", "<- :bo!u@h PRIVMSG #go :me: hi", "<- :me!u@me.host PRIVMSG #go :hi"
	for _, c := range []struct {
		on       storage.Trigger
		line     string
		restarts bool
	}{
		{storage.DefaultTrigger, message, true},
		{storage.DefaultTrigger, "<- :bo!u@h NOTICE #go :hi", true},
		{storage.DefaultTrigger, "<- :cy!u@h JOIN #go", false},
		{storage.OnHighlight, message, false},
		{storage.OnHighlight, highlight, true},
		{storage.OnNone, highlight, false},
		{storage.OnNone, own, true},
	} {
		play(t, func(s *scene) {
			s.inChannel(stateCaps, "bo").attach("A", "").autoDetach(storage.AutoDetach{After: 10 * time.Second, ResetOn: c.on})
			s.run("wait 6s\n" + c.line + "\nwait 3s\nA! ...PART...")
			if c.restarts {
				s.run("wait 6s\nA! ...PART...")
			}
			s.run("wait 1s\n" + detachedByQuiet + "\nsilence PART...")
		})
	}
}

func TestQuietTimeSurvivesARestartAndRunsAgainAfterAReturn(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").autoDetach(storage.AutoDetach{After: 10 * time.Second, ReattachOn: storage.OnMessage}).run("restart")
		s.inChannel(stateCaps, "bo").attach("A", "").run("wait 10s\n" + detachedByQuiet)
		s.run("<- :bo!u@h PRIVMSG #go :news\nA<< :me!u@me.host JOIN #go\nA<< ...news\nwait 10s\n" + detachedByQuiet)
		s.run("A> JOIN #go\nA<< :me!u@me.host JOIN #go").autoDetach(storage.AutoDetach{}).run("wait 11s\nA! ...PART...")
	})
}

func TestHighlightInAChannelThatStaysDetachedIsANotice(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").autoDetach(storage.AutoDetach{ReattachOn: storage.OnNone}).run(`
			A> PART #go detach
			A< :me!u@me.host PART #go :Detached; /join brings it back
			<- :bo!u@h PRIVMSG #go :me: hello
			A< ...bo mentioned you in #go...
			A! ...JOIN...
		`)
	})
}
