package batcher_test

import (
	"fmt"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/batcher"
	"example.com/sluice/ircstate"
)

// Rows wait for the end of the list, and one that has been overtaken is dropped.
func Example() {
	state := ircstate.New()
	who := batcher.New(state.State)
	who.Expect(batcher.Query{Mask: "#go"})
	for _, line := range []string{
		":irc.test 001 me :Welcome",
		":me!u@h JOIN #go",
		":irc.test 352 me #go b h irc.test bo H :0 Bo",
		":irc.test 352 me #go c h irc.test cy H :0 Cy",
		":irc.test 352 me #go d h irc.test di H :0 Di",
		":cy!c@h PART #go",
		":irc.test 315 me #go :End of WHO list",
	} {
		m, _ := ircmsg.ParseLine(line)
		now := time.Now()
		for _, batch := range who.Handle(now, &m) {
			fmt.Println("At", m.Command)
			for _, person := range state.ApplyWho(batch.Channel, batch.Rows) {
				fmt.Println(person.Mask())
			}
		}
		state.Apply(&m, now)
	}
	// Output:
	// At 315
	// bo!b@h
	// di!d@h
}
