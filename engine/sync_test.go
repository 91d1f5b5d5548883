package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/replay"
)

// syncing answers SYNC, and sets no limit on sending.
var syncing = server{caps: draft3.caps, tokens: draft3.tokens + " " + open.tokens}

const (
	syncSent  = "\n-> METADATA #go SYNC\n"
	syncOpens = "\n<- :irc.test BATCH +s metadata #go\n"
	syncEnds  = "\n<- :irc.test BATCH -s\npong\n"
	// nextTurn passes over the PING that follows a SYNC without a label.
	nextTurn = "\nskip\nwait 200ms\n"
)

// named returns the rows in which a SYNC gives each nick the display name "Name".
func named(nicks ...string) string {
	var rows strings.Builder
	for _, nick := range nicks {
		fmt.Fprintf(&rows, "<- @batch=s :irc.test 761 * %s display-name * :Name\n", nick)
	}
	return rows.String()
}

// listed returns the LIST of each nick in turn, each with an empty answer.
func listed(nicks ...string) string {
	var steps strings.Builder
	for _, nick := range nicks {
		fmt.Fprintf(&steps, "-> METADATA %s LIST%swait 199ms\nsilence\nwait 1ms\n", nick, listEnd)
	}
	return steps.String()
}

// speak has each nick say something in #go at one instant, so that all their lookups wait together.
func speak(s *replay.Script, nicks ...string) *replay.Script {
	s.Do(func(c *engine.Core) {
		for _, nick := range nicks {
			c.Receive(s.Now(), ":"+nick+"!u@"+nick+" PRIVMSG #go :hi")
		}
	})
	return s
}

// arrive has each nick join #go and speak.
func arrive(s *replay.Script, nicks ...string) *replay.Script {
	for _, nick := range nicks {
		s.Receive(":" + nick + "!u@" + nick + " JOIN #go * :Real")
	}
	return speak(s, nicks...)
}

// syncInFlight returns an engine in #go with p0 to p9, of whom p0 to p5 have spoken.
func syncInFlight(t *testing.T) *replay.Script {
	t.Helper()
	return speak(inChannel(t, syncing, crowd(10)...), crowd(6)...).Run(syncSent)
}

func want(s *replay.Script, keys ...string) *replay.Script {
	s.Do(func(c *engine.Core) { c.Profiles().Want(1, keys) })
	return s
}

func TestOneSyncAnswersForAChannel(t *testing.T) {
	s := syncInFlight(t).Run(syncOpens + named("p0", "P1", "p8") + "<- @batch=s :irc.test 761 * #go avatar * a" + syncEnds + `
		event LookedUp p0 display-name=Name
		event LookedUp p1 display-name=Name
		event LookedUp p2
		event LookedUp p5
		event ProfileChanged #go avatar=a
		event ProfileChanged p8 display-name=Name
		never LookedUp...
		skip
	`)
	speak(s, crowd(10)...).Run("visible p7 p9\nwait 20s\nsilence")
}

func TestAHandfulOfSpeakersGetOneListEach(t *testing.T) {
	speak(inChannel(t, syncing, crowd(10)...), crowd(5)...).Run(listed(crowd(5)...) + "silence")
}

func TestJoinsAloneCauseNoSync(t *testing.T) {
	s := inChannel(t, syncing)
	for _, nick := range crowd(50) {
		s.Runf("<- :%s!u@h JOIN #go * :Real", nick)
	}
	s.Run("wait 20s\nsilence")
}

func TestVisibleMembersShareASync(t *testing.T) {
	inChannel(t, syncing, crowd(10)...).Run("visible p0 p1 p2 p3 p4 p5" + syncSent + syncOpens + syncEnds + nextTurn + "silence")
}

func TestOnlyLookupsThatStillWaitCountTowardsASync(t *testing.T) {
	s := inChannel(t, syncing, crowd(20)...).Run("visible p19\n-> METADATA p19 LIST\nvisible p10 p11 p12 p13 p14 p15\nvisible")
	speak(s, crowd(6)...).Run(`
		<- :p5!u@p5 QUIT :bye
		<- :di!u@di PRIVMSG me :in private
		ask p7
		ask p8` + listEnd + "wait 200ms\n" + listed("p0", "p1", "p2", "p3", "p4", "di", "p7", "p8"))
}

func TestSyncWaitsItsTurnInTheDrip(t *testing.T) {
	s := inChannel(t, syncing, crowd(10)...).Run("<- :bo!u@bo PRIVMSG me :hi\n<- :di!u@di PRIVMSG me :hi")
	speak(s, crowd(6)...).Run(listed("bo") + "refresh p9\n" + listed("di", "p9") + syncSent)
}

func TestLargerChannelsNeedMoreLookups(t *testing.T) {
	for _, c := range []struct {
		members, speakers int
		first             string
	}{
		{500, 9, "p0 LIST"},
		{500, 10, "#go SYNC"},
		{1000, 19, "p0 LIST"},
		{1000, 20, "#go SYNC"},
		{1001, 900, "p0 LIST"},
	} {
		speak(inChannel(t, syncing, crowd(c.members-1)...), crowd(c.speakers)...).Run("-> METADATA " + c.first)
	}
	// Each subscribed key adds to what a SYNC may return.
	s := join(connect(t, syncing, engine.Config{Subscribe: []string{"a", "b", "c", "d"}}), crowd(500)...)
	speak(s, crowd(400)...).Run("-> METADATA p0 LIST")
}

func TestSyncsOfAChannelAreSpacedByItsSize(t *testing.T) {
	for members, gap := range map[int]time.Duration{50: 2 * time.Second, 800: 8 * time.Second} {
		nicks := crowd(members + 99)
		s := speak(inChannel(t, syncing, nicks[:members-1]...), nicks[:20]...).Run(syncSent + syncOpens + syncEnds + "skip")
		late := nicks[members-1:]
		arrive(s, late...).Run("wait 200ms\n" + listed(late[:gap/metadata.Interval-1]...) + syncSent)
	}
}

func TestNoSyncWhereItCannotAnswer(t *testing.T) {
	for name, s := range map[string]*replay.Script{
		"legacy dialect":  inChannel(t, legacy, crowd(10)...),
		"another Sluice":  inChannel(t, server{caps: syncing.caps, tokens: syncing.tokens + " SLUICE=1"}, crowd(10)...),
		"no subscription": join(connect(t, syncing, engine.Config{Subscribe: []string{}}), crowd(10)...),
	} {
		t.Log(name)
		speak(s, crowd(10)...).Run(listed(crowd(10)...))
	}
}

func TestUnansweredSyncFallsBackToLists(t *testing.T) {
	for name, reply := range map[string]string{
		"unknown":        "<- :irc.test FAIL METADATA INVALID_PARAMS SYNC :No\npong",
		"not permitted":  "<- :irc.test FAIL METADATA KEY_NO_PERMISSION #go * :No\npong",
		"ignored":        "pong",
		"without batch":  "<- :irc.test 761 * p0 display-name * :Name\npong",
		"another batch":  "<- :irc.test BATCH +s metadata #other" + syncEnds,
		"a failed batch": syncOpens + "<- @batch=s :irc.test FAIL METADATA INTERNAL_ERROR :Oops" + syncEnds,
		"much later":     "<- :irc.test 774 me #go 600\npong",
		"rate limited":   "<- :irc.test FAIL METADATA RATE_LIMITED #go * 600 :Wait\npong",
	} {
		t.Run(name, func(t *testing.T) {
			nicks := crowd(30)
			s := speak(inChannel(t, syncing, nicks...), nicks...).Run(syncSent + "-> PING ...\n" + reply + "\nnever LookedUp...\nwait 200ms\n" + listed(nicks...))
			idle(s, 11*time.Minute).Run("silence METADATA...")
		})
	}
}

func TestLabelledSyncNeedsItsBatch(t *testing.T) {
	for reply, profile := range map[string]string{"ACK": "", "761 * p1 avatar * a": "avatar=a"} {
		s := inChannel(t, server{caps: syncing.caps + " labeled-response", tokens: syncing.tokens}, crowd(10)...)
		speak(s, crowd(10)...).Run("-> @label=... METADATA #go SYNC")
		label, _, _ := strings.Cut(s.Sent[len(s.Sent)-1].Line, " ")
		s.Runf("<- %s :irc.test %s\nprofile p1 %s\nwait 200ms\n-> @label=... METADATA p0 LIST", label, reply, profile)
	}
}

func TestRefusalOfOneChannelSparesTheOthers(t *testing.T) {
	for code, next := range map[string]string{"KEY_NO_PERMISSION": "#two SYNC", "INVALID_PARAMS": "p0 LIST"} {
		s := inChannel(t, syncing, crowd(10)...).Run("<- :me!u@h JOIN #two\n<- :irc.test 353 me = #two :me " + strings.Join(crowd(7), " ") + "\n<- :irc.test 366 me #two :End")
		speak(settle(s), crowd(10)...).Run(syncSent + "<- :irc.test FAIL METADATA " + code + " #go * :No\npong" + nextTurn + "-> METADATA " + next)
	}
}

func TestPostponedSyncIsTriedAgainLessAndLessOften(t *testing.T) {
	for _, reply := range []string{"774 me #go 3", "FAIL METADATA RATE_LIMITED #go * 3 :Wait"} {
		nicks := crowd(150)
		s := speak(inChannel(t, syncing, nicks...), nicks...)
		for _, wait := range []time.Duration{3 * time.Second, 6 * time.Second, 12 * time.Second} {
			lists := wait/metadata.Interval - 1
			s.Run(syncSent + "<- :irc.test " + reply + "\npong" + nextTurn + listed(nicks[:lists]...))
			nicks = nicks[lists:]
		}
		s.Run(syncSent)
	}
}

func TestSyncDoesNotAnswerForThoseWhoChangedInFlight(t *testing.T) {
	s := syncInFlight(t).Run(`
		<- :me!u@h JOIN #two
		<- :irc.test 353 me = #two :me p3 p4
		<- :irc.test 366 me #two :End
		<- :p0!u@p0 NICK rob
		<- :p1!u@p1 QUIT :bye
		<- :p1!x@other JOIN #go * :Another
		<- :p1!x@other PRIVMSG #go :hi
		<- :p2!u@p2 NICK p0
		<- :p3!u@p3 PART #go
		<- :p4!u@p4 PART #go
		<- :p4!u@p4 JOIN #go * :Back
		<- :irc.test 761 * p5 display-name * :Newer
	`)
	arrive(s, "late").Run(syncOpens + named("p0", "p1", "p5", "p6") + syncEnds + `
		profile p0
		profile p1
		profile p5 display-name=Newer
		profile p6 display-name=Name
		wait 200ms
	`)
	for _, nick := range []string{"rob", "p0", "p3", "p4", "p5", "p1", "late"} {
		s.Run("->> METADATA " + nick + " LIST" + listEnd + "wait 200ms")
	}
}

func TestLeavingDuringASyncDoesNotStopOthers(t *testing.T) {
	s := syncInFlight(t).Run("<- :me!u@h PART #go\n<- :irc.test FAIL METADATA FORBIDDEN #go :No\npong")
	speak(join(s, crowd(10)...), crowd(6)...).Run(syncSent + "cut")
	speak(join(s.Run(syncing.registration()), crowd(10)...), crowd(6)...).Run(syncSent)
}

func TestSyncDeletesOnlySubscribedKeys(t *testing.T) {
	s := inChannel(t, syncing, crowd(10)...).Run(`
		visible p9
		-> METADATA p9 LIST
		<- :irc.test 761 me p9 avatar * a
		<- :irc.test 761 me p9 color * red` + listEnd + "wait 200ms")
	speak(want(s, "color"), crowd(6)...).Run(syncSent + syncOpens + named("p9") + syncEnds + `
		profile p9 color=red display-name=Name
		ask p9` + nextTurn + listed(crowd(6)...) + "silence")
}

func TestSyncConfirmsOrRetractsSavedProfiles(t *testing.T) {
	s := inChannel(t, syncing, crowd(10)...)
	for _, nick := range []string{"p0", "p1", "p9"} {
		s.Runf("<- :irc.test 761 * %s display-name * :Old", nick)
	}
	s = join(restarted(t, s).Run(syncing.registration()), crowd(10)...)
	speak(s, crowd(6)...).Run("profile p0 display-name=Old" + syncSent + syncOpens + named("p1") + syncEnds + `
		event ProfileSaved p0 (removed)
		event ProfileSaved p1 display-name=Name
		event ProfileChanged p9 -display-name
		profile p0
		profile p9` + nextTurn + "silence")
}

func TestSyncLeavesOurOwnProfileAlone(t *testing.T) {
	s := inChannel(t, syncing, crowd(10)...).Run("<- :irc.test 761 me me avatar * a")
	speak(s, crowd(6)...).Run(syncSent + syncOpens + syncEnds + "profile me avatar=a")
}

func TestAskerIsGivenSyncedKeysAtOnceWhileTheDripIsLong(t *testing.T) {
	s := syncInFlight(t).Run(syncOpens + named("p0") + syncEnds + "skip\nwait 2s")
	arrive(s, "first").Run("-> METADATA first LIST")
	arrive(s, crowd(16)[10:]...).Do(func(c *engine.Core) {
		if profile, wait, err := c.Profiles().Ask(1, "p0"); profile.Get(metadata.DisplayName) != "Name" || wait {
			t.Fatalf("got %v, %v, %v", profile, wait, err)
		}
	})
	// The asker's LIST still follows, even after another SYNC.
	s.Run(listEnd + "wait 200ms" + syncSent + syncOpens + syncEnds + nextTurn + "-> METADATA p0 LIST")
}

func TestSyncAnswersOnlyAskersOfSubscribedKeys(t *testing.T) {
	s := syncInFlight(t).Run("ask p0")
	s.Do(func(c *engine.Core) {
		if _, wait, err := c.Profiles().AskSubscribed(2, "p0"); !wait {
			t.Fatalf("answered before the SYNC, with %v", err)
		}
	})
	s.Run(syncOpens + named("p0") + syncEnds + "event LookedUp p0 display-name=Name")
	var answered []metadata.Asker
	for _, e := range s.Events {
		if answer, ok := e.Event.(engine.LookedUp); ok {
			answered = append(answered, answer.Askers...)
		}
	}
	if !slices.Equal(answered, []metadata.Asker{2}) {
		t.Errorf("the SYNC answered %v", answered)
	}
	s.Run(nextTurn + "-> METADATA p0 LIST\n<- :irc.test 761 me p0 url * u" + listEnd + "event LookedUp p0 url=u\nask p1\nwait 200ms\n-> METADATA p1 LIST")
}

func TestFurtherKeysAreListedOnlyWhileWanted(t *testing.T) {
	s := syncInFlight(t).Run(syncOpens + syncEnds + nextTurn)
	want(s, metadata.Avatar).Run("wait 10s\nsilence")
	want(s, metadata.Avatar, "color").Run(listed("p0") + "-> METADATA p1 LIST\nwithdraw" + listEnd + "wait 10s\nsilence")
	// p6 to p9 were answered too, but only p8 speaks.
	speak(s, "p0", "p8")
	want(s, "color").Run(listed("p2", "p3", "p4", "p5", "p8") + "wait 10s\nsilence")
}

func TestNamesGoAheadOfFurtherKeys(t *testing.T) {
	s := want(syncInFlight(t), "color").Run(syncOpens + syncEnds + "skip")
	arrive(s, "late").Run("wait 200ms\n" + listed("late", "p0"))
}

func TestVisibleRowsGetFurtherKeysUntilTheyScrollAway(t *testing.T) {
	want(syncInFlight(t), "color").Run(syncOpens + syncEnds + "visible p6 p7\nvisible p7 p8" + nextTurn +
		listed("p0", "p1", "p2", "p3", "p4", "p5", "p7", "p8") + "silence")
}

func TestListForFurtherKeysFollowsItsPerson(t *testing.T) {
	want(syncInFlight(t), "color").Run(syncOpens + syncEnds + nextTurn + `
		-> METADATA p0 LIST
		<- :p0!u@p0 NICK rob
		<- :p1!u@p1 QUIT :bye
		<- :irc.test FAIL METADATA INVALID_TARGET p0 :No such nick
		wait 200ms
	` + listed("rob", "p2"))
}

func TestListForFurtherKeysBacksOffAfterAMiss(t *testing.T) {
	s := want(syncInFlight(t), "color").Run(syncOpens + syncEnds + nextTurn + `
		-> METADATA p0 LIST
		<- :irc.test FAIL METADATA INVALID_TARGET p0 :No such nick
		wait 200ms
	`)
	speak(s, "p0").Run(listed(crowd(6)[1:]...) + "silence")
}

func TestListsForFurtherKeysEndWithMetadata(t *testing.T) {
	s := syncInFlight(t).Run(syncOpens + syncEnds + "<- :irc.test CAP me DEL :draft/metadata-2 draft/metadata-3")
	speak(want(s, "color"), "p7").Run("wait 10s\nsilence METADATA...")
}

func TestListsForFurtherKeysAreBounded(t *testing.T) {
	nicks := crowd(metadata.MaxQueue + 10)
	s := join(connect(t, syncing, engine.Config{Subscribe: []string{metadata.Avatar}}), nicks...)
	speak(s, nicks[:20]...).Run(syncSent + syncOpens + syncEnds + nextTurn)
	want(speak(s, nicks[20:]...), "color").Run("-> METADATA p10 LIST")
}
