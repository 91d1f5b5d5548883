package tests

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

var (
	taggedCaps      = []string{"batch", "message-tags", "server-time"}
	chathistoryCaps = slices.Concat(taggedCaps, []string{"draft/chathistory"})
)

// chatter has each of a crowd say so many different things, and returns them.
func chatter(crowd []rig.Puppet, each int) (texts []string) {
	for i := range each {
		for _, puppet := range crowd {
			text := fmt.Sprintf("remark %d of %s", i, puppet.Nick)
			puppet.Say(channel, text)
			texts = append(texts, text)
		}
	}
	return texts
}

// page sends a query and returns the messages in the batch that answers it.
func page(device *rig.Client, format string, args ...any) []rig.Line {
	device.Send(format, args...)
	start := device.Expect(rig.Is("BATCH", rig.Any, "chathistory").Or(rig.Is("BATCH", rig.Any, "soju.im/search")))
	batch := strings.TrimPrefix(start.Param(0), "+")
	device.Expect(rig.Is("BATCH", "-"+batch))
	return slices.DeleteFunc(device.Seen(rig.Is("PRIVMSG")), func(line rig.Line) bool { return line.Tags["batch"] != batch })
}

func textsOf(lines []rig.Line) (texts []string) {
	for _, line := range lines {
		texts = append(texts, line.Trailing())
	}
	return texts
}

// leave disconnects a device once Sluice knows that it has read the line it last expected.
func leave(device *rig.Client) {
	device.Expect(rig.Is("PING"))
	device.Send("QUIT")
	device.AwaitHangup()
}

// An entry is a line that search or export prints with --json.
type entry struct {
	Time, Network, Buffer, ID, Nick, Command, Text string
}

func parseEntries(t *testing.T, out string) (entries []entry) {
	t.Helper()
	for line := range strings.Lines(out) {
		var e entry
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		entries = append(entries, e)
	}
	return entries
}

// entryOf returns how a message that a device saw in the channel must be exported.
func entryOf(line rig.Line) entry {
	return entry{
		Time: line.Tags["time"], Network: "test", Buffer: channel, ID: line.Tags["msgid"],
		Nick: line.Name, Command: line.Command, Text: line.Trailing(),
	}
}

func TestDeviceIsPlayedWhatItMissedOnce(t *testing.T) {
	t.Parallel()
	for _, software := range allServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			laptop, phone := s.start(taggedCaps...), s.attach("phone", taggedCaps...)
			say(s.bob, phone, channel, "seen")
			leave(phone)
			s.bob.Send("PRIVMSG %s :missed", channel)
			live := laptop.Expect(rig.Is("PRIVMSG", channel, "missed"))

			phone = s.attach("phone", taggedCaps...)
			say(s.bob, phone, channel, "back")
			lines := phone.Seen(rig.Is("PRIVMSG"))
			if got, want := textsOf(lines), []string{"missed", "back"}; !slices.Equal(got, want) {
				t.Fatalf("the phone got %q, want %q", got, want)
			}
			if got, want := entryOf(lines[0]), entryOf(live); got != want || got.ID == "" || got.Time == "" {
				t.Errorf("played as %+v, and live as %+v", got, want)
			}
		})
	}
}
