package device

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/kballard/go-shellquote"
	"gopkg.in/irc.v4"

	"example.com/sluice/batcher"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/wire"
)

// maxBotLines bounds one answer of the bot.
const maxBotLines = 500

// isBot reports whether nick names the service bot, by our name for it or ZNC's.
func isBot(nick string) bool {
	return strings.EqualFold(nick, network.BotNick) || strings.EqualFold(nick, "*status")
}

// answerLocally handles what a device addresses to the bot, and what it asks on
// a connection with no network. It reports whether m was such.
func answerLocally(n network.Locked, r *reply, m *ircmsg.Message) bool {
	target := wire.Param(m, 0)
	switch {
	case wire.IsChat(m.Command) && slices.ContainsFunc(strings.Split(target, ","), isBot):
		if m.Command == "PRIVMSG" && !strings.HasPrefix(m.Params[1], "\x01") {
			askBot(r, m.Params[1], strings.Split(target, ",")[0])
		}
	case m.Command == "WHOIS" && isBot(wire.Last(m)):
		r.numeric(irc.RPL_WHOISUSER, network.BotNick, network.BotNick, network.ServerName, "*", "The bouncer; say help")
		r.numeric(irc.RPL_ENDOFWHOIS, network.BotNick, "End of WHOIS list")
	case m.Command == "WHO" && (!n.Exists() || isBot(target)):
		endWho(r, batcher.Query{Mask: wire.Word(target)})
	case m.Command == "MODE" && !n.Exists() && target == r.device.nick:
		r.numeric(irc.RPL_UMODEIS, "+")
	case m.Command == "MARKREAD" && !n.Exists():
		r.send(wire.From(network.ServerName, "MARKREAD", wire.Word(target), cmp.Or(wire.Param(m, 1), "*")))
	default:
		return false
	}
	return true
}

// askBot runs a command. Neither it nor its answer is stored or shown to other devices, since it may hold a password.
func askBot(r *reply, text, as string) {
	d := r.device
	if !isBot(as) {
		as = network.BotNick
	}
	stamp := func(m ircmsg.Message) ircmsg.Message {
		if d.caps.has(capServerTime) {
			m.SetTag("time", time.Now().UTC().Format(wire.TimeFormat))
		}
		return m
	}
	if d.caps.has(capEcho) {
		r.send(stamp(wire.From(d.nick+"!"+d.user+"@"+network.ServerName, "PRIVMSG", as, text)))
	}
	r.later = true
	d.jobs.Add(func() {
		var answer bytes.Buffer
		if err := runBot(d, text, &answer); err != nil {
			answer.WriteString("Error: " + strings.Join(strings.Fields(err.Error()), " "))
		}
		lines := strings.FieldsFunc(answer.String(), func(r rune) bool { return r == '\n' })
		if len(lines) > maxBotLines {
			lines = append(lines[:maxBotLines], "The rest is left out; the command line shows all")
		}
		d.do(func(network.Locked) {
			for _, line := range lines {
				r.send(stamp(wire.From(as+network.BotSource[len(network.BotNick):], "PRIVMSG", d.nick, notices.OneLine(line))))
			}
			r.end()
		})
	})
}

func runBot(d *device, text string, out *bytes.Buffer) error {
	args, err := shellquote.Split(text)
	if err != nil {
		return fmt.Errorf("%w; put an apostrophe inside double quotes", err)
	}
	caller, err := callerOf(d)
	if err != nil {
		return err
	}
	return d.server.Host.RunBot(caller, args, out)
}

func callerOf(d *device) (accounts.Caller, error) {
	name := ""
	if d.network != nil {
		name = d.network.Name
	}
	return d.server.Accounts.CallerFor(accounts.Identity{User: d.user, Network: name, Proof: d.proof})
}
