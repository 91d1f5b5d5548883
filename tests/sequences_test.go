package tests

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gopkg.in/irc.v4"

	"example.com/sluice/tests/rig"
)

// A burst is what a client sends without waiting, and the answers that it then needs.
type burst struct {
	lines   []string
	answers []rig.Match
}

func ask(line string, answers ...rig.Match) burst { return burst{[]string{line}, answers} }

func plainLogin(name string) string {
	return "AUTHENTICATE " + base64.StdEncoding.EncodeToString([]byte(name+"\x00"+name+"\x00"+password))
}

func labelled(label int) rig.Match {
	return rig.Where("the answer labelled "+strconv.Itoa(label), func(m *irc.Message) bool { return m.Tags["label"] == strconv.Itoa(label) })
}

func batchOf(kind string) rig.Match { return rig.Is("BATCH", rig.Any, kind) }

var (
	capList    = rig.Is("CAP", rig.Any, "LS")
	capGranted = rig.Is("CAP", rig.Any, "ACK")
	modes      = rig.Is("324", "alice", channel)
	endOfWho   = rig.Is("315", "alice", channel)
)

// Each sequence is what a client was seen to send to soju.

func weechatSequence() []burst {
	return []burst{
		{[]string{"CAP LS 302", "NICK alice", "USER alice/test@weechat 0 * :Alice"}, []rig.Match{capList}},
		ask("CAP REQ :chghost server-time message-tags away-notify multi-prefix account-notify cap-notify sasl invite-notify extended-join setname", capGranted),
		ask("AUTHENTICATE PLAIN", rig.Is("AUTHENTICATE", "+")),
		ask(plainLogin("alice/test@weechat"), rig.Is("903")),
		ask("CAP END", rig.Is("001"), rig.EndOfNames(channel)),
		ask("MODE "+channel, modes),
		ask("WHO "+channel+" %cuhsnfdar", rig.Is("354", "alice", channel, rig.Any, rig.Any, rig.Any, "bob"), endOfWho),
	}
}

func irssiSequence() []burst {
	return []burst{
		// The JOIN is a probe: a server that ignores CAP still refuses it.
		{[]string{"CAP LS 302", "JOIN :"}, []rig.Match{capList, rig.Is("451")}},
		ask("CAP REQ :sasl multi-prefix extended-join setname invite-notify away-notify chghost account-notify server-time", capGranted),
		ask("AUTHENTICATE PLAIN", rig.Is("AUTHENTICATE", "+")),
		ask(plainLogin("alice/test@irssi"), rig.Is("903")),
		{[]string{"CAP END", "NICK alice", "USER test test 127.0.0.1 :Alice"}, []rig.Match{rig.Is("001"), rig.EndOfNames(channel)}},
		ask("MODE alice +i"), // Servers answer only if it changes something.
		ask("MODE "+channel, modes),
		ask("WHO "+channel+" %tcuhnfdar,743", rig.Is("354", "alice", "743", channel, rig.Any, rig.Any, "bob"), endOfWho),
		ask("MODE "+channel+" b", rig.Is("368", "alice", channel)),
	}
}

// senpaiLogin asks for each capability without waiting to hear which there are.
func senpaiLogin(caps string, beforeEnd ...string) burst {
	b := ask("CAP LS 302", capList)
	for name := range strings.FieldsSeq(caps + " cap-notify labeled-response message-tags multi-prefix draft/read-marker batch echo-message sasl server-time" +
		" standard-replies draft/chathistory draft/event-playback draft/metadata-2 soju.im/bouncer-networks soju.im/bouncer-networks-notify") {
		b.lines = append(b.lines, "CAP REQ "+name)
		b.answers = append(b.answers, rig.Is("CAP", rig.Any, "ACK", name))
	}
	b.lines = slices.Concat(b.lines, []string{
		"NICK alice", "USER alice 0 * alice", "AUTHENTICATE PLAIN", plainLogin("alice"), "METADATA * SUB soju.im/pinned soju.im/muted",
	}, beforeEnd, []string{"CAP END"})
	b.answers = append(b.answers, rig.Is("903"), rig.Is("770"), rig.Is("001"))
	return b
}

const (
	// senpai's first connection asks for these only once it has seen them listed.
	laterCaps = "soju.im/search away-notify setname invite-notify extended-monitor"

	longAgo  = "timestamp=2001-01-01T00:00:00.000Z"
	farAhead = "timestamp=2101-01-01T00:00:00.000Z"
)

func senpaiControlSequence() []burst {
	return []burst{
		senpaiLogin(""),
		ask("BOUNCER LISTNETWORKS", rig.Is("BOUNCER", "NETWORK", "1")),
		ask("CAP REQ :"+laterCaps, rig.Is("CAP", rig.Any, "ACK", laterCaps)),
		ask("@label=1 WHO alice", labelled(1), rig.Is("315")),
		ask("@label=2 CHATHISTORY TARGETS "+longAgo+" "+farAhead+" 100", labelled(2), batchOf("draft/chathistory-targets")),
	}
}

func senpaiSequence() []burst {
	return []burst{
		senpaiLogin(laterCaps, "BOUNCER BIND 1"),
		ask("@label=1 CAP REQ draft/event-playback", labelled(1), rig.EndOfNames(channel)),
		ask("@label=2 WHO alice", labelled(2), rig.Is("315", "alice", "alice")),
		ask("@label=3 CHATHISTORY TARGETS "+longAgo+" "+farAhead+" 1000", labelled(3), rig.Is("CHATHISTORY", "TARGETS", channel)),
		ask("@label=4 WHO "+channel+" %uhnf", labelled(4), rig.Is("354", "alice", rig.Any, rig.Any, "bob"), endOfWho),
		ask("@label=5 CHATHISTORY LATEST "+channel+" * 500", labelled(5), rig.Is("PRIVMSG", channel, "earlier")),
		ask("@label=6 MARKREAD "+channel+" "+longAgo, labelled(6), rig.Is("MARKREAD", channel, longAgo)),
		ask("@label=7 CHATHISTORY BEFORE "+channel+" "+longAgo+" 200", labelled(7)),
	}
}

// complaint leaves out "no MOTD", and the answer to irssi's probe.
var complaint = rig.Where("an error", func(m *irc.Message) bool {
	code, _ := strconv.Atoi(m.Command)
	return m.Command == "FAIL" || m.Command == "ERROR" || m.Command == "CAP" && m.Param(1) == "NAK" ||
		code >= 400 && code < 600 && code != 422 && code != 451 || code >= 764 && code <= 769 || code >= 904 && code <= 907
})

// play runs a sequence on a new connection.
func (s *scene) play(name string, sequence []burst) {
	s.tb.Helper()
	device := rig.Dial(s.tb, s.bouncer.Addr, name)
	for _, b := range sequence {
		for _, line := range b.lines {
			device.Send("%s", line)
		}
		for _, answer := range b.answers {
			device.Await(answer)
		}
	}
	device.Send("PING :done")
	device.Await(rig.Is("PONG", rig.Any, "done"))
	if seen := device.Seen(complaint); len(seen) > 0 {
		s.tb.Errorf("%s was sent %q", name, seen)
	}
}

// isBackground reports whether m is of a kind that Sluice sends after a JOIN,
// whenever the server's throttle has room.
func isBackground(m *irc.Message) bool {
	return m.Command == "METADATA" && (m.Param(1) == "SYNC" || m.Param(1) == "LIST") ||
		m.Command == "CHATHISTORY" && m.Param(0) == "LATEST" && m.Param(3) == "100"
}

func TestAttachSequences(t *testing.T) {
	t.Parallel()
	sequences := map[string][]burst{
		"WeeChat": weechatSequence(), "irssi": irssiSequence(), "senpai": senpaiSequence(), "senpai's control": senpaiControlSequence(),
	}
	// Sluice pings in its own time, and the test talks to mark its place.
	request := rig.Where("a request", func(m *irc.Message) bool {
		return !slices.Contains([]string{"PING", "PONG", "PRIVMSG"}, m.Command) && !isBackground(m)
	})
	for _, software := range []rig.Software{rig.InspIRCd, rig.Ergo} {
		for name, sequence := range sequences {
			t.Run(software.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				s := newScene(t, software)
				laptop := s.start()
				say(s.bob, laptop, channel, "earlier")
				// An answer from the server shows that Sluice has sent what it asks on joining.
				laptop.Send("MODE %s", channel)
				laptop.Send("WHO %s", channel)
				laptop.Await(modes)
				laptop.Await(endOfWho)

				s.play("first", sequence)
				say(laptop, s.bob, channel, "one is in")
				before := len(s.link.Up.Seen(request))
				s.play("second", sequence)
				say(laptop, s.bob, channel, "two are in")
				// The state holds no ban lists.
				sent := slices.DeleteFunc(s.link.Up.Seen(request)[before:], func(line rig.Line) bool {
					return line.Command == "MODE" && line.Param(1) == "b"
				})
				if len(sent) > 0 {
					t.Errorf("the second attach sent %q upstream", sent)
				}
			})
		}
	}
}
