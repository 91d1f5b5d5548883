package tui

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/wire"
)

// botSecret finds where a password may begin in a command to the bot of Sluice or of soju.
var botSecret = regexp.MustCompile(`(?is)(\s--?[a-z-]*(?:pass|command|proxy)[a-z-]*[\s=]|set-plain\s).*`)

// masked returns the text of a message of ours as the screen may keep it.
func (n *network) masked(m *ircmsg.Message) string {
	text := wire.Last(m)
	if strings.EqualFold(wire.Param(m, 0), botNick) {
		return botSecret.ReplaceAllString(text, "${1}"+secrets.Mask)
	}
	params := ask(n, func(core *engine.Core) []string { return new(secrets.Masker).Params(m, true, core.State()) })
	if len(params) == 0 {
		return text
	}
	return params[len(params)-1]
}

// forgetSecret takes a command out of the input history if it holds a password.
func (n *network) forgetSecret(m *ircmsg.Message) {
	if text := wire.Last(m); n.masked(m) != text {
		n.editor.history = slices.DeleteFunc(n.editor.history, func(typed string) bool { return strings.Contains(typed, text) })
	}
}
