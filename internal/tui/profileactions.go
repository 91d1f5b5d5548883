package tui

import (
	"fmt"
	"strings"

	"example.com/sluice/internal/chat"
)

// A profileAction is a command that a key in a profile runs on its person.
type profileAction struct {
	key     rune
	command string
	// question, if set, must be confirmed first. It is a format for the nick and the channel.
	question string
}

// profileActions returns what the user can do to nick from the buffer b.
func profileActions(b *chat.Buffer, n *chat.Network, nick string) (actions []profileAction) {
	if b.Network != n || strings.EqualFold(nick, n.Nick) {
		return nil
	}
	offer := func(when bool, key rune, command, question string) {
		if when {
			actions = append(actions, profileAction{key, command, question})
		}
	}
	m := b.Moderator(b.Name)
	we, they := m.Standing(n.Nick), m.Standing(nick)
	manage, quiets := we.Moderates && they.Member, we.Moderates && m.Has(chat.Quiets)
	offer(manage && we.Promotes && !they.Operator, 'o', "op", "Make %s an operator of %s?")
	offer(manage && we.Promotes && they.Operator, 'o', "deop", "Take operator status from %s in %s?")
	offer(manage && !they.Voiced, 'v', "voice", "")
	offer(manage && they.Voiced, 'v', "devoice", "")
	offer(manage, 'k', "kick", "Kick %s from %s?")
	offer(manage, 'K', "kickban", "Ban %s from %s, and kick them?")
	offer(we.Moderates, 'b', "ban", "Ban %s from %s?")
	offer(we.Moderates, 'B', "unban", "")
	offer(quiets, 'q', "quiet", "Stop %s from speaking in %s?")
	offer(quiets, 'Q', "unquiet", "")
	offer(we.Member && !they.Member, 'n', "invite", "")
	offer(true, 'x', "ignore", "Hide everything that %[1]s says?")
	return actions
}

// actionHints lists the keys of the profile's actions.
func (p *profilePage) actionHints(u *ui) (hints string) {
	for _, a := range profileActions(u.chat.Current, p.network, p.Nick) {
		hints += fmt.Sprintf("%c\u00a0%s  ", a.key, a.command) // a key stays on the row of its command
	}
	return hints
}

// act runs the action, if any, that is bound to key.
func (p *profilePage) act(u *ui, key rune) {
	b := u.chat.Current
	for _, a := range profileActions(b, p.network, p.Nick) {
		if a.key != key {
			continue
		}
		run := func() error { return runCommand(u, b, a.command, p.Nick) }
		if u.overlay = nil; a.question == "" {
			u.report(run())
		} else {
			askFirst(u, fmt.Sprintf(a.question, p.Nick, b.Name), run)
		}
	}
}
