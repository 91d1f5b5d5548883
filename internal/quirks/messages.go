package quirks

import (
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

// Repair corrects a message that a server has bent. self is our nick, and
// answers is the command of ours that the message replies to by its label, if any.
func Repair(m *ircmsg.Message, self, answers string) {
	if endsInName(m) {
		last := &m.Params[len(m.Params)-1]
		*last = strings.TrimRight(*last, " ")
	}
	switch {
	case self == "":
	case m.Source == "" && (m.Command == "JOIN" || m.Command == "PART" || m.Command == "NICK"):
		// Gateways leave the source off our own commands.
		m.Source = self
	case m.Command == "NICK" && answers == "NICK" && m.Nick() == wire.Param(m, 0):
		// InspIRCd 3 gives the new nick as the source.
		m.Source = self + m.Source[len(m.Nick()):]
	}
}

// endsInName reports whether the last parameter of m cannot hold a space.
func endsInName(m *ircmsg.Message) bool {
	switch n := len(m.Params); m.Command {
	case "JOIN", "PART", "NICK", "ACCOUNT":
		return n == 1
	case "KICK", "INVITE", "CHGHOST":
		return n == 2
	case "MODE", "BATCH", "PONG", irc.RPL_UMODEIS, irc.RPL_CHANNELMODEIS, wire.RplCreationTime:
		return n > 0
	default:
		return false
	}
}

// listRows and listEnds are the replies to a query of a channel's bans, exceptions, invites, quiets and the like.
var (
	listRows = []string{irc.RPL_BANLIST, irc.RPL_EXCEPTLIST, irc.RPL_INVITELIST, wire.RplQuietList, wire.RplReopList}
	listEnds = []string{irc.RPL_ENDOFBANLIST, irc.RPL_ENDOFEXCEPTLIST, irc.RPL_ENDOFINVITELIST, wire.RplEndOfQuietList, wire.RplEndOfReopList}
)

// openingReplies are always followed by more.
var openingReplies = slices.Concat(listRows, []string{
	irc.RPL_CHANNELMODEIS, irc.RPL_TOPIC, irc.RPL_NAMREPLY, irc.RPL_WHOREPLY, wire.RplWhoX, irc.RPL_WHOISUSER,
	irc.RPL_WHOWASUSER, irc.RPL_LISTSTART, irc.RPL_LIST, irc.RPL_MOTDSTART,
})

// MoreFollows reports whether unlabelled replies to command may follow reply,
// although that has the label and is no batch.
func MoreFollows(command, reply *ircmsg.Message) bool {
	switch {
	case slices.Contains(openingReplies, reply.Command):
		// Solanum labels only the first line of a list, and not the 329 after a 324.
		return true
	case slices.Contains(listEnds, reply.Command):
		return len(strings.TrimPrefix(wire.Param(command, 1), "+")) > 1
	default:
		// InspIRCd acknowledges a WHOIS that another server will answer.
		return reply.Command == "ACK" && command.Command == "WHOIS" && len(command.Params) > 1
	}
}

// safeChannelID is the length of the id that IRCnet puts after the ! of a channel's name.
const safeChannelID = 5

// Renamed reports whether a server may answer the JOIN of asked with one of
// joined. maxLength is its CHANNELLEN.
func Renamed(asked, joined string, maxLength int) bool {
	if short, ok := strings.CutPrefix(RejoinName(asked), "!"); ok && len(joined) > safeChannelID && joined[0] == '!' {
		return strings.EqualFold(short, joined[1+safeChannelID:])
	}
	cut := len(joined) >= maxLength-1 && len(joined) < len(asked)
	return strings.EqualFold(asked, joined) || cut && strings.EqualFold(asked[:len(joined)], joined)
}

// RejoinName returns the name by which to join a channel again. On IRCnet, !!name and !#name create !name.
func RejoinName(asked string) string {
	if strings.HasPrefix(asked, "!!") || strings.HasPrefix(asked, "!#") {
		return "!" + asked[2:]
	}
	return asked
}
