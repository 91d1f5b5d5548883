package bouncer

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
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
			refuse(r, metadata.InvalidKey, "Invalid key", key)
		}
		return !metadata.ValidKey(key)
	})
}

func sendKeys(r *reply, numeric string, keys []string) {
	for group := range wire.Pack(slices.Values(keys), wire.ListWidth, 13) {
		r.numeric(numeric, group...)
	}
}

// subscribe changes only what d is told. The upstream's subscription is a setting of the network.
func (d *device) subscribe(r *reply, m *ircmsg.Message) {
	keys, had := keysOf(r, m), len(d.subscriptions)
	for i, key := range keys {
		if slices.Contains(d.subscriptions, key) {
			continue
		}
		if len(d.subscriptions) == maxSubscriptions {
			keys = keys[:i]
			if d.dialect() == metadata.Draft3 {
				refuse(r, metadata.LimitReached, "Too many subscriptions", key, strconv.Itoa(maxSubscriptions))
			} else {
				refuse(r, metadata.TooManySubs, "Too many subscriptions", key)
			}
			break
		}
		d.subscriptions = append(d.subscriptions, strings.Clone(key))
	}
	sendKeys(r, wire.RplMetadataSubOK, keys)
	if d.network != nil {
		d.wantSubscribedKeys()
		d.pushProfiles(r, d.network.everyone(), d.subscriptions[had:])
		d.pushPreferences(r, d.subscriptions[had:])
	}
}

func (d *device) unsubscribe(r *reply, m *ircmsg.Message) {
	keys := keysOf(r, m)
	d.subscriptions = slices.DeleteFunc(d.subscriptions, func(key string) bool { return slices.Contains(keys, key) })
	sendKeys(r, wire.RplMetadataUnsubOK, keys)
	if d.network != nil {
		d.wantSubscribedKeys()
	}
}

// wantSubscribedKeys tells the engine which of the upstream's keys d subscribes to.
func (d *device) wantSubscribedKeys() {
	keys := slices.DeleteFunc(slices.Clone(d.subscriptions), func(key string) bool { return preferenceKeys[key] != 0 })
	d.network.core.Profiles().Want(d.viewer, keys)
}

func (d *device) listSubscriptions(r *reply, _ *ircmsg.Message) {
	r.batch(func() { sendKeys(r, wire.RplMetadataSubs, d.subscriptions) }, "metadata-subs")
}

// syncProfiles sends what the cache holds. Like a JOIN, it causes no lookups.
func (d *device) syncProfiles(r *reply, m *ircmsg.Message) {
	target := d.targetOf(m)
	subjects := d.network.everyone()
	if !strings.EqualFold(target, "*ALL") {
		subject := d.network.core.State().Subject(target)
		if subject == nil {
			refuseFor(r, target, metadata.ErrNoTarget)
			return
		}
		subjects = withMembers(subject)
	}
	r.batch(func() { d.pushProfiles(r, subjects, d.subscriptions) }, "metadata", target)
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
func (n *network) everyone() iter.Seq[ircstate.Subject] {
	state := n.core.State()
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
func (d *device) pushProfiles(r *reply, subjects iter.Seq[ircstate.Subject], keys []string) {
	if len(keys) == 0 {
		return
	}
	for subject := range subjects {
		for _, entry := range d.network.core.Profiles().Of(subject) {
			if slices.Contains(keys, entry.Key) && preferenceKeys[entry.Key] == 0 {
				d.push(r, subject.Name(), metadata.Update{Entry: entry})
			}
		}
	}
}

func (d *device) push(r *reply, target string, u metadata.Update) {
	if dialect := d.dialect(); dialect != metadata.None {
		m := dialect.Notification(target, u)
		m.Source = serverName
		r.send(m)
	}
}

// sendOwnProfile sends the batch that belongs in the registration burst.
func (d *device) sendOwnProfile() {
	if d.dialect() == metadata.None {
		return
	}
	r := d.unasked()
	r.batch(func() {
		if n := d.network; n != nil {
			for _, entry := range n.core.Profiles().Of(n.core.State().Self()) {
				d.push(r, d.nick, metadata.Update{Entry: entry})
			}
		}
	}, "metadata", d.nick)
}

// profileChanged notifies each subscriber, unless a reply is about to tell it the same.
func (n *network) profileChanged(e engine.ProfileChanged) {
	for _, d := range n.devices {
		if waiting := n.pending[e.Request]; len(waiting) > 0 && waiting[0].reply.device == d && waiting[0].take != nil {
			continue
		}
		for _, u := range e.Updates {
			answered := slices.ContainsFunc(e.Askers, func(asker metadata.Asker) bool {
				q := n.lookups[asker]
				return q != nil && q.reply.device == d && q.covers(u)
			})
			if slices.Contains(d.subscriptions, u.Key) && !answered && preferenceKeys[u.Key] == 0 { // others cannot pin themselves
				d.push(d.unasked(), e.Target, u)
			}
		}
	}
}
