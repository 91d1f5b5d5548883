package networks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gopkg.in/irc.v4"

	"example.com/sluice/tests/rig"
)

const sluicePassword = "correct horse"

// channelsPerOwner keeps an owner within ircu's ten free targets, of which
// inviting alice takes one for each of her connections.
const channelsPerOwner = 6

// An owner is connected directly to the server, and is the operator of some channels.
type owner struct {
	*rig.Client
	channels []string
}

// A scene is a server with some channels, and a Sluice whose user alice is to join them.
type scene struct {
	t *testing.T
	network
	server   *rig.Server
	link     *rig.Proxy
	channels []string
	// room is where people talk. It sorts first, so Sluice joins it before it meets any limit.
	room     string
	owners   []owner
	observer *rig.Client // the owner of room
	carol    *rig.Client // an ordinary member of room

	sluice  *rig.Sluice
	bouncer *rig.Bouncer
	// The laptop does what alice does. The phone only listens.
	laptop, phone *rig.Client

	nick        string // alice's
	connections int    // how many Sluice should have made
	aliceSaid   []string
	carolSaid   []string
	asked       []string // the numerics that the laptop has asked for
}

// newScene sets up everything but Sluice's network.
func newScene(t *testing.T, n network, channels int) *scene {
	t.Helper()
	s := &scene{t: t, network: n, server: n.software.Start(t), channels: n.channelNames(channels), nick: "alice"}
	s.room = s.channels[0]
	if n.account != "" {
		s.server.Register(t, n.account, accountPassword)
	}
	s.link = rig.NewProxy(t, s.server.Addr)

	for owned := range slices.Chunk(s.channels, channelsPerOwner) {
		o := owner{s.connect(fmt.Sprintf("owner%d", len(s.owners))), owned}
		o.Send("JOIN %s", strings.Join(owned, ","))
		s.owners = append(s.owners, o)
	}
	for _, o := range s.owners {
		for _, channel := range o.channels {
			o.Expect(rig.EndOfNames(channel))
		}
	}
	s.observer, s.carol = s.owners[0].Client, s.connect("carol")
	s.carol.Join(s.room)

	s.sluice = rig.NewSluice(t)
	s.sluice.RunWithInput(sluicePassword+"\n", "user", "add", "alice", "--password-stdin")
	return s
}

func (s *scene) connect(nick string) *rig.Client {
	s.t.Helper()
	c := rig.Dial(s.t, s.server.Addr, nick)
	c.Register(rig.Login{Nick: nick})
	return c
}

// addNetwork gives Sluice the network "test", with the login and the channels.
func (s *scene) addNetwork(url, password string, flags ...string) {
	s.t.Helper()
	add := []string{"network", "add", "test", url, "--join", strings.Join(s.channels, ",")}
	s.sluice.RunWithInput(password+"\n", slices.Concat(add, s.loginFlags(), flags)...)
}

// serve runs Sluice. If it connects through the link, the devices are attached
// first, and so get all that it passes on.
func (s *scene) serve() {
	s.t.Helper()
	s.link.Outage(func() {
		s.bouncer = s.sluice.Serve()
		s.laptop, s.phone = s.attach("laptop", "echo-message"), s.attach("phone")
	})
	s.connections++
}

func (s *scene) attach(name string, caps ...string) *rig.Client {
	s.t.Helper()
	device := rig.Dial(s.t, s.bouncer.Addr, name)
	device.Register(rig.Login{Nick: "alice", Account: "alice/test@" + name, Password: sluicePassword, Caps: caps})
	return device
}

// reconnect cuts the link, and lets Sluice back once the server has freed the nick.
func (s *scene) reconnect() {
	s.t.Helper()
	s.link.Outage(func() { s.observer.Expect(rig.Is("QUIT").From(s.nick)) })
	s.connections++
}

// joinable returns how many of the channels the server lets alice be in.
func (s *scene) joinable() int { return min(len(s.channels), cmp.Or(s.maxChannels, len(s.channels))) }

// awaitJoins waits until the current connection has joined all that it can.
func (s *scene) awaitJoins() {
	s.t.Helper()
	if s.limitsTargets && len(s.channels) > 10 {
		s.inviteOnceRefused()
	}
	rig.AwaitCount(s.t, "joins", s.connections*s.joinable(), func() (joins int) {
		for _, o := range s.owners {
			joins += len(o.Seen(rig.Is("JOIN").From(s.nick)))
		}
		return joins
	})
	rig.AwaitCount(s.t, "notices of refused joins", len(s.channels)-s.joinable(), func() int { return len(s.phone.Seen(fromBot)) })
}

// inviteOnceRefused spares alice ircu's wait of 128 s for each further channel.
// After a reconnect it may refuse none: on 64-bit systems, its sum for an
// address with no free targets left wraps around.
func (s *scene) inviteOnceRefused() {
	s.t.Helper()
	const targetTooFast = "439"
	s.link.Down.Expect(rig.Is(irc.RPL_WELCOME))
	for range s.channels {
		if s.link.Down.Expect(rig.Is("JOIN").Or(rig.Is(targetTooFast))).Command == targetTooFast {
			s.invite()
			return
		}
	}
}

// invite invites alice to the channels that her current connection is not in.
func (s *scene) invite() {
	for _, o := range s.owners {
		for _, channel := range o.channels {
			if len(o.Seen(rig.Is("JOIN", channel).From(s.nick))) < s.connections {
				o.Send("INVITE %s %s", s.nick, channel)
			}
		}
	}
}

func (s *scene) aliceSays(text string) {
	s.laptop.Send("PRIVMSG %s :%s", s.room, text)
	s.aliceSaid = append(s.aliceSaid, text)
}

func (s *scene) carolSays(text string) {
	s.carol.Send("PRIVMSG %s :%s", s.room, text)
	s.carolSaid = append(s.carolSaid, text)
}

// talk has alice and carol say a line each, and waits until both have arrived.
// Sluice has then read all that the server sent earlier.
func (s *scene) talk(topic string) {
	s.t.Helper()
	question, answer := topic+"?", topic+"!"
	s.aliceSays(question)
	s.observer.Expect(rig.Is("PRIVMSG", s.room, question).From(s.nick))
	s.carolSays(answer)
	for _, c := range []*rig.Client{s.observer, s.laptop, s.phone} {
		// Without echo-message, devices get alice's line only when a PONG has confirmed it.
		c.Await(rig.Is("PRIVMSG", s.room, question))
		c.Await(rig.Is("PRIVMSG", s.room, answer))
	}
}
