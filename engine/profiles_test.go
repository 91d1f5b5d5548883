package engine_test

import (
	"slices"
	"testing"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/replay"
)

func TestSubscriptionIsExactAndPrecedesJoins(t *testing.T) {
	connect(t, draft3, wanting(engine.Channel{Name: "#go"})).Run("-> METADATA * SUB display-name avatar\n->> JOIN #go")
	connect(t, draft3, engine.Config{Subscribe: []string{"url"}}).Run("-> METADATA * SUB url")
	connect(t, draft3, engine.Config{Subscribe: []string{}}).Run("silence")
}

func TestEveryFormOfPushIsAccepted(t *testing.T) {
	inChannel(t, draft3, "bo").Run(`
		<- :irc.test 761 * BO avatar * :a
		<- :bo!u@bo METADATA bo display-name * :Bo B
		<- :irc.test METADATA #go url * :u
		profile bo avatar=a display-name=Bo B
		profile #go url=u
		skip
		<- :irc.test 761 * bo avatar * :a
		never ...
		<- :irc.test 766 * bo avatar :Key deleted
		<- :bo!u@bo METADATA bo display-name *
		profile bo
		never Message...
	`)
}

func TestValuesPushedBeforeNamesReachTheirPeople(t *testing.T) {
	settle(connect(t, draft3, engine.Config{})).Run(`
		<- :me!u@h JOIN #go
		<- :irc.test BATCH +1 metadata #go
		<- @batch=1 :irc.test 761 * Bo display-name * :Bo B
		<- :irc.test BATCH -1
		<- :irc.test 353 me = #go :me bo!u@bo
		<- :irc.test 366 me #go :End
		event Synced #go
		event ProfileChanged bo display-name=Bo B
	`)
}

func TestSyncFollows774AfterAClampedDelay(t *testing.T) {
	for given, want := range map[string]string{"0": "999ms", "20": "19999ms", "99999999999999999999": "599999ms", ":Later": "4999ms"} {
		s := inChannel(t, draft3).Runf("<- :irc.test 774 * *ALL %s\n<- :irc.test 774 * *ALL %[1]s", given)
		d, _ := time.ParseDuration(want)
		idle(s, d).Run("silence\nwait 1ms\n-> METADATA *ALL SYNC")
		settle(s.Run("skip")).Run("silence METADATA...")
	}
}

func TestRateLimitedSetIsSentAgain(t *testing.T) {
	inChannel(t, server{caps: labelled.caps + " draft/metadata-3"}).Run(`
		send METADATA * SET display-name :Old
		send METADATA * SET avatar :a
		<- @label=4 :irc.test FAIL METADATA RATE_LIMITED me display-name 20 :Wait
		<- @label=5 :irc.test FAIL METADATA RATE_LIMITED me avatar 20 :Wait
		never Message...
		event Deferred 2 20s
		send METADATA me SET display-name :New
		<- @label=6 :irc.test 761 me me display-name * :New
		skip
		wait 19s
		silence
		wait 1s
		event Done 1 error: cancelled...
		-> @label=7 METADATA * SET avatar a
		<- @label=7 :irc.test 761 me me avatar * a
		event Done 2
		profile me avatar=a display-name=New
	`)
}

func TestLegacyRepliesAndErrors(t *testing.T) {
	inChannel(t, server{caps: legacy.caps, tokens: open.tokens}, "bo").Run(`
		send METADATA bo GET avatar url
		<- :irc.test 761 me bo avatar * :a
		<- :irc.test 766 me bo url :no matching key
		pong
		event Done 1
		profile bo avatar=a
		send METADATA bo SET avatar x
		<- :irc.test 769 me bo avatar :permission denied
		pong
		event Done 2 error: KEY_NO_PERMISSION: permission denied
		<- :irc.test METADATA me url * :u
		send METADATA * CLEAR
		<- :irc.test 761 me me url * :
		profile me
	`)
}

const boIsKnown = `
	<- :irc.test METADATA bo display-name * :Bo B
	profile bo display-name=Bo B
`

func TestProfileFollowsThePersonNotTheNick(t *testing.T) {
	inChannel(t, legacy, "bo").Run(boIsKnown + `
		<- :bo!u@bo NICK rob
		<- :bo!u@bo JOIN #go * :Same host
		profile rob display-name=Bo B
		profile bo
		<- :rob!u@bo QUIT :bye
		<- :rob!u@bo JOIN #go * :Same host
		<- :rob!u@bo PRIVMSG #go :hi
		profile rob
	`)
}

func TestStrangerWhoTakesANickGetsNoProfile(t *testing.T) {
	for name, script := range map[string]string{
		"other host":     "<- @account=bo :bo!x@elsewhere PRIVMSG me :hi",
		"other account":  "<- @account=cy :bo!u@bo PRIVMSG me :hi",
		"joins afresh":   "<- :bo!u@bo JOIN #go * :Real",
		"a bare NAMES":   "<- :me!u@h JOIN #two\n<- :irc.test 353 me = #two :me bo",
		"the nick frees": "wait 31s\nask bo\n<- :irc.test 401 me bo :No such nick",
	} {
		t.Run(name, func(t *testing.T) {
			inChannel(t, legacy).Run(`
				<- @account=bo :bo!u@bo PRIVMSG me :hi
				<- :irc.test 761 me bo display-name * :Bo B` + listEnd + script + `
				event ProfileChanged bo -display-name
			`)
		})
	}
}

func TestSavedProfileIsNotLeftForTheNextHolder(t *testing.T) {
	const newBo = "\n<- :bo!u@bo PRIVMSG #go :hi\nprofile bo"
	s := restarted(t, inChannel(t, legacy, "bo").Run(boIsKnown))
	join(s.Run(legacy.registration())).Run("<- :bo!u@bo JOIN #go" + newBo)

	s = restarted(t, inChannel(t, legacy, "bo").Run(boIsKnown+"<- :bo!u@bo NICK rob"))
	join(s.Run(legacy.registration()), "bo").Run(newBo)

	// The host is the same, and only WHO can show the real name.
	s = restarted(t, inChannel(t, legacy).Run("<- :bo!u@bo JOIN #go * :Bo"+boIsKnown))
	join(s.Run(legacy.registration()), "bo").Run(newBo)
}

func TestReconnectRetractsOnlyKeysThatAreGone(t *testing.T) {
	s := inChannel(t, draft3).Run("<- :bo!u@bo JOIN #go * :Bo\n<- :irc.test 761 * bo avatar * a\n<- :irc.test 761 * bo display-name * :Bo B")
	settle(s.Run(draft3.registration())).Run(`
		<- :me!u@h JOIN #go
		<- :irc.test 761 * bo display-name * :Bo B
		<- :irc.test 353 me = #go :me bo!u@bo
		<- :irc.test 366 me #go :End
		<- :bo!u@bo PRIVMSG #go :hi
		never ProfileChanged bo ...-display-name...
		event ProfileChanged bo -avatar
	`)
}

// restarted returns an engine that starts from what s saved.
func restarted(t *testing.T, s *replay.Script) *replay.Script {
	t.Helper()
	var saved []metadata.Saved
	for _, e := range s.Events {
		if change, ok := e.Event.(engine.ProfileSaved); ok {
			saved = slices.DeleteFunc(saved, func(old metadata.Saved) bool { return old.Name == change.Name })
			if len(change.Profile) > 0 {
				saved = append(saved, change.Saved)
			}
		}
	}
	return offline(t, engine.Config{Profiles: saved})
}

func TestSavedProfileIsServedAtOnceUntilConfirmed(t *testing.T) {
	s := restarted(t, inChannel(t, legacy, "bo").Run(boIsKnown+"cut"))
	for _, step := range []func(){func() {}, func() { join(s.Run(legacy.registration()), "bo") }} {
		step()
		s.Do(func(c *engine.Core) {
			if profile, wait, err := c.Profiles().Ask(1, "BO"); profile.Get(metadata.DisplayName) != "Bo B" || wait || err != nil {
				t.Fatalf("got %v, %v, %v", profile, wait, err)
			}
		})
	}
	s.Run("-> METADATA bo LIST" + listEnd + "event ProfileSaved bo (removed)\nprofile bo")
}

func TestSavedProfileGoesOnlyToItsOwner(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"same person":          {"u h s bo H 0 :Bo", "u h s bo H 0 :Bo", "display-name=Bo B"},
		"other host":           {"u h s bo H 0 :Bo", "u other s bo H 0 :Bo", ""},
		"other real name":      {"u h s bo H 0 :Bo", "u h s bo H 0 :Not Bo", ""},
		"same account, moved":  {"u h s bo H acct :Bo", "u other s bo H acct :Bo", "display-name=Bo B"},
		"same host, anonymous": {"u h s bo H acct :Bo", "u h s bo H 0 :Bo", ""},
	} {
		t.Run(name, func(t *testing.T) {
			const who = "send WHO #go %%cuhsnfar\n<- :irc.test 354 me #go %s\n<- :irc.test 315 me #go :End\n"
			s := restarted(t, inChannel(t, legacy).Runf(who+boIsKnown, c.before))
			join(s.Run(legacy.registration())).Runf(who+"profile bo %s", c.after, c.want)
		})
	}
}

func TestSavedProfilesAreBounded(t *testing.T) {
	nicks := crowd(metadata.MaxSaved + 1)
	s := inChannel(t, legacy, nicks...)
	for _, nick := range nicks {
		s.Run("never ...(removed)\nskip\n<- :irc.test METADATA " + nick + " avatar * a")
	}
	s.Run("event ProfileSaved p0 (removed)")
}

func TestOwnProfileIsRestoredOnlyIfTheServerHoldsNone(t *testing.T) {
	for held, want := range map[string]string{
		"": "-> METADATA * SET display-name Old",
		"<- :irc.test 761 me me display-name * :New": "silence",
	} {
		s := restarted(t, inChannel(t, legacy).Run("<- :irc.test 761 me me display-name * :Old"))
		s.Run(legacy.registration() + listEnd + "->> METADATA * LIST\n" + held + listEnd + want)
	}
}
