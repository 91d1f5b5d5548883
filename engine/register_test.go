package engine_test

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
)

var account = &engine.SASL{Username: "me", Password: "pw"}

func TestRegistrationEndsOnlyAfterCapsAndLogin(t *testing.T) {
	offline(t, engine.Config{Password: "door", Realname: "Me M", SASL: account}).Run(`
		connect
		-> CAP LS 302
		-> PASS door
		-> NICK me
		-> USER me 0 * :Me M
		<- :irc.test CAP * LS * :sasl=PLAIN,EXTERNAL unknown
		silence
		<- :irc.test CAP * LS :server-time
		-> CAP REQ :server-time sasl
		silence
		<- :irc.test CAP * ACK :server-time sasl
		-> AUTHENTICATE PLAIN
		<- AUTHENTICATE +
		-> AUTHENTICATE AG1lAHB3
		<- :irc.test 900 me me!u@h me :Logged in
		silence
		<- :irc.test 903 me :Success
		-> CAP END
		<- :irc.test 001 me :Welcome
		never Ready...
		<- :irc.test 422 me :No MOTD
		event Ready me
	`)
}

func TestServerWithoutCapsOrMOTD(t *testing.T) {
	offline(t, engine.Config{}).Run(`
		connect
		<- :irc.test 421 * CAP :Unknown command
		<- :irc.test 001 me :Welcome
		wait 2s
		event Ready me
	`)
}

func TestOneRefusedCapCostsNoOther(t *testing.T) {
	offline(t, engine.Config{}).Run(`
		connect
		skip
		<- :irc.test CAP * LS :batch draft/metadata-2 draft/metadata-3
		-> CAP REQ :batch draft/metadata-3
		<- :irc.test CAP * NAK :batch draft/metadata-3
		-> CAP REQ :batch
		-> CAP REQ :draft/metadata-3
		<- :irc.test CAP * ACK :batch
		<- :irc.test CAP * NAK :draft/metadata-3
		-> CAP REQ :draft/metadata-2
		silence
		<- :irc.test CAP * ACK :draft/metadata-2
		-> CAP END
	`)
}

func TestCapsComeAndGo(t *testing.T) {
	inChannel(t, bare, "bo", "cy").Run(`
		<- :irc.test CAP me NEW :draft/metadata-2
		-> CAP REQ :draft/metadata-2
		<- :irc.test CAP me ACK :draft/metadata-2
		event Features
		-> METADATA * SUB display-name avatar
		skip
		<- :irc.test CAP me DEL :draft/metadata-2
		event Features
		<- :bo!u@bo PRIVMSG #go :hi
		silence
	`)
}

const saslOffered = `
	connect
	<- :irc.test CAP * LS :sasl
	<- :irc.test CAP * ACK :sasl
	->> AUTHENTICATE PLAIN
`

func TestFailedLoginNeverGoesOnUnidentified(t *testing.T) {
	for name, script := range map[string]string{
		"refused":         saslOffered + "<- :irc.test 904 me :Bad password",
		"unanswered":      saslOffered + "wait 30s",
		"not offered":     "connect\n<- :irc.test CAP * LS :",
		"other mechanism": "connect\n<- :irc.test CAP * LS :sasl=EXTERNAL\n<- :irc.test CAP * ACK :sasl",
		"no CAP at all":   "connect\n<- :irc.test 001 me :Welcome\n<- :irc.test 376 me :End",
		"endless":         saslOffered + strings.Repeat("<- AUTHENTICATE "+strings.Repeat("A", 400)+"\n", 30),
	} {
		t.Run(name, func(t *testing.T) {
			offline(t, engine.Config{SASL: account, Channels: []engine.Channel{{Name: "#go"}}}).Run(script).Run(`
				never Ready...
				event Disconnected error: login failed: ...
				silence CAP END
				silence JOIN...
			`)
		})
	}
}

func TestOptionalLoginIsMadeOnceWhenServicesReturn(t *testing.T) {
	connect(t, bare, engine.Config{SASL: &engine.SASL{Username: "me", Password: "pw", Optional: true}}).Run(`
		event Ready me
		<- :irc.test CAP me NEW :sasl
		<- :irc.test CAP me ACK :sasl
		->> AUTHENTICATE PLAIN
		<- AUTHENTICATE +
		<- :irc.test 903 me :Success
		skip
		<- :irc.test CAP me DEL :sasl
		<- :irc.test CAP me NEW :sasl
		<- :irc.test CAP me ACK :sasl
		silence AUTHENTICATE...
	`)
}

func TestLoginIsCutIntoChunks(t *testing.T) {
	for encoded, wantChunks := range map[int][]int{396: {396}, 400: {400, 1}, 404: {400, 4}, 800: {400, 400, 1}} {
		password := strings.Repeat("x", encoded/4*3-len("\x00me\x00"))
		s := offline(t, engine.Config{SASL: &engine.SASL{Username: "me", Password: password}}).Run(saslOffered + "<- AUTHENTICATE +")
		rest := base64.StdEncoding.EncodeToString([]byte("\x00me\x00"+password)) + "+"
		for _, size := range wantChunks {
			s.Run("-> AUTHENTICATE " + rest[:size])
			rest = rest[size:]
		}
		s.Run("silence")
	}
}

const registeredAsFallback = `
	connect
	skip
	<- :irc.test 433 * me :In use
	-> NICK me_
	<- :irc.test 001 me_ :Welcome
`

func TestNickFallbackEndsUpShortEnoughForAnyServer(t *testing.T) {
	s := offline(t, engine.Config{Nick: "averylongnick"}).Run(`
		connect
		skip
		<- :irc.test 432 * averylongnick :Nickname too long
		-> NICK averyl...
	`)
	if line := s.Sent[len(s.Sent)-1].Line; len(line) != len("NICK ")+9 {
		t.Errorf("fell back with %q, want a nick of 9 bytes", line)
	}
	s.Run(strings.Repeat("<- :irc.test 433 * x :In use\n", 12) + "event Disconnected error: the server accepts none of our nicks...")
}

func TestNickIsRegainedByMonitor(t *testing.T) {
	s := offline(t, engine.Config{}).Run(registeredAsFallback + `
		<- :irc.test 005 me_ MONITOR=100 :are supported
		<- :irc.test 376 me_ :End
		-> MONITOR + me
		<- :irc.test 730 me_ :me!x@y
	`)
	idle(settle(s), time.Hour).Run(`
		silence
		<- :irc.test 731 me_ :me
		-> NICK me
		<- :me_!u@h NICK me
		never NickChosen...
	`)
	settle(s)
	if !slices.ContainsFunc(s.Sent, func(l replay.Sent) bool { return l.Line == "MONITOR - me" }) {
		t.Error("still monitoring a nick that is ours")
	}
}

func TestNickRegainBacksOffAndStopsWhenForbidden(t *testing.T) {
	s := offline(t, engine.Config{}).Run(registeredAsFallback + `
		<- :irc.test 376 me_ :End
		wait 29s
		silence
		wait 1s
		-> NICK me
		-> PING sluice-1
		<- :irc.test 433 me_ me :In use
		<- :irc.test PONG irc.test sluice-1
		wait 59s
		silence
		<- :irc.test PONG irc.test alive
		wait 1s
		-> NICK me
		-> PING sluice-2
		<- :irc.test 435 me_ me #go :Cannot change nick while banned
		<- :irc.test PONG irc.test sluice-2
		never Message...
	`)
	idle(s, 2*time.Hour).Run("silence")
}

func TestNickRegainStopsWhereAChannelForbidsRenaming(t *testing.T) {
	s := offline(t, engine.Config{}).Run(registeredAsFallback + `
		<- :irc.test 376 me_ :End
		wait 30s
		-> NICK me
		<- :irc.test 447 me_ :Cannot change nickname while on #go (+N is set)
		pong
		skip
	`)
	idle(s, 2*time.Hour).Run("silence\nnever Message...")
}

func TestForcedRenameIsAccepted(t *testing.T) {
	s := offline(t, engine.Config{}).Run(registeredAsFallback + `
		<- :irc.test 376 me_ :End
		<- :me_!u@h NICK Guest7
		never NickChosen...
	`)
	idle(s, time.Hour).Run("silence")
	if nick := s.Core().Nick(); nick != "Guest7" {
		t.Errorf("nick is %q", nick)
	}
}

func TestChosenNickIsUsedOnTheNextConnection(t *testing.T) {
	connect(t, bare, engine.Config{}).Run(`
		send NICK other
		<- :me NICK other
		event NickChosen other
		skip
		connect
		->> NICK other
	`)
}
