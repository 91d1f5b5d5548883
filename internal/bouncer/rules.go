package bouncer

import (
	"slices"
	"strings"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/rules"
	"example.com/sluice/storage"
)

// Rules keeps the users' highlights, ignores and notify levels. A change holds at once on the running networks.
type Rules struct {
	supervisor *supervisor
	store      *storage.Store
}

// List returns a user's rules: first those for all networks, and then each network's.
func (rs Rules) List(user string) ([]rules.Rule, error) {
	defer rs.supervisor.users.lock(user)()
	rows, err := network.RuleTable(rs.store).All(user)
	if err != nil {
		return nil, err
	}
	networks, err := rs.store.Networks(user)
	list := rows[network.RuleKey(0)]
	for _, settings := range networks {
		list = append(list, named(rows[network.RuleKey(settings.ID)], settings.Name)...)
		nw, err := rs.supervisor.runningOrLoaded(settings)
		if err != nil {
			return nil, err
		}
		nw.Do(func(n network.Locked) { list = append(list, n.Preferences.BlockRules()...) })
	}
	return list, err
}

func named(row []rules.Rule, name string) []rules.Rule {
	row = slices.Clone(row)
	for i := range row {
		row[i].Network = name
	}
	return row
}

// Add adds a rule, unless the user has it, and returns it as it is listed.
// A rule for a channel that names no network is for the user's only one.
func (rs Rules) Add(user string, r rules.Rule) (rules.Rule, error) {
	r, key, err := rs.resolve(user, r)
	if err != nil {
		return r, err
	}
	if err := r.Validate(); err != nil {
		return r, err
	}
	if isBlock(r) {
		return r, Handle{rs.supervisor, user, r.Network}.Do(func(n network.Locked) error { return n.Preferences.Change(n, r.Match, storage.Blocked, true) })
	}
	return r, rs.update(user, func(rows map[string][]rules.Rule) error {
		var all []rules.Rule // the limits are on the user's rules together
		for key, row := range rows {
			all = append(all, named(row, key)...)
		}
		stored := r
		stored.Network = key
		more, err := rules.Add(all, stored)
		if stored.Network = ""; len(more) > len(all) {
			rows[key] = append(rows[key], stored)
		}
		return err
	})
}

// Remove undoes [Rules.Add].
func (rs Rules) Remove(user string, r rules.Rule) (rules.Rule, error) {
	r, key, err := rs.resolve(user, r)
	if err != nil {
		return r, err
	}
	list, err := rs.List(user)
	if err != nil {
		return r, err
	}
	i, err := rules.Find(list, r)
	if err != nil {
		return r, err
	}
	r = list[i]
	unblocked := false
	if r.Network != "" && r.Channel == "" && r.Kind == rules.Ignore { // a client can block any name, not only a nick
		err = Handle{rs.supervisor, user, r.Network}.Do(func(n network.Locked) error {
			unblocked = n.Preferences.Has(r.Match, storage.Blocked)
			return n.Preferences.Change(n, r.Match, storage.Blocked, false)
		})
	}
	if unblocked || err != nil {
		return r, err
	}
	return r, rs.update(user, func(rows map[string][]rules.Rule) error {
		rows[key] = slices.DeleteFunc(rows[key], func(other rules.Rule) bool {
			other.Network = r.Network
			return other == r
		})
		return nil
	})
}

// isBlock reports whether r is what a client sets with soju.im/blocked.
func isBlock(r rules.Rule) bool { return r.IsNick() && r.Network != "" && r.Channel == "" }

// resolve returns r with its network's stored name, and the key of its row.
func (rs Rules) resolve(user string, r rules.Rule) (_ rules.Rule, key string, err error) {
	r.Match, r.Channel = strings.TrimSpace(r.Match), strings.TrimSpace(r.Channel)
	var settings storage.Network
	if r.Network != "" || r.Channel != "" {
		settings, err = settingsOf(rs.store, user, r.Network)
	}
	r.Network = settings.Name
	return r, network.RuleKey(settings.ID), err
}

// update changes a user's stored rules, and hands them to the running networks.
func (rs Rules) update(user string, change func(rows map[string][]rules.Rule) error) error {
	defer rs.supervisor.users.lock(user)()
	var saved map[string][]rules.Rule
	err := network.RuleTable(rs.store).Update(user, func(rows map[string][]rules.Rule) error {
		saved = rows
		return change(rows)
	})
	if err != nil {
		return err
	}
	for _, nw := range rs.supervisor.running.of(user) {
		nw.Do(func(n network.Locked) { n.Preferences.SetRules(saved) })
	}
	return nil
}

// A BufferLevel is the notify level of a channel or a private conversation.
type BufferLevel struct {
	Buffer string
	Level  rules.Level
}

// Levels returns the buffers of a network whose notify level has been set, by name.
func (rs Rules) Levels(user, name string) (levels []BufferLevel, err error) {
	err = Handle{rs.supervisor, user, name}.Do(func(n network.Locked) error {
		for _, p := range n.Preferences.All() {
			if level := n.Preferences.Level(p.Name); level != rules.Default {
				levels = append(levels, BufferLevel{p.Name, level})
			}
		}
		return nil
	})
	return levels, err
}

// SetLevel chooses which of a buffer's messages notify.
func (rs Rules) SetLevel(user, name, buffer string, level rules.Level) error {
	return Handle{rs.supervisor, user, name}.Do(func(n network.Locked) error { return n.Preferences.SetLevel(n, buffer, level) })
}
