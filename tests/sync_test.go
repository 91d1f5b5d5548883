package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

var channelSync = rig.Is("METADATA", channel, "SYNC")

func nameOf(p rig.Puppet) rig.Match {
	return metadata3.set(p.Nick, "display-name", "Puppet "+p.Nick)
}

func TestOneSyncNamesACrowdAndFurtherKeysFollow(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	laptop := subscribe(s.start("batch", metadata3.capability))
	s.link.Down.Await(rig.Is("315"))

	carol := s.server.Connect(t, "carol")
	setProfile(carol, "display-name", "Carol C")
	setProfile(carol, "color", "red")
	carol.Join(channel)
	crowd := s.server.Crowd(t, 20, channel)
	report := "SLUICE VISIBLE :carol"
	for _, p := range crowd {
		laptop.Await(rig.Is("JOIN", channel).From(p.Nick))
		report += " " + p.Nick
	}

	// One report queues every lookup at once, however slow the machine is.
	laptop.Send("%s", report)
	laptop.Await(metadata3.set("carol", "display-name", "Carol C"))
	for _, p := range crowd {
		laptop.Await(nameOf(p))
		p.Say(channel, "hello")
		laptop.Await(rig.Is("PRIVMSG", channel, "hello").From(p.Nick))
	}

	// The queue is first in, first out: any other lookup would come before dave's.
	dave := s.server.Connect(t, "dave")
	say(dave, laptop, "alice", "in private")
	s.link.Up.Await(lookupOf("dave"))
	if syncs, lists := len(s.link.Up.Seen(channelSync)), lookups(s.link); syncs != 1 || len(lists) != 1 {
		t.Errorf("sent %d SYNCs, and a LIST for each of %q", syncs, lists)
	}

	phone := s.attach("phone", "batch", metadata3.capability)
	phone.Send("METADATA * SUB color")
	phone.Await(metadata3.set("carol", "color", "red"))
	if subs := s.link.Up.Seen(rig.Is("METADATA", "*", "SUB")); len(subs) != 1 || len(subs[0].Params) != 4 {
		t.Errorf("subscribed upstream with %q", subs)
	}
}
