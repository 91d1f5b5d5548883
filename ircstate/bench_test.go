package ircstate_test

import (
	"fmt"
	"testing"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
)

// crowd returns the joining of 50 channels of 2,000 members, among 20,000 people.
func crowd() []ircmsg.Message {
	messages := []ircmsg.Message{ircmsg.MakeMessage(nil, "s", "001", "me", "Hi")}
	for c := range 50 {
		name := fmt.Sprint("#room", c)
		messages = append(messages, ircmsg.MakeMessage(nil, "me!u@h", "JOIN", name))
		for first := 0; first < 2000; first += 25 {
			var names []byte
			for i := range 25 {
				names = fmt.Appendf(names, " nick%d", (c*400+first+i)%20_000)
			}
			messages = append(messages, ircmsg.MakeMessage(nil, "s", "353", "me", "=", name, string(names[1:])))
		}
		messages = append(messages, ircmsg.MakeMessage(nil, "s", "366", "me", name, "End"))
	}
	return messages
}

func applyAll(s *ircstate.Tracker, messages []ircmsg.Message) *ircstate.Tracker {
	for i := range messages {
		s.Apply(&messages[i], noon)
	}
	return s
}

func BenchmarkJoinCrowd(b *testing.B) {
	b.ReportAllocs()
	messages := crowd()
	for b.Loop() {
		applyAll(ircstate.New(), messages)
	}
}

func BenchmarkApply(b *testing.B) {
	s := applyAll(ircstate.New(), crowd())
	run := func(name string, messages ...ircmsg.Message) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				applyAll(s, messages)
			}
		})
	}
	run("message", ircmsg.MakeMessage(nil, "nick1!u@h", "PRIVMSG", "#room0", "hello"))
	run("join and quit", ircmsg.MakeMessage(nil, "bo!u@h", "JOIN", "#room0"), ircmsg.MakeMessage(nil, "bo!u@h", "QUIT", "bye"))
	run("nick and back", ircmsg.MakeMessage(nil, "nick2!u@h", "NICK", "cy"), ircmsg.MakeMessage(nil, "cy!u@h", "NICK", "nick2"))
}
