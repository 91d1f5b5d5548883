package storage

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
}

// Preferences returns a network's preferences, by the key that they were queued under.
func (s *Store) Preferences(id NetworkID) (map[string]Preferences, error) {
	all := map[string]Preferences{}
	return all, s.scan(id, preferencesTable, func(key string, d *decoder) {
		all[key] = Preferences{d.string(), Preference(d.uint()), Seq(d.uint())}
	})
}

// QueuePreferences sets the preferences of one channel or person, or deletes them if none is on.
func (s *Store) QueuePreferences(id NetworkID, key string, p Preferences) {
	var value []byte
	if p.On != 0 {
		value = appendUints(appendStrings(nil, p.Name), uint64(p.On), uint64(p.DetachedAt))
	}
	s.backlog.queue(row{id, preferencesTable, key}, value)
}
