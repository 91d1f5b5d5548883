package engine_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"example.com/sluice/engine"
)

func TestSayAfterRunFails(t *testing.T) {
	var client *engine.Client
	withClient(t, map[string]string{}, func(_ context.Context, c *engine.Client) { client = c })
	if err := client.Say("#go", "late"); !errors.Is(err, engine.ErrStopped) {
		t.Errorf("got %v", err)
	}
}

func TestQueriesAboutAnUnjoinedChannelAskNothing(t *testing.T) {
	withClient(t, map[string]string{}, func(_ context.Context, c *engine.Client) {
		c.Do(func(core *engine.Core) {
			if channel := core.State().Channel("#elsewhere"); core.Who(channel) != 0 || core.Modes(channel) != 0 {
				t.Error("made a request")
			}
		})
	})
}

func TestPanicOnTheTimerEndsRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := func(ctx context.Context, _, _ string) (net.Conn, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		client, err := engine.NewClient(engine.Endpoint{URL: "irc://irc.test", Dial: hang}, engine.Config{Nick: "me"})
		if err != nil {
			t.Fatal(err)
		}
		client.Handle(func(*engine.Core, engine.Event) { panic("in the handler") })
		client.Disconnect()
		if err := client.Say("#go", "this expires"); err != nil {
			t.Fatal(err)
		}
		if err := client.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "in the handler") {
			t.Errorf("Run returned %v", err)
		}
	})
}
