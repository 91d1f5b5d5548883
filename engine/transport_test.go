package engine_test

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/xdg-go/scram"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
)

const saslAcked = "connect\n<- :irc.test CAP * LS :sasl\n<- :irc.test CAP * ACK :sasl\n"

func TestExternalLogin(t *testing.T) {
	offline(t, engine.Config{SASL: &engine.SASL{Mechanism: engine.External}}).Run(saslAcked + `
		->> AUTHENTICATE EXTERNAL
		<- AUTHENTICATE +
		-> AUTHENTICATE +
		<- :irc.test 903 me :Success
		-> CAP END
	`)
}

// scramUntilProof takes a SCRAM login up to the server's proof, and returns that.
func scramUntilProof(t *testing.T, mechanism engine.Mechanism, optional bool) (s *replay.Script, proof string) {
	t.Helper()
	s = offline(t, engine.Config{SASL: &engine.SASL{Mechanism: mechanism, Username: "me", Password: "pw", Optional: optional}})
	s.Run(saslAcked + "->> AUTHENTICATE " + string(mechanism))
	hash := map[engine.Mechanism]scram.HashGeneratorFcn{engine.ScramSHA256: scram.SHA256, engine.ScramSHA512: scram.SHA512}[mechanism]
	server, _ := hash.NewServer(func(string) (scram.StoredCredentials, error) {
		client, _ := hash.NewClient("me", "pw", "")
		return client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: "salt", Iters: 4096})
	})
	conversation, challenge := server.NewConversation(), "+"
	for range 2 {
		s.Run("<- AUTHENTICATE " + challenge + "\n-> AUTHENTICATE ...")
		response, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(s.Sent[len(s.Sent)-1].Line, "AUTHENTICATE "))
		next, err := conversation.Step(string(response))
		if err != nil {
			t.Fatal(err)
		}
		challenge = base64.StdEncoding.EncodeToString([]byte(next))
	}
	return s, challenge
}

func TestScramVerifiesTheServer(t *testing.T) {
	const success = "\n<- :irc.test 900 me * me :Logged in\n<- :irc.test 903 me :Success\n"
	var proof string
	for _, mechanism := range []engine.Mechanism{engine.ScramSHA512, engine.ScramSHA256} {
		var s *replay.Script
		s, proof = scramUntilProof(t, mechanism, false)
		s.Run("<- AUTHENTICATE " + proof + "\n-> AUTHENTICATE +" + success + "-> CAP END")
	}

	for _, impostor := range []string{success, "<- AUTHENTICATE " + proof + success, "<- :irc.test 001 me :Welcome\n"} {
		s, _ := scramUntilProof(t, engine.ScramSHA256, impostor == success)
		s.Run(impostor + "event Disconnected error: login failed...\nsilence CAP END")
	}
}

func TestStrictTransportSecurity(t *testing.T) {
	plain := engine.Address{Host: "irc.test", Port: "6667"}
	secure := engine.Address{Host: "irc.test", Port: "7000", Secure: true}
	s := offline(t, engine.Config{Password: "door", SASL: account})
	s.Address = plain
	s.Run(`
		connect
		-> CAP LS 302
		<- :irc.test CAP * LS :sasl sts=port=7000,duration=999
		never PolicyChanged...
		event Disconnected error: the server asks for TLS on port 7000
		silence
	`)
	s.Address = s.Core().Secure(plain)
	if s.Address != secure || last[engine.Disconnected](s).Retry != 0 {
		t.Fatalf("reconnects to %+v after %v", s.Address, last[engine.Disconnected](s).Retry)
	}
	s.Run(`
		connect
		->> PASS door
		<- :irc.test CAP * LS :sasl sts=port=1,duration=100
		event PolicyChanged irc.test 7000 until 2000-01-01T00:01:40Z
		<- :irc.test CAP * DEL :sts
		wait 10s
		cut
		event PolicyChanged irc.test 7000 until 2000-01-01T00:01:50Z
	`)

	next := offline(t, engine.Config{STS: last[engine.PolicyChanged](s).Policy})
	if other := (engine.Address{Host: "other.test"}); next.Core().Secure(plain) != secure || next.Core().Secure(other) != other {
		t.Error("a stored policy must bind its host and no other")
	}
	next.Run("wait 110s")
	if next.Core().Secure(plain) != plain {
		t.Error("the policy has not expired")
	}
	next.Address = secure
	next.Run("connect\n<- :irc.test CAP * LS :sts=duration=0\nevent PolicyChanged irc.test")
}

func TestPasswordReachesAPlainServerWithoutCaps(t *testing.T) {
	s := offline(t, engine.Config{Password: "door"})
	s.Address = engine.Address{Host: "irc.test"}
	s.Run("connect\n-> CAP LS 302\nsilence\nwait 5s\n-> PASS door")
}

func TestMonitorReportsOnlyNews(t *testing.T) {
	withMonitor := server{tokens: "MONITOR=2"}
	s := connect(t, withMonitor, engine.Config{Monitor: []string{"Bo", "cy", "di"}}).Run(`
		-> MONITOR + Bo,cy
		<- :irc.test 730 me :bo!u@h
		<- :irc.test 731 me :cy
		pong
		event Presence Bo online
		event Presence cy offline
		wait 1s
		->> ISON di
		<- :irc.test 303 me :DI
		event Presence di online
	`)
	idle(s, time.Minute).Run("-> ISON di\n<- :irc.test 303 me :\nevent Presence di offline")
	s.Run(withMonitor.registration() + `
		-> MONITOR + Bo,cy
		<- :irc.test 730 me :bo!u@h,cy!u@h
		pong
		never Presence Bo...
		event Presence cy online
		skip
	`).Do(func(c *engine.Core) { c.Unmonitor("bo") })
	s.Run("-> MONITOR - Bo\npong\n->> MONITOR + di")
}

var multiline = server{caps: "batch draft/multiline message-tags", tokens: open.tokens}

func say(t *testing.T, s *replay.Script, text string) *replay.Script {
	t.Helper()
	s.Do(func(c *engine.Core) {
		if _, err := c.Say(ircmsg.MakeMessage(map[string]string{"+reply": "x"}, "", "PRIVMSG", "#go", text)); err != nil {
			t.Fatal(err)
		}
	})
	return s
}

func TestMultilineIsSentWithinTheServersLimits(t *testing.T) {
	s := inChannel(t, multiline).Run("<- :irc.test CAP me NEW :draft/multiline=max-bytes=4096,max-lines=4")
	say(t, s, "one\r\n\n"+strings.Repeat("a", 600)+"\nfour").Run(`
		-> @+reply=x BATCH +m... draft/multiline #go
		-> @batch=m... PRIVMSG #go :one
		-> @batch=m... PRIVMSG #go :
		-> @batch=m... PRIVMSG #go :aaa...
		-> @...draft/multiline-concat... PRIVMSG #go :aaa...
		-> BATCH -m...
		-> @+reply=x PRIVMSG #go :four
	`)
	say(t, inChannel(t, bare), "one\n\ntwo").Run("-> PRIVMSG #go :one\npong\n->> PRIVMSG #go :two")
}

func TestMultilineArrivesAsOneMessage(t *testing.T) {
	s := inChannel(t, multiline, "bo").Run(`
		<- @msgid=m :bo!u@bo BATCH +1 draft/multiline #go
		<- @batch=1 :bo!u@bo PRIVMSG #go :one
		<- @batch=1 :bo!u@bo PRIVMSG #go :tw
		<- @batch=1;draft/multiline-concat :bo!u@bo PRIVMSG #go :o
		never Message...
		<- BATCH -1
	`)
	if m := last[engine.Message](s); m.Text() != "one\ntwo" || !m.HasTag("msgid") || len(m.Parts) != 3 || m.Buffer != "#go" {
		t.Errorf("got %+v", m)
	}
}

func TestCharsetConvertsTextAndNeverNames(t *testing.T) {
	s := connect(t, open, engine.Config{Charset: "windows-1252"}).Run(`
		<- :me!u@h JOIN #caf` + "\xe9" + `
		<- :bo!u@h PRIVMSG #caf` + "\xe9 :ol\xe9" + `
		event Message ... PRIVMSG #caf` + "\xe9" + ` olé
		send PRIVMSG #caf` + "\xe9" + ` :5 €
		-> PRIVMSG #caf` + "\xe9 :5 \x80")
	if _, err := s.Core().Send(ircmsg.MakeMessage(nil, "", "PRIVMSG", "#go", "日本")); !errors.Is(err, engine.ErrCharset) {
		t.Errorf("text that would be mangled gave %v", err)
	}

	s = join(connect(t, open, engine.Config{Charset: "iso-2022-jp"})).Run("send PRIVMSG #go :" + strings.Repeat("日a", 300))
	for _, sent := range s.Sent {
		if len(":me!u@h "+sent.Line+"\r\n") > 512 {
			t.Errorf("sent %d bytes", len(sent.Line))
		}
	}
	for _, name := range []string{"utf-16le", "klingon"} {
		if (engine.Config{Nick: "me", Charset: name}).Validate() == nil {
			t.Errorf("accepted %s", name)
		}
	}
}
