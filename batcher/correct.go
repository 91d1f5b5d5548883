package batcher

import (
	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// outdated gives the facts about its sender that each command replaces.
var outdated = map[string]ircstate.WhoFields{
	"AWAY":    ircstate.WhoPresence,
	"ACCOUNT": ircstate.WhoAccount,
	"CHGHOST": ircstate.WhoUser | ircstate.WhoHost,
	"SETNAME": ircstate.WhoRealname,
}

// correctRows corrects the waiting rows for a message that is newer than they are.
func (b *Batcher) correctRows(m *ircmsg.Message) {
	sender := b.state.Fold(m.Nick())
	switch m.Command {
	case "JOIN":
		if r := b.replyOf(wire.Param(m, 0)); r != nil {
			delete(r.left, sender)
		}
	case "PART":
		b.removeMember(wire.Param(m, 0), m.Nick())
	case "KICK":
		b.removeMember(wire.Param(m, 0), wire.Param(m, 1))
	case "MODE":
		b.outdateRanks(m)
	case "QUIT":
		for _, r := range b.replies {
			r.removeNick(sender)
		}
	case "NICK":
		nick := wire.Param(m, 0)
		for _, r := range b.replies {
			r.rename(sender, b.state.Fold(nick), nick)
		}
	default:
		for _, r := range b.replies {
			r.outdate(sender, outdated[m.Command])
		}
	}
}

func (b *Batcher) removeMember(channel, nick string) {
	switch r := b.replyOf(channel); {
	case r == nil:
	case b.state.IsSelf(nick):
		b.drop(r)
	default:
		r.removeNick(b.state.Fold(nick))
	}
}

func (b *Batcher) outdateRanks(m *ircmsg.Message) {
	r := b.replyOf(wire.Param(m, 0))
	if r == nil {
		return
	}
	for _, change := range b.state.ISupport().ParseModes(m.Params[1:]) {
		if change.Kind == ircstate.MemberMode {
			r.outdate(b.state.Fold(change.Arg), ircstate.WhoRanks)
		}
	}
}
