package secrets

import (
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
)

// gatewayBot takes BitlBee's commands, in private or in a control channel.
const gatewayBot = "root"

// isGatewayControl reports whether m is a command to a gateway or its answer. It may also be talk,
// since "bo: hello" in a control channel goes to bo.
func isGatewayControl(m *ircmsg.Message, state *ircstate.State) bool {
	if len(m.Params) < 2 || !slices.Contains(messageCommands, m.Command) {
		return false
	}
	target := m.Params[0]
	return strings.EqualFold(target, "&bitlbee") ||
		(strings.HasPrefix(target, "&") || strings.EqualFold(target, gatewayBot) || m.Nick() == gatewayBot) && isNetwork(state, "BitlBee")
}

// maskGatewayControl returns the text of such a message without its password.
func (k *Masker) maskGatewayControl(sender, text string) string {
	if sender == gatewayBot {
		return k.scrub(text)
	}
	words := strings.Fields(text)
	from := gatewaySecretAt(words)
	if from >= len(words) {
		return text
	}
	k.remember(strings.Trim(words[len(words)-1], `"'`))
	return strings.Join(words[:from], " ") + " " + Mask
}

// gatewaySecretAt returns the first word of a command that may be a password, or len(words).
func gatewaySecretAt(words []string) int {
	// BitlBee takes any unambiguous start of a command's name.
	is := func(i int, name string, shortest int) bool {
		return i < len(words) && len(words[i]) >= shortest && strings.HasPrefix(name, strings.ToLower(words[i]))
	}
	switch {
	case is(0, "identify", 2), is(0, "register", 3), is(0, "drop", 2):
		return 1
	case is(0, "set", 2) && is(1, "password", len("password")):
		return 2
	case is(0, "account", 2) && is(1, "add", 1):
		return 4 // after the protocol and the user name
	case is(0, "account", 2) && is(2, "set", 1) && len(words) > 3 && namesSecret(words[3]):
		return 4
	default:
		return len(words)
	}
}

func namesSecret(setting string) bool {
	return slices.ContainsFunc([]string{"pass", "token", "secret"}, func(part string) bool { return strings.Contains(strings.ToLower(setting), part) })
}
