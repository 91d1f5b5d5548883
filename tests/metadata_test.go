package tests

import (
	"slices"
	"testing"

	"gopkg.in/irc.v4"

	"example.com/sluice/tests/rig"
)

const avatar = "https://example.com/avatar.png"

// A dialect is a version of the metadata extension that a device can ask for.
type dialect struct {
	capability string
	set        func(nick, key, value string) rig.Match
	unset      func(nick, key string) rig.Match
}

var (
	metadata2 = dialect{
		capability: "draft/metadata-2",
		set: func(nick, key, value string) rig.Match {
			return rig.Is("METADATA", nick, key, rig.Any, value)
		},
		unset: func(nick, key string) rig.Match {
			return rig.Where("METADATA "+nick+" "+key+" with no value", func(msg *irc.Message) bool {
				return msg.Command == "METADATA" && slices.Equal(msg.Params, []string{nick, key, "*"})
			})
		},
	}
	metadata3 = dialect{
		capability: "draft/metadata-3",
		set: func(nick, key, value string) rig.Match {
			return rig.Is("761", rig.Any, nick, key, rig.Any, value)
		},
		unset: func(nick, key string) rig.Match { return rig.Is("766", rig.Any, nick, key) },
	}
)

// inEitherDialect matches a value whichever way it is told.
func inEitherDialect(nick, key, value string) rig.Match {
	return metadata2.set(nick, key, value).Or(metadata3.set(nick, key, value))
}

// subscribe asks for display names and avatars.
func subscribe(c *rig.Client) *rig.Client {
	c.Send("METADATA * SUB display-name avatar")
	c.Expect(rig.Is("770"))
	return c
}

// setProfile changes a key of the client's own, and waits for it to take effect.
func setProfile(c *rig.Client, key, value string) {
	c.Send("METADATA * SET %s :%s", key, value)
	c.Send("METADATA * GET %s", key)
	c.Expect(rig.Is("761", rig.Any, rig.Any, key, rig.Any, value))
}

func TestProfilesReachDevicesInTheirDialect(t *testing.T) {
	t.Parallel()
	for _, software := range metadataServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			plain := s.start()
			devices := map[*rig.Client]dialect{
				subscribe(s.attach("two", "batch", metadata2.capability)):   metadata2,
				subscribe(s.attach("three", "batch", metadata3.capability)): metadata3,
			}

			carol := s.server.Connect(t, "carol")
			setProfile(carol, "display-name", "Carol C")
			setProfile(carol, "avatar", avatar)
			carol.Join(channel)
			carol.Send("PRIVMSG %s :hello", channel)
			for device, dialect := range devices {
				device.Await(dialect.set("carol", "display-name", "Carol C"))
				device.Await(dialect.set("carol", "avatar", avatar))
			}

			carol.Send("METADATA * SET display-name :Carol D")
			carol.Send("METADATA * SET avatar")
			for device, dialect := range devices {
				device.Expect(dialect.set("carol", "display-name", "Carol D"))
				device.Expect(dialect.unset("carol", "avatar"))
			}

			say(carol, plain, channel, "goodbye")
			if seen := plain.Seen(rig.Is("METADATA").Or(rig.Is("761")).Or(rig.Is("766"))); len(seen) > 0 {
				t.Errorf("a device that asked for no metadata got %q", seen)
			}
		})
	}
}

func TestLateDeviceIsServedFromTheCache(t *testing.T) {
	t.Parallel()
	for _, software := range metadataServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			setProfile(s.bob, "display-name", "Bob B")
			laptop := s.start("batch", metadata3.capability)
			say(s.bob, laptop, channel, "hello")
			s.link.Up.Await(lookupOf("bob"))

			phone := s.attach("phone", "batch", metadata3.capability)
			phone.Send("METADATA bob LIST")
			phone.Expect(metadata3.set("bob", "display-name", "Bob B"))

			if got, want := lookups(s.link), []string{"bob"}; !slices.Equal(got, want) {
				t.Errorf("looked up %q, want %q", got, want)
			}
		})
	}
}

func TestPeerSeesWhatADeviceSets(t *testing.T) {
	t.Parallel()
	for _, software := range metadataServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			subscribe(s.bob)
			laptop := s.start("batch", metadata2.capability)

			laptop.Send("METADATA * SET display-name :Alice A")
			laptop.Expect(rig.Is("761", "alice", rig.Any, "display-name", rig.Any, "Alice A"))
			s.bob.Expect(inEitherDialect("alice", "display-name", "Alice A"))
		})
	}
}

func TestNoMetadataIsSentToAServerWithout(t *testing.T) {
	t.Parallel()
	for _, software := range plainServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			laptop := subscribe(s.start("batch", metadata3.capability))
			say(s.bob, laptop, channel, "hello")
			laptop.Send("METADATA bob LIST")
			laptop.Expect(rig.Is("BATCH").Or(rig.Is("FAIL", "METADATA")))
			laptop.Send("METADATA * SET display-name :Alice A")
			laptop.Expect(rig.Is("FAIL", "METADATA"))

			// The WHO shows that background work has had its turn.
			s.link.Down.Await(rig.Is("315"))
			say(laptop, s.bob, channel, "goodbye")
			if sent := s.link.Up.Seen(rig.Is("METADATA")); len(sent) > 0 {
				t.Errorf("sent %q", sent)
			}
		})
	}
}
