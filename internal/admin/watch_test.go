package admin

import (
	"context"
	"log/slog"
	"slices"
	"testing"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

// A watchScene is a serving bouncer whose networks never connect.
type watchScene struct {
	t   *testing.T
	dir string
	b   *bouncer.Bouncer
}

func newWatchScene(t *testing.T) *watchScene {
	t.Helper()
	s := &watchScene{t: t, dir: t.TempDir()}
	s.start()
	t.Cleanup(func() { s.ok(s.b.Close()) })
	s.ok(s.b.Accounts.AddOutsideUser("al", false))
	return s
}

func (s *watchScene) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *watchScene) start() {
	var err error
	s.b, err = bouncer.Open(s.dir, "", slog.New(slog.DiscardHandler))
	s.ok(err)
	s.ok(s.b.Start())
}

func (s *watchScene) add(network string) {
	_, err := s.b.Networks.Add(storage.Network{User: "al", Name: network, URL: "irc://127.0.0.1:1", Disabled: true}, nil)
	s.ok(err)
}

// hear stores a message in a buffer that has the network's name.
func (s *watchScene) hear(network string) {
	histories, err := s.b.Histories.Of("al", network)
	s.ok(err)
	histories[0].Append(&storage.Record{Time: 1000, Kind: storage.Chat, Line: ":bo PRIVMSG #" + network + " :hi"}, "#"+network)
}

// expect starts a watcher anew, and checks the buffers of what it is given.
func (s *watchScene) expect(c Watch, buffers ...string) {
	s.t.Helper()
	ctx, cancel := context.WithCancel(s.t.Context())
	cancel() // so that it does not wait for more
	c.User = "al"
	env := Env{Bouncer: s.b, Caller: accounts.Local}
	watched, err := c.Run(ctx, env)
	s.ok(err)
	var got []string
	for _, e := range watched.Events {
		got = append(got, e.Buffer)
	}
	if slices.Sort(got); !slices.Equal(got, buffers) {
		s.t.Errorf("%q got messages in %q, want %q", c.As, got, buffers)
	}
	_, err = Acknowledge{Scope: c.Scope, As: c.As, Through: watched.Through}.Run(ctx, env)
	s.ok(err)
}

func TestWatcherMissesNothingOfANetworkAddedWhileItWasStopped(t *testing.T) {
	s, script := newWatchScene(t), Watch{As: "script"}
	s.expect(script) // with no network, so that no position shows that it has run
	s.add("new")
	s.hear("new")
	s.ok(s.b.Close())
	s.start()
	s.expect(Watch{As: "other"})
	s.expect(script, "#new")
	s.expect(script)
}

func TestWatcherGetsWhatCameAfterItsFirstStartAndNothingOlder(t *testing.T) {
	s := newWatchScene(t)
	s.add("empty")
	s.add("old")
	s.hear("old")
	s.expect(Watch{Scope: Scope{Network: "empty"}, As: "script"})
	s.hear("empty")
	s.expect(Watch{As: "script"}, "#empty")
}
