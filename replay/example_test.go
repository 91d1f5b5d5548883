package replay_test

import (
	"fmt"
	"log"
	"strings"

	"example.com/sluice/replay"
)

func ExamplePlayer() {
	player, err := replay.NewPlayer(strings.NewReader(`
2026-01-02T03:04:05Z <- :irc.test 001 me :Welcome
2026-01-02T03:04:06Z <- :me!u@h JOIN #go
2026-01-02T03:04:07Z <- :bo!b@h TOPIC #go :Replayed
`), replay.Options{})
	if err == nil {
		err = player.ToEnd()
	}
	if err != nil {
		log.Fatal(err)
	}
	channel := player.Snapshot().Channels[0]
	fmt.Println(channel.Name, channel.Topic)
	// Output: #go Replayed
}
