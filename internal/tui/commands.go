package tui

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/chat"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A command is what follows a slash. It needs an argument if its usage does not begin with a bracket.
type command struct {
	name, usage, help string
	run               action
}

// An action carries out a command in the open buffer b.
type action func(u *ui, b *chat.Buffer, args string) error

func commands() []command {
	return slices.Concat(generalCommands(), channelCommands(), networkCommands(), ruleCommands())
}

func generalCommands() []command {
	return []command{
		{"join", "[#CHANNEL [KEY]]", "join a channel", join},
		{"part", "[#CHANNEL] [REASON]", "leave the channel, or close the conversation", inBuffer(part)},
		{"detach", "[#CHANNEL]", "stay in the channel, but hide it until a mention", onNamedBuffer((*chat.Buffer).Detach)},
		{"query", "NICK", "open a private conversation", query},
		{"say", "TEXT", "send a message here, for use in an alias", say},
		{"msg", "TARGET TEXT", "send a message", message},
		{"me", "TEXT", "send an action", func(u *ui, b *chat.Buffer, text string) error { return say(u, b, wire.Action(text)) }},
		{"notice", "TARGET TEXT", "send a NOTICE", sends("NOTICE", 2)},
		{"ns", "COMMAND", "send a command to NickServ", func(u *ui, b *chat.Buffer, text string) error { return message(u, b, "NickServ "+text) }},
		{"react", "EMOJI", "react to the selected or the last message", react},
		{"redact", "", "delete the selected message, or your last", redact},
		{"upload", "FILE", "share a file, and put its link in the input", uploadFile},
		{"search", "WORDS", "search history", search},
		{"mentions", "", "show your mentions from all networks", onUI(openMentions)},
		{"links", "", "open or copy a recent link", onUI(pickLink)},
		{"whois", "[NICK]", "show someone's profile", whois},
		{"names", "[#CHANNEL]", "list the members", names},
		{"name", "[NAME]", "set or remove your display name", setsKey(metadata.DisplayName, "display name")},
		{"avatar", "[FILE|URL]", "set or remove your avatar", setAvatar},
		{"avatars", "on|off", "fetch everyone's picture, which shows its host your address, or stop", switchAvatars},
		{"nick", "NICK", "change your nick", sends("NICK", 1)},
		{"away", "[REASON]", "mark yourself away, or back if there is no reason", sends("AWAY", 1)},
		{"clear", "[BUFFER]", "clear the screen, and keep the history", clearScreen},
		{"pin", "[BUFFER]", "keep the buffer at the top of the list, or stop", onNamedBuffer((*chat.Buffer).TogglePin)},
		{"mute", "[BUFFER]", "mute or unmute the buffer", onNamedBuffer((*chat.Buffer).ToggleMute)},
		{"notices", "", "list the problems that the bouncer reports", onUI(pickNotice)},
		{"dismiss", "", "dismiss the bouncer's notice that is shown", onBuffer(dismiss)},
		{"cancel", "", "cancel uploads, and the messages that wait to be sent", onUI(cancelSending)},
		{"network", "", "add a network to the bouncer", addNetwork},
		{"quote", "LINE", "send a raw IRC command", quote},
		{"help", "", "show this help", onUI(showHelp)},
		{"quit", "", "quit the client", onUI(func(u *ui) { u.quit() })},
	}
}

// enter acts on the input line. If that is refused, the line is put back to be corrected.
func enter(u *ui) {
	if l := u.timeline.selected; l != nil && u.chat.Current.IsMentions() && u.editor.Empty() {
		u.timeline.showResult(u.chat.Mentions.Result(l))
		return
	}
	text := u.editor.Commit()
	u.entered = text
	err := execute(u, text)
	u.entered = ""
	if err != nil {
		u.report(err)
		u.editor.Set(text)
	}
}

var indentedCommand = regexp.MustCompile(`^\s+/[A-Za-z]+( |$)`)

func execute(u *ui, text string) error {
	rest, slashed := strings.CutPrefix(text, "/")
	switch {
	case strings.TrimSpace(text) == "":
		return nil
	case !slashed && indentedCommand.MatchString(text):
		return errors.New("not sent: remove the space before the command, or begin with /say to send it as text")
	case !slashed || strings.HasPrefix(rest, "/"):
		return say(u, u.chat.Current, rest)
	}
	text, err := u.aliases.expand(text, u.chat.Current)
	if err != nil {
		return err
	}
	name, args, _ := strings.Cut(text[1:], " ")
	return runCommand(u, u.chat.Current, strings.ToLower(name), strings.TrimSpace(args))
}

func runCommand(u *ui, b *chat.Buffer, name, args string) error {
	for _, c := range commands() {
		switch {
		case c.name != name:
		case args == "" && c.usage != "" && c.usage[0] != '[':
			return fmt.Errorf("usage: /%s %s", c.name, c.usage)
		case args != "" && c.usage == "" && name != "help" && name != "quit": // it would act on something other than what was named
			return fmt.Errorf("/%s takes no argument", name)
		default:
			return c.run(u, b, args)
		}
	}
	return passOn(u, name, args)
}

// say sends a message. In the open buffer it replies to the selected message, and scrolls to the end.
func say(u *ui, b *chat.Buffer, text string) error {
	var replyTo *chat.Line
	if b == u.chat.Current {
		replyTo = u.timeline.selected
		u.timeline.showEnd(b)
	}
	return b.Outbox.Say(text, replyTo)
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

func onUI(f func(*ui)) action {
	return func(u *ui, _ *chat.Buffer, _ string) error { f(u); return nil }
}

func onBuffer(f func(*chat.Buffer) error) action {
	return func(_ *ui, b *chat.Buffer, _ string) error { return f(b) }
}

// sends returns an action that sends an IRC command with up to count parameters, or any number for -1.
func sends(verb string, count int) action {
	return func(_ *ui, b *chat.Buffer, args string) error {
		b.Outbox.Send(wire.New(verb, split(args, count)...))
		return nil
	}
}

func part(_ *ui, b *chat.Buffer, reason string) error { return b.Part(split(reason, 1)...) }

func clearScreen(u *ui, b *chat.Buffer, name string) error {
	u.timeline.showEnd(b)
	return onNamedBuffer((*chat.Buffer).Clear)(u, b, name)
}

func names(u *ui, b *chat.Buffer, channel string) error {
	if channel != "" {
		return who(u, b, channel)
	}
	pickMember(u)
	return nil
}

func join(_ *ui, b *chat.Buffer, args string) error {
	if args == "" && !b.IsChannel {
		return errors.New("usage: /join #CHANNEL")
	}
	params := split(cmp.Or(args, b.Name), 2)
	return b.Network.Join(params[0], params[1:]...)
}

func query(u *ui, b *chat.Buffer, nick string) error {
	u.chat.Open(b.Network.Buffer(firstWord(nick)))
	return nil
}

func message(u *ui, b *chat.Buffer, args string) error {
	target, text, _ := strings.Cut(args, " ")
	if text == "" {
		return errors.New("usage: /msg TARGET TEXT")
	}
	u.chat.Open(b.Network.Buffer(target))
	return say(u, u.chat.Current, text)
}

// takeSelected is for an action that needs a message's id. Without a selection, it takes the last message, or our own last.
func takeSelected(u *ui, own bool) (*chat.Line, error) {
	l := u.timeline.takeSelected(func(l *chat.Line) bool { return l.ID != "" && (l.Own || !own) })
	if l == nil || l.ID == "" {
		return nil, errors.New("there is no message to act on: the server must have given it an id")
	}
	return l, nil
}

func react(u *ui, _ *chat.Buffer, text string) error {
	l, err := takeSelected(u, false)
	if err == nil {
		l.Buffer.Listed().Outbox.React(l, text)
	}
	return err
}

func redact(u *ui, _ *chat.Buffer, _ string) error {
	l, err := takeSelected(u, true)
	if err == nil {
		l.Buffer.Listed().Outbox.Send(wire.New("REDACT", l.Buffer.Name, l.ID))
	}
	return err
}

func search(u *ui, b *chat.Buffer, text string) error {
	u.status = "Searching…"
	return chat.Search(b, text, func(results []chat.Result, err error) {
		switch {
		case err != nil:
			u.status = "The search failed: " + chat.Reason(err)
		case len(results) == 0:
			u.status = "Nothing matches " + text
		default:
			u.status = ""
			pickResult(u, text, results)
		}
	})
}

func whois(u *ui, b *chat.Buffer, nick string) error {
	if l := u.timeline.selected; l != nil && nick == "" {
		b, nick = l.Buffer, l.Nick // a mention may be from another network
	} else if b.IsPrivate() {
		nick = cmp.Or(nick, b.Name)
	}
	showProfile(u, b.Network, cmp.Or(firstWord(nick), b.Network.Nick))
	return nil
}

func setsKey(key, label string) action {
	return func(u *ui, b *chat.Buffer, value string) error {
		return b.Network.Profiles.SetOwn(key, value, func(err error) {
			if err != nil {
				b.ShowError("Cannot set your " + label + ": " + err.Error())
			} else {
				u.status = "Your " + label + " is now " + cmp.Or(value, "unset")
			}
		})
	}
}

func dismiss(b *chat.Buffer) error {
	notices := &b.Network.Notices
	if len(notices.List) == 0 {
		return errors.New("there are no notices")
	}
	notices.Dismiss(notices.List[len(notices.List)-1].ID)
	return nil
}

func addNetwork(u *ui, _ *chat.Buffer, _ string) error {
	bouncer := u.chat.Bouncer()
	if bouncer == nil {
		return errors.New("adding a network needs a bouncer, and a login that names no network")
	}
	askForNetwork(u, bouncer)
	return nil
}

func quote(_ *ui, b *chat.Buffer, text string) error {
	m, err := ircmsg.ParseLine(text)
	if err == nil {
		b.Outbox.Send(m)
	}
	return err
}
