package device

import (
	"errors"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/network"
	"example.com/sluice/wire"
)

// A stage is how far a device has come.
type stage uint8

const (
	anyStage   stage = iota
	registered       // has logged in
	attached         // has logged in to a network
)

// A command says what one of a device's commands needs, and which function handles it.
type command struct {
	needs  stage
	params int
	handle handler
}

// A handler serves a command. Unless the command needs a device that is attached, n may not exist.
type handler func(n network.Locked, r *reply, m *ircmsg.Message)

// relayed is the command for every name that the table lacks: it goes to the upstream.
var relayed = command{attached, 0, forward}

var commands = map[string]command{
	"CAP":          {anyStage, 1, handleCap},
	"AUTHENTICATE": {anyStage, 1, handleAuthenticate},
	"PASS":         {anyStage, 1, handlePass},
	"USER":         {anyStage, 4, handleUser},
	"NICK":         {anyStage, 1, handleNick},
	"PING":         {anyStage, 1, handlePing},
	"PONG":         {anyStage, 0, handlePong},
	"QUIT":         {anyStage, 0, handleQuit},
	"METADATA":     {anyStage, 2, handleMetadata},
	"AWAY":         {anyStage, 0, handleAway},
	"BOUNCER":      {anyStage, 1, handleBouncer},

	"PRIVMSG":     {attached, 2, handleChat},
	"NOTICE":      {attached, 2, handleChat},
	"TAGMSG":      {attached, 1, handleChat},
	"REDACT":      {attached, 2, handleRedact},
	"JOIN":        {attached, 1, handleJoin},
	"PART":        {attached, 1, handlePart},
	"NAMES":       {attached, 0, handleNames},
	"TOPIC":       {attached, 1, handleTopic},
	"MODE":        {attached, 1, handleMode},
	"WHO":         {attached, 0, handleWho},
	"ISON":        {attached, 1, forwardQuery},
	"CHATHISTORY": {registered, 0, handleChathistory},
	"MARKREAD":    {attached, 0, handleMarkRead},
	"SEARCH":      {attached, 1, handleSearch},
	"MONITOR":     {attached, 1, handleMonitor},
	"WEBPUSH":     {registered, 0, handleWebPush},
	"SLUICE":      {attached, 1, handleExtension},
	"ZNC":         {registered, 0, handleZNC},

	// These would change the upstream connection, which all devices share.
	"BATCH":    {registered, 0, handleUnknown},
	"PROTOCTL": {registered, 0, handleUnknown},
	"STARTTLS": {anyStage, 0, handleUnknown},
	"WATCH":    {registered, 0, handleUnknown},
}

// maxLabel is the longest label that the specification allows.
const maxLabel = 64

func dispatch(n network.Locked, d *device, line string) {
	m, err := ircmsg.ParseLineStrict(line, true, 0)
	if errors.Is(err, ircmsg.ErrorTagsTooLong) {
		d.out.send(d.numeric(wire.ErrInputTooLong, "Input line was too long"))
		return
	}
	if err != nil {
		d.out.send(d.numeric(wire.ErrUnknownError, "*", "Malformed line: "+err.Error()))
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
	case cmd.needs >= registered && d.registration != nil:
		r.numeric(irc.ERR_NOTREGISTERED, "You have not registered")
	case len(m.Params) < cmd.params:
		r.numeric(irc.ERR_NEEDMOREPARAMS, m.Command, "Not enough parameters")
	case d.registration == nil && answerLocally(n, r, &m):
	case cmd.needs == attached && !n.Exists():
		r.fail("NO_NETWORK", noNetworkText)
	default:
		cmd.handle(n, r, &m)
	}
	if !r.later {
		r.end()
	}
}

const noNetworkText = "This connection has no network; log in as USER/NETWORK to use one"

func handlePing(_ network.Locked, r *reply, m *ircmsg.Message) {
	pong := wire.From(network.ServerName, "PONG", network.ServerName, m.Params[0])
	pong.ForceTrailing()
	r.send(pong)
}

func handleQuit(_ network.Locked, r *reply, _ *ircmsg.Message) { r.device.Close("Goodbye") }

func handleUnknown(_ network.Locked, r *reply, m *ircmsg.Message) {
	r.numeric(irc.ERR_UNKNOWNCOMMAND, wire.Word(m.Command), "Unknown command")
}
