package device

import (
	"slices"
	"strings"

	"example.com/sluice/internal/network"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// preferenceKeys are soju's metadata keys, which the bouncer keeps and no server sees.
var preferenceKeys = map[string]storage.Preference{
	"soju.im/pinned": storage.Pinned, "soju.im/muted": storage.Muted, "soju.im/blocked": storage.Blocked,
}

func preferenceUpdate(n network.Locked, name, key string) metadata.Update {
	u := metadata.Update{Entry: metadata.Entry{Key: key, Visibility: "*", Value: "0"}}
	if n.Preferences.Has(name, preferenceKeys[key]) {
		u.Value = "1"
	}
	return u
}

func setPreference(n network.Locked, r *reply, target, key, value string) {
	d := r.device
	switch {
	case wire.Word(target) != target:
		refuseMetadata(r, metadata.InvalidTarget, "Invalid target", target)
		return
	case value != "" && value != "0" && value != "1":
		refuseMetadata(r, metadata.InvalidValue, "The value must be 0 or 1", key)
		return
	}
	changed := n.Preferences.Set(target, preferenceKeys[key], value == "1")
	sendUpdate(r, target, preferenceUpdate(n, target, key))
	if changed {
		n.Notify(network.PreferenceChanged{Target: target, Preference: preferenceKeys[key], By: d})
	}
}

func preferenceChanged(n network.Locked, d *device, e network.PreferenceChanged) {
	for _, key := range d.profiles.keys {
		// senpai learns of its own change only by the notification.
		if preferenceKeys[key] == e.Preference && (e.By != d || d.caps.dialect() == metadata.Draft2) {
			pushMetadata(d.unsolicited(), e.Target, preferenceUpdate(n, e.Target, key))
		}
	}
}

func pushPreferences(n network.Locked, r *reply, keys []string) {
	for _, p := range n.Preferences.All() {
		for _, key := range keys {
			if p.On&preferenceKeys[key] != 0 {
				pushMetadata(r, p.Name, preferenceUpdate(n, p.Name, key))
			}
		}
	}
}

// withPreferences returns a profile with the user's own keys about its subject.
func withPreferences(n network.Locked, name string, profile metadata.Profile) metadata.Profile {
	profile = slices.DeleteFunc(slices.Clone(profile), func(e metadata.Entry) bool { return preferenceKeys[e.Key] != 0 })
	for key, p := range preferenceKeys {
		if n.Preferences.Has(name, p) {
			profile = append(profile, preferenceUpdate(n, name, key).Entry)
		}
	}
	slices.SortFunc(profile, func(a, b metadata.Entry) int { return strings.Compare(a.Key, b.Key) })
	return profile
}
