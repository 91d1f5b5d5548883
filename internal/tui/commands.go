package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A command is what follows a slash. It needs an argument if its usage does not begin with a bracket.
type command struct {
	name, usage, help string
	run               func(b *buffer, args string) error
}

func commands() []command {
	return []command{
		{"join", "[#CHANNEL [KEY]]", "join a channel", join},
		{"part", "[REASON]", "leave, or close a conversation", part},
		{"detach", "", "hide the channel until a mention", func(b *buffer, _ string) error { return detach(b) }},
		{"query", "NICK", "open a conversation", func(b *buffer, nick string) error { b.network.open(b.network.buffer(firstWord(nick))); return nil }},
		{"msg", "TARGET TEXT", "send a message", message},
		{"me", "TEXT", "send an action", func(b *buffer, text string) error { return b.say(wire.Action(text)) }},
		{"notice", "TARGET TEXT", "send a notice", sends("NOTICE", 2)},
		{"ns", "COMMAND", "send a command to NickServ", func(b *buffer, text string) error { return message(b, "NickServ "+text) }},
		{"react", "EMOJI", "to the selected or last message", react},
		{"redact", "", "delete the selected, or your last", redact},
		{"search", "WORDS", "search history", func(b *buffer, text string) error { return b.network.search(text) }},
		{"whois", "[NICK]", "show a profile", whois},
		{"names", "", "list the members", func(b *buffer, _ string) error { b.network.pickMember(); return nil }},
		{"name", "[NAME]", "set or remove your display name", setsKey(metadata.DisplayName)},
		{"avatar", "[URL]", "set or remove your avatar", setsKey(metadata.Avatar)},
		{"nick", "NICK", "change your nick", sends("NICK", 1)},
		{"away", "[REASON]", "go away, or come back", sends("AWAY", 1)},
		{"topic", "[TEXT]", "show or set the topic", inChannel("TOPIC", 1)},
		{"mode", "[MODES]", "show or set the channel's modes", mode},
		{"kick", "NICK [REASON]", "remove someone", inChannel("KICK", 2)},
		{"invite", "NICK", "invite someone", func(b *buffer, nick string) error { return b.send(wire.New("INVITE", firstWord(nick), b.name)) }},
		{"list", "[PATTERN]", "list the network's channels", sends("LIST", 1)},
		{"pin", "", "pin or unpin the buffer", func(b *buffer, _ string) error { return b.toggle(&b.pinned, pinnedKey) }},
		{"mute", "", "mute or unmute the buffer", func(b *buffer, _ string) error { return b.toggle(&b.muted, mutedKey) }},
		{"notices", "", "list the standing notices", func(b *buffer, _ string) error { b.network.listNotices(); return nil }},
		{"dismiss", "", "dismiss the notice that is shown", dismiss},
		{"cancel", "", "drop what waits to be sent", cancel},
		{"network", "", "add a network to the bouncer", addNetwork},
		{"quote", "LINE", "send a raw IRC command", quote},
		{"help", "", "show this", func(b *buffer, _ string) error { b.network.showHelp(); return nil }},
		{"quit", "", "leave the client", func(b *buffer, _ string) error { b.network.quit(); return nil }},
	}
}

var aliases = map[string]string{
	"j": "join", "close": "part", "leave": "part", "q": "query", "nickserv": "ns", "profile": "whois", "raw": "quote", "exit": "quit",
}

// enter acts on a line of input. If it is refused, the user gets it back.
func (u *ui) enter(text string) {
	if err := u.current.execute(text); err != nil {
		u.flash = err.Error()
		u.editor.set(text)
	}
}

func (b *buffer) execute(text string) error {
	rest, slashed := strings.CutPrefix(text, "/")
	switch {
	case strings.TrimSpace(text) == "":
		return nil
	case !slashed || strings.HasPrefix(rest, "/"):
		return b.say(rest)
	}
	name, args, _ := strings.Cut(rest, " ")
	name, args = strings.ToLower(name), strings.TrimSpace(args)
	for _, c := range commands() {
		switch {
		case c.name != cmp.Or(aliases[name], name):
		case args == "" && c.usage != "" && c.usage[0] != '[':
			return fmt.Errorf("use /%s %s", c.name, c.usage)
		default:
			return c.run(b, args)
		}
	}
	return fmt.Errorf("there is no /%s; F1 lists the commands, and // sends a slash", name)
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

// split returns at most count parameters, of which the last may have spaces.
func split(args string, count int) []string {
	if args == "" {
		return nil
	}
	return strings.SplitN(args, " ", count)
}

func sends(verb string, count int) func(*buffer, string) error {
	return func(b *buffer, args string) error { return b.send(wire.New(verb, split(args, count)...)) }
}

var errNotChannel = errors.New("that is for a channel")

func inChannel(verb string, count int) func(*buffer, string) error {
	return func(b *buffer, args string) error {
		if !b.channel {
			return errNotChannel
		}
		return b.send(wire.New(verb, append([]string{b.name}, split(args, count)...)...))
	}
}

func mode(b *buffer, args string) error {
	// People name the channel out of habit, and a server would take its letters for modes.
	if name := firstWord(args); !strings.HasPrefix(name, "+") && b.network.isChannel(name) {
		return sends("MODE", -1)(b, args)
	}
	return inChannel("MODE", -1)(b, args)
}

func join(b *buffer, args string) error {
	n := b.network
	params := split(cmp.Or(args, b.name), 2)
	if len(params) == 0 || args == "" && !b.channel {
		return errors.New("use /join #CHANNEL")
	}
	if n.lists() {
		return errors.New("add a network first, with /network")
	}
	if !n.isChannel(params[0]) {
		params[0] = "#" + params[0]
	}
	n.open(n.buffer(strings.Split(params[0], ",")[0]))
	return n.current.send(wire.New("JOIN", params...))
}

func part(b *buffer, why string) error {
	n := b.network
	switch {
	case b.name == "":
		return errNotChannel
	case b.joined:
		return b.send(wire.New("PART", append([]string{b.name}, split(why, 1)...)...))
	case b.channel && n.bouncer:
		n.query(wire.New("PART", b.name), nil) // it may still be trying to join
	default:
		n.client.Do(func(core *engine.Core) { core.Forget(b.name) })
	}
	n.close(b)
	return nil
}

func detach(b *buffer) error {
	if !b.network.bouncer || !b.channel {
		return errors.New("only a bouncer can detach, and only a channel")
	}
	return part(b, "detach")
}

func message(b *buffer, args string) error {
	target, text, _ := strings.Cut(args, " ")
	if text == "" {
		return errors.New("use /msg TARGET TEXT")
	}
	b.network.open(b.network.buffer(target))
	return b.network.current.say(text)
}

// subject returns the selected message, or else the last, or our last.
func (b *buffer) subject(own bool) (*line, error) {
	n := b.network
	defer func() { n.selected = nil }()
	if n.selected != nil {
		return n.selected, nil
	}
	for _, l := range slices.Backward(b.lines) {
		if l.isTalk() && l.id != "" && !l.redacted && (l.own || !own) {
			return l, nil
		}
	}
	return nil, errors.New("there is no message here that the server has given an id")
}

func react(b *buffer, text string) error {
	l, err := b.subject(false)
	if err != nil {
		return err
	}
	m, tag := wire.New("TAGMSG", b.name), "+draft/react"
	if slices.Contains(l.reactions, reaction{text, b.network.nick}) {
		tag = "+draft/unreact"
	}
	m.UpdateTags(map[string]string{"+draft/reply": l.id, tag: text})
	return b.send(m)
}

func redact(b *buffer, _ string) error {
	l, err := b.subject(true)
	if err != nil {
		return err
	}
	return b.send(wire.New("REDACT", b.name, l.id))
}

func whois(b *buffer, nick string) error {
	n := b.network
	if n.selected != nil {
		nick = cmp.Or(nick, n.selected.nick)
	} else if !b.channel {
		nick = cmp.Or(nick, b.name)
	}
	n.showCard(cmp.Or(firstWord(nick), n.nick))
	return nil
}

func setsKey(key string) func(*buffer, string) error {
	return func(b *buffer, value string) error {
		n := b.network
		if ask(n, func(core *engine.Core) metadata.Dialect { return core.Profiles().Dialect() }) == metadata.None {
			return metadata.ErrUnsupported
		}
		n.query(wire.New("METADATA", append([]string{"*", "SET", key}, split(value, 1)...)...), func(_ []engine.Message, err error) {
			if err != nil {
				b.report(fmt.Errorf("cannot set your %s here: %w", key, err))
			} else {
				n.flash = "Your " + key + " is now " + cmp.Or(value, "unset")
			}
		})
		return nil
	}
}

func dismiss(b *buffer, _ string) error {
	n := b.network
	if len(n.notices) == 0 {
		return errors.New("there are no notices")
	}
	n.dismiss(n.notices[len(n.notices)-1].id)
	return nil
}

func cancel(b *buffer, _ string) error {
	n := b.network
	ask(n, (*engine.Core).CancelQueued)
	if n.sluice {
		return b.send(wire.New("SLUICE", "CANCEL"))
	}
	return nil
}

func addNetwork(b *buffer, _ string) error {
	if !b.network.home.lists() {
		return errors.New("that needs a bouncer, and a login that names no network")
	}
	b.network.askForNetwork()
	return nil
}

func quote(b *buffer, text string) error {
	m, err := ircmsg.ParseLine(text)
	if err != nil {
		return err
	}
	return b.send(m)
}
