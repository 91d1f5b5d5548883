package replay_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/sluice/engine"
	"example.com/sluice/internal/testkit/seeded"
	"example.com/sluice/replay"
)

// A model is a network as its server knows it, kept as plainly as can be. It
// sends the engine what a server would.
type model struct {
	*replay.Session
	people []*modelPerson // we are the first
	// whoOpen holds the channels for which WHO rows have been sent.
	whoOpen map[string]bool
}

type modelPerson struct {
	nick, name string
	away       bool
	ranks      map[string]string // by channel
}

var (
	modelChannels = []string{"#a", "#B", "#c[1]"}
	modelNicks    = []string{"bo", "Cy", "d[i]", "ed", "fay", "G^"}
)

// respell returns a name as a server with rfc1459 folding might also spell it.
func respell(t *rapid.T, name string) string {
	if rapid.Bool().Draw(t, "respell") {
		return strings.NewReplacer("[", "{", "]", "}", "^", "~").Replace(strings.ToUpper(name))
	}
	return name
}

func (p *modelPerson) in(channel string) bool { _, ok := p.ranks[channel]; return ok }

func (m *model) sees(p *modelPerson) bool {
	return p == m.people[0] || slices.ContainsFunc(modelChannels, func(c string) bool { return p.in(c) && m.people[0].in(c) })
}

func (m *model) say(visible bool, format string, args ...any) {
	if visible {
		m.Receive(fmt.Sprintf(format, args...))
	}
}

func (m *model) step(t *rapid.T) {
	me, p := m.people[0], rapid.SampledFrom(m.people).Draw(t, "person")
	channel := rapid.SampledFrom(modelChannels).Draw(t, "channel")
	shared, source := p.in(channel) && me.in(channel), ":"+p.nick+"!u@h"
	switch rapid.SampledFrom([]string{"join", "join", "join", "part", "kick", "quit", "nick", "mode", "away", "name", "who", "end", "wait"}).Draw(t, "act") {
	case "join":
		m.join(p, channel)
	case "part":
		m.say(shared, "%s PART %s", source, respell(t, channel))
		delete(p.ranks, channel)
	case "kick":
		m.say(shared, ":s KICK %s %s", channel, respell(t, p.nick))
		delete(p.ranks, channel)
	case "quit":
		if p != me {
			m.say(m.sees(p), "%s QUIT :bye", source)
			*p = modelPerson{nick: p.nick, ranks: map[string]string{}}
		}
	case "nick":
		nick := rapid.SampledFrom(modelNicks).Draw(t, "nick")
		if !slices.ContainsFunc(m.people, func(other *modelPerson) bool { return other.nick == nick }) {
			m.say(m.sees(p), "%s NICK %s", source, nick)
			p.nick = nick
		}
	case "mode":
		if ranks := rapid.SampledFrom([]string{"", "@", "+", "@+"}).Draw(t, "ranks"); p.in(channel) {
			modes := map[string]string{"": "-ov", "@": "+o-v", "+": "-o+v", "@+": "+ov"}[ranks]
			m.say(shared, ":s MODE %s +b%s *!*@x %s %[3]s", channel, modes, respell(t, p.nick))
			p.ranks[channel] = ranks
		}
	case "away":
		if p != me {
			p.away = !p.away
			m.say(m.sees(p), "%s AWAY%s", source, map[bool]string{true: " :out"}[p.away])
		}
	case "name":
		p.name = rapid.SampledFrom([]string{"", "One", "Two"}).Draw(t, "name")
		m.pushName(m.sees(p), p)
	case "who":
		m.whoOpen[channel] = true
		m.say(shared, ":s 352 me %s u h s %s %s%s :0 Real", channel, p.nick, map[bool]string{true: "G", false: "H"}[p.away], p.ranks[channel])
	case "end":
		m.say(m.whoOpen[channel], ":s 315 me %s :End", channel)
	case "wait":
		m.Wait(rapid.SampledFrom([]time.Duration{time.Millisecond, 100 * time.Millisecond}).Draw(t, "time"))
	}
}

func (m *model) pushName(visible bool, p *modelPerson) {
	m.say(visible && p.name != "", ":s 761 * %s display-name * %s", p.nick, p.name)
	m.say(visible && p.name == "", ":s 766 * %s display-name :unset", p.nick)
}

func (m *model) join(p *modelPerson, channel string) {
	me := m.people[0]
	if p.in(channel) {
		return
	}
	p.ranks[channel] = ""
	m.say(me.in(channel), ":%s!u@h JOIN %s", p.nick, channel)
	var met []*modelPerson
	for _, other := range m.people {
		if me.in(channel) && other.in(channel) && (p == me || other == p) {
			met = append(met, other)
			m.pushName(other.name != "", other) // before NAMES, as Ergo does
		}
	}
	for _, other := range met {
		m.say(p == me, ":s 353 me = %s :%s%s!u@h", channel, other.ranks[channel], other.nick)
	}
	m.say(p == me, ":s 366 me %s :End", channel)
	for _, other := range met {
		m.say(other.away, ":%s!u@h AWAY :out", other.nick)
	}
}

func (m *model) check(t *rapid.T) {
	got, me := m.Snapshot(), m.people[0]
	people := slices.SortedFunc(slices.Values(m.people), func(a, b *modelPerson) int { return strings.Compare(a.nick, b.nick) })
	want := me.nick
	for _, channel := range slices.Sorted(maps.Keys(me.ranks)) {
		want += " " + channel + ":"
		for _, p := range people {
			if p.in(channel) {
				want += " " + p.ranks[channel] + p.nick
			}
		}
	}
	facts := outline(got)
	for _, p := range people {
		if m.sees(p) {
			want += fmt.Sprintf(" (%s %q %v)", p.nick, p.name, p.away)
		}
	}
	for _, u := range got.Users {
		facts += fmt.Sprintf(" (%s %q %v)", u.Nick, u.Metadata["display-name"], u.Away)
	}
	if facts != want {
		t.Fatalf("the engine has\n%s\nand the server\n%s", facts, want)
	}
}

func TestStateAgreesWithAModel(t *testing.T) {
	seeded.Check(t, 100, func(t *rapid.T) {
		session, err := replay.NewSession(engine.Config{Nick: "me"})
		if err != nil {
			t.Fatal(err)
		}
		m := &model{Session: session, whoOpen: map[string]bool{}}
		for _, nick := range append([]string{"me"}, modelNicks[:4]...) {
			m.people = append(m.people, &modelPerson{nick: nick, ranks: map[string]string{}})
		}
		m.Connect()
		for _, line := range []string{"CAP * LS :multi-prefix draft/metadata-3", "CAP * ACK :multi-prefix draft/metadata-3", "001 me :Hi", "376 me :End"} {
			m.Receive(":s " + line)
		}
		for range 200 {
			m.step(t)
			m.check(t)
		}
	})
}
