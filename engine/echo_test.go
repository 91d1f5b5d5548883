package engine_test

import (
	"testing"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
)

// asking returns an engine whose question is unconfirmed, on a server without echo-message, after bob has answered it.
func asking(t *testing.T) *replay.Script {
	t.Helper()
	return inChannel(t, solanum, "bob").Run(`
		send PRIVMSG #go :question
		<- :bob!u@h PRIVMSG #go :answer
		never Message ... answer`)
}

func TestEchoPrecedesTheAnswer(t *testing.T) {
	asking(t).Run(`
		<- :bob!u@h PRIVMSG me :elsewhere
		event Message ... elsewhere
		pong
		event Message ... question
		event Message ... answer`)
}

func TestHeldAnswerIsNeverLost(t *testing.T) {
	for step, then := range map[string]string{
		"wait 5s":                   "never Message ... question",
		"<- :bob!u@h REDACT #go m1": "event Message ... REDACT...",
		"<- :op!u@h MODE #go +m":    "event Message ... MODE...",
		"<- :op!u@h TOPIC #go :new": "event Message ... TOPIC...",
		"cut":                       "event Disconnected...",
		"<- :bob!u@h QUIT :bye":     "event Message ... QUIT bye",
		"<- :bob!u@h NICK robert":   "event Message ... NICK robert",
		"<- :op!u@h KICK #go me :":  "event Message ... KICK...",
	} {
		asking(t).Run(step).Run("event Message ... answer").Run(then)
	}
}

func TestEchoConfirmsAMessageWhoseBatchNeverEnds(t *testing.T) {
	connect(t, labelled, engine.Config{}).Run(`
		send PRIVMSG NickServ :HELP
		->> @label=1 PRIVMSG NickServ ...
		<- @label=1 :irc.test BATCH +r labeled-response
		<- @batch=r :me!u@h PRIVMSG NickServ :HELP
		cut
		never Done 1 ...
		event Done 1`)
}

func TestEchoedMessageDoesNotWaitLongForTheEndOfItsBatch(t *testing.T) {
	connect(t, labelled, engine.Config{}).Run(`
		send PRIVMSG NickServ :HELP
		->> @label=1 PRIVMSG NickServ ...
		<- @label=1 :irc.test BATCH +r labeled-response
		wait 5s
		<- @batch=r :me!u@h PRIVMSG NickServ :HELP
		wait 999ms
		never Done 1...
		wait 1ms
		never Done 1 ...
		event Done 1
		<- @batch=r :NickServ!s@h NOTICE me :late
		event Message ... late`)
}
