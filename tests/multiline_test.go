package tests

import (
	"slices"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

const (
	multilineCap = "draft/multiline"
	concatTag    = "draft/multiline-concat"
)

// joinWithMultiline puts carol in the channel, with multiline messages enabled.
func (s *scene) joinWithMultiline() *rig.Client {
	s.tb.Helper()
	carol := rig.Dial(s.tb, s.server.Addr, "carol")
	carol.Register(rig.Login{Nick: "carol", Caps: []string{"batch", "message-tags", multilineCap}})
	carol.Join(channel)
	return carol
}

func TestMultilineReachesDeviceAsLines(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	laptop, carol := s.start("message-tags"), s.joinWithMultiline()

	carol.Send("BATCH +poem %s %s", multilineCap, channel)
	carol.Send("@batch=poem PRIVMSG %s :roses are red", channel)
	carol.Send("@batch=poem PRIVMSG %s :", channel)
	carol.Send("@batch=poem PRIVMSG %s :violets", channel)
	carol.Send("@batch=poem;%s PRIVMSG %s : are blue", concatTag, channel)
	carol.Send("BATCH -poem")
	carol.Send("PRIVMSG %s :end", channel)
	laptop.Expect(rig.Is("PRIVMSG", channel, "end"))
	s.link.Down.Await(rig.Is("BATCH", rig.Any, multilineCap))

	var texts []string
	ids := map[string]bool{}
	for _, line := range laptop.Seen(rig.Is("PRIVMSG", channel).From("carol")) {
		id := line.Tags["msgid"]
		if id == "" || ids[id] || line.Tags["batch"] != "" {
			t.Errorf("want an id of its own and no batch on %q", line)
		}
		texts, ids[id] = append(texts, line.Trailing()), true
	}
	if want := []string{"roses are red", "violets", " are blue", "end"}; !slices.Equal(texts, want) {
		t.Errorf("got %q, want %q", texts, want)
	}
}

func TestLongMessageGoesAsOneMultiline(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("0123456789", 49)
	s := newScene(t, rig.Ergo)
	laptop, phone, carol := s.start(), s.attach("phone"), s.joinWithMultiline()

	laptop.Send("PRIVMSG %s :%s", channel, text)
	id := carol.Expect(rig.Is("BATCH", rig.Any, multilineCap, channel).From("alice")).Param(0)[1:]
	first, second := carol.Expect(rig.Is("PRIVMSG")), carol.Expect(rig.Is("PRIVMSG"))
	carol.Expect(rig.Is("BATCH", "-"+id))
	if _, continues := second.Tags[concatTag]; !continues || first.Trailing()+second.Trailing() != text {
		t.Errorf("got %q and %q, want them to join up to %q", first, second, text)
	}

	phone.Expect(rig.Is("PRIVMSG", channel, second.Trailing())) // Ergo's echo may come after carol has it
	say(carol, laptop, channel, "noted")
	phone.Expect(rig.Is("PRIVMSG", channel, "noted"))
	own := rig.Is("PRIVMSG", channel).From("alice")
	if seen := phone.Seen(own); len(seen) != 2 || seen[0].Trailing()+seen[1].Trailing() != text {
		t.Errorf("the phone saw %q, want the text once", seen)
	}
	if seen := laptop.Seen(own); len(seen) > 0 {
		t.Errorf("the laptop got %q without asking for echo-message", seen)
	}
}

func TestMultilineCanBeDeclined(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	s.serve("--join", channel, "--no-multiline")
	laptop := s.joined()

	laptop.Send("PRIVMSG %s :%s", channel, strings.Repeat("0123456789", 49))
	say(laptop, s.bob, channel, "end")
	if sent := s.link.Up.Seen(rig.Is("BATCH")); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}
