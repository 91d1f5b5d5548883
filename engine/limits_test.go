package engine_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
)

// The numbers in this file are spelt out, so that it holds the code to docs/limits.md.

func TestOpenBatchesAreBounded(t *testing.T) {
	s := connect(t, bare, engine.Config{})
	for i := range 256 {
		s.Runf("<- BATCH +%d x", i)
	}
	s.Run(`
		<- BATCH -0
		<- BATCH +again x
		never Disconnected...
		<- BATCH +over x
		event Disconnected ...more than 256 batches...
	`)
}

func TestCapabilitiesAreBounded(t *testing.T) {
	s := offline(t, engine.Config{}).Run("connect")
	for _, name := range crowd(511) {
		s.Run("<- :irc.test CAP * LS * :" + name)
	}
	s.Run(`
		skip
		<- :irc.test CAP * LS :batch server-time
		-> CAP REQ :batch
		<- :irc.test CAP * ACK :batch server-time
		-> CAP END
	`)
	if s.Core().HasCap("server-time") {
		t.Error("the 513th capability is enabled")
	}
}

func TestISupportIsBounded(t *testing.T) {
	s := connect(t, bare, engine.Config{}) // which has one token
	for i := range 512 {
		s.Runf("<- :irc.test 005 me T%d :are supported", i)
	}
	s.Run("<- :irc.test 005 me T0=7 :are supported")
	if support := s.Core().State().ISupport(); !support.Has("T510") || support.Has("T511") || support.Int("T0", 0) != 7 {
		t.Errorf("T510 %v, T511 %v, T0=%d", support.Has("T510"), support.Has("T511"), support.Int("T0", 0))
	}
}

func TestReplyThatNeverEndsIsGivenUp(t *testing.T) {
	s := connect(t, bare, engine.Config{}).Run("send LIST")
	for range 10 * time.Minute / (20 * time.Second) {
		s.Run("never Done...\n<- :irc.test 322 me #go 1 :topic\nwait 20s")
	}
	s.Run("event Done 1 error: the server did not answer in time")
}

func TestLongMultilineArrivesInPieces(t *testing.T) {
	for name, tc := range map[string]struct {
		text string
		fit  int
	}{
		"lines": {"x", 1024},
		"bytes": {strings.Repeat("x", 256), 64 << 10 / 256},
	} {
		t.Run(name, func(t *testing.T) {
			s := inChannel(t, multiline, "bo").Run("<- @msgid=m :bo!u@bo BATCH +1 draft/multiline #go")
			for range tc.fit + 2 {
				s.Receive("@batch=1 :bo!u@bo PRIVMSG #go :" + tc.text)
			}
			if m := last[engine.Message](s); len(m.Parts) != tc.fit || !m.HasTag("msgid") {
				t.Errorf("the first piece has %d lines and the tags %v", len(m.Parts), m.AllTags())
			}
			s.Run("<- BATCH -1")
			if m := last[engine.Message](s); len(m.Parts) != 2 || m.HasTag("msgid") {
				t.Errorf("the second piece has %d lines and the tags %v", len(m.Parts), m.AllTags())
			}
		})
	}
}

func TestFullProfileTakesNoNewKeyAndStillChanges(t *testing.T) {
	s := inChannel(t, legacy, "bo")
	for _, key := range crowd(65) {
		s.Runf("<- :irc.test METADATA bo %s * :old", key)
	}
	s.Run("<- :irc.test METADATA bo p0 * :new")
	if p := last[engine.ProfileChanged](s).Profile; len(p) != 64 || p.Get("p64") != "" || p.Get("p0") != "new" {
		t.Errorf("%d keys, p64=%q, p0=%q", len(p), p.Get("p64"), p.Get("p0"))
	}
}

func TestOverlongKeysAndValuesAreNotKept(t *testing.T) {
	key, value := strings.Repeat("k", 128), strings.Repeat("v", 2048)
	inChannel(t, legacy, "bo").Run(`
		<- :irc.test METADATA bo ` + key + ` * :` + value + `
		<- :irc.test METADATA bo ` + key + `k * :v
		profile bo ` + key + `=` + value + `
		# The old value is out of date, so it goes too.
		<- :irc.test METADATA bo ` + key + ` * :` + value + `v
		profile bo
	`)
}

func TestMonitoredNicksAreBounded(t *testing.T) {
	c := offline(t, engine.Config{}).Core()
	if err := c.Monitor(crowd(1000)...); err != nil {
		t.Fatal(err)
	}
	if c.Monitor("bo") == nil {
		t.Error("one more nick was accepted")
	}
	if err := c.Monitor("P1"); err != nil {
		t.Errorf("a nick that is already monitored takes no room, yet: %v", err)
	}
	c.Unmonitor("p0")
	if err := c.Monitor("bo"); err != nil {
		t.Errorf("with room for one: %v", err)
	}
}

// scramChallenged returns an engine whose first SCRAM message has been answered
// with the given salt and rounds, in chunks.
func scramChallenged(t *testing.T, saltBytes, rounds int) *replay.Script {
	t.Helper()
	s := offline(t, engine.Config{SASL: &engine.SASL{Mechanism: engine.ScramSHA256, Username: "me", Password: "pw"}})
	s.Run(saslAcked + "<- AUTHENTICATE +\nskip")
	first, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(s.Sent[len(s.Sent)-1].Line, "AUTHENTICATE "))
	_, nonce, _ := strings.Cut(string(first), ",r=")
	salt := base64.StdEncoding.EncodeToString(make([]byte, saltBytes))
	challenge := base64.StdEncoding.AppendEncode(nil, fmt.Appendf(nil, "r=%sx,s=%s,i=%d", nonce, salt, rounds))
	for chunk := range slices.Chunk(challenge, 400) {
		s.Receive("AUTHENTICATE " + string(chunk))
	}
	if len(challenge)%400 == 0 {
		s.Receive("AUTHENTICATE +")
	}
	return s
}

func TestScramRoundsAreBounded(t *testing.T) {
	scramChallenged(t, 8, 4096).Run("-> AUTHENTICATE Yz1i...\nnever Disconnected...")
	for _, rounds := range []int{4095, 1_000_001} {
		scramChallenged(t, 8, rounds).Run("-> AUTHENTICATE *\nevent Disconnected error: login failed...")
	}
}

func TestChallengeIsJoinedFromChunksAndBounded(t *testing.T) {
	scramChallenged(t, 600, 4096).Run("-> AUTHENTICATE Yz1i...\nnever Disconnected...")
	scramChallenged(t, 8<<10, 4096).Run("-> AUTHENTICATE *\nevent Disconnected error: login failed...")
}
