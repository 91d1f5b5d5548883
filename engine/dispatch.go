package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/batcher"
	"example.com/sluice/wire"
)

// A dispatcher passes each message, and each step of a command or of
// registration, to the parts of its Core that it concerns.
type dispatcher struct {
	*Core
	// incoming holds the message being handled, which spares an allocation for each.
	incoming incoming
	// answering is the caller's request that it replies to.
	answering RequestID
}

// An incoming is one live message on its way through the Core.
type incoming struct {
	Message
	pending *pendingCommand // that it answers, if any
	// hidden is set by a handler for a message that is the engine's own business.
	hidden bool
}

func (in *incoming) raw() *ircmsg.Message { return &in.Message.Message }

// A handler takes a live message that has at least params parameters, after the state has.
type handler struct {
	params int
	handle func(*dispatcher, *incoming)
}

var handlers = map[string]handler{
	"PING":         {0, func(d *dispatcher, in *incoming) { d.keepalive.onPing(in) }},
	"ERROR":        {0, func(d *dispatcher, in *incoming) { d.keepalive.onError(in) }},
	"PONG":         {0, func(d *dispatcher, in *incoming) { d.tracker.onPong(in) }},
	"CAP":          {3, func(d *dispatcher, in *incoming) { d.registration.onCap(in) }},
	"AUTHENTICATE": {1, func(d *dispatcher, in *incoming) { d.registration.sasl.onAuthenticate(in) }},
	"JOIN":         {1, func(d *dispatcher, in *incoming) { d.joiner.onJoin(in) }},
	"PART":         {1, func(d *dispatcher, in *incoming) { d.joiner.onPart(in) }},
	"KICK":         {2, func(d *dispatcher, in *incoming) { d.joiner.onKick(in) }},
	"INVITE":       {2, func(d *dispatcher, in *incoming) { d.joiner.onInvite(in) }},
	"NICK":         {1, func(d *dispatcher, in *incoming) { d.nickKeeper.onNick(in) }},
	"QUIT":         {0, func(d *dispatcher, in *incoming) { d.nickKeeper.onQuit(in) }},
	"PRIVMSG":      {2, (*dispatcher).onChat},
	"NOTICE":       {2, (*dispatcher).onChat},
	"MODE":         {2, (*dispatcher).onMode},
	"ACCOUNT":      {1, (*dispatcher).onAccount},
	"ACK":          {0, hide},

	irc.RPL_WELCOME:          {1, func(d *dispatcher, in *incoming) { d.registration.onWelcome(in) }},
	irc.RPL_MYINFO:           {3, func(d *dispatcher, in *incoming) { d.registration.onMyInfo(in) }},
	irc.RPL_ENDOFMOTD:        {0, func(d *dispatcher, in *incoming) { d.registration.onMOTDEnd(in) }},
	irc.ERR_NOMOTD:           {0, func(d *dispatcher, in *incoming) { d.registration.onMOTDEnd(in) }},
	irc.ERR_PASSWDMISMATCH:   {0, func(d *dispatcher, in *incoming) { d.registration.onRefused(in) }},
	irc.ERR_YOUREBANNEDCREEP: {0, func(d *dispatcher, in *incoming) { d.registration.onRefused(in) }},
	irc.RPL_ISUPPORT:         {3, (*dispatcher).onISupport},
	irc.ERR_ERRONEUSNICKNAME: {2, onNickRefused},
	irc.ERR_NICKNAMEINUSE:    {2, onNickRefused},
	irc.ERR_NICKCOLLISION:    {2, onNickRefused},
	irc.ERR_UNAVAILRESOURCE:  {2, onNickRefused},

	irc.RPL_LOGGEDIN:    {3, (*dispatcher).onLoggedIn},
	irc.RPL_LOGGEDOUT:   {0, (*dispatcher).onLoggedOut},
	irc.RPL_SASLSUCCESS: {0, (*dispatcher).onSASLSuccess},
	irc.ERR_SASLALREADY: {0, (*dispatcher).onSASLSuccess},
	irc.ERR_NICKLOCKED:  {0, onSASLFailure},
	irc.ERR_SASLFAIL:    {0, onSASLFailure},
	irc.ERR_SASLTOOLONG: {0, onSASLFailure},
	irc.ERR_SASLABORTED: {0, onSASLFailure},

	irc.ERR_MONLISTFULL: {3, func(d *dispatcher, in *incoming) { d.monitor.onFull(in) }},
	irc.RPL_MONONLINE:   {2, func(d *dispatcher, in *incoming) { d.monitor.onStatus(in) }},
	irc.RPL_MONOFFLINE:  {2, func(d *dispatcher, in *incoming) { d.monitor.onStatus(in) }},

	irc.RPL_TOPIC:         {2, func(d *dispatcher, in *incoming) { d.channelSync.onChannelInfo(in) }},
	wire.RplTopicWhoTime:  {2, func(d *dispatcher, in *incoming) { d.channelSync.onChannelInfo(in) }},
	irc.RPL_ENDOFNAMES:    {2, func(d *dispatcher, in *incoming) { d.channelSync.onNamesEnd(in) }},
	irc.RPL_CHANNELMODEIS: {3, func(d *dispatcher, in *incoming) { d.wanted.followKey(in.Params[1], in.Params[2:]) }},
	irc.RPL_NAMREPLY:      {3, hide},
	irc.RPL_WHOREPLY:      {0, hide},
	wire.RplWhoX:          {0, hide},
	irc.RPL_ENDOFWHO:      {0, hide},

	wire.RplMetadataSyncLater: {2, func(d *dispatcher, in *incoming) { d.profileSync.onSyncLater(in) }},
	irc.RPL_METADATAEND:       {0, hide},
}

func hide(_ *dispatcher, in *incoming)          { in.hidden = true }
func onNickRefused(d *dispatcher, in *incoming) { d.registration.onNickRefused(in) }
func onSASLFailure(d *dispatcher, in *incoming) { d.registration.sasl.onFailure(in) }

func (d *dispatcher) onChat(in *incoming) {
	switch {
	case len(in.Channels) > 0:
		d.pacer.countOthers(in)
	case in.Own:
		in.hidden = d.startup.takeSecret(in.Text())
	default:
		d.identifier.onService(in)
	}
}

func (d *dispatcher) onMode(in *incoming) {
	if !d.state.IsSelf(in.Params[0]) {
		d.wanted.followKey(in.Params[0], in.Params[1:])
		return
	}
	changes := parseModeChanges(in.Params[1])
	if cmd := in.pending; cmd != nil && cmd.command == "MODE" && !cmd.request.internal {
		d.rememberUserModes(parseModeChanges(wire.Param(&cmd.line, 1)), changes)
	} else if changes[rune(d.family.LoginMode)] {
		d.identifier.onLoginMode()
	}
}

func (d *dispatcher) onISupport(in *incoming) {
	if d.phase == ready {
		d.wanted.remap()
		in.hidden = true
		d.emit(Features{})
	}
}

func (d *dispatcher) onLoggedIn(*incoming) {
	d.registration.sasl.onLoggedIn()
	d.identifier.noteLogin()
}

func (d *dispatcher) onLoggedOut(*incoming) { d.identifier.loggedIn = false }

func (d *dispatcher) onAccount(in *incoming) {
	switch {
	case !in.Own:
	case in.Params[0] == "*":
		d.onLoggedOut(in)
	default:
		d.onLoggedIn(in)
	}
}

func (d *dispatcher) onSASLSuccess(in *incoming) {
	before := d.cfg.SASL
	d.registration.sasl.onSuccess(in)
	if d.cfg.SASL != before { // a caller's login has replaced the configured one
		d.identifier.replaced()
	}
}

func (d *dispatcher) capsChanged() {
	if d.phase == ready {
		d.profileSync.start()
		d.emit(Features{})
	}
}

func (d *dispatcher) registered() {
	d.wanted.remap()
	d.emit(Ready{Nick: d.state.Self().Name()})
	d.pacer.chooseModel()
	// The subscription must precede the joins, which deliver the subscribed keys.
	d.profileSync.start()
	d.joiner.start()
	d.identifier.start()
	if d.registration.refusedNicks > 0 {
		d.nickKeeper.start()
	}
	d.monitor.start()
}

func (d *dispatcher) commandSent(cmd *pendingCommand) {
	switch {
	case cmd.command == "WHO":
		d.channelSync.batcher.Expect(batcher.ParseQuery(cmd.line.Params))
	case cmd.command == "JOIN":
		d.joiner.sent(cmd)
	case cmd.command == "NICK" && !cmd.request.internal:
		d.nickKeeper.chooseNick(cmd.request, wire.Param(&cmd.line, 0))
	}
}

func (d *dispatcher) commandRead(cmd *pendingCommand) { d.scheduler.measure(cmd) }

func (d *dispatcher) commandDone(cmd *pendingCommand, err error) {
	switch {
	case cmd.command == "WHO" && err != nil:
		d.channelSync.applyWho(d.channelSync.batcher.End(cmd.subject))
	case cmd.command == "JOIN":
		d.joiner.answered(cmd, err)
	case wire.IsChat(cmd.command):
		err = d.router.messageAnswered(cmd, err)
	}
	d.scheduler.commandDone(cmd, err)
}

func (d *dispatcher) apply(in *incoming) {
	m := in.raw()
	d.channelSync.applyWho(d.channelSync.batcher.Handle(d.now, m))
	effect := d.state.Apply(m, in.Time)
	in.Channels = effect.Channels
	if h, ok := handlers[m.Command]; ok && len(m.Params) >= h.params {
		h.handle(d, in)
	}
	if wire.IsError(m) {
		d.joiner.onError(in)
	}
	// The cache goes last, so that people are introduced before they are described.
	if d.cache.Handle(d.now, m, effect) {
		in.hidden = true
	}
}

// deliver applies m, which answers cmd if that is not nil, and reports it.
func (d *dispatcher) deliver(message Message, cmd *pendingCommand) {
	in := &d.incoming
	*in = incoming{Message: message, pending: cmd}
	m := in.raw()
	in.Time = d.now
	in.Own = !wire.IsReply(m) && d.state.IsSelf(m.Nick())
	if stamp := wire.Tag(m, "time"); stamp != "" {
		if sent, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
			in.Time = sent
		}
	}
	if cmd != nil && !cmd.request.internal {
		in.Request = cmd.request.id
	}
	// The message goes before any event that it causes.
	at := len(d.events)
	d.events = append(d.events, nil)
	if !in.Historical {
		d.answering = in.Request
		d.apply(in)
		d.answering = 0
	}
	ownReply := wire.IsReply(m) && (cmd != nil && (!cmd.request.showsErrors || !wire.IsError(m)) || d.phase != ready)
	if in.Request == 0 && (in.hidden || ownReply) || m.Command == "ACK" {
		d.events = slices.Delete(d.events, at, at+1)
		return
	}
	d.setBuffer(&in.Message)
	d.events[at] = in.Message
}

// setBuffer sets the conversation of a chat message.
func (d *dispatcher) setBuffer(m *Message) {
	if !wire.IsChat(m.Command) || len(m.Params) == 0 {
		return
	}
	var target string
	m.Status, target = d.state.ISupport().SplitStatus(m.Params[0])
	switch {
	case m.Buffer != "":
	case len(m.Channels) > 0:
		m.Buffer = m.Channels[0]
	case m.Own || d.state.ISupport().IsChannel(target):
		m.Buffer = target
	case strings.ContainsAny(m.Source, "!@") || d.state.Person(m.Source) != nil:
		m.Buffer = m.Nick()
	}
}
