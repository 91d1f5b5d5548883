package device

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// maxSubscriptions bounds the keys that one device subscribes to.
const maxSubscriptions = 64

// keysOf returns the valid keys that a SUB or UNSUB names, and refuses the rest.
func keysOf(r *reply, m *ircmsg.Message) []string {
	return slices.DeleteFunc(strings.Fields(strings.Join(m.Params[2:], " ")), func(key string) bool {
		if !metadata.ValidKey(key) {
			refuseMetadata(r, metadata.InvalidKey, "Invalid key", key)
		}
		return !metadata.ValidKey(key)
	})
}

func sendKeys(r *reply, numeric string, keys []string) {
	for group := range wire.Pack(slices.Values(keys), wire.ListWidth, 13) {
		r.numeric(numeric, group...)
	}
}

// subscribe changes only what the device is told. The upstream's subscription is a setting of the network.
func subscribe(n network.Locked, r *reply, m *ircmsg.Message) {
	d := r.device
	keys, had := keysOf(r, m), len(d.profiles.keys)
	for i, key := range keys {
		if slices.Contains(d.profiles.keys, key) {
			continue
		}
		if len(d.profiles.keys) == maxSubscriptions {
			keys = keys[:i]
			if d.caps.dialect() == metadata.Draft3 {
				refuseMetadata(r, metadata.LimitReached, "Too many subscriptions", key, strconv.Itoa(maxSubscriptions))
			} else {
				refuseMetadata(r, metadata.TooManySubs, "Too many subscriptions", key)
			}
			break
		}
		d.profiles.keys = append(d.profiles.keys, strings.Clone(key))
	}
	sendKeys(r, wire.RplMetadataSubOK, keys)
	if n.Exists() {
		d.profiles.requestKeys(n)
		pushProfiles(n, r, everyone(n), d.profiles.keys[had:])
		pushPreferences(n, r, d.profiles.keys[had:])
	}
}

func unsubscribe(n network.Locked, r *reply, m *ircmsg.Message) {
	d := r.device
	keys := keysOf(r, m)
	d.profiles.keys = slices.DeleteFunc(d.profiles.keys, func(key string) bool { return slices.Contains(keys, key) })
	sendKeys(r, wire.RplMetadataUnsubOK, keys)
	if n.Exists() {
		d.profiles.requestKeys(n)
	}
}

func listSubscriptions(_ network.Locked, r *reply, _ *ircmsg.Message) {
	r.batch(func() { sendKeys(r, wire.RplMetadataSubs, r.device.profiles.keys) }, "metadata-subs")
}

// syncProfiles sends what the cache holds. Like a JOIN, it causes no lookups.
func syncProfiles(n network.Locked, r *reply, m *ircmsg.Message) {
	target := targetOf(r, m)
	subjects := everyone(n)
	if !strings.EqualFold(target, "*ALL") {
		subject := n.Core.State().Subject(target)
		if subject == nil {
			refuseFor(r, target, metadata.ErrNoTarget)
			return
		}
		subjects = withMembers(subject)
	}
	r.batch(func() { pushProfiles(n, r, subjects, r.device.profiles.keys) }, "metadata", target)
}

// withMembers yields a person, or a channel and its members.
func withMembers(subject ircstate.Subject) iter.Seq[ircstate.Subject] {
	return func(yield func(ircstate.Subject) bool) {
		if channel, ok := subject.(*ircstate.Channel); yield(subject) && ok {
			for member := range channel.Members() {
				if !yield(member.Person) {
					return
				}
			}
		}
	}
}

// everyone yields our channels and the other people we know of, once each.
func everyone(n network.Locked) iter.Seq[ircstate.Subject] {
	state := n.Core.State()
	return func(yield func(ircstate.Subject) bool) {
		for _, channel := range state.Channels() {
			if !yield(channel) {
				return
			}
		}
		for person := range state.People() {
			if person != state.Self() && !yield(person) {
				return
			}
		}
	}
}

// pushProfiles sends the held values of some keys, as notifications.
func pushProfiles(n network.Locked, r *reply, subjects iter.Seq[ircstate.Subject], keys []string) {
	if len(keys) == 0 {
		return
	}
	for subject := range subjects {
		for _, entry := range n.Core.Profiles().Of(subject) {
			if slices.Contains(keys, entry.Key) && preferenceKeys[entry.Key] == 0 {
				pushMetadata(r, subject.Name(), metadata.Update{Entry: entry})
			}
		}
	}
}

func pushMetadata(r *reply, target string, u metadata.Update) {
	if dialect := r.device.caps.dialect(); dialect != metadata.None {
		m := dialect.Notification(target, u)
		m.Source = network.ServerName
		r.send(m)
	}
}

// sendOwnProfile sends the batch that belongs in the registration burst.
func sendOwnProfile(n network.Locked, d *device) {
	if d.caps.dialect() == metadata.None {
		return
	}
	r := d.unsolicited()
	r.batch(func() {
		if n.Exists() {
			for _, entry := range n.Core.Profiles().Of(n.Core.State().Self()) {
				pushMetadata(r, d.nick, metadata.Update{Entry: entry})
			}
		}
	}, "metadata", d.nick)
}
