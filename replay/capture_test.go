package replay_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/testkit/script"
	"example.com/sluice/replay"
)

func TestCaptureMasksSecretsAndKeepsAllElse(t *testing.T) {
	// A line is followed by what it becomes, if it changes.
	const conversation = `
		-> PASS :hunter 2 => PASS :***
		-> AUTHENTICATE PLAIN
		<- AUTHENTICATE +
		-> AUTHENTICATE AG1lAHB3 => AUTHENTICATE ***
		<- :s AUTHENTICATE cj1zYWx0 => :s AUTHENTICATE ***
		<- :s MODE #early +lk 5 key => :s MODE #early +lk *** ***
		<- :s 001 me :Welcome
		<- :s 005 me CHANMODES=b,k,lf,t :are supported
		-> @label=1 oper root sesame => @label=1 oper root ***
		-> JOIN #a,#b,#c one,two => JOIN #a,#b,#c ***,***
		<- :me!u@h JOIN #a acct :Real name
		-> MODE #a +ofk bo 5:1 key => MODE #a +ofk bo 5:1 ***
		-> MODE #a +l 5 +k key => MODE #a +l 5 +k ***
		<- @time=x :op!u@h MODE #a -k+o key :kim => @time=x :op!u@h MODE #a -k+o *** :kim
		<- :op!u@h MODE #a +o  kim
		<- :s 324 me #a +tk key => :s 324 me #a +tk ***
		<- :s 322 me #a 3 :[+tk key] Topic => :s 322 me #a 3 :[+tk ***] Topic
		-> PRIVMSG NickServ :IDENTIFY me swordfish => PRIVMSG NickServ :IDENTIFY ***
		<- @batch=h :me!u@h PRIVMSG nickserv :identify swordfish => @batch=h :me!u@h PRIVMSG nickserv :identify ***
		<- :NickServ!s@s NOTICE me :swordfish is not it, me => :NickServ!s@s NOTICE me :*** is not it, me
		-> NS REGISTER swordfish a@b => NS :REGISTER ***
		-> PRIVMSG Q@CServe.quakenet.org :AUTH me pw => PRIVMSG Q@CServe.quakenet.org :AUTH ***
		-> PRIVMSG #a,NickServ pw => PRIVMSG #a,NickServ ***
		-> PRIVMSG NickSrev :identify pw => PRIVMSG NickSrev :identify ***
		-> PRIVMSG W :auth me hunter => PRIVMSG W :auth ***
		-> PRIVMSG NickServ :hunter-gatherer => PRIVMSG NickServ :***
		<- :NickServ!s@s NOTICE me :Unknown: hunter-gatherer => :NickServ!s@s NOTICE me :Unknown: ***
		<- :HistServ!s@s PRIVMSG #a :op set channel modes: +lk 5 older => :HistServ!s@s PRIVMSG #a :op set channel modes: +lk ***
		<- :s 696 me #a k bad :Invalid key: bad => :s 696 me #a k *** :***
		-> JOIN #d sesame2 => JOIN #d ***
		<- :ChanServ!s@s NOTICE me :The key is sesame2 => :ChanServ!s@s NOTICE me :The key is ***
		-> PRIVMSG NickServ :HELP REGISTER
		-> PRIVMSG #a :PASS and IDENTIFY are commands
		<- :bo!u@h PRIVMSG me :login to the site with swordfish
		<- @k=\s;;z  :bo!u@h  PRIVMSG #caf` + "\xe9 :ol\xe9\x00 " + `
		<- @only-tags
	`
	var file strings.Builder
	var want []string
	capture := replay.NewCapture(&file)
	for step := range script.Steps(conversation) {
		line, masked, changes := strings.Cut(step.Rest, " => ")
		if !changes {
			masked = line
		}
		capture.Record(time.Date(2026, 1, 2, 4, 4, 5, 6000, time.FixedZone("", 3600)), step.Verb == "->", line)
		want = append(want, "2026-01-02T03:04:05.000006Z "+step.Verb+" "+masked+"\n")
	}
	if err := capture.Close(); err != nil {
		t.Fatal(err)
	}
	for i, got := range slices.Collect(strings.Lines(file.String())) {
		if got != want[i] {
			t.Errorf("got %q\nwant %q", got, want[i])
		}
	}
	if lines := strings.Count(file.String(), "\n"); lines != len(want) {
		t.Errorf("got %d lines, want %d", lines, len(want))
	}
}

type stuckWriter chan struct{}

func (w stuckWriter) Write(p []byte) (int, error) { <-w; return len(p), nil }

func TestCaptureNeverWaitsForItsDestination(t *testing.T) {
	stuck := make(stuckWriter)
	capture, line := replay.NewCapture(stuck), ":bo!u@h PRIVMSG #go :"+strings.Repeat("x", 16000)
	for range 2200 {
		capture.Record(replay.Epoch, false, line)
	}
	close(stuck)
	if err := capture.Close(); !errors.Is(err, replay.ErrCaptureBehind) {
		t.Errorf("got %v", err)
	}
}

// chattyServer answers like a server with labels and metadata, a little late,
// and has people speak once we have joined.
func chattyServer(conn net.Conn) {
	const caps = "batch labeled-response echo-message draft/metadata-2"
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		m, _ := ircmsg.ParseLine(lines.Text())
		var replies []string
		switch m.Command + " " + m.Params[0] {
		case "CAP LS":
			replies = []string{"CAP * LS :" + caps}
		case "CAP REQ":
			replies = []string{"CAP * ACK :" + m.Params[1]}
		case "CAP END":
			replies = []string{":s 001 me :Hi", ":s 376 me :End"}
		case "JOIN #go":
			replies = []string{":me!u@h JOIN #go", ":s 353 me = #go :me a b c d", ":s 366 me #go :End"}
		case "WHO #go":
			replies = []string{":s 352 me #go u h s a H@ :0 A", ":s 315 me #go :End"}
		case "PRIVMSG #go":
			replies = []string{":me!u@h PRIVMSG #go :hi", ":b!u@h PRIVMSG #go :hi", ":a!u@h PRIVMSG #go :hi", ":d!u@h PRIVMSG #go :hi"}
		case "METADATA a", "METADATA b", "METADATA c", "METADATA d":
			replies = []string{":s 761 me " + m.Params[0] + " display-name * :Name"}
		case "QUIT ":
			_ = conn.Close()
		}
		time.Sleep(7 * time.Millisecond)
		text := strings.Join(append(replies, ""), "\r\n")
		if _, label := m.GetTag("label"); label != "" {
			text = fmt.Sprintf("@label=%s BATCH +r labeled-response\r\n%sBATCH -r\r\n", label, strings.Join(append([]string{""}, strings.SplitAfter(text, "\n")[:len(replies)]...), "@batch=r "))
		}
		_, _ = conn.Write([]byte(text)) // a failure ends the scan
	}
}

func TestReplayOfACaptureDoesWhatTheLiveEngineDid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := engine.Config{Nick: "me", Channels: []engine.Channel{{Name: "#go"}}}
		client, err := engine.NewClient(engine.Endpoint{URL: "irc://irc.test", Dial: func(context.Context, string, string) (net.Conn, error) {
			ours, theirs := net.Pipe()
			go chattyServer(theirs)
			return ours, nil
		}}, cfg)
		if err != nil {
			t.Fatal(err)
		}
		var file strings.Builder
		var live []string
		start, capture := time.Now(), replay.NewCapture(&file)
		client.Tap(capture.Record)
		client.Handle(func(c *engine.Core, e engine.Event) {
			live = append(live, replay.Event{Time: c.Now(), Event: e}.Since(start))
		})
		ctx, stop := context.WithCancel(t.Context())
		go func() { _ = client.Run(ctx) }()
		time.Sleep(time.Second)
		if err := client.Say("#go", "hi"); err != nil {
			t.Fatal(err)
		}
		time.Sleep(5 * time.Second)
		client.Do(func(c *engine.Core) { c.Profiles().Visible(1, []string{"c"}) })
		time.Sleep(5 * time.Second)
		client.Tap(nil)
		client.Handle(nil)
		stop()
		time.Sleep(time.Minute)
		if err := capture.Close(); err != nil {
			t.Fatal(err)
		}

		p := play(t, file.String(), replay.Options{Config: cfg})
		var replayed []string
		for _, e := range p.Events {
			replayed = append(replayed, e.Since(start))
		}
		if !slices.Equal(replayed, live) || !slices.ContainsFunc(live, func(e string) bool { return strings.Contains(e, "LookedUp c") }) {
			t.Errorf("replayed:\n%s\nlive:\n%s", strings.Join(replayed, "\n"), strings.Join(live, "\n"))
		}
		for _, sent := range p.Sent {
			if record := sent.Time.UTC().Format("2006-01-02T15:04:05.000000Z") + " -> " + sent.Line + "\n"; !strings.Contains(file.String(), record) {
				t.Errorf("the live engine did not send %q", record)
			}
		}
	})
}
