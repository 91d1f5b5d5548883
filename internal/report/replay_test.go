package report_test

import (
	"io"
	"strings"
	"testing"

	"example.com/sluice/internal/report"
	"example.com/sluice/replay"
)

func TestSummaryCountsOneInTheSingular(t *testing.T) {
	const log = `:irc.test 001 me :Welcome
:irc.test 422 me :No MOTD
:me!u@h JOIN #go
:irc.test 353 me = #go :me
:irc.test 366 me #go :End
:irc.test 352 me #go u h irc.test me H :0 Me
:irc.test 315 me #go :End
`
	var out strings.Builder
	if err := report.Replay(strings.NewReader(log), replay.Options{}, report.ReplayView{}, &out, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"7 messages", "1 member\n", "1 row "} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &out)
		}
	}
}
