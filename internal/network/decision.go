package network

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/rules"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// Decide says what a record means to the user, by the rules and levels that hold now.
// A [Receiver] need not call it: each [Publication] has the answer.
func (ps *Preferences) Decide(n Locked, r *storage.Record) rules.Decision {
	m, level, ok := ps.addressed(n, r)
	if !ok {
		return rules.Decision{}
	}
	return ps.ruleSet().Decide(&m, n.Core.Nick(), level)
}

// Silenced reports whether a record's sender is ignored now, or its buffer notifies for nothing.
// Unlike [Preferences.Decide], it gives the same answer after the user's nick has changed.
func (ps *Preferences) Silenced(n Locked, r *storage.Record) bool {
	m, level, ok := ps.addressed(n, r)
	return ok && (level == rules.Nothing || ps.ruleSet().Ignores(&m))
}

// addressed is [messageOf] with whom the message is for, and the level of its buffer.
func (ps *Preferences) addressed(n Locked, r *storage.Record) (m rules.Message, level rules.Level, ok bool) {
	m, target, ok := messageOf(r)
	state, nick := n.Core.State(), n.Core.Nick()
	if !ok || state.Equal(m.Sender.Nick, nick) {
		return m, level, false
	}
	switch {
	case m.Command == "INVITE":
		m.ToUs, level = state.Equal(target, nick), ps.Level(m.Channel)
		if ps.Level(m.Sender.Nick) == rules.Nothing {
			level = rules.Nothing
		}
	case state.ISupport().IsChannel(m.Channel):
		level = ps.Level(m.Channel)
	default: // an old message may be to a nick that we no longer have, and an operator's to a mask of servers
		m.Channel, m.ToUs, level = "", !strings.HasPrefix(target, "$"), ps.Level(m.Sender.Nick)
	}
	return m, level, true
}

// Ignored returns a test for the records that are ignored now, which needs no lock. It is nil if nobody is ignored.
func (ps *Preferences) Ignored(n Locked) func(*storage.Record) bool {
	set, mapping, nick := ps.ruleSet(), ps.caseMapping(), n.Core.Nick()
	if !set.HasIgnores() {
		return nil
	}
	return func(r *storage.Record) bool {
		m, _, ok := messageOf(r)
		return ok && !mapping.Equal(m.Sender.Nick, nick) && set.Ignores(&m)
	}
}

// Highlighted is like [Preferences.Ignored] for the records that are highlights. It is never nil.
func (ps *Preferences) Highlighted(n Locked) func(*storage.Record) bool {
	set, mapping, nick := ps.ruleSet(), ps.caseMapping(), n.Core.Nick()
	return func(r *storage.Record) bool {
		m, _, ok := messageOf(r)
		return ok && !mapping.Equal(m.Sender.Nick, nick) && set.Decide(&m, nick, rules.Nothing).Highlight
	}
}

// messageOf returns a record as rules see it, with any target as its Channel. It reports
// false for what no rule applies to: other commands, and what the user or the bouncer has said.
func messageOf(r *storage.Record) (m rules.Message, target string, ok bool) {
	if r.Sent || r.Kind&^(storage.Chat|storage.Reaction) != 0 || !strings.HasPrefix(r.Line, ":") {
		return m, "", false
	}
	source, rest, _ := strings.Cut(r.Line[1:], " ")
	m.Command, rest, _ = strings.Cut(rest, " ")
	if r.Kind == 0 && m.Command != "INVITE" || source == BotSource {
		return m, "", false
	}
	target, rest, _ = strings.Cut(rest, " ")
	m.Text, m.Channel = strings.TrimPrefix(rest, ":"), withoutStatus(strings.TrimPrefix(target, ":"))
	if m.Command == "INVITE" {
		m.Channel, _, _ = strings.Cut(m.Text, " ")
	}
	source, m.Sender.Host, _ = strings.Cut(source, "@")
	m.Sender.Nick, m.Sender.User, _ = strings.Cut(source, "!")
	m.Sender.Account = accountOf(r)
	return m, target, true
}

// withoutStatus returns the channel of a target such as @#go.
func withoutStatus(target string) string {
	for len(target) > 1 && target[0] != '#' && strings.IndexByte("~&@%+!", target[0]) >= 0 && strings.IndexByte("~&@%+!#", target[1]) >= 0 {
		target = target[1:]
	}
	return target
}

func accountOf(r *storage.Record) string {
	for tag := range strings.SplitSeq(r.Tags, ";") {
		if account, ok := strings.CutPrefix(tag, "account="); ok {
			return ircmsg.UnescapeTagValue(account)
		}
	}
	return ""
}

// tagAccount gives a message the account tag that its server does not send, from what we know
// of the sender. It is stored with the record, so that an ignore of the account holds in history.
func tagAccount(n Locked, m *engine.Message, r *storage.Record) {
	if !wire.IsChat(m.Command) && m.Command != "INVITE" || m.Own || n.Core.HasCap("account-tag") {
		return
	}
	p := n.Core.State().Person(m.Nick())
	if p == nil {
		return
	}
	// An old message may be from someone else who had the nick.
	if account, _ := p.Account(); account != "" && accountOf(r) == "" && (!r.Backfilled || p.Mask() == m.Source) {
		r.Tags = strings.TrimSuffix("account="+ircmsg.EscapeTagValue(account)+";"+r.Tags, ";")
	}
}
