package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/hostmask"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

const (
	blockedKey    = "soju.im/blocked"
	accountPrefix = "account:"
)

// Ignores hides what some people say on a network. A rule is a nick, a mask or account:NAME.
// A bouncer keeps the nicks, for all devices. Other rules last until the client ends.
type Ignores struct {
	network *Network
	local   []string
}

func (ig *Ignores) keptByBouncer(rule string) bool {
	return ig.network.viaBouncer && hostmask.IsNick(rule)
}

// Add starts to ignore whoever matches rule, and calls done with the outcome in words.
func (ig *Ignores) Add(rule string, done func(string)) {
	if ig.keptByBouncer(rule) {
		ig.block(rule, "1", "Ignoring "+rule+" on all your devices", done)
		return
	}
	if ig.index(rule) < 0 {
		ig.local = append(ig.local, rule)
	}
	done("Ignoring " + rule + " until you quit")
}

// Remove undoes [Ignores.Add].
func (ig *Ignores) Remove(rule string, done func(string)) {
	outcome := "No longer ignoring " + rule
	switch i := ig.index(rule); {
	case i >= 0:
		ig.local = slices.Delete(ig.local, i, i+1)
		done(outcome)
	case ig.keptByBouncer(rule):
		ig.block(rule, "0", outcome, done)
	default:
		done("You are not ignoring " + rule)
	}
}

func (ig *Ignores) index(rule string) int {
	return slices.IndexFunc(ig.local, func(other string) bool { return ig.network.buffers.mapping.Equal(rule, other) })
}

func (ig *Ignores) block(nick, value, outcome string, done func(string)) {
	ig.network.conn.query(wire.New("METADATA", nick, "SET", blockedKey, value), func(_ []engine.Message, err error) {
		if err != nil {
			outcome = fmt.Sprintf("The bouncer did not save that: %s", explain(err))
		}
		done(outcome)
	})
}

// An IgnoreTable shows the rules of an [Ignores].
type IgnoreTable struct {
	*Table
	ignores *Ignores
}

// List returns the rules.
func (ig *Ignores) List() *IgnoreTable {
	n := ig.network
	t := newTable("Ignored on "+n.Name, 0, Column{Title: "Who", Share: 2}, Column{Title: "Kept", Share: 1})
	for _, rule := range ig.local {
		t.add(rule, 0, rule, "until you quit")
	}
	if t.Loading = n.viaBouncer; t.Loading { // a bouncer names those who are blocked only in answer to a new subscription
		n.conn.query(wire.New("METADATA", "*", "SUB", blockedKey), func(replies []engine.Message, err error) {
			t.Loading, t.Err = false, err
			for i := range replies {
				if nick, u, ok := metadata.Draft2.ParseUpdate(&replies[i].Message); ok && u.Key == blockedKey && u.Value == "1" {
					t.add(nick, 0, nick, "by the bouncer")
				}
			}
			n.conn.query(wire.New("METADATA", "*", "UNSUB", blockedKey), nil)
		})
	}
	return &IgnoreTable{t, ig}
}

// Remove ends a rule, by its row's key.
func (t *IgnoreTable) Remove(rule string, done func(string)) {
	t.ignores.Remove(rule, done)
	t.remove(rule)
}

// hides reports whether m is a message or an invitation from someone whom a local rule matches.
func (ig *Ignores) hides(m *engine.Message) bool {
	if len(ig.local) == 0 || m.Own || !wire.IsChat(m.Command) && m.Command != "INVITE" || !strings.Contains(m.Source, "!") {
		return false
	}
	source, _ := m.NUH()
	sender := hostmask.Person{Nick: source.Name, User: source.User, Host: source.Host, Account: wire.Tag(&m.Message, "account")}
	ig.network.conn.client.Do(func(core *engine.Core) {
		if p := core.State().Person(sender.Nick); p != nil && !m.Historical {
			sender.Account = cmp.Or(sender.Account, personOf(p).Account)
		}
	})
	syntax := hostmask.Syntax{Mapping: ig.network.buffers.mapping, Account: []string{accountPrefix, "$a:"}}
	return slices.ContainsFunc(ig.local, func(rule string) bool { return syntax.Matches(hostmask.Complete(rule), sender) })
}
