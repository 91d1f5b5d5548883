package network

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/sluice/internal/rules"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// RuleTable holds each user's rules, in a row for each network. A row's rules do
// not name the network, since it may be renamed. An ignore of one nick on a whole
// network is not here: it is the preference [storage.Blocked], which clients set too.
func RuleTable(store *storage.Store) storage.UserTable[[]rules.Rule] {
	return storage.NewUserTable[[]rules.Rule](store, "rules")
}

// RuleKey returns the key of a network's row in the [RuleTable]. That of 0 has the rules for all networks.
func RuleKey(id storage.NetworkID) string { return strconv.FormatUint(uint64(id), 10) }

// SetRules gives the network the user's rows of the [RuleTable].
func (ps *Preferences) SetRules(rows map[string][]rules.Rule) {
	ps.rules, ps.set = slices.Concat(rows[RuleKey(0)], rows[RuleKey(ps.network.ID)]), nil
}

// BlockRules returns a rule for each nick that is blocked.
func (ps *Preferences) BlockRules() (list []rules.Rule) {
	for _, p := range ps.All() {
		if p.On&storage.Blocked != 0 {
			list = append(list, rules.Rule{Kind: rules.Ignore, Match: p.Name, Network: ps.network.Name})
		}
	}
	return list
}

// ruleSet returns all the rules that hold on the network.
func (ps *Preferences) ruleSet() *rules.Set {
	if ps.set == nil {
		var blocked []string
		for _, r := range ps.BlockRules() {
			blocked = append(blocked, r.Match)
		}
		ps.set = rules.NewSet(ps.rules, ps.caseMapping(), blocked...)
	}
	return ps.set
}

// Level returns which of a buffer's messages notify.
func (ps *Preferences) Level(buffer string) rules.Level {
	if len(ps.byName) == 0 {
		return rules.Default
	}
	switch on := ps.of(buffer).On; {
	case on&storage.Muted != 0: // it overrides the others, so a client that unmutes gets the level back
		return rules.Nothing
	case on&storage.NotifyAll != 0:
		return rules.All
	case on&storage.NotifyMentions != 0:
		return rules.Mentions
	default:
		return rules.Default
	}
}

// SetLevel chooses which of a buffer's messages notify.
func (ps *Preferences) SetLevel(n Locked, buffer string, level rules.Level) error {
	if strings.Contains(buffer, ",") {
		return errors.New("name one channel or nick at a time")
	}
	for _, s := range []struct {
		level      rules.Level
		preference storage.Preference
	}{{rules.All, storage.NotifyAll}, {rules.Mentions, storage.NotifyMentions}, {rules.Nothing, storage.Muted}} {
		if err := ps.Change(n, buffer, s.preference, level == s.level); err != nil {
			return err
		}
	}
	return nil
}

// Change turns a preference on or off, and tells the receivers if that changed it.
func (ps *Preferences) Change(n Locked, name string, p storage.Preference, on bool) error {
	switch {
	case !wire.IsWord(name) || len(name) > rules.MaxLength:
		return fmt.Errorf("%.50q is not a channel or a nick", name)
	case ps.Set(name, p, on):
		n.Notify(PreferenceChanged{Target: name, Preference: p})
	case ps.Has(name, p) != on:
		return fmt.Errorf("a network may have settings for %d channels and people; remove one first", maxPreferences)
	}
	return nil
}
