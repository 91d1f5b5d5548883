package bouncer

import (
	"errors"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

// A stage is how far a device has come.
type stage uint8

const (
	anyStage   stage = iota
	registered       // has logged in
	attached         // and has a network
)

// A command is how we treat one of a device's commands.
type command struct {
	needs  stage
	params int
	handle func(*device, *reply, *ircmsg.Message)
}

// relayed is the treatment of every command that is not listed.
var relayed = command{attached, 0, (*device).forward}

var commands = map[string]command{
	"CAP":          {anyStage, 1, (*device).handleCap},
	"AUTHENTICATE": {anyStage, 1, (*device).handleAuthenticate},
	"PASS":         {anyStage, 1, (*device).handlePass},
	"USER":         {anyStage, 4, (*device).handleUser},
	"NICK":         {anyStage, 1, (*device).handleNick},
	"PING":         {anyStage, 1, (*device).handlePing},
	"PONG":         {anyStage, 0, (*device).handlePong},
	"QUIT":         {anyStage, 0, func(d *device, _ *reply, _ *ircmsg.Message) { d.close("Goodbye") }},
	"METADATA":     {anyStage, 2, (*device).handleMetadata},
	"AWAY":         {anyStage, 0, (*device).handleAway},
	"BOUNCER":      {anyStage, 1, (*device).handleBouncer},

	"PRIVMSG":     {attached, 2, (*device).handleChat},
	"NOTICE":      {attached, 2, (*device).handleChat},
	"TAGMSG":      {attached, 1, (*device).handleChat},
	"REDACT":      {attached, 2, (*device).handleRedact},
	"JOIN":        {attached, 1, (*device).handleJoin},
	"PART":        {attached, 1, (*device).handlePart},
	"NAMES":       {attached, 0, (*device).handleNames},
	"TOPIC":       {attached, 1, (*device).handleTopic},
	"MODE":        {attached, 1, (*device).handleMode},
	"WHO":         {attached, 0, (*device).handleWho},
	"ISON":        {attached, 1, (*device).forwardQuery},
	"CHATHISTORY": {registered, 0, (*device).handleChathistory},
	"MARKREAD":    {attached, 0, (*device).handleMarkRead},
	"SEARCH":      {attached, 1, (*device).handleSearch},
	"MONITOR":     {attached, 1, (*device).handleMonitor},
	"SLUICE":      {attached, 1, (*device).handleExtension},

	// These would change the upstream connection, which all devices share.
	"BATCH":    {registered, 0, (*device).handleUnknown},
	"PROTOCTL": {registered, 0, (*device).handleUnknown},
	"STARTTLS": {anyStage, 0, (*device).handleUnknown},
	"WATCH":    {registered, 0, (*device).handleUnknown},
}

// maxLabel is the longest label that the specification allows.
const maxLabel = 64

func (d *device) dispatch(line string) {
	m, err := ircmsg.ParseLineStrict(line, true, 0)
	if errors.Is(err, ircmsg.ErrorTagsTooLong) {
		d.send(d.numeric(wire.ErrInputTooLong, "Input line was too long"))
		return
	}
	if err != nil {
		d.send(d.numeric(wire.ErrUnknownError, "*", "Malformed line: "+err.Error()))
		return
	}
	r := &reply{device: d, command: m.Command}
	if label := wire.Tag(&m, "label"); d.caps.has(capLabels|capBatch) && len(label) <= maxLabel {
		r.label = label
	}
	cmd, ok := commands[m.Command]
	if !ok {
		cmd = relayed
	}
	switch {
	case cmd.needs >= registered && d.greeting != nil:
		r.numeric(irc.ERR_NOTREGISTERED, "You have not registered")
	case len(m.Params) < cmd.params:
		r.numeric(irc.ERR_NEEDMOREPARAMS, m.Command, "Not enough parameters")
	case d.greeting == nil && d.answersItself(r, &m):
	case cmd.needs == attached && d.network == nil:
		r.fail("NO_NETWORK", noNetworkText)
	default:
		cmd.handle(d, r, &m)
	}
	if !r.later {
		r.end()
	}
}

const noNetworkText = "This connection has no network; log in as USER/NETWORK to use one"

func (d *device) handlePing(r *reply, m *ircmsg.Message) {
	pong := wire.From(serverName, "PONG", serverName, m.Params[0])
	pong.ForceTrailing()
	r.send(pong)
}

func (d *device) handleUnknown(r *reply, m *ircmsg.Message) {
	r.numeric(irc.ERR_UNKNOWNCOMMAND, wire.Word(m.Command), "Unknown command")
}
