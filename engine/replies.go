package engine

import (
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A syncMode says when a command needs a sync PING: one whose PONG shows that the
// server has finished with the lines before it. None does under labeled-response.
type syncMode uint8

const (
	syncNever  syncMode = iota // the reply has an end of its own
	syncLazily                 // success may be silent; any later reply will do
	syncAtOnce                 // we cannot tell the replies, so all up to the PONG are its own
)

// A replySpec says what a command's replies look like, for servers without
// labeled-response. Besides those listed, a command is answered by an error
// that names it, and by any reply that names its subject.
type replySpec struct {
	replies []string // whatever they name
	ends    []string // if they name the subject
	closers []string // ends that name nothing
	batch   string   // the type of a batch that is the whole answer
	// endsAfterError is set if the usual end still follows an error.
	endsAfterError bool
	sync           syncMode
}

var (
	unknownSpec = replySpec{sync: syncAtOnce}
	chatSpec    = replySpec{sync: syncLazily}
	pingSpec    = replySpec{}
	// Not every server follows 324 with 329.
	modesSpec = replySpec{ends: []string{wire.RplCreationTime}, sync: syncLazily}
	// The legacy dialect ends a list with 762, and the later ones with its batch.
	listSpec = replySpec{closers: []string{irc.RPL_METADATAEND}, batch: "metadata"}

	// A SYNC is answered by one batch, or by a 774 that says to ask later.
	syncSpec = replySpec{ends: []string{wire.RplMetadataSyncLater}, batch: "metadata", sync: syncLazily}

	// Only the legacy dialect marks the end of a SUB.
	subSpec = replySpec{
		replies: []string{wire.RplMetadataSubOK, wire.ErrMetadataManySubs, irc.ERR_KEYINVALID},
		sync:    syncLazily,
	}
	legacySubSpec = replySpec{replies: subSpec.replies, closers: listSpec.closers, sync: syncLazily}

	replySpecs = map[string]*replySpec{
		"PRIVMSG": &chatSpec,
		"NOTICE":  &chatSpec,
		"TAGMSG":  &chatSpec,
		"PING":    &pingSpec,
		"WHO":     {replies: []string{irc.RPL_WHOREPLY, wire.RplWhoX}, ends: []string{irc.RPL_ENDOFWHO}},
		"WHOIS":   {ends: []string{irc.RPL_ENDOFWHOIS}, endsAfterError: true},
		"WHOWAS":  {ends: []string{irc.RPL_ENDOFWHOWAS}, endsAfterError: true},
		"LIST":    {replies: []string{irc.RPL_LISTSTART, irc.RPL_LIST}, closers: []string{irc.RPL_LISTEND}},
		"ISON":    {closers: []string{irc.RPL_ISON}},
		"AWAY":    {closers: []string{irc.RPL_UNAWAY, irc.RPL_NOWAWAY}},
	}
)

// specOf describes the replies to m, and the name that they carry.
func (t *tracker) specOf(m *ircmsg.Message) (*replySpec, string) {
	subject := wire.Param(m, 0)
	switch m.Command {
	case "WHOIS":
		subject = wire.Last(m) // a server may stand before the nick
	case "PRIVMSG", "NOTICE", "TAGMSG":
		subject = t.targetOf(m)
	case "LIST", "ISON", "AWAY":
		return replySpecs[m.Command], ""
	case "MODE":
		if len(m.Params) == 1 && t.state.ISupport().IsChannel(subject) {
			return &modesSpec, subject
		}
	case "METADATA":
		if subject == "*" {
			subject = t.Nick()
		}
		switch verb := strings.ToUpper(wire.Param(m, 1)); {
		case verb == "LIST":
			return &listSpec, subject
		case verb == "SYNC" && t.dialect() != metadata.Legacy:
			return &syncSpec, subject
		case verb == "SUB" && t.dialect() == metadata.Legacy:
			return &legacySubSpec, ""
		case verb == "SUB":
			return &subSpec, ""
		}
	}
	if s := replySpecs[m.Command]; s != nil && subject != "" && !strings.Contains(subject, ",") {
		return s, subject
	}
	return &unknownSpec, subject
}

// claims reports whether m, which has no label, answers cmd, and whether it is the last reply.
func (t *tracker) claims(cmd *pendingCommand, m *ircmsg.Message) (claimed, last bool) {
	s := cmd.spec
	switch {
	case s == &pingSpec:
		claimed = refusesCommand(cmd, m)
		return claimed, claimed
	case cmd.label != "" && s.sync != syncNever && (cmd.read || !t.concerns(cmd, m)):
		return false, false
	case s == &chatSpec && cmd.refusal != nil && cmd.ambiguous != nil:
		return false, false // a further refusal is about a further message
	case m.Command == "BATCH" && wire.Param(m, 1) == multilineCap:
		return s == &chatSpec && t.state.IsSelf(m.Nick()) && t.state.Equal(wire.Param(m, 2), cmd.subject), false
	case m.Command == "BATCH":
		named := len(m.Params) < 3 || t.state.Equal(m.Params[2], cmd.subject)
		return s == &unknownSpec && opensReply(cmd, m) || s.batch != "" && wire.Param(m, 1) == s.batch && named, false
	}
	if throttled, ok := quirks.ParseThrottled(m); ok && cmd.throttled == nil {
		// The usual end of the reply may still follow, except after a message or an AWAY.
		claimed = throttled.Command == cmd.command || throttled.Target != "" && cmd.command != "WHOIS" && cmd.command != "WHO" && t.names(cmd, throttled.Target)
		return claimed, claimed && (s == &chatSpec || cmd.command == "AWAY")
	}
	if !wire.IsReply(m) {
		// Our own command, coming back as everyone sees it.
		claimed = m.Command == cmd.command && t.state.IsSelf(m.Nick()) &&
			(s == &unknownSpec || s == &chatSpec && t.HasCap("echo-message") && t.state.Equal(t.targetOf(m), cmd.subject))
		return claimed, claimed && s == &chatSpec
	}
	return t.claimsReply(cmd, m)
}

func (t *tracker) claimsReply(cmd *pendingCommand, m *ircmsg.Message) (claimed, last bool) {
	s := cmd.spec
	switch {
	case slices.Contains(s.replies, m.Command):
		return true, false
	case slices.Contains(s.closers, m.Command), cmd.throttled != nil && slices.Contains(s.ends, m.Command):
		return true, true
	case isPush(cmd, m):
		return false, false
	case refusesCommand(cmd, m):
		return true, s.sync != syncAtOnce
	case s == &unknownSpec:
		return true, false
	case cmd.subject == "" || !t.state.Equal(wire.Param(m, 1), cmd.subject) || !fitsSubject(cmd, m):
		return false, false
	}
	failed := quirks.IsRefusal(m) || s == &listSpec && metadata.ParseError(m) != nil && m.Command != irc.ERR_KEYNOPERMISSION
	return true, slices.Contains(s.ends, m.Command) || failed && !s.endsAfterError
}

// names reports whether the line of cmd is addressed to target.
func (t *tracker) names(cmd *pendingCommand, target string) bool {
	return t.namesAny(&cmd.line, []string{target})
}

// concerns reports whether m, which lacks the label of cmd, is plainly about cmd all the same.
func (t *tracker) concerns(cmd *pendingCommand, m *ircmsg.Message) bool {
	if throttled, ok := quirks.ParseThrottled(m); ok {
		return throttled.Command == cmd.command || t.names(cmd, throttled.Target)
	}
	if wire.IsReply(m) {
		return cmd == t.pending[0] && len(m.Params) > 1 && t.names(cmd, m.Params[1])
	}
	// A message to ourselves arrives unlabelled, as well as being echoed.
	return cmd.spec == &chatSpec && !t.state.IsSelf(cmd.subject) && slices.Equal(m.Params, cmd.line.Params)
}

// channelErrors name a channel, and answer commands other than a message to it.
var channelErrors = []string{
	irc.ERR_USERNOTINCHANNEL, irc.ERR_NOTONCHANNEL, irc.ERR_USERONCHANNEL, irc.ERR_CHANOPRIVSNEEDED, irc.ERR_CHANNELISFULL,
	irc.ERR_INVITEONLYCHAN, irc.ERR_BANNEDFROMCHAN, irc.ERR_BADCHANNELKEY, irc.ERR_TOOMANYCHANNELS,
}

// fitsSubject keeps a command from taking a later command's replies about the same name.
func fitsSubject(cmd *pendingCommand, m *ircmsg.Message) bool {
	switch s := cmd.spec; {
	case s == &chatSpec && slices.Contains(channelErrors, m.Command):
		return m.Command == irc.ERR_CHANOPRIVSNEEDED && cmd.subject != cmd.line.Params[0] // for a message to its operators
	case wire.IsError(m), s.endsAfterError, slices.Contains(s.ends, m.Command):
		return true
	case s == &chatSpec:
		// The recipient is away, or takes messages only from those on a list.
		return m.Command == irc.RPL_AWAY || m.Command == wire.ErrCallerID || m.Command == wire.RplCallerNotified
	case s == &modesSpec:
		return m.Command == irc.RPL_CHANNELMODEIS
	default:
		return s == &listSpec && m.Command >= irc.RPL_KEYVALUE && m.Command <= wire.ErrMetadataCommand
	}
}

// opensReply reports whether a batch can be the answer to cmd rather than news, such as a netsplit.
func opensReply(cmd *pendingCommand, m *ircmsg.Message) bool {
	kind := wire.Param(m, 1)
	switch cmd.command {
	case "METADATA", "CHATHISTORY", "SEARCH":
		return strings.Contains(kind, strings.ToLower(cmd.command))
	default:
		return false
	}
}

// isPush reports whether m is a numeric that servers send unasked.
func isPush(cmd *pendingCommand, m *ircmsg.Message) bool {
	switch m.Command {
	case irc.RPL_KEYVALUE, wire.RplKeyNotSet:
		return cmd.command != "METADATA" || wire.Param(m, 0) == "*"
	case irc.RPL_MONONLINE, irc.RPL_MONOFFLINE, irc.RPL_LOGGEDIN, irc.RPL_LOGGEDOUT, wire.RplVisibleHost:
		return true
	default:
		return false
	}
}

// refusesCommand reports whether m is an error about the command itself.
func refusesCommand(cmd *pendingCommand, m *ircmsg.Message) bool {
	switch m.Command {
	case "FAIL":
		return wire.Param(m, 0) == cmd.command || cmd.spec == &chatSpec && wire.Param(m, 0) == "BATCH"
	case wire.ErrUnknownError, irc.ERR_UNKNOWNCOMMAND, irc.ERR_NEEDMOREPARAMS:
		return ircstate.ASCII.Equal(wire.Param(m, 1), cmd.command)
	case irc.ERR_NORECIPIENT, irc.ERR_NOTEXTTOSEND:
		return cmd.spec == &chatSpec
	default:
		return false
	}
}
