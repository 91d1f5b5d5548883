package engine_test

import (
	"fmt"
	"iter"
	"net"
	"strings"
	"testing"

	"example.com/sluice/engine"
	"example.com/sluice/internal/simulator"
	"example.com/sluice/replay"
)

// connected returns a client that is in a simulated server's channel, over a real socket.
func connected(b *testing.B, members int) (*simulator.Server, *engine.Client) {
	b.Helper()
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	server := simulator.New(simulator.Options{Members: members})
	go server.Serve(b.Context(), listener)
	cfg := engine.Config{Nick: "me", Channels: []engine.Channel{{Name: simulator.Channel}}}
	if err := cfg.Throttle.UnmarshalText([]byte("none")); err != nil {
		b.Fatal(err)
	}
	client, err := engine.NewClient(engine.Endpoint{URL: "irc://" + listener.Addr().String()}, cfg)
	if err != nil {
		b.Fatal(err)
	}
	events := client.Subscribe(b.Context())
	go func() { _ = client.Run(b.Context()) }()
	for event, err := range events {
		if err != nil {
			b.Fatal(err)
		}
		if _, ok := event.(engine.Synced); ok {
			break
		}
	}
	b.ReportAllocs()
	return server, client
}

// BenchmarkClient times the library's calls in a channel of the usual size, and of ten times that.
func BenchmarkClient(b *testing.B) {
	for name, members := range map[string]int{"1000": 1000, "10000": 10_000} {
		b.Run("1000 events/"+name, func(b *testing.B) {
			server, client := connected(b, members)
			next, stop := iter.Pull2(client.Subscribe(b.Context()))
			defer stop()
			lines := strings.Repeat(":bo!u@h PRIVMSG #demo :has anyone tried the new release?\r\n", 999) + ":bo!u@h PRIVMSG #demo :last"
			for b.Loop() {
				server.Send(lines)
				for last := false; !last; {
					event, err, _ := next()
					if err != nil {
						b.Fatal(err)
					}
					m, ok := event.(engine.Message)
					last = ok && m.Text() == "last"
				}
			}
		})
		for _, command := range [][]string{{"PRIVMSG", simulator.Channel, "hello"}, {"WHO", simulator.Channel}} {
			b.Run(command[0]+"/"+name, func(b *testing.B) {
				_, client := connected(b, members)
				for b.Loop() {
					if replies, err := client.Request(b.Context(), command[0], command[1:]...); err != nil || len(replies) == 0 {
						b.Fatalf("got %d replies, %v", len(replies), err)
					}
				}
			})
		}
	}
}

// BenchmarkSnapshot is one user's part of an upgrade: 10 channels of 100.
func BenchmarkSnapshot(b *testing.B) {
	s := replay.NewScript(b, engine.Config{Nick: "me"}).Run(open.registration())
	for c := range 10 {
		s.Receive(fmt.Sprint(":me!u@h JOIN #room", c))
		for i := range 100 {
			s.Receive(fmt.Sprintf(":person%dof%d!~user@host-%[1]d.example JOIN #room%[2]d * :Real Name", i, c))
		}
	}
	snapshot, err := s.Core().Snapshot()
	b.Run("take", func(b *testing.B) {
		for b.ReportAllocs(); b.Loop() && err == nil; {
			_, err = s.Core().Snapshot()
		}
	})
	b.Run("resume", func(b *testing.B) {
		for b.ReportAllocs(); b.Loop() && err == nil; {
			core, _ := engine.NewCore(engine.Config{Nick: "me"})
			err = core.Resume(s.Now(), snapshot)
		}
	})
	if err != nil {
		b.Fatal(err)
	}
}
