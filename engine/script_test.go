package engine_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
)

// A server is how a scripted server introduces itself.
type server struct {
	version, caps, tokens string
}

var (
	bare     = server{}
	labelled = server{caps: "batch labeled-response echo-message message-tags"}
	// pipelined never drops a message, so several can be in flight to one target.
	pipelined = server{version: "UnrealIRCd-6", caps: labelled.caps}
	// open sets no limit on sending, for tests that are not about pacing.
	open   = server{tokens: "soju.im/SAFERATE"}
	legacy = server{caps: "draft/metadata=maxsub=10 account-notify chghost extended-join userhost-in-names", tokens: "WHOX"}
	draft3 = server{caps: "batch draft/metadata-2 draft/metadata-3 extended-join userhost-in-names", tokens: "WHOX"}
)

// registration is the server's side of a new connection, up to the end of the MOTD.
func (s server) registration() string {
	return fmt.Sprintf(`
		connect
		<- :irc.test CAP * LS :%s
		<- :irc.test CAP * ACK :%s
		skip
		<- :irc.test 001 me :Welcome
		<- :irc.test 004 me irc.test %s iow ov
		<- :irc.test 005 me CASEMAPPING=ascii %s :are supported
		<- :irc.test 376 me :End of MOTD
	`, s.caps, s.acked(), cmp.Or(s.version, "test-1"), s.tokens)
}

func (s server) acked() string {
	return strings.NewReplacer("=maxsub=10", "", "draft/metadata-2 draft/metadata-3", "draft/metadata-3").Replace(s.caps)
}

func offline(t *testing.T, cfg engine.Config) *replay.Script {
	t.Helper()
	cfg.Nick = cmp.Or(cfg.Nick, "me")
	return replay.NewScript(t, cfg)
}

// connect returns an engine that has just registered.
func connect(t *testing.T, to server, cfg engine.Config) *replay.Script {
	t.Helper()
	return offline(t, cfg).Run(to.registration())
}

// settle answers every PING, WHO and MODE, as a prompt server would, until the engine is at rest.
func settle(s *replay.Script) *replay.Script {
	for i := 0; i < len(s.Sent); i++ { //nolint:intrange // each answer may add to Sent
		if s.Sent[i].Time.Before(s.Now()) {
			continue
		}
		label, line := "", s.Sent[i].Line
		if line[0] == '@' {
			label, line, _ = strings.Cut(line, " ")
		}
		switch words := strings.Fields(line); words[0] {
		case "PING":
			s.Receive(":irc.test PONG irc.test " + words[1])
		case "WHO":
			s.Receive(strings.TrimSpace(label + " :irc.test 315 me " + words[1] + " :End"))
		case "MODE":
			s.Receive(strings.TrimSpace(label + " :irc.test 329 me " + words[1] + " 1"))
		}
	}
	return s.Run("wait 10s\nskip")
}

// join puts us in #go with the given members, and brings the engine to rest.
func join(s *replay.Script, nicks ...string) *replay.Script {
	s.Receive(":me!u@h JOIN #go")
	for _, nick := range nicks {
		s.Receive(":irc.test 353 me = #go :" + nick + "!u@" + strings.TrimLeft(nick, "@+"))
	}
	s.Receive(":irc.test 366 me #go :End")
	return settle(s)
}

// inChannel returns an engine at rest in #go with the given members.
func inChannel(t *testing.T, to server, nicks ...string) *replay.Script {
	t.Helper()
	return join(connect(t, to, engine.Config{}), nicks...)
}

func crowd(n int) []string {
	nicks := make([]string, n)
	for i := range nicks {
		nicks[i] = fmt.Sprintf("p%d", i)
	}
	return nicks
}

func last[E engine.Event](s *replay.Script) (found E) {
	for _, e := range s.Events {
		if event, ok := e.Event.(E); ok {
			found = event
		}
	}
	return found
}

// idle lets time pass on a link that stays alive.
func idle(s *replay.Script, d time.Duration) *replay.Script {
	for ; d > 0; d -= 30 * time.Second {
		s.Receive(":irc.test PONG irc.test alive")
		s.Wait(min(d, 30*time.Second))
	}
	return s
}
