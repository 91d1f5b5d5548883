package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
)

// crowdLog returns a capture in which p0 to p6 speak and p0 is looked up, followed by rest, 200 ms later.
func crowdLog(rest ...string) string {
	var log strings.Builder
	add := func(second string, lines ...string) {
		for _, line := range lines {
			fmt.Fprintf(&log, "2027-01-02T15:00:%sZ %s\n", second, line)
		}
	}
	add("00.000",
		"-> CAP LS 302",
		"<- :irc.test CAP * LS :batch draft/metadata-3",
		"<- :irc.test CAP * ACK :batch draft/metadata-3",
		"<- :irc.test 001 me :Welcome",
		"<- :irc.test 005 me soju.im/SAFERATE :are supported",
		"<- :irc.test 376 me :End",
		"<- :me!u@h JOIN #go",
		"<- :irc.test 353 me = #go :me p0 p1 p2 p3 p4 p5 p6",
		"<- :irc.test 366 me #go :End")
	for i := range 7 {
		add("10.000", fmt.Sprintf("<- :p%d!u@h PRIVMSG #go :hi", i))
	}
	add("10.000", "-> METADATA p0 LIST", "<- :irc.test BATCH +a metadata p0", "<- :irc.test BATCH -a")
	add("10.200", rest...)
	return log.String()
}

func TestLookupsFollowTheLogsChoiceOfSyncOrList(t *testing.T) {
	const row = "<- @batch=b :irc.test 761 * p1 display-name * :P One"
	synced := crowdLog("-> METADATA #go SYNC", "<- :irc.test BATCH +b metadata #go", row, "<- :irc.test BATCH -b")
	for name, c := range map[string]struct {
		log      string
		answered int
	}{
		"the same SYNC": {synced, 7},
		"a LIST":        {crowdLog("-> METADATA p1 LIST", "<- :irc.test BATCH +b metadata p1", row, "<- :irc.test BATCH -b"), 2},
		// With one speaker fewer the engine gives the turn to p1, whose LIST is not in the log.
		"another SYNC": {strings.Replace(synced, ":p6!u@h PRIVMSG", ":p6!u@h TAGMSG", 1), 5},
	} {
		t.Run(name, func(t *testing.T) {
			p := play(t, c.log, replay.Options{})
			answered := 0
			for _, e := range p.Events {
				if answer, ok := e.Event.(engine.LookedUp); ok && answer.Err == nil {
					answered++
				}
			}
			name := p.Core().Profiles().Of(p.Core().State().Person("p1")).Get("display-name")
			if answered != c.answered || name != "P One" {
				t.Errorf("%d lookups were answered, want %d; p1 is %q", answered, c.answered, name)
			}
		})
	}
}
