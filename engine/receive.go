package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/wire"
)

// An incoming is one live message on its way through the Core.
type incoming struct {
	Message
	flight *flight // that it answers, if any
	// hidden is set by a handler for a message that is the engine's own business.
	hidden bool
}

func (in *incoming) raw() *ircmsg.Message { return &in.Message.Message }

// A handler takes a live message after the state has.
type handler struct {
	params int
	handle func(*Core, *incoming)
}

var handlers = map[string]handler{
	"PING":         {0, (*Core).onPing},
	"PONG":         {0, (*Core).onPong},
	"PRIVMSG":      {2, (*Core).onChat},
	"NOTICE":       {2, (*Core).onChat},
	"INVITE":       {2, (*Core).onInvite},
	"KICK":         {2, (*Core).onKick},
	"ACK":          {0, hide},
	"ERROR":        {0, (*Core).onError},
	"CAP":          {3, (*Core).onCap},
	"AUTHENTICATE": {1, (*Core).onAuthenticate},
	"JOIN":         {1, (*Core).onJoin},
	"PART":         {1, (*Core).onPart},
	"MODE":         {2, (*Core).onMode},
	"NICK":         {1, (*Core).onNick},
	"QUIT":         {0, (*Core).onQuit},
	"ACCOUNT":      {1, (*Core).onAccount},

	irc.RPL_WELCOME:          {1, (*Core).onWelcome},
	irc.RPL_MYINFO:           {3, (*Core).onMyInfo},
	irc.RPL_ISUPPORT:         {3, (*Core).onISupport},
	irc.RPL_ENDOFMOTD:        {0, (*Core).onMOTDEnd},
	irc.ERR_NOMOTD:           {0, (*Core).onMOTDEnd},
	irc.ERR_PASSWDMISMATCH:   {0, (*Core).onRefused},
	irc.ERR_YOUREBANNEDCREEP: {0, (*Core).onRefused},

	irc.RPL_LOGGEDIN:    {3, (*Core).onLoggedIn},
	irc.RPL_LOGGEDOUT:   {0, (*Core).onLoggedOut},
	irc.RPL_SASLSUCCESS: {0, (*Core).onLoginSuccess},
	irc.ERR_SASLALREADY: {0, (*Core).onLoginSuccess},
	irc.ERR_NICKLOCKED:  {0, (*Core).onLoginFailure},
	irc.ERR_SASLFAIL:    {0, (*Core).onLoginFailure},
	irc.ERR_SASLTOOLONG: {0, (*Core).onLoginFailure},
	irc.ERR_SASLABORTED: {0, (*Core).onLoginFailure},

	irc.ERR_ERRONEUSNICKNAME: {2, (*Core).onNickRefused},
	irc.ERR_NICKNAMEINUSE:    {2, (*Core).onNickRefused},
	irc.ERR_NICKCOLLISION:    {2, (*Core).onNickRefused},
	irc.ERR_UNAVAILRESOURCE:  {2, (*Core).onNickRefused},
	irc.ERR_MONLISTFULL:      {3, (*Core).onMonitorFull},
	irc.RPL_MONONLINE:        {2, (*Core).onMonitor},
	irc.RPL_MONOFFLINE:       {2, (*Core).onMonitor},

	irc.RPL_TOPIC:         {2, (*Core).onChannelInfo},
	wire.RplTopicWhoTime:  {2, (*Core).onChannelInfo},
	irc.RPL_NAMREPLY:      {3, hide},
	irc.RPL_ENDOFNAMES:    {2, (*Core).onNamesEnd},
	irc.RPL_CHANNELMODEIS: {3, (*Core).onChannelModes},
	irc.RPL_WHOREPLY:      {0, hide},
	wire.RplWhoX:          {0, hide},
	irc.RPL_ENDOFWHO:      {0, hide},

	wire.RplMetadataSyncLater: {2, (*Core).onSyncLater},
	irc.RPL_METADATAEND:       {0, hide},
}

func hide(_ *Core, in *incoming) { in.hidden = true }

// Receive takes one line from the server, without its ending.
func (c *Core) Receive(now time.Time, line string) {
	m, err := ircmsg.ParseLine(line)
	if err == nil {
		c.ReceiveMessage(now, m)
		return
	}
	listening := c.hear(now)
	if listening && strings.TrimSpace(line) != "" {
		c.Skip(fmt.Errorf("malformed line: %w", err))
	}
}

// ReceiveMessage is [Core.Receive] for a line that is already parsed. It takes m over.
func (c *Core) ReceiveMessage(now time.Time, m ircmsg.Message) {
	if c.hear(now) {
		c.parsed = m
		c.decodeText(&c.parsed)
		if !c.holdBack(&c.parsed) {
			c.route(&c.parsed)
			c.releaseHeld(false)
		}
	}
}

// hear notes that the link is alive, and reports whether we are still listening.
func (c *Core) hear(now time.Time) bool {
	c.Tick(now)
	if c.link.pinged {
		c.link.lag = now.Sub(c.link.heard) - pingAfter
	}
	c.link.heard, c.link.pinged = now, false
	if c.pongs == pongsOverdue {
		c.pongs = pongsIgnored
	}
	return c.phase != offline && c.err == nil
}

// Skip reports a line that the driver could not pass on, such as one too long.
func (c *Core) Skip(err error) { c.emit(Skipped{err}) }

// route finds the batch and the request that m belongs to, and delivers it.
func (c *Core) route(m *ircmsg.Message) {
	parent := c.batches[wire.Tag(m, "batch")]
	if parent == nil || !parent.historical {
		quirks.Repair(m, c.state.Self().Name(), c.labelledCommand(m, parent))
	}
	if m.Command == "BATCH" {
		c.routeBatch(m, parent)
		return
	}
	var f *flight
	var last bool
	if parent != nil {
		f = parent.flight
	} else {
		f, last = c.match(m)
	}
	if f != nil && f.landed {
		f = nil // it timed out while its batch was open
	}
	switch {
	case parent != nil && parent.multiline != nil && hasText(m):
		c.addPart(parent, m)
	case parent != nil && parent.historical:
		c.present(Message{Message: *m, Historical: true, Buffer: parent.buffer}, f)
	case f == nil:
		if !c.takeThrottled(nil, m) {
			c.present(Message{Message: *m}, nil)
		}
		return
	default:
		c.takeReply(f, m, last)
		return
	}
	if f != nil {
		f.echoed = true
		c.progress(f)
	}
}

// labelledCommand returns the command of ours that m answers by its label or its batch, or "".
func (c *Core) labelledCommand(m *ircmsg.Message, parent *batch) string {
	if parent != nil && parent.flight != nil {
		return parent.flight.command
	}
	for _, f := range c.flights {
		if f.label != "" && f.label == wire.Tag(m, "label") {
			return f.command
		}
	}
	return ""
}

// takeReply delivers a live message that answers f.
func (c *Core) takeReply(f *flight, m *ircmsg.Message, last bool) {
	ended := []*flight{f}
	if f.needsEcho && f.label == "" && last {
		ended, last = c.blame(f, m)
	}
	c.progress(ended[0])
	if !c.takeThrottled(f, m) {
		f.refusal = cmp.Or(f.refusal, refusalOf(f.command, m))
		f.echoed = f.echoed || m.Command == f.command
		if r := f.request; r.onReply == nil || !r.onReply(m) {
			c.present(Message{Message: *m}, f)
		}
	}
	for _, f := range ended {
		if last {
			c.land(f, nil)
		}
	}
}

// present applies m, which answers f if that is not nil, and reports it.
func (c *Core) present(message Message, f *flight) {
	in := &c.incoming
	*in = incoming{Message: message, flight: f}
	m := in.raw()
	in.Time = c.now
	in.Own = !wire.IsReply(m) && c.state.IsSelf(m.Nick())
	if stamp := wire.Tag(m, "time"); stamp != "" {
		if sent, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
			in.Time = sent
		}
	}
	if f != nil && !f.request.own {
		in.Request = f.request.id
	}
	// The message goes before any event that it causes.
	at := len(c.events)
	c.events = append(c.events, nil)
	if !in.Historical {
		c.answering = in.Request
		c.apply(in)
		c.answering = 0
	}
	ownReply := wire.IsReply(m) && (f != nil && (!f.request.showsErrors || !wire.IsError(m)) || c.phase != ready)
	if in.Request == 0 && (in.hidden || ownReply) || m.Command == "ACK" {
		c.events = slices.Delete(c.events, at, at+1)
		return
	}
	c.setBuffer(&in.Message)
	c.events[at] = in.Message
}

func (c *Core) apply(in *incoming) {
	m := in.raw()
	c.applyWho(c.who.Handle(c.now, m))
	effect := c.state.Apply(m, in.Time)
	in.Channels = effect.Channels
	if h, ok := handlers[m.Command]; ok && len(m.Params) >= h.params {
		h.handle(c, in)
	}
	if wire.IsError(m) {
		c.onJoinError(in)
	}
	// The cache goes last, so that people are introduced before they are described.
	if c.cache.Handle(c.now, m, effect) {
		in.hidden = true
	}
}

// setBuffer sets the conversation of a chat message.
func (c *Core) setBuffer(m *Message) {
	if !wire.IsChat(m.Command) || len(m.Params) == 0 {
		return
	}
	var target string
	m.Status, target = c.state.ISupport().SplitStatus(m.Params[0])
	switch {
	case m.Buffer != "":
	case len(m.Channels) > 0:
		m.Buffer = m.Channels[0]
	case m.Own || c.state.ISupport().IsChannel(target):
		m.Buffer = target
	case strings.ContainsAny(m.Source, "!@") || c.state.Person(m.Source) != nil:
		m.Buffer = m.Nick()
	}
}
