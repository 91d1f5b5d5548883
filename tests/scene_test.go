package tests

import (
	"context"
	"net"
	"sync"
	"testing"

	"example.com/sluice/internal/simulator"
	"example.com/sluice/tests/rig"
)

// In every test, alice uses Sluice and the others connect to the server
// directly.
const (
	password = "correct horse"
	channel  = "#room"
)

var (
	allServers      = []rig.Software{rig.InspIRCd, rig.NgIRCd, rig.Ergo, rig.UnrealIRCd}
	metadataServers = []rig.Software{rig.Ergo, rig.UnrealIRCd}
	plainServers    = []rig.Software{rig.InspIRCd, rig.NgIRCd}
)

// A scene is a server on which bob sits in the channel, and a Sluice that has
// the user alice but no network, and is not yet running.
type scene struct {
	tb      testing.TB
	server  *rig.Server
	bob     *rig.Client
	link    *rig.Proxy
	sluice  *rig.Sluice
	bouncer *rig.Bouncer
}

func newScene(tb testing.TB, software rig.Software) *scene {
	tb.Helper()
	s := &scene{tb: tb, server: software.Start(tb), sluice: rig.NewSluice(tb)}
	s.link = rig.NewProxy(tb, s.server.Addr)
	addUser(s.sluice, "alice")
	s.bob = s.server.Connect(tb, "bob")
	s.bob.Join(channel)
	return s
}

// start runs Sluice with a network that joins the channel, and returns a
// device that has seen it do so.
func (s *scene) start(caps ...string) *rig.Client {
	s.tb.Helper()
	s.serve("--join", channel)
	return s.joined(caps...)
}

// serve adds the network "test" and runs Sluice.
func (s *scene) serve(networkFlags ...string) {
	s.tb.Helper()
	s.serveAt(s.link.URL(), "", networkFlags...)
}

// serveAt is serve for a network at any URL, whose passwords are in stdin.
func (s *scene) serveAt(url, stdin string, networkFlags ...string) {
	s.tb.Helper()
	s.sluice.RunWithInput(stdin, append([]string{"network", "add", "test", url, "--nick", "alice"}, networkFlags...)...)
	s.bouncer = s.sluice.Serve()
}

// joined waits for alice to join the channel, and returns a device that has seen her do so.
func (s *scene) joined(caps ...string) *rig.Client {
	s.tb.Helper()
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	device := s.attach("laptop", caps...)
	device.Expect(rig.EndOfNames(channel))
	return device
}

// expectChat waits for alice to join the channel, and shows that she can talk with bob.
func (s *scene) expectChat() {
	s.tb.Helper()
	laptop := s.joined()
	say(s.bob, laptop, channel, "can you hear me?")
	say(laptop, s.bob, channel, "loud and clear")
}

// expectAbsent fails the test if alice is on the server.
func (s *scene) expectAbsent() {
	s.tb.Helper()
	s.bob.Send("ISON alice")
	if online := s.bob.Expect(rig.Is("303")).Param(1); online != "" {
		s.tb.Fatalf("%q is connected", online)
	}
}

// attach logs a device in to the network and reads up to the end of the welcome.
func (s *scene) attach(name string, caps ...string) *rig.Client {
	s.tb.Helper()
	device := rig.Dial(s.tb, s.bouncer.Addr, name)
	device.Register(rig.Login{Nick: "alice", Account: "alice/test@" + name, Password: password, Caps: caps})
	return device
}

// say has a client speak and waits until the listener has heard it.
func say(speaker, listener *rig.Client, target, text string) {
	speaker.Send("PRIVMSG %s :%s", target, text)
	listener.Expect(rig.Is("PRIVMSG", target, text))
}

// simulate runs a server with a channel of silent members.
func simulate(t *testing.T, members int) (server *simulator.Server, addr string) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server = simulator.New(simulator.Options{Members: members})
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	var running sync.WaitGroup
	running.Go(func() { server.Serve(ctx, listener) })
	t.Cleanup(func() { stop(); running.Wait() })
	return server, listener.Addr().String()
}

// simulatedScene is a scene that is serving, and whose network is the simulator.
func simulatedScene(t *testing.T, members int, join string) (*scene, *simulator.Server) {
	t.Helper()
	server, addr := simulate(t, members)
	s := &scene{tb: t, sluice: rig.NewSluice(t)}
	addUser(s.sluice, "alice")
	s.serveAt("irc://"+addr, "", "--join", join)
	return s, server
}
