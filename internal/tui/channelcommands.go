package tui

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.com/sluice/internal/chat"
	"example.com/sluice/wire"
)

// channelCommands act on the open channel, or on one that is named first.
func channelCommands() []command {
	return []command{
		{"topic", "[TEXT]", "show or set the topic", inChannel(topic)},
		{"mode", "[NICK] [MODES]", "show or set the channel's modes, or your own", mode},
		{"op", "NICK...", "give operator status", setsRank("+o")},
		{"deop", "NICK...", "take operator status away", setsRank("-o")},
		{"voice", "NICK...", "give voice", setsRank("+v")},
		{"devoice", "NICK...", "take voice away", setsRank("-v")},
		{"kick", "NICK [REASON]", "kick someone from the channel", inChannel(needsTarget(kick))},
		{"kickban", "NICK [REASON]", "ban someone, then kick them", inChannel(needsTarget(kickBan))},
		{"ban", "[NICK|MASK...]", "ban people, or list the bans", addsTo(chat.Bans)},
		{"unban", "NICK|MASK...", "remove the bans that match", removesFrom(chat.Bans)},
		{"quiet", "[NICK|MASK...]", "stop people speaking, or list the quiets", addsTo(chat.Quiets)},
		{"unquiet", "NICK|MASK...", "remove the quiets that match", removesFrom(chat.Quiets)},
		{"invite", "[NICK...]", "invite people, or list who needs no invitation", invite},
		{"exceptions", "[#CHANNEL]", "list who is exempt from bans", inChannel(func(u *ui, m chat.Moderator, _ string) error { return showMasks(u, m, chat.Exceptions) })},
	}
}

// A channelAction carries out a command on the channel of m.
type channelAction func(u *ui, m chat.Moderator, args string) error

// cutChannel returns the channel with which args begin, if any, and the rest.
func cutChannel(n *chat.Network, args string) (channel, rest string) {
	first, rest, _ := strings.Cut(args, " ")
	if strings.HasPrefix(first, "+") || !n.IsChannel(first) { // where + begins a channel's name, it still far more often begins modes
		return "", args
	}
	return first, strings.TrimSpace(rest)
}

func inChannel(act channelAction) action {
	return func(u *ui, b *chat.Buffer, args string) error {
		channel, args := cutChannel(b.Network, args)
		if channel == "" && !b.IsChannel {
			return errors.New("that works only in a channel, or with a channel's name first")
		}
		return act(u, b.Moderator(cmp.Or(channel, b.Name)), args)
	}
}

// inBuffer has a command act on the buffer of a channel that is named first, or else on the open one.
func inBuffer(act action) action {
	return func(u *ui, b *chat.Buffer, args string) error {
		if channel, rest := cutChannel(b.Network, args); channel != "" {
			if b, args = b.Network.Find(channel), rest; b == nil {
				return fmt.Errorf("you are not in %s", channel)
			}
		}
		return act(u, b, args)
	}
}

// onNamedBuffer is for a command whose only argument is the name of a buffer, by default the open one.
func onNamedBuffer(f func(*chat.Buffer) error) action {
	return func(_ *ui, b *chat.Buffer, name string) error {
		if name != "" {
			if b = b.Network.Find(name); b == nil {
				return fmt.Errorf("there is no buffer %s", name)
			}
		}
		return f(b)
	}
}

func needsTarget(act channelAction) channelAction {
	return func(u *ui, m chat.Moderator, args string) error {
		if args == "" {
			return errors.New("name someone after the channel")
		}
		return act(u, m, args)
	}
}

func topic(u *ui, m chat.Moderator, text string) error {
	u.chat.Current.Outbox.Send(wire.New("TOPIC", append([]string{m.Channel}, split(text, 1)...)...))
	return nil
}

var listModes = map[string]chat.ListKind{"b": chat.Bans, "q": chat.Quiets, "I": chat.Invites, "e": chat.Exceptions}

func mode(u *ui, b *chat.Buffer, args string) error {
	target, modes := cutChannel(b.Network, args)
	_, asksForList := listModes[args]
	switch {
	case target != "":
	case args != "" && args[0] != '+' && args[0] != '-' && !asksForList:
		target, modes, _ = strings.Cut(args, " ")
	case b.IsChannel:
		target = b.Name
	default:
		target = b.Network.Nick
	}
	if kind, ok := listModes[strings.TrimPrefix(modes, "+")]; ok && b.Network.IsChannel(target) {
		return showMasks(u, b.Moderator(target), kind)
	}
	b.Outbox.Send(wire.New("MODE", append([]string{target}, strings.Fields(modes)...)...))
	return nil
}

func setsRank(change string) action {
	return inChannel(needsTarget(func(_ *ui, m chat.Moderator, nicks string) error {
		m.SetModes(change, strings.Fields(nicks))
		return nil
	}))
}

// cutNicks splits "al,bo reason".
func cutNicks(args string) (nicks []string, reason string) {
	list, reason, _ := strings.Cut(args, " ")
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }), strings.TrimSpace(reason)
}

func kick(_ *ui, m chat.Moderator, args string) error {
	m.Kick(cutNicks(args))
	return nil
}

func kickBan(u *ui, m chat.Moderator, args string) error {
	nicks, reason := cutNicks(args)
	return unlessHazardous(u, m.Hazard(chat.Bans, nicks), func() error { return m.KickBan(nicks, reason) })
}

func addsTo(kind chat.ListKind) action {
	return inChannel(func(u *ui, m chat.Moderator, args string) error {
		if args == "" {
			return showMasks(u, m, kind)
		}
		targets := strings.Fields(args)
		return unlessHazardous(u, m.Hazard(kind, targets), func() error { return m.Add(kind, targets, nil) })
	})
}

func removesFrom(kind chat.ListKind) action {
	return inChannel(needsTarget(func(_ *ui, m chat.Moderator, args string) error { return m.Remove(kind, strings.Fields(args)) }))
}

// unlessHazardous acts at once if hazard is empty, and otherwise asks first.
func unlessHazardous(u *ui, hazard string, act func() error) error {
	if hazard == "" {
		return act()
	}
	askFirst(u, hazard, act)
	return nil
}

func askFirst(u *ui, question string, act func() error) {
	u.overlay = &page{
		title:   "Are you sure?",
		text:    []row{{{question, normal}}, nil, {{"Enter go ahead  Esc cancel", accent}}},
		confirm: func() { u.report(act()) },
	}
}

func invite(u *ui, b *chat.Buffer, args string) error {
	// IRC's own INVITE has the channel last.
	if i := strings.LastIndexByte(args, ' '); i > 0 && b.Network.IsChannel(args[i+1:]) {
		args = args[i+1:] + " " + args[:i]
	}
	return inChannel(func(u *ui, m chat.Moderator, nicks string) error {
		if nicks == "" {
			return showMasks(u, m, chat.Invites)
		}
		m.Invite(strings.Fields(nicks))
		return nil
	})(u, b, args)
}

func showMasks(u *ui, m chat.Moderator, kind chat.ListKind) error {
	masks, err := m.List(kind)
	if err == nil {
		u.overlay = &tablePage{table: masks.Table, verb: "remove", act: masks.Remove, confirms: true}
	}
	return err
}
