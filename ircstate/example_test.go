package ircstate_test

import (
	"fmt"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
)

// A person has one record, which follows a change of nick.
func Example() {
	state := ircstate.New()
	apply := func(line string) {
		m, _ := ircmsg.ParseLine(line)
		state.Apply(&m, time.Time{})
	}
	apply(":irc.test 001 me :Welcome")
	apply(":me!u@h JOIN #go")
	apply(":irc.test 353 me = #go :me @bo")
	bo := state.Person("BO")
	apply(":bo!b@h NICK rob")

	member, _ := state.Channel("#go").Member(bo)
	fmt.Println(member.Prefixes + member.Name())
	// Output: @rob
}
