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

// A fence is a PING whose PONG shows that the server has finished with the
// lines before it. It is needed only without labeled-response.
type fence uint8

const (
	noFence    fence = iota // the reply has an end of its own
	lazyFence               // success may be silent; any later reply will do
	eagerFence              // we cannot tell the replies, so all up to the PONG are its own
)

// A shape says what a command's replies look like, for servers without
// labeled-response. Besides those listed, a command is answered by an error
// that names it, and by any reply that names its subject.
type shape struct {
	replies []string // whatever they name
	ends    []string // if they name the subject
	closers []string // ends that name nothing
	batch   string   // the type of a batch that is the whole answer
	// endsAfterError is set if the usual end still follows an error.
	endsAfterError bool
	fence          fence
}

var (
	unknownShape = shape{fence: eagerFence}
	chatShape    = shape{fence: lazyFence}
	pingShape    = shape{}
	// Not every server follows 324 with 329.
	modesShape = shape{ends: []string{wire.RplCreationTime}, fence: lazyFence}
	// The legacy dialect ends a list with 762, and the later ones with its batch.
	listShape = shape{closers: []string{irc.RPL_METADATAEND}, batch: "metadata"}

	// A SYNC is answered by one batch, or by a 774 that says to ask later.
	syncShape = shape{ends: []string{wire.RplMetadataSyncLater}, batch: "metadata", fence: lazyFence}

	// Only the legacy dialect marks the end of a SUB.
	subShape = shape{
		replies: []string{wire.RplMetadataSubOK, wire.ErrMetadataManySubs, irc.ERR_KEYINVALID},
		fence:   lazyFence,
	}
	legacySubShape = shape{replies: subShape.replies, closers: listShape.closers, fence: lazyFence}

	shapes = map[string]*shape{
		"PRIVMSG": &chatShape,
		"NOTICE":  &chatShape,
		"TAGMSG":  &chatShape,
		"PING":    &pingShape,
		"WHO":     {replies: []string{irc.RPL_WHOREPLY, wire.RplWhoX}, ends: []string{irc.RPL_ENDOFWHO}},
		"WHOIS":   {ends: []string{irc.RPL_ENDOFWHOIS}, endsAfterError: true},
		"WHOWAS":  {ends: []string{irc.RPL_ENDOFWHOWAS}, endsAfterError: true},
		"LIST":    {replies: []string{irc.RPL_LISTSTART, irc.RPL_LIST}, closers: []string{irc.RPL_LISTEND}},
		"ISON":    {closers: []string{irc.RPL_ISON}},
		"AWAY":    {closers: []string{irc.RPL_UNAWAY, irc.RPL_NOWAWAY}},
	}
)

// shapeOf returns the shape of the replies to m, and the name that they carry.
func (c *Core) shapeOf(m *ircmsg.Message) (*shape, string) {
	subject := wire.Param(m, 0)
	switch m.Command {
	case "WHOIS":
		subject = wire.Last(m) // a server may stand before the nick
	case "PRIVMSG", "NOTICE", "TAGMSG":
		subject = c.targetOf(m)
	case "LIST", "ISON", "AWAY":
		return shapes[m.Command], ""
	case "MODE":
		if len(m.Params) == 1 && c.state.ISupport().IsChannel(subject) {
			return &modesShape, subject
		}
	case "METADATA":
		if subject == "*" {
			subject = c.Nick()
		}
		switch verb := strings.ToUpper(wire.Param(m, 1)); {
		case verb == "LIST":
			return &listShape, subject
		case verb == "SYNC" && c.cache.Dialect() != metadata.Legacy:
			return &syncShape, subject
		case verb == "SUB" && c.cache.Dialect() == metadata.Legacy:
			return &legacySubShape, ""
		case verb == "SUB":
			return &subShape, ""
		}
	}
	if s := shapes[m.Command]; s != nil && subject != "" && !strings.Contains(subject, ",") {
		return s, subject
	}
	return &unknownShape, subject
}

// claims reports whether m, which has no label, answers f, and whether it is the last reply.
func (c *Core) claims(f *flight, m *ircmsg.Message) (claimed, last bool) {
	s := f.shape
	switch {
	case s == &pingShape:
		claimed = refusesCommand(f, m)
		return claimed, claimed
	case f.label != "" && s.fence != noFence && (f.read || !c.concerns(f, m)):
		return false, false
	case s == &chatShape && f.refusal != nil && f.doubt != nil:
		return false, false // a further refusal is about a further message
	case m.Command == "BATCH" && wire.Param(m, 1) == multilineCap:
		return s == &chatShape && c.state.IsSelf(m.Nick()) && c.state.Equal(wire.Param(m, 2), f.subject), false
	case m.Command == "BATCH":
		named := len(m.Params) < 3 || c.state.Equal(m.Params[2], f.subject)
		return s == &unknownShape && opensReply(f, m) || s.batch != "" && wire.Param(m, 1) == s.batch && named, false
	}
	if throttled, ok := quirks.ParseThrottled(m); ok && f.throttled == nil {
		// The usual end of the reply may still follow, except after a message or an AWAY.
		claimed = throttled.Command == f.command || throttled.Target != "" && f.command != "WHOIS" && f.command != "WHO" && c.names(f, throttled.Target)
		return claimed, claimed && (s == &chatShape || f.command == "AWAY")
	}
	if !wire.IsReply(m) {
		// Our own command, coming back as everyone sees it.
		claimed = m.Command == f.command && c.state.IsSelf(m.Nick()) &&
			(s == &unknownShape || s == &chatShape && c.HasCap("echo-message") && c.state.Equal(c.targetOf(m), f.subject))
		return claimed, claimed && s == &chatShape
	}
	return c.claimsReply(f, m)
}

func (c *Core) claimsReply(f *flight, m *ircmsg.Message) (claimed, last bool) {
	s := f.shape
	switch {
	case slices.Contains(s.replies, m.Command):
		return true, false
	case slices.Contains(s.closers, m.Command), f.throttled != nil && slices.Contains(s.ends, m.Command):
		return true, true
	case isPush(f, m):
		return false, false
	case refusesCommand(f, m):
		return true, s.fence != eagerFence
	case s == &unknownShape:
		return true, false
	case f.subject == "" || !c.state.Equal(wire.Param(m, 1), f.subject) || !fitsSubject(f, m):
		return false, false
	}
	failed := quirks.IsRefusal(m) || s == &listShape && metadata.ParseError(m) != nil && m.Command != irc.ERR_KEYNOPERMISSION
	return true, slices.Contains(s.ends, m.Command) || failed && !s.endsAfterError
}

// names reports whether the line of f is addressed to target.
func (c *Core) names(f *flight, target string) bool { return c.namesAny(&f.line, []string{target}) }

// concerns reports whether m, which lacks the label of f, is plainly about f all the same.
func (c *Core) concerns(f *flight, m *ircmsg.Message) bool {
	if throttled, ok := quirks.ParseThrottled(m); ok {
		return throttled.Command == f.command || c.names(f, throttled.Target)
	}
	if wire.IsReply(m) {
		return f == c.flights[0] && len(m.Params) > 1 && c.names(f, m.Params[1])
	}
	// A message to ourselves arrives unlabelled, as well as being echoed.
	return f.shape == &chatShape && !c.state.IsSelf(f.subject) && slices.Equal(m.Params, f.line.Params)
}

// channelErrors name a channel, and answer commands other than a message to it.
var channelErrors = []string{
	irc.ERR_USERNOTINCHANNEL, irc.ERR_NOTONCHANNEL, irc.ERR_USERONCHANNEL, irc.ERR_CHANOPRIVSNEEDED, irc.ERR_CHANNELISFULL,
	irc.ERR_INVITEONLYCHAN, irc.ERR_BANNEDFROMCHAN, irc.ERR_BADCHANNELKEY, irc.ERR_TOOMANYCHANNELS,
}

// fitsSubject keeps a command from taking a later command's replies about the same name.
func fitsSubject(f *flight, m *ircmsg.Message) bool {
	switch s := f.shape; {
	case s == &chatShape && slices.Contains(channelErrors, m.Command):
		return m.Command == irc.ERR_CHANOPRIVSNEEDED && f.subject != f.line.Params[0] // for a message to its operators
	case wire.IsError(m), s.endsAfterError, slices.Contains(s.ends, m.Command):
		return true
	case s == &chatShape:
		// The recipient is away, or takes messages only from those on a list.
		return m.Command == irc.RPL_AWAY || m.Command == wire.ErrCallerID || m.Command == wire.RplCallerNotified
	case s == &modesShape:
		return m.Command == irc.RPL_CHANNELMODEIS
	default:
		return s == &listShape && m.Command >= irc.RPL_KEYVALUE && m.Command <= wire.ErrMetadataCommand
	}
}

// opensReply reports whether a batch can be the answer to f rather than news, such as a netsplit.
func opensReply(f *flight, m *ircmsg.Message) bool {
	kind := wire.Param(m, 1)
	switch f.command {
	case "METADATA", "CHATHISTORY", "SEARCH":
		return strings.Contains(kind, strings.ToLower(f.command))
	default:
		return false
	}
}

// isPush reports whether m is a numeric that servers send unasked.
func isPush(f *flight, m *ircmsg.Message) bool {
	switch m.Command {
	case irc.RPL_KEYVALUE, wire.RplKeyNotSet:
		return f.command != "METADATA" || wire.Param(m, 0) == "*"
	case irc.RPL_MONONLINE, irc.RPL_MONOFFLINE, irc.RPL_LOGGEDIN, irc.RPL_LOGGEDOUT, wire.RplVisibleHost:
		return true
	default:
		return false
	}
}

// refusesCommand reports whether m is an error about the command itself.
func refusesCommand(f *flight, m *ircmsg.Message) bool {
	switch m.Command {
	case "FAIL":
		return wire.Param(m, 0) == f.command || f.shape == &chatShape && wire.Param(m, 0) == "BATCH"
	case wire.ErrUnknownError, irc.ERR_UNKNOWNCOMMAND, irc.ERR_NEEDMOREPARAMS:
		return ircstate.ASCII.Equal(wire.Param(m, 1), f.command)
	case irc.ERR_NORECIPIENT, irc.ERR_NOTEXTTOSEND:
		return f.shape == &chatShape
	default:
		return false
	}
}
