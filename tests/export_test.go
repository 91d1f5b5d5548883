package tests

import (
	"slices"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestSearchAndExport(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	laptop := s.start(taggedCaps...)
	var said []entry
	for _, text := range []string{"the \x02Zeppelin\x02 has landed", "これは日本語です", "\x01ACTION waves\x01"} {
		s.bob.Send("PRIVMSG %s :%s", channel, text)
		said = append(said, entryOf(laptop.Expect(rig.Is("PRIVMSG", channel, text))))
	}
	say(s.bob, laptop, "alice", "a private zeppelin")
	zeppelin := said[0].Time + " test #room <bob> the Zeppelin has landed\n"
	japanese := said[1].Time + " test #room <bob> これは日本語です\n"
	action := said[2].Time + " test #room * bob waves\n"

	check := func(state string) {
		t.Helper()
		for args, want := range map[string]string{
			"search ZEPP --buffer #room":     zeppelin,
			"search landed zepp":             zeppelin,
			"search 日本語":                     japanese,
			"search zepp --from carol":       "",
			"search zepp --until 2000-01-01": "",
			"search dirigible":               "",
		} {
			if got := s.sluice.Run(strings.Fields(args)...); got != want {
				t.Errorf("%s: %s printed %q, want %q", state, args, got, want)
			}
		}
		if hits := parseEntries(t, s.sluice.Run("search", "zepp", "--json")); len(hits) != 2 || hits[0] != said[0] || hits[1].Buffer != "bob" {
			t.Errorf("%s: a search of everything found %+v", state, hits)
		}
		if text := s.sluice.Run("export"); !strings.Contains(text, "#room *** alice joined\n") || !strings.Contains(text, zeppelin+japanese+action) {
			t.Errorf("%s: exported\n%s", state, text)
		}
		exported := parseEntries(t, s.sluice.Run("export", "--json", "--buffer", channel))
		if got := slices.DeleteFunc(exported, func(e entry) bool { return e.Command != "PRIVMSG" }); !slices.Equal(got, said) {
			t.Errorf("%s: exported %+v, want %+v", state, got, said)
		}
	}
	check("serving")
	s.bouncer.Stop()
	check("stopped")
}
