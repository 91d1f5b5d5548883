package storage

import "time"

// A Preference is one of the user's switches on a channel or a person. They may be combined.
type Preference uint8

// The preferences.
const (
	Pinned Preference = 1 << iota
	Muted
	Blocked
	Detached
	// NotifyAll and NotifyMentions choose which messages notify, unless Muted is on.
	NotifyAll
	NotifyMentions
)

// Preferences holds the switches of one channel or person.
type Preferences struct {
	Name string
	On   Preference
	// DetachedAt is the head of the log when a channel was detached.
	DetachedAt Seq
	AutoDetach AutoDetach
}

// Empty reports whether p sets nothing.
func (p Preferences) Empty() bool { return p.On == 0 && p.AutoDetach == AutoDetach{} }

// Preferences returns a network's preferences, by the key that they were queued under.
func (ts Tables) Preferences() (map[string]Preferences, error) {
	all := map[string]Preferences{}
	return all, ts.scan(preferencesTable, func(key string, d *decoder) {
		p := Preferences{Name: d.string(), On: Preference(d.uint()), DetachedAt: Seq(d.uint())}
		if d.more() {
			p.AutoDetach = AutoDetach{time.Duration(d.uint()) * time.Second, Trigger(d.uint()), Trigger(d.uint())}
		}
		all[key] = p
	})
}

// QueuePreferences sets the preferences of one channel or person, or deletes them if they are empty.
func (ts Tables) QueuePreferences(key string, p Preferences) {
	var value []byte
	if !p.Empty() {
		value = appendUints(appendStrings(nil, p.Name), uint64(p.On), uint64(p.DetachedAt))
	}
	if a := p.AutoDetach; a != (AutoDetach{}) {
		value = appendUints(value, uint64(a.After/time.Second), uint64(a.ResetOn), uint64(a.ReattachOn))
	}
	ts.store.backlog.queue(row{ts.network, preferencesTable, key}, value)
}
