package metadata_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
)

// Speaking queues one lookup, which the owner of the cache sends and reports on.
func Example() {
	state, now := ircstate.New(), time.Now()
	cache := metadata.NewCache(state, nil, rand.New(rand.NewPCG(1, 2)), metadata.Hooks{
		Changed:  func(c metadata.Change) { fmt.Println(c.Target, "is", c.Profile.Get("display-name")) },
		Answered: func(metadata.Answer) {},
		Saved:    func(metadata.Saved) {},
	})
	state.OnEnd = cache.End
	cache.SetDialect(metadata.Draft2)
	for _, line := range []string{":irc.test 001 me :Welcome", ":bo!b@h PRIVMSG me :hi", ":bo!b@h PRIVMSG me :hello?"} {
		m, _ := ircmsg.ParseLine(line)
		cache.Handle(now, &m, state.Apply(&m, now))
	}

	for cache.Waiting() > 0 {
		lookup := cache.Begin()
		fmt.Println(lookup.Command, lookup.Params)
		reply, _ := ircmsg.ParseLine(":irc.test 761 me bo display-name * :Bo B")
		cache.Collect(&reply)
		cache.Finish(now, nil)
	}
	// Output:
	// METADATA [bo LIST]
	// bo is Bo B
}
