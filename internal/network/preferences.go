package network

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/sluice/internal/rules"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
)

// maxPreferences bounds the channels and people of one network that have a preference set.
const maxPreferences = 10_000

// Preferences holds which channels and people the user has pinned, muted, blocked or detached, and the rules for highlights and ignores.
type Preferences struct {
	network *Network
	// byName is keyed by the server's case mapping, or by ASCII while mapping is nil. The store's keys are always ASCII's.
	byName  map[string]storage.Preferences
	mapping *ircstate.CaseMapping
	// rules come from the [RuleTable]. set has them and the blocked nicks, and is nil after a change to either.
	rules []rules.Rule
	set   *rules.Set
}

func (ps *Preferences) caseMapping() ircstate.CaseMapping {
	if ps.mapping == nil {
		return ircstate.ASCII
	}
	return *ps.mapping
}

// setCaseMapping applies the server's rule for which names are the same, and merges the preferences of those that are.
func (ps *Preferences) setCaseMapping(mapping ircstate.CaseMapping) {
	all := ps.All()
	ps.mapping, ps.set = &mapping, nil
	clear(ps.byName)
	for _, p := range all {
		key := mapping.Fold(p.Name)
		if first, taken := ps.byName[key]; taken {
			ps.save(storage.Preferences{Name: p.Name})
			p = storage.Preferences{Name: first.Name, On: first.On | p.On, DetachedAt: max(first.DetachedAt, p.DetachedAt), AutoDetach: cmp.Or(first.AutoDetach, p.AutoDetach)}
			ps.save(p)
		}
		ps.byName[key] = p
	}
}

func (ps *Preferences) save(p storage.Preferences) {
	ps.network.Tables.QueuePreferences(ircstate.ASCII.Fold(p.Name), p)
}

func (ps *Preferences) of(name string) storage.Preferences {
	return ps.byName[ps.caseMapping().Fold(name)]
}

// Has reports whether a channel or a person has a preference.
func (ps *Preferences) Has(name string, p storage.Preference) bool {
	return len(ps.byName) > 0 && ps.of(name).On&p != 0
}

// Set turns one preference on or off, and reports whether that changed it.
func (ps *Preferences) Set(name string, p storage.Preference, on bool) bool {
	return ps.Has(name, p) != on && ps.update(name, func(now *storage.Preferences) {
		now.On ^= p
		if p == storage.Detached {
			now.DetachedAt, _ = ps.network.History.Head()
		}
		if p == storage.Blocked {
			ps.set = nil
		}
	})
}

// update changes and saves the preferences of a name. It reports false if there is no room for another name.
func (ps *Preferences) update(name string, change func(*storage.Preferences)) bool {
	key := strings.Clone(ps.caseMapping().Fold(name))
	now, known := ps.byName[key]
	if !known && len(ps.byName) >= maxPreferences {
		return false
	}
	now.Name = cmp.Or(now.Name, strings.Clone(name)) // the first spelling gives the store's key
	change(&now)
	ps.byName[key] = now
	if now.Empty() {
		delete(ps.byName, key)
	}
	ps.save(now)
	return true
}

// All returns every name's preferences, sorted by name.
func (ps *Preferences) All() (all []storage.Preferences) {
	for _, key := range slices.Sorted(maps.Keys(ps.byName)) {
		all = append(all, ps.byName[key])
	}
	return all
}

func (ps *Preferences) allDetached(buffers []string) bool {
	return !slices.ContainsFunc(buffers, func(name string) bool { return !ps.Has(name, storage.Detached) })
}
