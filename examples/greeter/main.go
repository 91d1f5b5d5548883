// Greeter is a bot that welcomes people to a channel by their display name.
//
//	go run ./examples/greeter ircs://irc.example.org '#lobby'
package main

import (
	"cmp"
	"context"
	"log"
	"os"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: greeter URL CHANNEL")
	}
	ctx := context.Background()
	client, err := engine.NewClient(engine.Endpoint{URL: os.Args[1]},
		engine.Config{Nick: "greeter", Channels: []engine.Channel{{Name: os.Args[2]}}})
	if err != nil {
		log.Fatal(err)
	}
	events := client.Subscribe(ctx)
	go func() { log.Fatal(client.Run(ctx)) }()
	for event, err := range events {
		if m, ok := event.(engine.Message); ok && m.Command == "JOIN" && !m.Own && !m.Historical {
			profile, _ := client.Lookup(ctx, m.Nick()) // without one, the nick will do
			err = client.Say(m.Params[0], "Welcome, "+cmp.Or(profile.Get(metadata.DisplayName), m.Nick())+"!")
		} else if lost, ok := event.(engine.Disconnected); ok {
			err = lost.Err
		}
		if err != nil {
			log.Print(err)
		}
	}
}
