package ircstate

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

// An Effect says whom and what a message concerned.
type Effect struct {
	// Sender is the person who sent the message, if we know them. After a QUIT
	// or a last PART it is the record that just ended.
	Sender *Person
	// Channels names the channels that the message concerns. For QUIT and NICK
	// they are all that the sender shared with us.
	Channels []string
}

// An update is a message that is being applied, and its effect so far.
type update struct {
	*ircmsg.Message
	Effect
	time time.Time
}

func (u *update) setChannel(c *Channel) { u.Channels = []string{c.name} }

// appliers gives, for each command that changes the state, the parameters that
// it must have and what it does.
var appliers = map[string]struct {
	params int
	apply  func(*Tracker, *update)
}{
	"JOIN":    {1, (*Tracker).applyJoin},
	"PART":    {1, (*Tracker).applyPart},
	"KICK":    {2, (*Tracker).applyKick},
	"QUIT":    {0, (*Tracker).applyQuit},
	"NICK":    {1, (*Tracker).applyNick},
	"MODE":    {2, (*Tracker).applyMode},
	"TOPIC":   {2, (*Tracker).applyTopic},
	"PRIVMSG": {2, (*Tracker).applyChat},
	"NOTICE":  {2, (*Tracker).applyChat},
	"TAGMSG":  {1, (*Tracker).applyChat},
	"AWAY":    {0, ofSender(func(p *Person, params []string) { p.setAway(len(params) > 0 && params[0] != "") })},
	"ACCOUNT": {1, ofSender(func(p *Person, params []string) { p.setAccount(params[0]) })},
	"CHGHOST": {2, ofSender(func(p *Person, params []string) { p.setUserHost(params[0], params[1]) })},
	"SETNAME": {1, ofSender(func(p *Person, params []string) { p.setRealname(params[0]) })},

	irc.RPL_WELCOME:     {1, (*Tracker).applyWelcome},
	irc.RPL_ISUPPORT:    {3, func(t *Tracker, u *update) { t.updateSupport(u.Params[1 : len(u.Params)-1]) }},
	irc.RPL_UMODEIS:     {2, (*Tracker).applyUserModes},
	irc.RPL_UNAWAY:      {0, func(t *Tracker, _ *update) { t.self.setAway(false) }},
	irc.RPL_NOWAWAY:     {0, func(t *Tracker, _ *update) { t.self.setAway(true) }},
	irc.RPL_LOGGEDIN:    {3, func(t *Tracker, u *update) { t.self.setAccount(u.Params[2]) }},
	irc.RPL_LOGGEDOUT:   {0, func(t *Tracker, _ *update) { t.self.setAccount("") }},
	irc.RPL_MONOFFLINE:  {2, (*Tracker).applyOffline},
	wire.RplVisibleHost: {2, (*Tracker).applyVisibleHost},

	irc.RPL_NAMREPLY:      {3, (*Tracker).applyNames},
	irc.RPL_ENDOFNAMES:    {2, ofChannel(func(t *Tracker, c *Channel, _ []string) { t.endNames(c) })},
	irc.RPL_NOTOPIC:       {2, ofChannel(func(_ *Tracker, c *Channel, _ []string) { c.topic = Topic{} })},
	irc.RPL_TOPIC:         {3, ofChannel(func(_ *Tracker, c *Channel, params []string) { setCopy(&c.topic.Text, params[0]) })},
	wire.RplTopicWhoTime:  {4, ofChannel((*Tracker).applyTopicSetter)},
	irc.RPL_CHANNELMODEIS: {3, ofChannel((*Tracker).applyChannelModes)},
	wire.RplCreationTime:  {3, ofChannel(func(_ *Tracker, c *Channel, params []string) { c.created = unixTime(params[0]) })},
}

// Apply updates the state from a live message that was sent at the given time. A message that
// says nothing about the state, or lacks parameters, changes nothing. WHO replies are left to
// [Tracker.ApplyWho].
func (t *Tracker) Apply(m *ircmsg.Message, sent time.Time) Effect {
	applier, ok := appliers[m.Command]
	if !ok || len(m.Params) < applier.params {
		return Effect{}
	}
	u := &t.update
	*u = update{Message: m, time: sent}
	if !wire.IsNumeric(m.Command) {
		u.Sender = t.senderOf(m)
	}
	applier.apply(t, u)
	t.store.compact(&t.people)
	return u.Effect
}

// senderOf returns the record of whoever sent m, brought up to date with its source, or nil.
func (t *Tracker) senderOf(m *ircmsg.Message) *Person {
	nick, address := splitMask(m.Source)
	p := t.Person(nick)
	switch {
	case p != nil && address != p.address():
		return t.upsert(nick, address)
	case p == nil && t.Recover && address != "" && aboutSender(m.Command):
		return t.getOrAdd(nick, address)
	default:
		return p
	}
}

func aboutSender(command string) bool {
	return slices.Contains([]string{"NICK", "AWAY", "ACCOUNT", "CHGHOST", "SETNAME"}, command)
}

// ofSender adapts a change to the sender of a message.
func ofSender(change func(*Person, []string)) func(*Tracker, *update) {
	return func(_ *Tracker, u *update) {
		if u.Sender != nil {
			change(u.Sender, u.Params)
		}
	}
}

// ofChannel adapts a change to the channel that a numeric is about. It is
// given the parameters that follow the channel.
func ofChannel(change func(*Tracker, *Channel, []string)) func(*Tracker, *update) {
	return func(t *Tracker, u *update) {
		if c := t.channelOf(u.Params[1]); c != nil {
			u.setChannel(c)
			change(t, c, u.Params[2:])
		}
	}
}

func (t *Tracker) applyWelcome(u *update) {
	t.SetNick(u.Params[0])
}

func (t *Tracker) applyUserModes(u *update) {
	t.userModes = nil
	t.userModes.applyFlags(u.Params[1])
}

func (t *Tracker) applyVisibleHost(u *update) {
	user, _ := t.self.UserHost()
	host := u.Params[1]
	if newUser, newHost, ok := strings.Cut(host, "@"); ok {
		user, host = newUser, newHost
	}
	t.self.setUserHost(user, host)
}

// applyOffline handles MONITOR's 731, which is the only sign that a non-member has quit.
func (t *Tracker) applyOffline(u *update) {
	for nick := range strings.SplitSeq(u.Params[1], ",") {
		if p := t.Person(nick); p != nil && t.IsNonMember(p) && p.address() != "" {
			t.removePerson(p, Departed)
		}
	}
}

func (t *Tracker) applyJoin(u *update) {
	c := t.Channel(u.Params[0])
	if c == nil && u.Sender == t.self {
		c = t.addChannel(u.Params[0])
	} else if c == nil {
		c = t.channelOf(u.Params[0])
	}
	if c == nil {
		return
	}
	u.setChannel(c)
	if u.Sender != nil && t.IsNonMember(u.Sender) {
		// They may have quit and someone else connected from the same host.
		t.replace(u.Sender)
	}
	u.Sender, _ = t.addMember(u.Source, c)
	if u.Sender != nil && len(u.Params) >= 3 {
		u.Sender.learn(&WhoRow{Fields: WhoAccount | WhoRealname, Account: u.Params[1], Realname: u.Params[2]})
	}
}

func (t *Tracker) applyPart(u *update) { t.applyDeparture(u, u.Sender) }

func (t *Tracker) applyKick(u *update) { t.applyDeparture(u, t.Person(u.Params[1])) }

func (t *Tracker) applyDeparture(u *update, p *Person) {
	c := t.channelOf(u.Params[0])
	if c == nil {
		return
	}
	u.setChannel(c)
	if p == t.self {
		t.removeChannel(c)
	} else if p != nil {
		t.removeMember(p, c, Departed)
	}
}

func (t *Tracker) applyQuit(u *update) {
	u.setSharedChannels()
	if u.Sender != nil && u.Sender != t.self {
		t.removePerson(u.Sender, Departed)
	}
}

func (t *Tracker) applyNick(u *update) {
	u.setSharedChannels()
	if u.Sender != nil {
		t.rename(u.Sender, u.Params[0])
	} else if other := t.Person(u.Params[0]); other != nil && other != t.self {
		t.removePerson(other, Departed)
	}
}

func (u *update) setSharedChannels() {
	if u.Sender != nil {
		u.Channels = make([]string, 0, u.Sender.channelCount())
		for c := range u.Sender.Channels() {
			u.Channels = append(u.Channels, c.name)
		}
	}
}

func (t *Tracker) applyMode(u *update) {
	if t.IsSelf(u.Params[0]) {
		t.userModes.applyFlags(u.Params[1])
	} else if c := t.channelOf(u.Params[0]); c != nil {
		u.setChannel(c)
		t.changeModes(c, u.Params[1:])
	}
}

func (t *Tracker) applyChannelModes(c *Channel, params []string) {
	key, keyed := c.modes.get('k')
	c.modes = nil
	t.changeModes(c, params)
	if arg, ok := c.modes.get('k'); ok && keyed && arg == "*" {
		c.modes.set('k', key)
	}
	c.hasModes = true
}

func (t *Tracker) changeModes(c *Channel, params []string) {
	for _, change := range t.support.ParseModes(params) {
		switch change.Kind {
		case ListMode:
		case MemberMode:
			t.changeRank(c, change)
		default:
			c.applyMode(change)
			c.updateStatus(change)
		}
	}
}

func (t *Tracker) changeRank(c *Channel, change ModeChange) {
	var held *ranks
	if c.guessed && !strings.ContainsAny(change.Arg, "!@") {
		_, held = t.addMember(change.Arg, c)
	} else if p := t.Person(change.Arg); p != nil {
		held = c.ranksOf(p)
	}
	if held == nil {
		return
	}
	rank := rankOf(t.support.prefixModes, change.Mode)
	if change.Add {
		*held |= rank
	} else {
		*held &^= rank
	}
}

func (t *Tracker) applyTopic(u *update) {
	if c := t.channelOf(u.Params[0]); c != nil {
		u.setChannel(c)
		if c.guessed && strings.Contains(u.Source, "!") {
			t.addMember(u.Source, c)
		}
		c.topic = Topic{Text: strings.Clone(u.Params[1]), Setter: strings.Clone(u.Source), Time: u.time}
	}
}

func (t *Tracker) applyTopicSetter(c *Channel, params []string) {
	setCopy(&c.topic.Setter, params[0])
	c.topic.Time = unixTime(params[1])
}

func (t *Tracker) applyNames(u *update) {
	// RFC 1459 has no status symbol before the channel.
	n := len(u.Params)
	c := t.channelOf(u.Params[n-2])
	if c == nil {
		return
	}
	u.setChannel(c)
	if n > 3 && len(u.Params[1]) == 1 {
		c.status = u.Params[1][0]
	}
	t.listNames(c, u.Params[n-1])
}

func (t *Tracker) applyChat(u *update) {
	_, name := t.support.SplitStatus(u.Params[0])
	c := t.Channel(name)
	if c == nil && u.Sender != t.self { // we can write to a channel from outside
		c = t.channelOf(name)
	}
	if c != nil {
		u.setChannel(c)
	}
	nick, address := splitMask(u.Source)
	if u.Sender == nil && address == "" {
		return // a server
	}
	if c != nil && c.guessed {
		u.Sender, _ = t.addMember(u.Source, c)
	} else if u.Sender == nil {
		u.Sender = t.upsert(nick, address)
	}
	if u.Sender != nil {
		t.noteSpeaker(u.Sender, u.Message)
	}
}

// noteSpeaker updates the sender of a chat message from its account tag.
func (t *Tracker) noteSpeaker(p *Person, m *ircmsg.Message) {
	nonMember := t.IsNonMember(p)
	// Our own echo may be made by the client, and then has no tags.
	tagged, account := m.GetTag("account")
	if tagged || t.AccountTag && p != t.self {
		if before, _ := p.Account(); nonMember && before != "" && before != account {
			t.replace(p)
		}
		p.setAccount(account)
	}
	if nonMember {
		t.touchNonMember(p)
	}
}

func unixTime(seconds string) time.Time {
	n, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil || n <= 0 {
		return time.Time{}
	}
	return time.Unix(n, 0).UTC()
}

// setCopy stores a copy of value, which may be a slice of a much longer line.
func setCopy(field *string, value string) {
	if *field != value {
		*field = strings.Clone(value)
	}
}
