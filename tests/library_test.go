package tests

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/tests/rig"
)

func TestGreeterInAnotherModule(t *testing.T) {
	t.Parallel()
	greeter := rig.BuildProgram(t, "examples/greeter/main.go")

	for _, software := range allServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			server := software.Start(t)
			bob, carol := server.Connect(t, "bob"), server.Connect(t, "carol")
			bob.Join(channel)
			name := "carol"
			if software.HasMetadata() {
				name = "Carol of Old"
				setProfile(carol, "display-name", name)
			}
			greeter.Start(t, "irc://"+server.Addr, channel)
			bob.Expect(rig.Is("JOIN", channel).From("greeter"))

			carol.Join(channel)
			if got, want := bob.Expect(rig.Is("PRIVMSG", channel).From("greeter")).Trailing(), "Welcome, "+name+"!"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

// runClient connects the library to a server until the test ends.
func runClient(t *testing.T, url string) *engine.Client {
	t.Helper()
	client, err := engine.NewClient(engine.Endpoint{URL: url}, engine.Config{Nick: "alice"})
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() { _ = client.Run(t.Context()) }) // It returns the context's error.
	t.Cleanup(running.Wait)
	return client
}

// A question is a command and the numerics that answer it.
type question struct {
	command  string
	params   []string
	want     []string // in order
	optional []string
	refused  bool
}

func (q question) ask(ctx context.Context, t *testing.T, client *engine.Client) {
	t.Helper()
	replies, err := client.Request(ctx, q.command, q.params...)
	if _, refused := errors.AsType[*engine.ReplyError](err); refused != q.refused || !refused && err != nil {
		t.Errorf("%s %q: got the error %v, want a refusal: %t", q.command, q.params, err, q.refused)
	}
	var got []string
	for _, reply := range replies {
		if !slices.Contains(q.optional, reply.Command) {
			got = append(got, reply.Command)
		}
	}
	if !slices.Equal(got, q.want) {
		t.Errorf("%s %q: got %q, want %q", q.command, q.params, got, q.want)
	}
}

func TestRequestsGetTheirOwnReplies(t *testing.T) {
	t.Parallel()
	questions := []question{
		{command: "WHOIS", params: []string{"bob"}, want: []string{"311", "318"}, optional: []string{"312", "317", "319"}},
		{command: "TIME", want: []string{"391"}},
		{command: "WHOIS", params: []string{"nobody"}, want: []string{"401", "318"}, refused: true},
		{command: "NAMES", params: []string{channel}, want: []string{"353", "366"}},
		{command: "FROBNICATE", want: []string{"421"}, refused: true},
		{command: "LIST", params: []string{channel}, want: []string{"322", "323"}, optional: []string{"321"}},
	}
	for _, software := range plainServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			server := software.Start(t)
			server.Connect(t, "bob").Join(channel)
			link := rig.NewProxy(t, server.Addr)
			client := runClient(t, link.URL())

			// They are asked at once, and before the connection is ready.
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			var asking sync.WaitGroup
			for _, q := range questions {
				asking.Go(func() { q.ask(ctx, t, client) })
			}
			asking.Wait()

			_, labeled := link.Up.Await(rig.Is("TIME")).Tags["label"]
			if want := software.Name == rig.InspIRCd.Name; labeled != want {
				t.Errorf("labeled: %t, want %t", labeled, want)
			}
		})
	}
}
