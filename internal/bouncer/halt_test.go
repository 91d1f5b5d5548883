package bouncer

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// withNeighbour adds the user eve, whose upstream is U and whose device is E. The scene's upstream stays al's.
func (s *scene) withNeighbour() *scene {
	s.t.Helper()
	als := s.peer("")
	s.ok(s.bouncer.Accounts.AddUser("eve", "hers", false))
	_, err := s.bouncer.Networks.Add(storage.Network{User: "eve", Name: "net", URL: "irc://irc.test", Nick: "me", NoAutoAway: true}, nil)
	s.ok(err)
	s.run("wait 0s").inChannel(stateCaps, "bo").run("E> PASS eve/net:hers\nE> NICK x\nE> USER x 0 * :x\nE<< 366 ...")
	s.peers["U"], s.peers[""] = s.peers[""], als
	return s
}

const neighbourIsServed = "U> :bo!u@h PRIVMSG #go :still here\nE<< :bo!u@h PRIVMSG #go :still here"

func (s *scene) hasLogged(text string) {
	s.t.Helper()
	if !strings.Contains(s.logs.String(), text) {
		s.t.Fatalf("the log lacks %q:\n%s", text, &s.logs)
	}
}

func TestInvalidStoredSettingHaltsOnlyItsNetwork(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").withNeighbour()
		s.ok(s.bouncer.store.UpdateNetwork(1, func(n *storage.Network) error {
			n.Realname, n.Keep = strings.Repeat("x", 500), "never"
			return nil
		}))
		s.run("restart\nwait 0s").register(stateCaps, "") // eve's
		s.logIn("A", "").run("A<< :BouncerServ!... NOTICE al :[...] net is stopped because of a setting...")
		s.hasLogged("cannot connect with the stored settings")
		statuses, err := s.bouncer.Networks.Statuses("")
		s.ok(err)
		if statuses[0].State != "disconnected" || statuses[1].State != "connected" || s.bouncer.Networks.Reconnect("al", "net") == nil {
			t.Fatalf("got %+v", statuses)
		}
		_, _, err = s.bouncer.Histories.Compact()
		s.ok(err)
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Realname, n.Keep = "Al", "" }, nil))
		s.run("wait 0s").register(stateCaps, "").run("A<< ...Connected to net\nwait 10s\n->> JOIN #go")
	})
}

func TestNickThatWouldInvalidateTheSettingsIsNotSaved(t *testing.T) {
	play(t, func(s *scene) {
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Realname = strings.Repeat("x", 390) }, nil))
		s.run("wait 10s").register(stateCaps, "").serve().attach("A", "").run(`
			A> NICK a_rather_long_nick
			->> NICK a_rather_long_nick
			<- :me!u@h NICK a_rather_long_nick
		`).serve().run("A<< ...Your change is not saved...\nrestart\nwait 0s\n->> NICK me")
	})
}

// A faultyReceiver panics at each record.
type faultyReceiver struct{}

func (faultyReceiver) Receive(network.Locked, network.Publication) { panic("a bug") }
func (faultyReceiver) Notify(network.Locked, network.Event)        {}
func (faultyReceiver) Status() network.ReceiverStatus              { return network.ReceiverStatus{} }

func TestPanicStopsOnlyItsNetwork(t *testing.T) {
	for name, cause := range map[string]func(*scene, *network.Network){
		"reader": func(s *scene, nw *network.Network) {
			nw.Do(func(n network.Locked) { n.Receivers.Attach(faultyReceiver{}) })
			s.run("<- :bo!u@h PRIVMSG #go :hi")
		},
		"timer": func(_ *scene, nw *network.Network) {
			nw.Do(func(n network.Locked) { n.After(time.Second, func(network.Locked) { panic("a bug") }) })
		},
		"job": func(s *scene, nw *network.Network) {
			// The job that saves a nick tells of its refusal.
			s.ok(s.bouncer.store.UpdateNetwork(nw.ID, func(n *storage.Network) error {
				n.Realname = strings.Repeat("x", 390)
				return nil
			}))
			nw.Do(func(n network.Locked) { n.Receivers.Attach(faultAtNotice{}) })
			s.run("A> NICK a_rather_long_nick\n<- :me!u@h NICK a_rather_long_nick").serve()
		},
		"dialer": func(s *scene, _ *network.Network) {
			dial := s.bouncer.env.Dial
			var once sync.Once
			s.bouncer.env.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
				once.Do(func() { panic("a bug") })
				return dial(ctx, network, address)
			}
			s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Realname = "Al" }, nil))
		},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(s *scene) {
				s.inChannel(stateCaps, "bo").attach("A", "").withNeighbour()
				cause(s, s.bouncer.Networks.Running("al")[0])
				s.run("wait 20s\nA<< ERROR :An internal error stopped this network...\nA.cut\n" + neighbourIsServed)
				s.hasLogged("panic: a bug")
				s.logIn("A", "").run("A<< ...net is stopped: an internal error...")
				s.ok(s.bouncer.Networks.Reconnect("al", "net"))
				s.run("wait 0s").register(stateCaps, "").run("A<< ...Connected to net")
			})
		})
	}
}

// A faultAtNotice panics at what the bot says.
type faultAtNotice struct{ faultyReceiver }

func (faultAtNotice) Receive(_ network.Locked, p network.Publication) {
	if p.Record.Nick() == network.BotNick {
		panic("a bug")
	}
}

func TestPanicStopsOnlyItsDevice(t *testing.T) {
	play(t, func(s *scene) {
		s.bouncer.Bot = func(context.Context, accounts.Caller, []string, io.Writer) error { panic("a bug") }
		s.inChannel(stateCaps, "bo").attach("A", "").attach("B", "").run(`
			A> PRIVMSG BouncerServ :help
			A<< ERROR :An internal error ended this connection...
			<- :bo!u@h PRIVMSG #go :hi
			B<< :bo!u@h PRIVMSG #go :hi
		`)
		s.hasLogged("dropped a device after an internal error")
	})
}

func TestNobodyWaitsForAnotherUsersShutdown(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").withNeighbour()
		removed := make(chan error, 1)
		go func() { removed <- s.bouncer.Networks.Remove("al", "net") }()
		s.run("wait 0s\n->> QUIT...") // which the server does not answer
		_, err := s.bouncer.Networks.Statuses("")
		s.ok(err)
		s.ok(s.bouncer.Networks.Update("eve", "net", func(n *storage.Network) { n.Keep = "1y" }, nil))
		if len(removed) > 0 {
			t.Fatal("the removal ended first")
		}
		s.ok(<-removed)
	})
}
