package simulator_test

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/simulator"
	"example.com/sluice/metadata"
)

// join returns a client that has been in the channel for a second, and a
// function that takes the messages it has received since the last call.
func join(t *testing.T, s *simulator.Server) (*engine.Client, func() []engine.Message) {
	t.Helper()
	var group sync.WaitGroup
	t.Cleanup(group.Wait)
	dial := func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		group.Go(func() { s.ServeConn(t.Context(), far) })
		return near, nil
	}
	client, err := engine.NewClient(engine.Endpoint{URL: "irc://simulated.invalid", Dial: dial},
		engine.Config{Nick: "me", Caps: []string{"draft/message-redaction"}, Channels: []engine.Channel{{Name: simulator.Channel}}})
	if err != nil {
		t.Fatal(err)
	}
	var messages []engine.Message
	events := client.Subscribe(t.Context())
	var mu sync.Mutex
	group.Go(func() {
		for event, err := range events {
			if err != nil {
				t.Error(err)
			}
			if m, ok := event.(engine.Message); ok {
				mu.Lock()
				messages = append(messages, m)
				mu.Unlock()
			}
		}
	})
	group.Go(func() { _ = client.Run(t.Context()) })
	time.Sleep(time.Second)
	return client, func() (taken []engine.Message) {
		synctest.Wait()
		mu.Lock()
		defer mu.Unlock()
		taken, messages = messages, nil
		return taken
	}
}

func only(command string, messages []engine.Message) []engine.Message {
	return slices.DeleteFunc(messages, func(m engine.Message) bool { return m.Command != command })
}

func TestProfilesLoadByLookup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := simulator.New(simulator.Options{Members: 10_000})
		client, take := join(t, s)
		rows, err := client.Request(t.Context(), "WHO", simulator.Channel, "%n")
		rows = only("354", rows)
		if err != nil || len(rows) != 10_001 {
			t.Fatalf("WHO gave %d rows, %v", len(rows), err)
		}
		nick := rows[0].Params[1]
		profile, err := client.Lookup(t.Context(), nick)
		if err != nil || profile.Get(metadata.DisplayName) == "" {
			t.Fatalf("profile = %v, %v", profile, err)
		}
		if got := s.Lookups(); !slices.Equal(got, []string{nick}) {
			t.Errorf("lookups = %v", got)
		}
		if _, err := simulator.Avatar(profile.Get(metadata.Avatar)); err != nil {
			t.Error(err)
		}
		if _, err := simulator.Avatar("https://example.org/a.png"); err == nil {
			t.Error("drew a foreign avatar")
		}
		if profile, err := client.Lookup(t.Context(), rows[9].Params[1]); err != nil || len(profile) > 0 {
			t.Errorf("the tenth profile = %v, %v", profile, err)
		}
		time.Sleep(time.Hour)
		if said := only("PRIVMSG", take()); len(said) > 0 {
			t.Errorf("chatter is off, but got %v", said)
		}
	})
}

func TestCommands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := join(t, simulator.New(simulator.Options{Members: 5}))
		for _, step := range [][2]string{
			{"PRIVMSG #demo hi", "PRIVMSG"}, {"PRIVMSG nobody hi", "401"}, {"REDACT #demo 1", "REDACT"},
			{"WHOIS me", "311"}, {"TOPIC #demo", "332"}, {"MODE #demo", "324"}, {"AWAY out", "306"},
			{"METADATA * SET status here", "761"}, {"METADATA * GET status", "761"},
			{"METADATA #demo SET status here", "FAIL"}, {"JOIN #other", "353"}, {"PART #other", "PART"},
			{"NICK you", "NICK"}, {"KNOCK #demo", "421"},
		} {
			words := strings.Fields(step[0])
			if replies, err := client.Request(t.Context(), words[0], words[1:]...); len(only(step[1], replies)) != 1 {
				t.Errorf("%s: no %s (%v)", step[0], step[1], err)
			}
		}
	})
}

func TestChatter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, take := join(t, simulator.New(simulator.Options{Members: 500, Chatter: 2 * time.Second}))
		if n := len(only("PRIVMSG", take())); n != 12 {
			t.Errorf("%d opening lines, want 12", n)
		}
		if err := client.Say(simulator.Channel, "hello"); err != nil {
			t.Fatal(err)
		}
		time.Sleep(10 * time.Minute)
		messages := take()
		for _, want := range []string{":me: ", "+typing", "+draft/react", "+draft/reply", " PART ", " JOIN ", "ACTION"} {
			if !slices.ContainsFunc(messages, func(m engine.Message) bool {
				line, _ := m.Line()
				return strings.Contains(line, want)
			}) {
				t.Errorf("no line holds %q", want)
			}
		}
		if n := len(only("PRIVMSG", messages)); n < 270 || n > 330 {
			t.Errorf("%d lines in ten minutes, want about 300", n)
		}
	})
}
