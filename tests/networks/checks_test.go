package networks

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/irc.v4"

	"example.com/sluice/tests/rig"
)

var fromBot = rig.Is("NOTICE").From("BouncerServ")

// check is how every scenario ends.
func (s *scene) check() {
	s.t.Helper()
	s.talk("all done")
	onServer := s.membersOnServer()
	s.checkState(onServer)
	s.checkNothingLost()
	s.checkNothingMisrouted()
	s.checkNotices(slices.DeleteFunc(slices.Clone(s.channels), func(channel string) bool { return onServer[channel] != nil }))
	// The link does not carry TLS connections, and the observer sees only those that joined.
	if got, want := max(s.link.Hangups(), len(s.observer.Seen(rig.Is("QUIT")))), s.connections-1; got != want {
		s.t.Errorf("the connection to the server ended %d times, want %d", got, want)
	}
}

// membersOnServer asks the owners who is in their channels, and returns those that alice is in.
func (s *scene) membersOnServer() map[string][]string {
	s.t.Helper()
	for _, o := range s.owners {
		for _, channel := range o.channels {
			o.Send("NAMES %s", channel)
		}
	}
	members := map[string][]string{}
	for _, o := range s.owners {
		for _, channel := range o.channels {
			if names := readNames(o.Client, channel); slices.Contains(names, s.nick) {
				members[channel] = names
			}
		}
	}
	return members
}

// readNames returns the next member list of a channel, sorted and with prefixes.
func readNames(c *rig.Client, channel string) (names []string) {
	for {
		line := c.Expect(rig.Is(irc.RPL_NAMREPLY, rig.Any, rig.Any, channel).Or(rig.EndOfNames(channel)))
		if line.Command == irc.RPL_ENDOFNAMES {
			slices.Sort(names)
			return names
		}
		names = append(names, strings.Fields(line.Trailing())...)
	}
}

// checkState compares the server's answers with what Sluice tells a new device.
func (s *scene) checkState(onServer map[string][]string) {
	s.t.Helper()
	if len(onServer) != s.joinable() {
		s.t.Errorf("the server has %s in %d channels, want %d", s.nick, len(onServer), s.joinable())
	}
	tablet := s.attach("tablet")
	if got := tablet.Await(rig.Is(irc.RPL_WELCOME)).Param(0); got != s.nick {
		s.t.Errorf("Sluice has the nick %s, want %s", got, s.nick)
	}
	tablet.Send("PING attached")
	tablet.Expect(rig.Is("PONG").Containing("attached"))

	inSluice := map[string][]string{}
	for _, join := range tablet.Seen(rig.Is("JOIN").From(s.nick)) {
		tablet.Send("NAMES %s", join.Param(0))
		inSluice[join.Param(0)] = readNames(tablet, join.Param(0))
	}
	if !maps.EqualFunc(inSluice, onServer, slices.Equal) {
		s.t.Errorf("Sluice has the members\n%v\nand the server\n%v", inSluice, onServer)
	}
}

func (s *scene) checkNothingLost() {
	s.t.Helper()
	for name, listener := range map[string]*rig.Client{"observer": s.observer, "laptop": s.laptop, "phone": s.phone} {
		var fromAlice, fromCarol []string
		for _, line := range listener.Seen(rig.Is("PRIVMSG", s.room)) {
			if line.Name == "carol" {
				fromCarol = append(fromCarol, line.Trailing())
			} else {
				fromAlice = append(fromAlice, line.Trailing())
			}
		}
		if !slices.Equal(fromAlice, s.aliceSaid) {
			s.t.Errorf("the %s got from alice\n%.16q\nwant\n%.16q", name, fromAlice, s.aliceSaid)
		}
		if !slices.Equal(fromCarol, s.carolSaid) {
			s.t.Errorf("the %s got from carol\n%q\nwant\n%q", name, fromCarol, s.carolSaid)
		}
	}
}

// unasked are the numerics from 300 to 799 that any device may get at any time.
var unasked = []string{
	irc.RPL_UNAWAY, irc.RPL_NOWAWAY, irc.RPL_NAMREPLY, irc.RPL_ENDOFNAMES,
	irc.RPL_MOTDSTART, irc.RPL_MOTD, irc.RPL_ENDOFMOTD, irc.ERR_NOMOTD,
	hostHidden,
}

const rplText, hostHidden = "304", "396"

func (s *scene) checkNothingMisrouted() {
	s.t.Helper()
	for name, device := range map[string]struct {
		*rig.Client
		asked []string
	}{"laptop": {s.laptop, s.asked}, "phone": {s.phone, nil}} {
		stray := device.Seen(rig.Where("a stray reply", func(m *irc.Message) bool {
			isReply := m.Command >= "300" && m.Command <= "799" || slices.Contains([]string{irc.RPL_TRYAGAIN, "PONG", "FAIL"}, m.Command)
			isGapMark := m.Command == rplText && m.Name == "sluice.bouncer" && strings.HasPrefix(m.Trailing(), "Messages may be missing")
			return isReply && !isGapMark && !slices.Contains(unasked, m.Command) && !slices.Contains(device.asked, m.Command)
		}))
		if len(stray) > 0 {
			s.t.Errorf("the %s got replies that it did not ask for: %q", name, stray)
		}
	}
}

// checkNotices requires one notice about each subject, and no other. What the
// phone was told includes those that no longer stand.
func (s *scene) checkNotices(subjects []string) {
	s.t.Helper()
	var told []string
	for _, line := range s.phone.Seen(fromBot) {
		told = append(told, line.Trailing())
	}
	// The first line is the table's heading, or says that there are none.
	listed := slices.Collect(strings.Lines(s.sluice.Run("notices")))[1:]

	for source, notices := range map[string][]string{"the phone": told, "sluice notices": listed} {
		matches := len(notices) == len(subjects)
		for _, subject := range subjects {
			matches = matches && strings.Contains(strings.Join(notices, "\n"), subject)
		}
		if !matches {
			s.t.Errorf("%s has the notices %q, want one about each of %q", source, notices, subjects)
		}
	}
}

// checkAccount asks the server whether alice is logged in.
func (s *scene) checkAccount() {
	s.t.Helper()
	const whoisAccount = "330"
	s.observer.Send("WHOIS %s", s.nick)
	if got := s.observer.Expect(rig.Is(whoisAccount).Or(rig.Is(irc.RPL_ENDOFWHOIS))); got.Param(2) != s.account {
		s.t.Fatalf("got %q, want %s logged in to %s", got, s.nick, s.account)
	}
	s.observer.Expect(rig.Is(irc.RPL_ENDOFWHOIS))
}
