package engine_test

import (
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
)

func identifying(service engine.Service) engine.Config {
	return engine.Config{Identify: &engine.Identify{Service: service, Account: "acct", Password: "hunter2"}, Channels: []engine.Channel{{Name: "#go"}}}
}

const nickServ = "<- :NickServ!s@services.test NOTICE me :"

func TestLoginByMessageGoesBeforeTheJoins(t *testing.T) {
	for _, c := range []struct {
		service                engine.Service
		version, login, answer string
	}{
		{engine.NickServ, "solanum-1", "NS IDENTIFY acct hunter2", ":irc.test 900 me me!u@h acct :Logged in"},
		{engine.NickServ, "hybrid-8.2", "NS IDENTIFY acct hunter2", ":NickServ!s@h NOTICE me :Password accepted - you are now recognized."},
		{engine.NickServ, "hybrid-7.2.2+oftc1.7.3", "NS IDENTIFY hunter2 acct", ":me!u@h MODE me :+R"},
		{engine.Q, "u2.10.12.10+snircd(1.3.4a)", "PRIVMSG Q@CServe.quakenet.org :AUTH acct hunter2", ":Q!TheQBot@CServe.quakenet.org NOTICE me :You are now logged in as acct."},
		{engine.X, "u2.10.12.19", "PRIVMSG x@channels.undernet.org :LOGIN acct hunter2", ":X!cservice@undernet.org NOTICE me :AUTHENTICATION SUCCESSFUL as acct"},
	} {
		s := connect(t, server{version: c.version}, identifying(c.service)).Runf(`
			-> %s
			pong
			send PRIVMSG bo :hi
			wait 10s
			silence JOIN...
			silence PRIVMSG bo...
			<- %s
			never Message ...hunter2...
			never Message ...NOTICE...
			event LoggedIn...
			wait 1s
			->> JOIN #go
			pong
			->> PRIVMSG bo :hi
		`, c.login, c.answer)
		s.Run(server{version: c.version}.registration() + "-> " + c.login)
	}
}

const noAliases = `
	-> NS IDENTIFY acct hunter2
	<- :NickServ!s@services.test NOTICE me :Welcome to the network.
	<- :irc.test 421 me NS :Unknown command
	pong
	->> NICKSERV IDENTIFY acct hunter2
	<- :irc.test 421 me NICKSERV :Unknown command
	pong
	->> WHOIS NickServ
`

func TestWithoutAnAliasThePasswordGoesOnlyToAService(t *testing.T) {
	const whois = "<- :irc.test 312 me NickServ %s :A server\n%s\n<- :irc.test 318 me NickServ :End\n"
	const operator = "<- :irc.test 313 me NickServ :is a Network Service"
	connect(t, solanum, identifying(engine.NickServ)).Runf(noAliases+whois+"->> PRIVMSG NickServ@services.test :IDENTIFY acct hunter2", "services.test", operator)
	connect(t, solanum, identifying(engine.NickServ)).Runf(noAliases+whois+"->> PRIVMSG NickServ :IDENTIFY acct hunter2", "*.test", operator)
	connect(t, solanum, identifying(engine.NickServ)).Runf(noAliases+whois+`
		silence ...hunter2
		event LoginFailed ...NickServ is not a service, so the password was not sent
		->> JOIN #go
	`, "irc.test", "")
}

func TestNobodyIsSentAPasswordUnasked(t *testing.T) {
	connect(t, solanum, engine.Config{SASL: &engine.SASL{Username: "me", Password: "hunter2", Optional: true}}).Run(
		nickServ + "This nickname is registered. Please identify.\nwait 30s\nsilence ...hunter2")
}

func TestWrongPasswordIsReportedOnceAndNotTriedAgain(t *testing.T) {
	s := connect(t, solanum, identifying(engine.NickServ)).Run("-> NS ...\npong\n" + nickServ + "Your nickname is not registered.\nnever LoginFailed...\nskip\n" +
		nickServ + "Invalid password for \x02acct\x02.\nnever Message...\nevent LoginFailed ...refused the login: Invalid password for acct\n->> JOIN #go")
	idle(s, time.Hour).Run(nickServ + "This nickname is registered.\nsilence NS...\nnever LoginFailed...")
}

func TestSilentServiceDelaysTheJoinsOnlySoLongAndIsTriedAgain(t *testing.T) {
	s := connect(t, solanum, identifying(engine.NickServ)).Run(`
		-> NS ...
		pong
		wait 20s
		event LoginFailed ...cannot be reached: no answer within 20s
		->> JOIN #go
		<- :irc.test 477 me #go :You need an account
		pong
		skip
	`)
	idle(s, time.Minute).Run("->> NS IDENTIFY acct hunter2\n<- :irc.test 477 me #go :You need an account\npong\nskip\n" + nickServ + "You are now identified for acct.\n->> JOIN #go")
}

func TestLoginByHandRetriesRefusedJoins(t *testing.T) {
	connect(t, server{version: "u2.10.12.19"}, manyChannels(1)).Run(`
		<- :irc.test 477 me #c00 :You need an account
		pong
		skip
		<- :X!cservice@undernet.org NOTICE me :AUTHENTICATION SUCCESSFUL as me
		event Message [X] ...SUCCESSFUL...
		-> JOIN #c00
	`)
}

func TestJoinsWaitForTheUserModeThatFollowsTheVerdict(t *testing.T) {
	const accepted = "-> NS ...\npong\n" + nickServ + "Password accepted.\nsilence JOIN...\n"
	const mode = "<- :me!u@h MODE me :+r\n->> JOIN #go"
	hybrid := server{version: "hybrid-8.2"}
	connect(t, hybrid, identifying(engine.NickServ)).Run(accepted + mode)
	connect(t, hybrid, identifying(engine.NickServ)).Run(accepted + "wait 1s\n<- :irc.test 477 me #go :Identify first\npong\nskip\n" + mode)
}

func TestJoinsWaitForOFTCToRecogniseACertificate(t *testing.T) {
	cfg, oftc := manyChannels(1), server{version: "hybrid-7.2.2+oftc1.7.3"}
	cfg.ClientCertificate = true
	connect(t, oftc, cfg).Run("wait 1s\nsilence\n<- :me!u@h MODE me :+R\n-> JOIN #c00")
	connect(t, oftc, cfg).Run("wait 5s\n-> JOIN #c00\nnever LoginFailed...")
}

func TestOnConnectLinesRunBetweenTheLoginAndTheJoins(t *testing.T) {
	cfg := identifying(engine.NickServ)
	cfg.OnConnect = []string{"/mode %nick% +x", "WAIT 2s", "msg Door enter %nick% sesame", "FROB"}
	connect(t, solanum, cfg).Run(`
		-> NS ...
		pong
		<- :me!u@h NICK kit
		<- :irc.test 900 kit kit!u@h acct :Logged in
		->> MODE kit +x
		pong
		wait 1999ms
		silence PRIVMSG...
		wait 1ms
		->> PRIVMSG Door :enter kit sesame
		pong
		silence JOIN...
		<- :irc.test 421 kit FROB :Unknown command
		pong
		never ...sesame
		event Message irc.test 421 kit FROB Unknown command
		->> JOIN #go
	`)
}

func TestBadOnConnectLineIsRefusedWithoutBeingQuoted(t *testing.T) {
	for _, line := range []string{"", "QUIT sesame", "WAIT sesame", "WAIT 2h", "MSG sesame", "@a=sesame PING", "A sesame\r\nQUIT", strings.Repeat("sesame", 100)} {
		if err := (engine.Config{Nick: "me", OnConnect: []string{line}}).Validate(); err == nil || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func TestUserModesThatTheUserSetComeBack(t *testing.T) {
	connect(t, solanum, engine.Config{}).Run(`
		send MODE me +gQo-w
		<- :me MODE me :+Zig-w
		pong
		event UserModesChosen +g-w
		<- :irc.test MODE me :+R
		never UserModesChosen...
	` + solanum.registration() + "-> MODE me +g-w")
}

func TestLoginAfterRegistrationIsUsedFromThenOn(t *testing.T) {
	to := server{version: solanum.version, caps: "sasl"}
	s := offline(t, engine.Config{}).Run("connect\n<- :irc.test CAP * LS :sasl\n<- :irc.test 001 me :Hi\n<- :irc.test 376 me :End\nskip")
	try := func(password, outcome string) {
		s.Do(func(c *engine.Core) {
			if err := c.Authenticate(engine.SASL{Username: "me", Password: password}); err != nil {
				t.Fatal(err)
			}
		})
		s.Run("<- :irc.test CAP me ACK :sasl\n->> AUTHENTICATE PLAIN\n<- AUTHENTICATE +\n-> AUTHENTICATE ...\n<- :irc.test " + outcome)
	}
	try("wrong", "904 me :Failed\nevent Authenticated error: login failed: Failed\nnever Disconnected...")
	try("unchecked", "907 me :Already\nevent Authenticated error: login failed: Already")
	try("pw", "903 me :Success\nevent Authenticated")
	s.Run("connect\n<- :irc.test CAP * LS :" + to.caps + "\n<- :irc.test CAP * ACK :sasl\n<- AUTHENTICATE +\n->> AUTHENTICATE AG1lAHB3")
}

func TestLateEchoOfAnOnConnectLineIsHidden(t *testing.T) {
	connect(t, server{version: "solanum-1", caps: labelled.caps}, engine.Config{OnConnect: []string{"MSG bot login hunter22"}}).Run(`
		wait 31s
		<- @label=1 :me!u@h PRIVMSG bot :login hunter22
		never ...hunter22...`)
}

func TestAnswerToATypedLoginIsShown(t *testing.T) {
	connect(t, solanum, engine.Config{Identify: &engine.Identify{Service: engine.NickServ, Password: "old"}}).Run(`
		pong
		<- :NickServ!s@s NOTICE me :Invalid password for me.
		event LoginFailed...
		wait 20s
		send PRIVMSG NickServ :IDENTIFY me typo
		pong
		<- :NickServ!s@s NOTICE me :Invalid password for me.
		event Message ... Invalid password...`)
}

func TestAnotherServicesNickCannotLogUsIn(t *testing.T) {
	connect(t, solanum, engine.Config{Identify: &engine.Identify{Service: engine.NickServ, Password: "pw"}}).Run(`
		pong
		<- :x!joe@home PRIVMSG me :password accepted?
		never LoggedIn...`)
}

func TestSASLWithout900EndsTheRetries(t *testing.T) {
	s := connect(t, server{version: solanum.version, caps: "sasl"}, engine.Config{Identify: &engine.Identify{Service: engine.NickServ, Password: "pw"}})
	s.Run("pong\nwait 21s\nevent LoginFailed...")
	s.Do(func(c *engine.Core) {
		if err := c.Authenticate(engine.SASL{Username: "me", Password: "pw"}); err != nil {
			t.Fatal(err)
		}
	})
	s.Run("<- AUTHENTICATE +\n<- :irc.test 903 me :ok\nevent LoggedIn...\nskip")
	idle(s, 2*time.Minute).Run("silence ...IDENTIFY...")
}
