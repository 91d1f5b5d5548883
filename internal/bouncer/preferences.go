package bouncer

import (
	"maps"
	"slices"
	"strings"

	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxPreferences bounds the channels and people of a network that have any.
const maxPreferences = 10_000

// preferenceKeys are soju's metadata keys, which the bouncer keeps and no server sees.
var preferenceKeys = map[string]storage.Preference{
	"soju.im/pinned": storage.Pinned, "soju.im/muted": storage.Muted, "soju.im/blocked": storage.Blocked,
}

func (n *network) prefers(name string, p storage.Preference) bool {
	return len(n.preferences) > 0 && n.preferences[ircstate.ASCII.Fold(name)].On&p != 0
}

// prefer sets one preference, and reports whether that changed it.
func (n *network) prefer(name string, p storage.Preference, on bool) bool {
	key := strings.Clone(ircstate.ASCII.Fold(name))
	now, known := n.preferences[key]
	if n.prefers(name, p) == on || !known && len(n.preferences) >= maxPreferences {
		return false
	}
	now.Name, now.On = strings.Clone(name), now.On^p
	if p == storage.Detached {
		now.DetachedAt, _ = n.history.Head()
	}
	n.preferences[key] = now
	if now.On == 0 {
		delete(n.preferences, key)
	}
	n.bouncer.store.QueuePreferences(n.id, key, now)
	return true
}

func (n *network) preferenceUpdate(name, key string) metadata.Update {
	u := metadata.Update{Entry: metadata.Entry{Key: key, Visibility: "*", Value: "0"}}
	if n.prefers(name, preferenceKeys[key]) {
		u.Value = "1"
	}
	return u
}

func (d *device) setPreference(r *reply, target, key, value string) {
	n := d.network
	switch {
	case wire.Word(target) != target:
		refuse(r, metadata.InvalidTarget, "Invalid target", target)
		return
	case value != "" && value != "0" && value != "1":
		refuse(r, metadata.InvalidValue, "The value must be 0 or 1", key)
		return
	}
	changed := n.prefer(target, preferenceKeys[key], value == "1")
	u := n.preferenceUpdate(target, key)
	sendUpdate(r, target, u)
	for _, other := range n.devices {
		// senpai learns of its own change only by the notification.
		if changed && slices.Contains(other.subscriptions, key) && (other != d || d.dialect() == metadata.Draft2) {
			other.push(other.unasked(), target, u)
		}
	}
}

func (d *device) pushPreferences(r *reply, keys []string) {
	n := d.network
	for _, name := range slices.Sorted(maps.Keys(n.preferences)) {
		for _, key := range keys {
			if p := n.preferences[name]; p.On&preferenceKeys[key] != 0 {
				d.push(r, p.Name, n.preferenceUpdate(name, key))
			}
		}
	}
}

// withPreferences returns a profile with the user's own keys about its subject.
func (n *network) withPreferences(name string, profile metadata.Profile) metadata.Profile {
	profile = slices.DeleteFunc(slices.Clone(profile), func(e metadata.Entry) bool { return preferenceKeys[e.Key] != 0 })
	for key, p := range preferenceKeys {
		if n.prefers(name, p) {
			profile = append(profile, n.preferenceUpdate(name, key).Entry)
		}
	}
	slices.SortFunc(profile, func(a, b metadata.Entry) int { return strings.Compare(a.Key, b.Key) })
	return profile
}

// isBlocked reports whether r is talk of someone whom the user has blocked. It is stored all the same.
func (n *network) isBlocked(r *storage.Record) bool {
	return len(n.preferences) > 0 && r.Kind&(storage.Chat|storage.Reaction) != 0 && n.prefers(r.Nick(), storage.Blocked)
}

// blocklist returns isBlocked as it is now, for use outside the network, or nil if nobody is blocked.
func (n *network) blocklist() func(*storage.Record) bool {
	frozen := &network{preferences: maps.Clone(n.preferences)}
	maps.DeleteFunc(frozen.preferences, func(_ string, p storage.Preferences) bool { return p.On&storage.Blocked == 0 })
	if len(frozen.preferences) == 0 {
		return nil
	}
	return frozen.isBlocked
}
