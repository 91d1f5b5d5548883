package engine_test

import (
	"fmt"
	"log"
	"time"

	"example.com/sluice/engine"
)

// A Core is given lines and the time, and gives back events and lines to send.
func ExampleCore() {
	core, err := engine.NewCore(engine.Config{Nick: "me"})
	if err != nil {
		log.Fatal(err)
	}
	now := time.Now()
	core.Connected(now, engine.Address{Host: "irc.test"})
	core.Receive(now, ":irc.test 001 me :Welcome")
	core.Receive(now, ":bo!b@h PRIVMSG me :hi")
	core.Receive(now, "PING there")

	lines := core.Flush(func(event engine.Event) {
		if m, ok := event.(engine.Message); ok && m.Command == "PRIVMSG" {
			fmt.Printf("In the buffer %s: %s\n", m.Buffer, m.Text())
		}
	})
	for _, line := range lines {
		fmt.Println("->", line)
	}
	// Output:
	// In the buffer bo: hi
	// -> CAP LS 302
	// -> NICK me
	// -> USER me 0 * :me
	// -> PONG :there
}
