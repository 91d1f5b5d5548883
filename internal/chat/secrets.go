package chat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/wire"
)

// botSecret finds where a password, a token or the URL of a webhook may begin in a command to the bot of Sluice or of soju.
var botSecret = regexp.MustCompile(`(?is)(\s--?[a-z-]*(?:pass|command|proxy|token)[a-z-]*[\s=]|set-plain\s|webhook\s+(?:add\s|-)).*`)

// maskSecrets returns the last parameter of a message of ours, with any password masked.
func maskSecrets(c *conn, m *ircmsg.Message) string {
	text := wire.Last(m)
	if to := wire.Param(m, 0); strings.EqualFold(to, botNick) || strings.EqualFold(to, "*status") { // Sluice answers to ZNC's name too
		return botSecret.ReplaceAllString(text, "${1}"+secrets.Mask)
	}
	masker := secrets.Masker{KeepTalk: true}
	params := withCore(c, func(core *engine.Core) []string { return masker.Params(m, true, core.State()) })
	if len(params) == 0 {
		return text
	}
	return params[len(params)-1]
}

// commandLines returns the lines of a message if it has several and one holds a password, or else nil.
// A service takes each line for a command, and a password is masked only in a message that starts with its command.
func commandLines(c *conn, target, text string) []string {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	hasSecret := func(line string) bool {
		m := wire.New("PRIVMSG", target, line)
		return maskSecrets(c, &m) != line
	}
	if len(lines) > 1 && slices.ContainsFunc(lines, hasSecret) {
		return lines
	}
	return nil
}
