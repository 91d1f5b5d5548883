package rig

import (
	"fmt"
	"testing"
)

// A Puppet is a member of a crowd. It speaks when told to and keeps nothing
// that it hears, because a crowd's traffic grows with the square of its size.
type Puppet struct {
	Nick   string
	client *Client
}

// Say sends a PRIVMSG. It may be called from any goroutine.
func (p Puppet) Say(target, text string) {
	p.client.Send("PRIVMSG %s :%s", target, text)
}

// Join sends a JOIN, and does not wait for the answer.
func (p Puppet) Join(channel string) { p.client.Send("JOIN %s", channel) }

// Crowd returns n puppets that have joined channel. If the server has
// metadata, the display name of each is "Puppet " and its nick.
func (s *Server) Crowd(tb testing.TB, n int, channel string) []Puppet {
	tb.Helper()
	crowd := make([]Puppet, n)

	// Everyone takes a step before anyone waits, so that the server's delays
	// overlap.
	for i := range crowd {
		nick := fmt.Sprintf("p%d", i)
		crowd[i] = Puppet{nick, newQuietClient(tb, dial(tb, "tcp", s.Addr, nick), nick)}
		crowd[i].client.Introduce(Login{Nick: nick, Caps: s.software.metadataCaps})
	}
	for _, p := range crowd {
		p.client.Expect(endOfWelcome)
		if s.software.HasMetadata() {
			p.client.Send("METADATA * SET display-name :Puppet %s", p.Nick)
		}
		p.Join(channel)
	}
	for _, p := range crowd {
		p.client.Expect(EndOfNames(channel))
		p.client.deaf.Store(true)
	}
	return crowd
}
