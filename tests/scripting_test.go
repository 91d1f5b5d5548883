package tests

import (
	"bufio"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"example.com/sluice/internal/simulator"
	"example.com/sluice/tests/rig"
)

func TestSendSucceedsOnlyOnceTheServerHasIt(t *testing.T) {
	t.Parallel()
	for _, software := range []rig.Software{rig.InspIRCd, rig.Ergo} {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			s.serve("--join", channel)
			s.sluice.RunWithInput("\ufeffone\r\n\r\n\x01VERSION\x01\rQUIT\r\n", "send", channel)
			s.sluice.Run("send", "--action", "--", channel, "-waves", "back")
			for _, text := range []string{"one", "VERSION QUIT", "\x01ACTION -waves back\x01"} {
				s.bob.Expect(rig.Is("PRIVMSG", channel, text))
			}
			s.attach("laptop").Expect(rig.Played(channel, "one"))

			s.bob.Send("MODE %s +m", channel)
			s.bob.Expect(rig.Is("MODE", channel))
			for args, want := range map[string]string{channel + " hi": "404", "nobody hi": "401", "a,b hi": "not one nick", "BouncerServ help": "directly", channel: "no text"} {
				if result := s.sluice.Try("\n", append([]string{"send"}, strings.Fields(args)...)...); result.ExitCode == 0 || !strings.Contains(result.Stderr, want) {
					t.Errorf("send %s: got %+v, want %q", args, result, want)
				}
			}
			s.sluice.Run("network", "disconnect", "test")
			if result := s.sluice.Try("", "send", "bob", "hi"); result.ExitCode == 0 || strings.Contains(s.sluice.Run("queue"), "hi") {
				t.Errorf("while disconnected: %+v", result)
			}
			s.bouncer.Stop()
			expectMentions(t, s.sluice.Try("", "send", "bob", "hi").Stderr, "not running")
		})
	}
}

type watchedEvent struct {
	Buffer, Nick, Command, Text string
	Own, Mention                bool
}

func expectEvents(t *testing.T, lines *bufio.Reader, want ...watchedEvent) {
	t.Helper()
	for _, w := range want {
		var got watchedEvent
		line, err := lines.ReadBytes('\n')
		if err != nil || json.Unmarshal(line, &got) != nil || got != w {
			t.Fatalf("got %s (%v), want %+v", line, err, w)
		}
	}
}

func TestWatchAsADeviceMissesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, simulator.Channel)
	s.sluice.Run("send", simulator.Channel, "before")
	say := func(from, to int) (events []watchedEvent) {
		for i := from; i < to; i++ {
			server.Send(fmt.Sprintf(":bo!u@h PRIVMSG %s :n%d", simulator.Channel, i))
			events = append(events, watchedEvent{simulator.Channel, "bo", "PRIVMSG", fmt.Sprint("n", i), false, false})
		}
		s.sluice.Run("send", "--notice", "alice", "stored") // which the server answers after those
		return events
	}
	watch := func() *rig.Pipe {
		return s.sluice.Pipe("watch", "--json", "--as", "script", "--buffer", simulator.Channel)
	}

	first := watch()
	s.sluice.AwaitOutput("script", "device", "list")
	events := say(0, 1500)
	expectEvents(t, first.Lines, events[:700]...)
	first.Close() // the script ends, with lines still on their way to it

	s.bouncer.Stop()
	s.bouncer = s.sluice.Serve()
	s.sluice.Run("send", simulator.Channel, "mine")
	events = append(events[700:], watchedEvent{simulator.Channel, "alice", "JOIN", "", true, false})
	second := watch()
	expectEvents(t, second.Lines, events...)
}

func TestWatchFiltersMentionsAndOutlastsARestart(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, simulator.Channel)
	s.sluice.Run("send", simulator.Channel, "alice: my own")
	watch := s.sluice.Pipe("watch", "--json", "--mentions", "--as", "notifier")
	s.sluice.AwaitOutput("notifier", "device", "list")
	server.Send(":bo!u@h PRIVMSG #demo :nothing")
	server.Send(":bo!u@h PRIVMSG #demo :alice: look")
	expectEvents(t, watch.Lines, watchedEvent{"#demo", "bo", "PRIVMSG", "alice: look", false, true})

	s.bouncer.Stop()
	s.bouncer = s.sluice.Serve()
	s.sluice.Run("send", simulator.Channel, "back")
	server.Send(":cy!u@h PRIVMSG alice :psst")
	expectEvents(t, watch.Lines, watchedEvent{"cy", "cy", "PRIVMSG", "psst", false, true})
	expectMentions(t, s.sluice.Try("", "watch", "--network", "typo").Stderr, "typo")
}

func TestWatchReadsANewNetworkFromItsStart(t *testing.T) {
	t.Parallel()
	s, server := simulatedScene(t, 0, simulator.Channel)
	s.sluice.Run("send", simulator.Channel, "before")
	watch := s.sluice.Pipe("watch", "--json", "--mentions", "--as", "notifier")
	s.sluice.AwaitOutput("notifier", "device", "list")
	server.Send(":bo!u@h PRIVMSG alice :first")
	expectEvents(t, watch.Lines, watchedEvent{"bo", "bo", "PRIVMSG", "first", false, true})

	url := regexp.MustCompile(`irc://\S+`).FindString(s.sluice.Run("network", "show", "test"))
	s.sluice.Run("network", "remove", "test")
	s.sluice.Run("network", "add", "new", url, "--join", simulator.Channel)
	s.sluice.Run("send", simulator.Channel, "connected")
	server.Send(":bo!u@h PRIVMSG alice :second")
	expectEvents(t, watch.Lines, watchedEvent{"bo", "bo", "PRIVMSG", "second", false, true})
}
