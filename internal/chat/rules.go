package chat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/hostmask"
	"example.com/sluice/internal/rules"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

const blockedKey = "soju.im/blocked"

// Rules is the user's highlights and ignores on a network. Sluice keeps and applies them all.
// Another bouncer keeps the ignored nicks. The rest are applied here, and last until the client ends.
type Rules struct {
	network *Network
	local   []rules.Rule
	// set is local, prepared for mapping. It is nil after a change.
	set     *rules.Set
	mapping ircstate.CaseMapping
}

// inSluice reports whether the bouncer decides what each message means.
func (rs *Rules) inSluice() bool { return rs.network.conn.hasCap(rules.Tag) }

func (rs *Rules) isBlock(r rules.Rule) bool {
	return rs.network.viaBouncer && r.IsNick() && r.Channel == ""
}

// Add adds a rule, and calls done with the outcome in words.
func (rs *Rules) Add(r rules.Rule, done func(string)) {
	outcome := "Now " + r.Action()
	switch err := r.Validate(); {
	case err != nil:
		done(err.Error())
	case rs.inSluice():
		rs.save(outcome+" "+r.Where()+", on all your devices", done, "SLUICE", append([]string{"ADDRULE"}, r.Params()...)...)
	case rs.isBlock(r):
		rs.save(outcome+" on all your devices", done, "METADATA", r.Match, "SET", blockedKey, "1")
	default:
		r.Network, outcome, rs.set = rs.network.Name, outcome+" until you quit", nil
		if rs.local, err = rules.Add(rs.local, r); err != nil {
			outcome = err.Error()
		}
		done(outcome)
	}
}

// Remove undoes [Rules.Add].
func (rs *Rules) Remove(r rules.Rule, done func(string)) {
	outcome := "No longer " + r.Action()
	if rs.inSluice() {
		rs.save(outcome+" "+r.Where(), done, "SLUICE", append([]string{"DELRULE"}, r.Params()...)...)
		return
	}
	r.Network = rs.network.Name
	switch i, err := rules.Find(rs.local, r); {
	case err == nil:
		rs.local, rs.set = slices.Delete(rs.local, i, i+1), nil
		done(outcome)
	case rs.isBlock(r):
		rs.save(outcome, done, "METADATA", r.Match, "SET", blockedKey, "0")
	default:
		done(err.Error())
	}
}

func (rs *Rules) save(outcome string, done func(string), command string, params ...string) {
	rs.network.conn.query(wire.New(command, params...), func(_ []engine.Message, err error) {
		if err != nil {
			outcome = "Not saved: " + Reason(err)
		}
		done(outcome)
	})
}

// A RuleTable shows the highlights or the ignores of a network.
type RuleTable struct {
	*Table
	rules *Rules
	byKey map[string]rules.Rule
}

// List returns the rules of one kind.
func (rs *Rules) List(kind rules.Kind) *RuleTable {
	n := rs.network
	title := map[rules.Kind]string{rules.Highlight: "Highlights on ", rules.Ignore: "Ignored on "}[kind] + n.Name
	t := &RuleTable{newTable(title, 0, Column{Title: "Match", Share: 2}, Column{Title: "Where", Share: 2}, Column{Title: "Kept", Share: 1}), rs, map[string]rules.Rule{}}
	add := func(r rules.Rule, kept string) {
		if key := r.Match + " " + r.Where(); r.Kind == kind {
			t.byKey[key] = r
			t.add(key, 0, r.Match, r.Where(), kept)
		}
	}
	for _, r := range rs.local {
		add(r, "until you quit")
	}
	t.Loading = true
	rs.fetch(func(saved []rules.Rule, err error) {
		t.Loading, t.Err = false, err
		for _, r := range saved {
			add(r, "by the bouncer")
		}
	})
	return t
}

// fetch gets the rules that a bouncer keeps.
func (rs *Rules) fetch(done func([]rules.Rule, error)) {
	var saved []rules.Rule
	switch n := rs.network; {
	case rs.inSluice():
		n.conn.query(wire.New("SLUICE", "RULES"), func(replies []engine.Message, err error) {
			for _, m := range replies {
				if r, ok := rules.FromParams(m.Params[min(1, len(m.Params)):], n.Name); ok && m.Command == "SLUICE" {
					saved = append(saved, r)
				}
			}
			done(saved, err)
		})
	case n.viaBouncer: // it names those who are blocked only in answer to a new subscription
		n.conn.query(wire.New("METADATA", "*", "SUB", blockedKey), func(replies []engine.Message, err error) {
			for i := range replies {
				if nick, u, ok := metadata.Draft2.ParseUpdate(&replies[i].Message); ok && u.Key == blockedKey && u.Value == "1" {
					saved = append(saved, rules.Rule{Kind: rules.Ignore, Match: nick, Network: n.Name})
				}
			}
			n.conn.query(wire.New("METADATA", "*", "UNSUB", blockedKey), nil)
			done(saved, err)
		})
	default:
		done(nil, nil)
	}
}

// Remove ends a rule, by its row's key.
func (t *RuleTable) Remove(key string, done func(string)) {
	t.rules.Remove(t.byKey[key], done)
	t.remove(key)
}

// SetLevel chooses which of the buffer's messages notify, and calls done with the outcome in words. An empty level only asks.
func (b *Buffer) SetLevel(level rules.Level, done func(string)) error {
	report := func(level rules.Level) { done(fmt.Sprint(b.Name, " ", level.Effect())) }
	switch n := b.Network; {
	case b.Name == "":
		return errServerBuffer
	case n.Rules.inSluice():
		params := slices.DeleteFunc([]string{"NOTIFY", b.Name, string(level)}, func(param string) bool { return param == "" })
		n.conn.query(wire.New("SLUICE", params...), func(replies []engine.Message, err error) {
			if err != nil || len(replies) == 0 {
				done("Not saved: " + Reason(cmp.Or(err, errors.New("the bouncer did not answer"))))
				return
			}
			level := rules.Level(replies[0].Text())
			b.Muted = level == rules.Nothing
			report(level)
		})
		return nil
	case level != "":
		if level != rules.Nothing {
			b.unmutedLevel = level
		}
		if b.Muted != (level == rules.Nothing) {
			_ = b.ToggleMute() // it fails only for the server's buffer
		}
	}
	report(b.level())
	return nil
}

// level returns the buffer's level where the client itself decides.
func (b *Buffer) level() rules.Level {
	switch {
	case b == nil:
		return rules.Default
	case b.Muted:
		return rules.Nothing
	default:
		return cmp.Or(b.unmutedLevel, rules.Default)
	}
}

// hides reports whether m is from someone whom a local rule ignores.
func (rs *Rules) hides(m *engine.Message) bool { return len(rs.local) > 0 && rs.decide(m).Ignored }

// decide says what m means to the user.
func (rs *Rules) decide(m *engine.Message) (d rules.Decision) {
	if m.Own || !wire.IsChat(m.Command) && m.Command != "INVITE" {
		return d
	}
	if rs.inSluice() {
		return rules.ParseTag(wire.Tag(&m.Message, rules.Tag))
	}
	n := rs.network
	if rs.set == nil || rs.mapping != n.buffers.mapping {
		rs.set, rs.mapping = rules.NewSet(rs.local, n.buffers.mapping), n.buffers.mapping
	}
	n.conn.client.Do(func(core *engine.Core) {
		if state := core.State(); !state.IsSelf(m.Nick()) {
			said := messageOf(state, m)
			d = rs.set.Decide(&said, core.Nick(), n.buffers.find(cmp.Or(said.Channel, m.Nick())).level())
		}
	})
	return d
}

// messageOf returns m as rules see it.
func messageOf(state *ircstate.State, m *engine.Message) rules.Message {
	source, _ := m.NUH()
	target := wire.Param(&m.Message, 0)
	said := rules.Message{
		Command: m.Command, Text: m.Text(),
		Sender: hostmask.Person{Nick: source.Name, User: source.User, Host: source.Host, Account: wire.Tag(&m.Message, "account")},
	}
	if p := state.Person(source.Name); p != nil && !m.Historical {
		said.Sender.Account = cmp.Or(said.Sender.Account, personOf(p).Account)
	}
	switch _, channel := state.ISupport().SplitStatus(target); {
	case m.Command == "INVITE":
		said.Channel, said.ToUs = wire.Param(&m.Message, 1), state.IsSelf(target)
	case state.ISupport().IsChannel(channel):
		said.Channel = channel
	default:
		said.ToUs = !strings.HasPrefix(target, "$")
	}
	return said
}
