package device

import (
	"bytes"
	"cmp"
	"fmt"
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

// localTarget returns the first of a message's targets that is the bot or a module, or "".
func localTarget(targets string) string {
	for target := range strings.SplitSeq(targets, ",") {
		if isBot(target) || wire.IsZNCModule(target) {
			return target
		}
	}
	return ""
}

// handleZNC serves what clients send for "/znc [*module] command".
func handleZNC(_ network.Locked, r *reply, m *ircmsg.Message) {
	to, text := "*status", strings.TrimSpace(strings.Join(m.Params, " "))
	if first, rest, _ := strings.Cut(text, " "); wire.IsZNCModule(first) {
		to, text = first, rest
	}
	askBot(r, text, to)
}

// answerLocally handles what a device addresses to the bot, and what it asks on
// a connection with no network. It reports whether m was such.
func answerLocally(n network.Locked, r *reply, m *ircmsg.Message) bool {
	target := wire.Param(m, 0)
	switch {
	case wire.IsChat(m.Command) && localTarget(target) != "":
		if m.Command == "PRIVMSG" && !strings.HasPrefix(m.Params[1], "\x01") {
			if d := r.device; d.caps.has(capEcho) {
				r.send(botMessage(d, d.nick+"!"+d.user+"@"+network.ServerName, localTarget(target), m.Params[1]))
			}
			askBot(r, m.Params[1], localTarget(target))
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
func askBot(r *reply, text, to string) {
	d := r.device
	r.later = true
	d.jobs.Add(func() {
		var answer bytes.Buffer
		if err := runBot(d, to, text, &answer); err != nil {
			answer.WriteString("Error: " + strings.Join(strings.Fields(err.Error()), " "))
		}
		lines := strings.FieldsFunc(answer.String(), func(r rune) bool { return r == '\n' })
		if len(lines) > maxBotLines {
			lines = append(lines[:maxBotLines], "The rest is left out; the command line shows all")
		}
		d.do(func(network.Locked) {
			for _, line := range lines {
				r.send(botMessage(d, to+network.BotSource[len(network.BotNick):], d.nick, notices.OneLine(line)))
			}
			r.end()
		})
	})
}

func botMessage(d *device, source, target, text string) ircmsg.Message {
	m := wire.From(source, "PRIVMSG", target, text)
	if d.caps.has(capServerTime) {
		m.SetTag("time", time.Now().UTC().Format(wire.TimeFormat))
	}
	return m
}

// botArgs splits a command into words. A module's name comes first, and its passwords may hold any quote or backslash.
func botArgs(to, text string) ([]string, error) {
	if !isBot(to) {
		return append([]string{to}, strings.Fields(text)...), nil
	}
	return shellquote.Split(text)
}

func runBot(d *device, to, text string, out *bytes.Buffer) error {
	args, err := botArgs(to, text)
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
