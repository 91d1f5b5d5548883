package engine_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/replay"
)

func whoRow(nick, flags string) string {
	return "<- :irc.test 352 me #go u " + nick + " irc.test " + nick + " " + flags + " :0 Real\n"
}

func askingWho(t *testing.T, nicks ...string) *replay.Script {
	t.Helper()
	return inChannel(t, server{caps: "multi-prefix"}, nicks...).Run("send WHO #go")
}

func TestLastRowPerNickWins(t *testing.T) {
	askingWho(t, "bo").Run(whoRow("bo", "H@") + whoRow("BO", "H+") + `
		members #go bo me
		<- :irc.test 315 me #GO :End
		event WhoApplied #go (1)
		members #go +bo me
	`)
}

func TestRowsAreReleasedWhenTheServerStalls(t *testing.T) {
	askingWho(t, "bo").Run(whoRow("bo", "H@") + `
		wait 59ms
		never WhoApplied...
		wait 1ms
		event WhoApplied #go (1)
		<- :irc.test 315 me #go :End
		never WhoApplied...
	`)
}

func TestRowsAreReleasedWhenTheServerTrickles(t *testing.T) {
	s := askingWho(t)
	for _, nick := range crowd(20) {
		s.Run("never WhoApplied...\n" + whoRow(nick, "H") + "wait 50ms")
	}
	s.Run("event WhoApplied #go (20)")
}

func TestWhoOfOneNickAppliesAtOnce(t *testing.T) {
	s := inChannel(t, bare, "bo").Run("send WHO bo\n" + whoRow("bo", "G") + "event WhoApplied bo (1)")
	if !s.Core().State().Person("bo").Away() {
		t.Error("bo is not away")
	}
}

func TestRowNeverUndoesWhatFollowsIt(t *testing.T) {
	s := askingWho(t, "parts", "quits", "kicked", "bo", "@op", "naps").Run(
		whoRow("parts", "H") + whoRow("quits", "H") + whoRow("kicked", "H") + whoRow("bo", "H+") + whoRow("op", "H@") + whoRow("naps", "H") + `
		<- :parts!u@parts PART #go
		<- :quits!u@quits QUIT :bye
		<- :op!u@op KICK #go kicked
		<- :bo!u@bo NICK rob
		<- :op!u@op MODE #go -o op
		<- :naps!u@naps AWAY :zzz
		wait 60ms
		# These were made before the changes, and trickle in after them.
		` + whoRow("quits", "H") + whoRow("bo", "H") + `
		<- :irc.test 315 me #go :End
		members #go me naps op +rob
	`)
	if !s.Core().State().Person("naps").Away() {
		t.Error("a row undid AWAY")
	}
}

func TestRowsOfAChannelThatWeLeftAreDropped(t *testing.T) {
	askingWho(t, "bo").Run(whoRow("bo", "H") + `
		<- :me!u@h PART #go
		<- :me!u@h JOIN #go
		<- :irc.test 315 me #go :End
		members #go me
	`)
}

func TestChannelsAreGatheredApart(t *testing.T) {
	askingWho(t, "bo").Run(`
		<- :me!u@h JOIN #two
		send WHO #two %nfc
		` + whoRow("bo", "H@") + `
		<- :irc.test 354 me #two cy H+
		<- :irc.test 315 me #two :End
		event WhoApplied #two (1)
		members #two +cy me
		members #go bo me
	`)
}

// listedMembers returns what the 353s of a capture say, by channel.
func listedMembers(capture string) map[string][]string {
	members := map[string][]string{}
	for line := range strings.Lines(capture) {
		_, received, _ := strings.Cut(line, "Z <- ")
		if m, _ := ircmsg.ParseLine(received); m.Command == "353" {
			for entry := range strings.FieldsSeq(m.Params[3]) {
				member, _, _ := strings.Cut(entry, "!")
				members[m.Params[2]] = append(members[m.Params[2]], member)
			}
		}
	}
	return members
}

// The captures end with the server's own NAMES, which the state must have foreseen.
func TestSessionsOfRealServers(t *testing.T) {
	for _, name := range []string{"ergo", "inspircd", "ngircd", "unrealircd"} {
		t.Run(name, func(t *testing.T) {
			capture, err := os.ReadFile("../replay/testdata/servers/" + name + "-session.irclog")
			if err != nil {
				t.Fatal(err)
			}
			before, after, _ := strings.Cut(string(capture), " -> NAMES ")
			p, err := replay.NewPlayer(strings.NewReader(before), replay.Options{})
			if err != nil || p.ToEnd() != nil {
				t.Fatalf("cannot replay: %v", err)
			}
			want := listedMembers(after)
			if len(want) != 2 {
				t.Fatalf("the capture ends with NAMES of %d channels", len(want))
			}
			got := map[string][]string{}
			for _, channel := range p.Snapshot().Channels {
				for _, member := range channel.Members {
					got[channel.Name] = append(got[channel.Name], member.Prefixes+member.Nick)
				}
				slices.Sort(got[channel.Name])
				slices.Sort(want[channel.Name])
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %v\nwant %v", got, want)
			}
		})
	}
}
