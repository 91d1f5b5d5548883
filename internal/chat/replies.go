package chat

import (
	"strconv"
	"strings"
	"time"

	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

// describeReply words a numeric reply for people, or returns "" if it is not worth a line.
func describeReply(m *engine.Message) string {
	param := func(i int) string { return wire.Param(&m.Message, i) }
	from := func(i int) string { return strings.Join(m.Params[min(i, len(m.Params)):], " ") }
	date := func(unix string) string {
		seconds, _ := strconv.ParseInt(unix, 10, 64)
		return time.Unix(seconds, 0).Format("2 January 2006")
	}
	switch m.Command {
	case irc.RPL_NAMREPLY, irc.RPL_ENDOFNAMES, irc.RPL_LISTSTART: // soju passes on the names that follow a JOIN
		return ""
	case irc.RPL_UMODEIS:
		if m.Request == 0 {
			return ""
		}
		return "Your modes are " + from(1)
	case irc.RPL_CHANNELMODEIS:
		return "The modes of " + param(1) + " are " + from(2)
	case wire.RplCreationTime:
		return param(1) + " was created on " + date(param(2))
	case irc.RPL_TOPIC:
		return "The topic of " + param(1) + " is: " + param(2)
	case wire.RplTopicWhoTime:
		nick, _, _ := strings.Cut(param(2), "!")
		return nick + " set the topic on " + date(param(3))
	case irc.RPL_LIST:
		return param(1) + " (" + param(2) + ") " + param(3)
	case irc.RPL_AWAY:
		return param(1) + " is away: " + param(2)
	case irc.ERR_USERONCHANNEL:
		return param(1) + " is already in " + param(2)
	case irc.ERR_USERNOTINCHANNEL:
		return param(1) + " is not in " + param(2)
	case irc.RPL_INVITING:
		return "You invited " + param(1) + " to " + param(2)
	}
	if wire.IsError(&m.Message) && len(m.Params) == 3 {
		return param(1) + ": " + param(2)
	}
	return from(1)
}
