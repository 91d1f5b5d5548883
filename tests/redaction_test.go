package tests

import (
	"slices"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestRedactionErasesAMessage(t *testing.T) {
	t.Parallel()
	caps := slices.Concat(chathistoryCaps, []string{"draft/message-redaction", "soju.im/search"})
	s := newScene(t, rig.Ergo)
	laptop := s.start(caps...)
	s.bob.Send("PRIVMSG %s :a regrettable remark", channel)
	id := laptop.Expect(rig.Is("PRIVMSG", channel, "a regrettable remark")).Tags["msgid"]
	say(s.bob, laptop, channel, "a harmless remark")

	s.bob.Send("REDACT %s %s", channel, id)
	laptop.Expect(rig.Is("REDACT", channel, id).From("bob"))

	expectErased := func(device *rig.Client) {
		t.Helper()
		for _, query := range []string{
			"CHATHISTORY LATEST " + channel + " * 100",
			"CHATHISTORY AFTER " + channel + " msgid=" + id + " 100",
			"SEARCH text=remark",
		} {
			if got, want := textsOf(page(device, "%s", query)), []string{"a harmless remark"}; !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", query, got, want)
			}
		}
		if out := s.sluice.Run("export"); strings.Contains(out, "regrettable") {
			t.Errorf("the export has it:\n%s", out)
		}
	}
	expectErased(laptop)
	s.bouncer.Stop()
	s.bouncer = s.sluice.Serve()
	expectErased(s.attach("laptop", caps...))

	phone := s.attach("phone")
	phone.Expect(rig.Played(channel, "a harmless remark"))
	if played := phone.Seen(rig.Played(channel, "a regrettable remark")); len(played) > 0 {
		t.Errorf("a new device was played %v", played)
	}
}
