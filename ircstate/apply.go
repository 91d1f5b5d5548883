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

// An update is one message on its way into the state.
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
	"AWAY":    {0, ofSender(func(p *Person, params []string) { p.away = len(params) > 0 && params[0] != "" })},
	"ACCOUNT": {1, ofSender(func(p *Person, params []string) { p.setAccount(params[0]) })},
	"CHGHOST": {2, ofSender(func(p *Person, params []string) { p.setUserHost(params[0], params[1]) })},
	"SETNAME": {1, ofSender(func(p *Person, params []string) { p.setRealname(params[0]) })},

	irc.RPL_WELCOME:     {1, (*Tracker).applyWelcome},
	irc.RPL_ISUPPORT:    {3, func(s *Tracker, u *update) { s.updateSupport(u.Params[1 : len(u.Params)-1]) }},
	irc.RPL_UMODEIS:     {2, (*Tracker).applyUserModes},
	irc.RPL_UNAWAY:      {0, func(s *Tracker, _ *update) { s.self.away = false }},
	irc.RPL_NOWAWAY:     {0, func(s *Tracker, _ *update) { s.self.away = true }},
	irc.RPL_LOGGEDIN:    {3, func(s *Tracker, u *update) { s.self.setAccount(u.Params[2]) }},
	irc.RPL_LOGGEDOUT:   {0, func(s *Tracker, _ *update) { s.self.setAccount("") }},
	irc.RPL_MONOFFLINE:  {2, (*Tracker).applyOffline},
	wire.RplVisibleHost: {2, (*Tracker).applyVisibleHost},

	irc.RPL_NAMREPLY:      {3, (*Tracker).applyNames},
	irc.RPL_ENDOFNAMES:    {2, ofChannel(func(s *Tracker, c *Channel, _ []string) { s.endNames(c) })},
	irc.RPL_NOTOPIC:       {2, ofChannel(func(_ *Tracker, c *Channel, _ []string) { c.topic = Topic{} })},
	irc.RPL_TOPIC:         {3, ofChannel(func(_ *Tracker, c *Channel, params []string) { setCopy(&c.topic.Text, params[0]) })},
	wire.RplTopicWhoTime:  {4, ofChannel((*Tracker).applyTopicSetter)},
	irc.RPL_CHANNELMODEIS: {3, ofChannel((*Tracker).applyChannelModes)},
	wire.RplCreationTime:  {3, ofChannel(func(_ *Tracker, c *Channel, params []string) { c.created = unixTime(params[0]) })},
}

// Apply takes a live message that was sent at the given time. A message that
// says nothing of the state, or lacks parameters, changes nothing. WHO replies
// are left to [Tracker.ApplyWho].
func (s *Tracker) Apply(m *ircmsg.Message, sent time.Time) Effect {
	applier, ok := appliers[m.Command]
	if !ok || len(m.Params) < applier.params {
		return Effect{}
	}
	u := &s.update
	*u = update{Message: m, time: sent}
	if !wire.IsNumeric(m.Command) {
		u.Sender = s.senderOf(m)
	}
	applier.apply(s, u)
	return u.Effect
}

// senderOf returns the record of whoever sent m, brought up to date with its source, or nil.
func (s *Tracker) senderOf(m *ircmsg.Message) *Person {
	nick, address := splitMask(m.Source)
	p := s.Person(nick)
	switch {
	case p != nil && address != p.address():
		return s.upsert(nick, address)
	case p == nil && s.Recover && address != "" && aboutSender(m.Command):
		return s.getOrAdd(nick, address)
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
	return func(s *Tracker, u *update) {
		if c := s.channelOf(u.Params[1]); c != nil {
			u.setChannel(c)
			change(s, c, u.Params[2:])
		}
	}
}

func (s *Tracker) applyWelcome(u *update) {
	s.SetNick(u.Params[0])
}

func (s *Tracker) applyUserModes(u *update) {
	clear(s.userModes)
	s.userModes.applyFlags(u.Params[1])
}

func (s *Tracker) applyVisibleHost(u *update) {
	user, _ := s.self.UserHost()
	host := u.Params[1]
	if newUser, newHost, ok := strings.Cut(host, "@"); ok {
		user, host = newUser, newHost
	}
	s.self.setUserHost(user, host)
}

// applyOffline takes the only word that we get of a stranger's leaving.
func (s *Tracker) applyOffline(u *update) {
	for nick := range strings.SplitSeq(u.Params[1], ",") {
		if p := s.Person(nick); p != nil && s.IsNonMember(p) && p.address() != "" {
			s.removePerson(p, Departed)
		}
	}
}

func (s *Tracker) applyJoin(u *update) {
	c := s.Channel(u.Params[0])
	if c == nil && u.Sender == s.self {
		c = s.addChannel(u.Params[0])
	} else if c == nil {
		c = s.channelOf(u.Params[0])
	}
	if c == nil {
		return
	}
	u.setChannel(c)
	if u.Sender != nil && s.IsNonMember(u.Sender) {
		// They may have quit and someone else connected from the same host.
		s.replace(u.Sender)
	}
	u.Sender, _ = s.addMember(u.Source, c)
	if u.Sender != nil && len(u.Params) >= 3 {
		u.Sender.learn(&WhoRow{Fields: WhoAccount | WhoRealname, Account: u.Params[1], Realname: u.Params[2]})
	}
}

func (s *Tracker) applyPart(u *update) { s.applyDeparture(u, u.Sender) }

func (s *Tracker) applyKick(u *update) { s.applyDeparture(u, s.Person(u.Params[1])) }

func (s *Tracker) applyDeparture(u *update, p *Person) {
	c := s.channelOf(u.Params[0])
	if c == nil {
		return
	}
	u.setChannel(c)
	if p == s.self {
		s.removeChannel(c)
	} else if p != nil {
		s.removeMember(p, c, Departed)
	}
}

func (s *Tracker) applyQuit(u *update) {
	u.setSharedChannels()
	if u.Sender != nil && u.Sender != s.self {
		s.removePerson(u.Sender, Departed)
	}
}

func (s *Tracker) applyNick(u *update) {
	u.setSharedChannels()
	if u.Sender != nil {
		s.rename(u.Sender, u.Params[0])
	} else if other := s.Person(u.Params[0]); other != nil && other != s.self {
		s.removePerson(other, Departed)
	}
}

func (u *update) setSharedChannels() {
	if u.Sender != nil {
		u.Channels = make([]string, 0, len(u.Sender.memberships.all()))
		for c := range u.Sender.Channels() {
			u.Channels = append(u.Channels, c.name)
		}
	}
}

func (s *Tracker) applyMode(u *update) {
	if s.IsSelf(u.Params[0]) {
		s.userModes.applyFlags(u.Params[1])
	} else if c := s.channelOf(u.Params[0]); c != nil {
		u.setChannel(c)
		s.changeModes(c, u.Params[1:])
	}
}

func (s *Tracker) applyChannelModes(c *Channel, params []string) {
	key, keyed := c.modes['k']
	clear(c.modes)
	s.changeModes(c, params)
	if arg, ok := c.modes['k']; ok && keyed && arg == "*" {
		c.modes['k'] = key
	}
	c.hasModes = true
}

func (s *Tracker) changeModes(c *Channel, params []string) {
	for _, change := range s.support.ParseModes(params) {
		switch change.Kind {
		case ListMode:
		case MemberMode:
			s.changeRank(c, change)
		default:
			c.applyMode(change)
			c.updateStatus(change)
		}
	}
}

func (s *Tracker) changeRank(c *Channel, change ModeChange) {
	var seat *membership
	if c.guessed && !strings.ContainsAny(change.Arg, "!@") {
		_, seat = s.addMember(change.Arg, c)
	} else if p := s.Person(change.Arg); p != nil {
		seat = p.membershipIn(c)
	}
	if seat == nil {
		return
	}
	rank := rankOf(s.support.prefixModes, change.Mode)
	if change.Add {
		seat.ranks |= rank
	} else {
		seat.ranks &^= rank
	}
}

func (s *Tracker) applyTopic(u *update) {
	if c := s.channelOf(u.Params[0]); c != nil {
		u.setChannel(c)
		if c.guessed && strings.Contains(u.Source, "!") {
			s.addMember(u.Source, c)
		}
		c.topic = Topic{Text: strings.Clone(u.Params[1]), Setter: strings.Clone(u.Source), Time: u.time}
	}
}

func (s *Tracker) applyTopicSetter(c *Channel, params []string) {
	setCopy(&c.topic.Setter, params[0])
	c.topic.Time = unixTime(params[1])
}

func (s *Tracker) applyNames(u *update) {
	// RFC 1459 has no status symbol before the channel.
	n := len(u.Params)
	c := s.channelOf(u.Params[n-2])
	if c == nil {
		return
	}
	u.setChannel(c)
	if n > 3 && len(u.Params[1]) == 1 {
		c.status = u.Params[1][0]
	}
	s.listNames(c, u.Params[n-1])
}

func (s *Tracker) applyChat(u *update) {
	_, name := s.support.SplitStatus(u.Params[0])
	c := s.Channel(name)
	if c == nil && u.Sender != s.self { // we can write to a channel from outside
		c = s.channelOf(name)
	}
	if c != nil {
		u.setChannel(c)
	}
	nick, address := splitMask(u.Source)
	if u.Sender == nil && address == "" {
		return // a server
	}
	if c != nil && c.guessed {
		u.Sender, _ = s.addMember(u.Source, c)
	} else if u.Sender == nil {
		u.Sender = s.upsert(nick, address)
	}
	if u.Sender != nil {
		s.noteSpeaker(u.Sender, u.Message)
	}
}

// noteSpeaker takes what a chat message shows of its sender.
func (s *Tracker) noteSpeaker(p *Person, m *ircmsg.Message) {
	nonMember := s.IsNonMember(p)
	// Our own echo may be made by the client, and then has no tags.
	tagged, account := m.GetTag("account")
	if tagged || s.AccountTag && p != s.self {
		if before, _ := p.Account(); nonMember && before != "" && before != account {
			s.replace(p)
		}
		p.setAccount(account)
	}
	if nonMember {
		s.touchNonMember(p)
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
