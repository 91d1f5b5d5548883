package secrets_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/secrets"
	"example.com/sluice/internal/testkit/script"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// checkHistory masks a conversation as history does. "->" is the echo of our own
// PRIVMSG, and the text after " => " is what a line's text must become.
func checkHistory(t *testing.T, network, service, conversation string) {
	t.Helper()
	tracker, masker := ircstate.New(), secrets.Masker{KeepTalk: true, Service: service}
	for _, m := range []ircmsg.Message{wire.From("s", "001", "me", "Hi"), wire.From("s", "005", "me", "NETWORK="+network, "are supported")} {
		tracker.Apply(&m, time.Time{})
	}
	for step := range script.Steps(conversation) {
		line, want, masked := strings.Cut(step.Rest, " => ")
		if step.Verb == "->" {
			line = ":me!u@h PRIVMSG " + line
		}
		m, _ := ircmsg.ParseLine(line)
		if got := masker.Params(&m, false, tracker.State); masked != (got != nil) || masked && got[1] != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestHistoryKeepsTalkWhole(t *testing.T) {
	checkHistory(t, "Libera.Chat", "nickserv", `
		-> bo :login is broken
		-> bo :Auth is DOWN
		-> bo :identify yourself
		-> Observ :see you tomorrow
		-> al@example.org :lunch today
		-> x :set the table
		-> x :login is broken
		-> root :drop it
		-> &local :identify yourself
		<- :NickServ!s@s NOTICE me :broken DOWN yourself tomorrow today table
		-> NickServ :IDENTIFY hunter22 => IDENTIFY ***
		<- :Observ!u@h PRIVMSG #go :hunter22 had +k set
	`)
}

func TestHistoryMasksWhatGoesToAService(t *testing.T) {
	checkHistory(t, "Libera.Chat", "", `
		-> nickserv :hunter22 => ***
		<- :NickServ!s@s NOTICE me :Unknown: hunter22 => Unknown: ***
		-> bo,ChanServ :identify #go pw => identify ***
		-> NickServ@services.dal.net :identify pw => identify ***
		-> Q@CServe.quakenet.org :auth me pw => auth ***
		-> x@channels.undernet.org :newpass pw => newpass ***
		-> X :login me Hunter22 => login ***
		-> *status :AddServer irc.test 6667 pw => ***
	`)
	checkHistory(t, "QuakeNet", "", "-> Q :auth me pw => auth ***\n-> X :login is broken")
	checkHistory(t, "Small", "x", "-> X :login me pw => login ***\n-> Q :auth is down")
}

func TestHistoryMasksAGatewaysCommands(t *testing.T) {
	checkHistory(t, "Other", "", `
		-> &bitlbee :identify hunter22 => identify ***
		-> &BitlBee :register hunter22 => register ***
		-> &bitlbee :acc add jabber me@example.org sesame => acc add jabber me@example.org ***
		-> &bitlbee :account 0 set password sesame2 => account 0 set password ***
		<- :root!r@h PRIVMSG &bitlbee :password = sesame2 => password = ***
		<- :root!r@h PRIVMSG &bitlbee :identify yourself first
		-> &bitlbee :account list
		-> &bitlbee :bo: identify yourself
	`)
	checkHistory(t, "BitlBee", "", "-> root :identify pw => identify ***\n-> &work :set password pw => set password ***\n-> bo :identify yourself")
}
