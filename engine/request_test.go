package engine_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircmsg"
	"pgregory.net/rapid"

	"example.com/sluice/engine"
	"example.com/sluice/internal/testkit/seeded"
)

func TestLabelledRepliesFindTheirRequests(t *testing.T) {
	connect(t, labelled, engine.Config{}).Run(`
		send WHOIS bo
		send PRIVMSG bo :hi
		send FROB
		-> @label=1 WHOIS bo
		-> @label=2 PRIVMSG bo :hi
		-> @label=3 FROB
		<- @label=2 :me!u@h PRIVMSG bo :hi
		event Message for=2 (own) [bo] me PRIVMSG bo hi
		event Done 2
		<- @label=3 :irc.test ACK
		event Done 3
		<- @label=1 BATCH +w labeled-response
		<- @batch=w :irc.test 999 me :odd
		never Done...
		<- BATCH -w
		event Message for=1 irc.test 999 me odd
		event Done 1
		silence
	`)
}

func TestRepliesFindTheirRequestsWithoutLabels(t *testing.T) {
	connect(t, open, engine.Config{}).Run(`
		send PRIVMSG gone :hi
		send WHOIS bo
		send FROB x
		send WHOIS cy
		-> PRIVMSG gone :hi
		-> PING sluice-1
		-> WHOIS bo
		-> FROB x
		-> PING sluice-2
		-> WHOIS cy
		<- :irc.test 401 me gone :No such nick
		<- :irc.test PONG irc.test sluice-1
		never Message ...PRIVMSG gone hi
		event Message for=1 irc.test 401...
		event Done 1 error: the server answered 401: No such nick
		<- :irc.test 311 me bo u h * :Bo
		<- :irc.test 344 me bo NL :is in a country
		event Message for=2 irc.test 344...
		<- :irc.test 318 me bo :End
		event Done 2
		<- :cy!u@h PRIVMSG me :meanwhile
		event Message [cy] cy PRIVMSG me meanwhile
		<- :irc.test 999 me :frobbed
		event Message for=3 irc.test 999 me frobbed
		<- :irc.test PONG irc.test sluice-2
		event Done 3
		<- :irc.test 401 me cy :No such nick
		never Done...
		<- :irc.test 318 me cy :End
		event Done 4 error: ...401...
	`)
}

func TestSilentSuccessIsConfirmedByAPing(t *testing.T) {
	connect(t, bare, engine.Config{}).Run(`
		send PRIVMSG bo :hi
		-> PRIVMSG bo :hi
		-> PING sluice-1
		never Done...
		never Message...
		<- :irc.test PONG irc.test sluice-1
		event Message for=1 (own) [bo] me PRIVMSG bo hi
		event Done 1
	`)
}

func TestLostReplyTimesOutAndBlocksNothing(t *testing.T) {
	connect(t, bare, engine.Config{}).Run(`
		send WHO #c
		send WHOIS bo
		<- :irc.test 318 me bo :End
		event Done 2
		wait 29s
		never Done...
		wait 1s
		event Done 1 error: the server did not answer in time
	`)
}

func TestUnsentLinesSurviveAReconnectAndFollowTheJoins(t *testing.T) {
	s := connect(t, pipelined, wanting(engine.Channel{Name: "#go"})).Run("<- @label=1 :me!u@h JOIN #go\n" +
		strings.Repeat("send PRIVMSG #go :sent\n", 4) + `
		send PRIVMSG #go :kept
		silence ...kept
		cut
		event Done 4 error: the connection ended before the server confirmed it
		never Done 5...
		wait 1m
	`)
	s.Run(pipelined.registration() + `
		-> @label=... JOIN #go
		-> @label=... PRIVMSG #go :kept
	`)
}

func TestLineThatWaitedTooLongIsReported(t *testing.T) {
	offline(t, engine.Config{}).Run(`
		send PRIVMSG #go :late
		wait 2m
		event Done 1 error: not sent, because the network is disconnected
	` + bare.registration() + "silence")
}

func TestSendRefusesWhatWouldBreakALine(t *testing.T) {
	s := connect(t, labelled, engine.Config{})
	for _, m := range []ircmsg.Message{
		{Command: "PRIVMSG", Params: []string{"#c", "hi\rPART #c"}},
		{Command: "PRIVMSG", Params: []string{"#c", "hi\nPART #c"}},
		{Command: "TOPIC", Params: []string{"#c", "a\x00b"}},
		{Command: "PRIVMSG", Params: []string{"#c :x", "hi"}},
		{Command: "METADATA", Params: []string{"*", "SET", "display-name", "Me\r\nPART #c"}},
		{Command: "PART #c", Params: []string{"x"}},
		{Command: "TOPIC", Params: []string{"#c", "a " + strings.Repeat("x", 499)}},
		{Command: "cap", Params: []string{"REQ", "-batch"}},
		{},
	} {
		s.Do(func(c *engine.Core) {
			if _, err := c.Send(m); err == nil {
				t.Errorf("accepted %q %q", m.Command, m.Params)
			}
		})
	}
	s.Run("silence")
}

func TestQueueIsBoundedAndCanBeCancelled(t *testing.T) {
	s := connect(t, pipelined, engine.Config{})
	accepted := 0
	for err := error(nil); !errors.Is(err, engine.ErrQueueFull) && accepted < 1e5; accepted++ {
		s.Do(func(c *engine.Core) { _, err = c.Send(ircmsg.MakeMessage(nil, "", "PRIVMSG", "#go", "x")) })
	}
	if queued := s.Core().Queued(); queued != engine.MaxQueued {
		t.Errorf("%d lines are queued", queued)
	}
	s.Run(`
		skip
		cancel
		event Done 5 error: cancelled before it was sent
		<- @label=4 :irc.test ACK
		silence
	`)
}

func TestLongMessagesAreSplitToFitWhenRelayed(t *testing.T) {
	pieces := []string{"a", " ", "word ", "é", "日本語", "e\u0301", "👩‍👩‍👧", "\xe9"}
	seeded.Check(t, 100, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 900).Draw(rt, "text"), "")
		host := strings.Repeat("h", rapid.IntRange(1, 63).Draw(rt, "host"))
		action := rapid.Bool().Draw(rt, "action")
		start, end := "", ""
		if action {
			start, end = "\x01ACTION ", "\x01"
		}
		s := join(connect(t, open, engine.Config{})).Run("<- :me!u@h CHGHOST user " + host)
		s.Sent = nil
		s.Run("send PRIVMSG #go :" + start + text + end)
		var joined strings.Builder
		for _, sent := range s.Sent[:len(s.Sent)-1] { // the last is the PING that confirms them
			if relayed := ":me!user@" + host + " " + sent.Line + "\r\n"; len(relayed) > 512 {
				rt.Fatalf("relayed in %d bytes", len(relayed))
			}
			piece, wrapped := strings.CutPrefix(sent.Line, "PRIVMSG #go :"+start)
			first, _ := utf8.DecodeRuneInString(piece)
			if !wrapped || !strings.HasSuffix(piece, end) || !utf8.RuneStart(piece[0]) || first == '\u0301' || first == '\u200d' {
				rt.Fatalf("cut badly: %q", sent.Line)
			}
			joined.WriteString(strings.TrimSuffix(piece, end))
		}
		if joined.String() != text {
			rt.Fatalf("the pieces join up to %q", joined.String())
		}
	})
}

func TestQueueIsBoundedInBytes(t *testing.T) {
	c, long := offline(t, engine.Config{}).Core(), ircmsg.MakeMessage(nil, "", "PRIVMSG", "#go", strings.Repeat("x", 10_000))
	for err := error(nil); err == nil; {
		_, err = c.Send(long)
	}
	if c.Queued() != engine.MaxQueuedBytes/10_015 {
		t.Errorf("%d long messages are queued", c.Queued())
	}
}

func TestMessageDoesNotTakeALaterCommandsError(t *testing.T) {
	connect(t, bare, engine.Config{}).Run(`
		send PRIVMSG #go :hi
		send KICK #go bo
		<- :irc.test 482 me #go :You are not an operator
		event Message for=2 irc.test 482...
	`)
}

func TestLateReplyConfirmsNoNewerLine(t *testing.T) {
	inChannel(t, solanum).Run(`
		send PRIVMSG nobody :one
		wait 31s
		send PRIVMSG #go :two
		send TOPIC #go
		<- :irc.test 401 me nobody :No such nick
		<- :irc.test NOTICE me :*** Message to #go throttled due to flooding
		never Message ... PRIVMSG #go two`)
}
