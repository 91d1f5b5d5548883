package secrets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// plainCommands hold no secret other than a channel's key.
var plainCommands = []string{"AWAY", "INVITE", "JOIN", "METADATA", "MODE", "NICK", "PART", "SETNAME", "SILENCE", "TOPIC", "ACCEPT", "WHO", "WHOIS"}

// OnConnect returns the parameters of an on-connect command as they may be
// shown. Such commands often log in to bots with a grammar of their own, so
// only what is known to be harmless stays.
func OnConnect(m *ircmsg.Message) []string {
	params := new(Masker).Params(m, true, ircstate.New().State)
	switch {
	case params != nil:
		return params
	case isPlain(m):
		return m.Params
	case wire.IsChat(m.Command):
		return []string{m.Params[0], Mask}
	default:
		return []string{Mask}
	}
}

func isPlain(m *ircmsg.Message) bool {
	return len(m.Params) == 0 || slices.Contains(plainCommands, m.Command) || wire.IsChat(m.Command) && strings.HasPrefix(m.Params[0], "#")
}

// A privateCommand is an on-connect command that is masked wherever it turns up.
type privateCommand struct {
	command string
	params  *regexp.Regexp
}

// SetOnConnect has a network's on-connect commands masked as by [OnConnect],
// and their echoes too. In their parameters, placeholder stands for any nick.
func (k *Masker) SetOnConnect(commands []ircmsg.Message, placeholder string) {
	k.private = nil
	for _, m := range commands {
		if !isPlain(&m) {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(joinParams(&m)), regexp.QuoteMeta(placeholder), `\S+`)
			k.private = append(k.private, privateCommand{m.Command, regexp.MustCompile("(?i)^" + pattern + "$")})
		}
	}
}

func (k *Masker) isOnConnect(m *ircmsg.Message) bool {
	return slices.ContainsFunc(k.private, func(p privateCommand) bool { return p.command == m.Command && p.params.MatchString(joinParams(m)) })
}

func joinParams(m *ircmsg.Message) string {
	return strings.ToValidUTF8(strings.Join(m.Params, " "), "\uFFFD")
}
