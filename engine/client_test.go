package engine_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/sluice/engine"
)

// withClient runs a Client against a server that welcomes it and gives each listed line its answer.
func withClient(t *testing.T, answers map[string]string, test func(context.Context, *engine.Client)) {
	t.Helper()
	answers["CAP LS 302"] = "CAP * LS draft/metadata\nCAP * ACK draft/metadata\n001 me Hi\n376 me End\n762 me end\n"
	dial := func(context.Context, string, string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		go func() {
			for lines := bufio.NewScanner(theirs); lines.Scan(); {
				answer := answers[lines.Text()]
				if token, ok := strings.CutPrefix(lines.Text(), "PING "); ok {
					answer = "PONG " + token + "\n"
				}
				_, _ = io.WriteString(theirs, answer) // a failure ends the scan
			}
		}()
		return ours, nil
	}
	synctest.Test(t, func(t *testing.T) {
		client, err := engine.NewClient(engine.Endpoint{URL: "irc://irc.test", Dial: dial}, engine.Config{Nick: "me"})
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- client.Run(ctx) }()
		synctest.Wait()
		test(ctx, client)
		stop()
		if !errors.Is(<-stopped, context.Canceled) {
			t.Error("Run did not return the context's error")
		}
		if _, err := client.Request(t.Context(), "TIME"); !errors.Is(err, engine.ErrStopped) {
			t.Errorf("a request after Run gave %v", err)
		}
	})
}

func TestRequestReturnsItsOwnReplies(t *testing.T) {
	withClient(t, map[string]string{
		"TIME":             ":bo!u@h PRIVMSG me :unrelated\n391 me irc.test :noon\n",
		"PRIVMSG gone :hi": "401 me gone :No such nick\n",
	}, func(ctx context.Context, client *engine.Client) {
		if replies, err := client.Request(ctx, "time"); err != nil || len(replies) != 1 || replies[0].Text() != "noon" {
			t.Errorf("got %v, %v", replies, err)
		}
		if _, err := client.Request(ctx, "PRIVMSG", "gone", "hi"); !errors.As(err, new(*engine.ReplyError)) {
			t.Errorf("a refusal gave %v", err)
		}
		start := time.Now()
		if _, err := client.Request(ctx, "PRIVMSG", "bo", "hi"); err != nil || time.Since(start) > 0 {
			t.Errorf("a silent success gave %v after %v", err, time.Since(start))
		}
	})
}

func TestRequestTimesOutCleanly(t *testing.T) {
	withClient(t, map[string]string{"WHOIS cy": "318 me cy :End\n"}, func(ctx context.Context, client *engine.Client) {
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if _, err := client.Request(brief, "WHOIS", "bo"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		if _, err := client.Request(ctx, "WHO", "#go"); !errors.Is(err, engine.ErrTimeout) {
			t.Errorf("got %v", err)
		}
		if replies, err := client.Request(ctx, "WHOIS", "cy"); err != nil || len(replies) != 1 {
			t.Errorf("the next request got %v, %v", replies, err)
		}
	})
}

func TestLookupWaitsForTheDrip(t *testing.T) {
	withClient(t, map[string]string{"METADATA bo LIST": "761 me bo display-name * :Bo B\n762 me end\n"}, func(ctx context.Context, client *engine.Client) {
		if profile, err := client.Lookup(ctx, "bo"); err != nil || profile.Get("display-name") != "Bo B" {
			t.Errorf("got %v, %v", profile, err)
		}
	})
}

func TestSlowSubscriberIsCutOffAndDelaysNobody(t *testing.T) {
	withClient(t, map[string]string{"FLOOD": strings.Repeat("NOTICE me x\n", engine.MaxBacklog+10)}, func(ctx context.Context, client *engine.Client) {
		slow := client.Subscribe(ctx)
		if _, err := client.Request(ctx, "FLOOD"); err != nil {
			t.Fatal(err)
		}
		taken := 0
		var ending error
		for _, err := range slow {
			ending = err
			if err == nil {
				taken++
			}
		}
		if taken != engine.MaxBacklog || !errors.Is(ending, engine.ErrSlowSubscriber) {
			t.Errorf("took %d events, and then %v", taken, ending)
		}
	})
}
