package ircstate_test

import (
	"fmt"
	"strings"
	"testing"
)

// The numbers in this file are spelt out, so that it holds the code to docs/limits.md.

func TestChannelsAreBounded(t *testing.T) {
	s := welcomed(t, "CASEMAPPING=ascii")
	for i := range 10_001 {
		feed(t, s, fmt.Sprintf(":me!u@h JOIN #c%d", i))
	}
	feed(t, s, ":bo!u@h JOIN #c9999\n:cy!u@h JOIN #c10000")
	check(t, "the number of channels", len(s.Channels()), 10_000)
	check(t, "the last that fits", members(s, "#c9999"), "bo me")
	check(t, "a member of the next is known", s.Person("cy") != nil, false)

	feed(t, s, ":me!u@h PART #c0\n:me!u@h JOIN #c10000\n:cy!u@h JOIN #c10000")
	check(t, "the next, once there is room,", members(s, "#c10000"), "cy me")
}

func TestMembershipsAreBounded(t *testing.T) {
	s := welcomed(t, "CASEMAPPING=ascii")
	feed(t, s, ":me!u@h JOIN #go\n:s 353 me = #go :me bo")
	var crowd strings.Builder
	for i := range 19_999 {
		fmt.Fprintf(&crowd, "p%d ", i)
	}
	for i := range 100 {
		feed(t, s, fmt.Sprintf(":me!u@h JOIN #c%d\n:s 353 me = #c%[1]d :%s", i, &crowd))
	}
	check(t, "the size of the last channel", s.Channel("#c99").Len(), 2_000_000-99*20_000-2)
	feed(t, s, ":cy!u@h JOIN #go")
	check(t, "#go", members(s, "#go"), "bo me")
	check(t, "the one without room is known", s.Person("cy") != nil, false)

	feed(t, s, ":p0!u@h PART #c0\n:cy!u@h JOIN #go\n:di!u@h JOIN #go")
	check(t, "#go, with room for one,", members(s, "#go"), "bo cy me")
}
