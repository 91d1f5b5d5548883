package tests

import (
	"slices"
	"testing"

	"example.com/sluice/tests/rig"
)

// The server keeps no history, so nothing that is lost can be fetched again.
func TestKillLosesNothingThatWasSeen(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	crowd := s.server.Crowd(t, 40, channel)
	laptop := s.start(taggedCaps...)

	talking := make(chan struct{})
	go func() {
		defer close(talking)
		chatter(crowd, 20)
	}()
	for range 100 {
		laptop.Expect(rig.Is("PRIVMSG", channel))
	}
	s.bouncer.Kill()
	laptop.AwaitHangup()
	<-talking

	s.bouncer = s.sluice.Serve()
	var kept []entry
	for _, line := range page(s.attach("tablet", chathistoryCaps...), "CHATHISTORY LATEST %s * 1000", channel) {
		kept = append(kept, entryOf(line))
	}
	var seen []entry
	for _, line := range laptop.Seen(rig.Is("PRIVMSG", channel)) {
		seen = append(seen, entryOf(line))
	}
	if len(kept) < len(seen) || !slices.Equal(kept[:len(seen)], seen) {
		t.Errorf("the laptop saw\n%v\nand history has\n%v", seen, kept)
	}
}
