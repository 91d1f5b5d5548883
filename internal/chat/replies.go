package chat

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

const (
	rplLocalUsers  = "265"
	rplGlobalUsers = "266"
)

const dateLayout = "2 January 2006 at 15:04"

// wordings has a sentence for each numeric whose own text does not make one, or "" if it is not
// worth a line. $2 is a parameter, $2- the rest from there, $text the last, and $date2 a Unix time.
var wordings = map[string]string{
	irc.RPL_NAMREPLY: "", irc.RPL_ENDOFNAMES: "", // soju passes on the names that follow a JOIN
	irc.RPL_LISTSTART: "", irc.RPL_LISTEND: "", irc.RPL_ENDOFWHO: "", irc.RPL_ENDOFWHOIS: "", irc.RPL_ENDOFWHOWAS: "",
	irc.RPL_ENDOFMOTD: "", irc.RPL_ENDOFSTATS: "", irc.RPL_ENDOFINFO: "", irc.RPL_ISUPPORT: "",

	irc.RPL_UMODEIS:       "Your modes are $1-",
	irc.RPL_CHANNELMODEIS: "The modes of $1 are $2-",
	wire.RplCreationTime:  "$1 was created on $date2",
	irc.RPL_TOPIC:         "The topic of $1 is: $2",
	irc.RPL_NOTOPIC:       "$1 has no topic",
	wire.RplTopicWhoTime:  "$nick2 set the topic on $date3",
	irc.RPL_LIST:          "$1 ($2) $3",
	irc.RPL_AWAY:          "$1 is away: $2",
	irc.RPL_INVITING:      "You invited $1 to $2",
	irc.RPL_WHOISUSER:     "$1 is $2@$3 ($text)",
	irc.RPL_WHOWASUSER:    "$1 was $2@$3 ($text)",
	irc.RPL_WHOISSERVER:   "$1's server: $2 ($text)",
	irc.RPL_WHOISCHANNELS: "$1 is in $text",
	irc.RPL_WHOISIDLE:     "$1 has been idle for $span2",
	rplWhoisAccount:       "$1's account: $2",
	rplWhoisActually:      "$1's real address: $middle",
	irc.RPL_WHOREPLY:      "$5 is $2@$3",
	irc.RPL_VERSION:       "$2 runs $1",
	irc.RPL_TIME:          "The time at $1 is $text",
	irc.RPL_ADMINME:       "Who runs this server:",
	irc.RPL_MOTDSTART:     "Message of the day:",
	irc.RPL_LUSEROP:       "IRC operators online: $1",
	irc.RPL_LUSERUNKNOWN:  "Connections not yet registered: $1",
	irc.RPL_LUSERCHANNELS: "Channels: $1",
	rplLocalUsers:         "$text",
	rplGlobalUsers:        "$text",
	irc.RPL_LOGGEDIN:      "You are logged in as $2",
	wire.RplVisibleHost:   "Others now see your host as $1",

	irc.ERR_NOSUCHNICK:       "Nobody called $1 is online",
	irc.ERR_NOSUCHCHANNEL:    "There is no channel $1",
	irc.ERR_WASNOSUCHNICK:    "The server remembers nobody called $1",
	irc.ERR_UNKNOWNCOMMAND:   "Neither this client nor the server has a command $1; /help lists the client's",
	irc.ERR_NEEDMOREPARAMS:   "$1 needs more arguments",
	irc.ERR_NICKNAMEINUSE:    "The nick $1 is taken",
	irc.ERR_USERONCHANNEL:    "$1 is already in $2",
	irc.ERR_USERNOTINCHANNEL: "$1 is not in $2",
	irc.ERR_NOTONCHANNEL:     "You are not in $1",
	irc.ERR_UNKNOWNMODE:      "The server has no mode $1",
	irc.ERR_BANLISTFULL:      "That list of $1 is full",
	irc.ERR_USERSDONTMATCH:   "You can see and change only your own user modes",
	irc.ERR_CHANOPRIVSNEEDED: "Not allowed in $1: $text", // the text says which rank it takes
	wire.ErrModeLocked:       "Services have locked the mode $2 of $1",
	wire.ErrModeParam:        "The server refused the mode $2 on $1: $text",
}

var wordingVariable = regexp.MustCompile(`\$([a-z]*)(\d?)(-?)`)

// describeReply words a numeric reply for people, or returns "" if it is not worth a line.
func describeReply(m *ircmsg.Message) string {
	if e, ok := parseListEntry(m); ok {
		text := wire.Param(m, 1) + ": " + e.text
		if e.setter != "" && !e.set.IsZero() {
			text += ", set by " + e.setter + " on " + formatTime(e.set)
		}
		return text
	}
	wording, known := wordings[m.Command]
	switch left, isDate := parseWhowasDate(wire.Last(m)); {
	case m.Command == irc.RPL_WHOISSERVER && isDate:
		wording = "$1 left $2 on " + left.Format(dateLayout) + ", by its clock"
	case known:
	case m.Command == irc.RPL_MOTD:
		return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(wire.Last(m), "-"), " "), " ")
	case wire.IsError(m) && len(m.Params) == 3:
		wording = "$1: $2"
	default:
		wording = "$1-"
	}
	return wordingVariable.ReplaceAllStringFunc(wording, func(variable string) string {
		parts := wordingVariable.FindStringSubmatch(variable)
		i, _ := strconv.Atoi(parts[2])
		if parts[3] != "" {
			return strings.Join(m.Params[min(i, len(m.Params)):], " ")
		}
		return formatParam(m, parts[1], i)
	})
}

// parseWhowasDate reads the date that WHOWAS gives in place of a server's description. It names no time zone.
func parseWhowasDate(text string) (time.Time, bool) {
	for _, layout := range []string{time.ANSIC, "Mon Jan 02 2006 15:04:05"} { // the second is InspIRCd's
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func formatParam(m *ircmsg.Message, format string, i int) string {
	switch param := wire.Param(m, i); format {
	case "text":
		return wire.Last(m)
	case "middle": // between the subject and the text, which stands in if there is nothing
		if len(m.Params) < 4 {
			return wire.Last(m)
		}
		return strings.Join(m.Params[2:len(m.Params)-1], " ")
	case "date":
		return cmp.Or(formatTime(parseUnix(param)), "an unknown date")
	case "span":
		return formatSeconds(param)
	case "nick":
		nick, _, _ := strings.Cut(param, "!")
		return nick
	default:
		return param
	}
}

// formatTime returns "" for the zero time.
func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(dateLayout)
}

// formatSeconds words a number of seconds in its two largest units, as in "2 hours 5 minutes".
func formatSeconds(text string) string {
	left, _ := strconv.Atoi(text)
	var words []string
	for _, unit := range []struct {
		name    string
		seconds int
	}{{"day", 86400}, {"hour", 3600}, {"minute", 60}, {"second", 1}} {
		count := left / unit.seconds
		if left %= unit.seconds; count == 1 {
			words = append(words, "1 "+unit.name)
		} else if count > 1 {
			words = append(words, strconv.Itoa(count)+" "+unit.name+"s")
		}
	}
	return cmp.Or(strings.Join(words[:min(len(words), 2)], " "), "0 seconds")
}

// explain words why a command failed. Unlike [Reason], it names what the server refused.
func explain(err error) string {
	if refusal, ok := errors.AsType[*engine.ReplyError](err); ok && wire.IsNumeric(refusal.Reply.Command) {
		return describeReply(&refusal.Reply)
	}
	return Reason(err)
}

// isRefusal reports whether err is the server's own answer.
func isRefusal(err error) bool {
	_, refused := errors.AsType[*engine.ReplyError](err)
	return refused
}
