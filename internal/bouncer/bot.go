package bouncer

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
	"example.com/sluice/wire"
)

const (
	// botNick is soju's, to which clients already send their bouncer commands.
	botNick   = "BouncerServ"
	botSource = botNick + "!" + botNick + "@" + serverName

	// maxBotLines bounds one answer of the bot.
	maxBotLines = 500
)

// isBot also takes ZNC's name for it.
func isBot(nick string) bool {
	return strings.EqualFold(nick, botNick) || strings.EqualFold(nick, "*status")
}

// answersItself handles what a device addresses to the bot, and what it asks on
// a connection with no network. It reports whether m was such.
func (d *device) answersItself(r *reply, m *ircmsg.Message) bool {
	target := wire.Param(m, 0)
	switch {
	case wire.IsChat(m.Command) && slices.ContainsFunc(strings.Split(target, ","), isBot):
		if m.Command == "PRIVMSG" && !strings.HasPrefix(m.Params[1], "\x01") {
			d.askBot(r, m.Params[1], strings.Split(target, ",")[0])
		}
	case m.Command == "WHOIS" && isBot(wire.Last(m)):
		r.numeric(irc.RPL_WHOISUSER, botNick, botNick, serverName, "*", "The bouncer; say help")
		r.numeric(irc.RPL_ENDOFWHOIS, botNick, "End of WHOIS list")
	case m.Command == "WHO" && (d.network == nil || isBot(target)):
		endWho(r, batcher.Query{Mask: wire.Word(target)})
	case m.Command == "MODE" && d.network == nil && target == d.nick:
		r.numeric(irc.RPL_UMODEIS, "+")
	case m.Command == "MARKREAD" && d.network == nil:
		r.send(wire.From(serverName, "MARKREAD", wire.Word(target), cmp.Or(wire.Param(m, 1), "*")))
	default:
		return false
	}
	return true
}

// askBot runs a command. Neither it nor its answer is stored or shown to other devices, since it may hold a password.
func (d *device) askBot(r *reply, text, as string) {
	if !isBot(as) {
		as = botNick
	}
	stamp := func(m ircmsg.Message) ircmsg.Message {
		if d.caps.has(capServerTime) {
			m.SetTag("time", time.Now().UTC().Format(wire.TimeFormat))
		}
		return m
	}
	if d.caps.has(capEcho) {
		r.send(stamp(wire.From(d.nick+"!"+d.account.user+"@"+serverName, "PRIVMSG", as, text)))
	}
	r.later = true
	d.chore = func() {
		var answer bytes.Buffer
		if err := d.runBot(text, &answer); err != nil {
			answer.WriteString("Error: " + strings.Join(strings.Fields(err.Error()), " "))
		}
		lines := strings.FieldsFunc(answer.String(), func(r rune) bool { return r == '\n' })
		if len(lines) > maxBotLines {
			lines = append(lines[:maxBotLines], "The rest is left out; the command line shows all")
		}
		d.do(func() {
			for _, line := range lines {
				r.send(stamp(wire.From(as+botSource[len(botNick):], "PRIVMSG", d.nick, oneLine(line))))
			}
			r.end()
		})
	}
}

func (d *device) runBot(text string, out *bytes.Buffer) error {
	args, err := shellquote.Split(text)
	if err != nil {
		return fmt.Errorf("%w; put an apostrophe inside double quotes", err)
	}
	caller, err := d.caller()
	if err != nil {
		return err
	}
	return d.bouncer.Bot(d.bouncer.ctx, caller, args, out)
}
