package networks

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gopkg.in/irc.v4"

	"example.com/sluice/tests/rig"
)

// Each scenario begins once alice has logged in and joined its channels. The slowest come first.
var scenarios = []struct {
	name     string
	channels int
	run      func(*scene)
}{
	{"reconnect", 30, (*scene).comeBack},
	{"paste", 1, (*scene).paste},
	{"join", 30, (*scene).checkLogin},
	{"nick", 1, (*scene).changeNick},
	{"bans", 1, (*scene).listBans},
	{"login", 1, (*scene).checkLogin},
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	for _, scenario := range scenarios {
		for _, n := range everyServer {
			t.Run(scenario.name+"/"+n.software.Name, func(t *testing.T) {
				t.Parallel()
				s := newScene(t, n, sized(min(scenario.channels, 14), scenario.channels))
				s.addNetwork(s.link.URL(), accountPassword)
				s.serve()
				s.awaitJoins()
				scenario.run(s)
				s.check()
			})
		}
	}
}

func (s *scene) checkLogin() {
	if s.account != "" {
		s.checkAccount()
	}
}

func (s *scene) comeBack() {
	s.talk("still there")
	s.reconnect()
	s.awaitJoins()
	s.checkLogin()
}

func (s *scene) changeNick() {
	for _, nick := range []string{"kit", "alice"} {
		s.laptop.Send("NICK %s", nick)
		for _, c := range []*rig.Client{s.observer, s.laptop, s.phone} {
			c.Expect(rig.Is("NICK", nick).From(s.nick))
		}
		s.nick = nick
		s.talk("is that " + nick)
		s.checkState(s.membersOnServer())
	}
}

func (s *scene) paste() {
	lengths := []int{12, 40, 75, 20, 130, 8, 240, 55, 30, 400}
	for i := range sized(20, 60) {
		s.aliceSays(fmt.Sprintf("%02d %s", i, strings.Repeat("x", lengths[i%len(lengths)]-3)))
	}
	// Some servers count everyone's lines to a channel together, so a paste
	// that leaves no room costs carol hers.
	for i, text := range s.aliceSaid {
		if got := s.observer.Expect(rig.Is("PRIVMSG", s.room).From(s.nick)).Trailing(); got != text {
			s.t.Fatalf("line %d of the paste arrived as %q", i, got)
		}
		if i%20 == 4 {
			s.carolSays(fmt.Sprintf("that makes %d", i+1))
		}
	}
}

func (s *scene) listBans() {
	masks := []string{"*!*@one.test", "*!*@three.test", "*!*@two.test"}
	s.observer.Send("MODE %s +bbb %s", s.room, strings.Join(masks, " "))
	for _, mask := range masks {
		s.laptop.Await(rig.Where("the ban of "+mask, func(m *irc.Message) bool {
			return m.Command == "MODE" && slices.Contains(m.Params, mask)
		}))
	}

	const creationTime = "329"
	s.asked = []string{irc.RPL_BANLIST, irc.RPL_ENDOFBANLIST, irc.RPL_CHANNELMODEIS, creationTime}
	s.laptop.Send("MODE %s b", s.room)
	s.laptop.Send("MODE %s", s.room)
	s.laptop.Await(rig.Is(irc.RPL_ENDOFBANLIST, s.nick, s.room))
	s.laptop.Await(rig.Is(irc.RPL_CHANNELMODEIS, s.nick, s.room))

	var got []string
	for _, line := range s.laptop.Seen(rig.Is(irc.RPL_BANLIST, s.nick, s.room)) {
		got = append(got, line.Param(2))
	}
	if slices.Sort(got); !slices.Equal(got, masks) {
		s.t.Errorf("got the bans %q, want %q", got, masks)
	}
}
