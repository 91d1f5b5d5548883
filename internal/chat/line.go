package chat

import (
	"cmp"
	"slices"
	"time"

	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/ctcp"
	"example.com/sluice/wire"
)

// A Kind says what a [Line] is.
type Kind uint8

// The kinds of line.
const (
	Privmsg Kind = iota
	Action
	NoticeMessage
	Membership // the joins, parts, quits and nick changes of one minute; see [Line.Summary]
	Info
	Error
)

// A Delivery says how far one of our own messages has got.
type Delivery uint8

// Only the server's confirmation makes our own message Delivered. All other lines always are.
const (
	Delivered Delivery = iota
	Sending
	Delayed // the server asked us to slow down, and it will be sent again
	Failed
)

// maxReactions bounds what others can attach to a message.
const maxReactions = 256

// A Line is one entry of a buffer.
type Line struct {
	// Buffer is the one in which the line was said.
	Buffer                 *Buffer
	Kind                   Kind
	Delivery               Delivery
	Own, Mention, Redacted bool
	// ID is the msgid, and ReplyTo that of the message which this answers. Either may be empty.
	ID, ReplyTo string
	Time        time.Time
	Nick, Text  string
	// Failure is why the line has Failed.
	Failure   string
	Reactions []Reaction

	// notifies is set if the line should alert the user when it is news.
	notifies   bool
	membership *membership
}

// A Reaction is one person's emoji on a message.
type Reaction struct {
	Text, Nick string
}

// IsMessage reports whether someone said the line: it is a PRIVMSG, an action or a NOTICE.
func (l *Line) IsMessage() bool { return l.Kind <= NoticeMessage }

// HasSpeaker reports whether the line shows what someone said: it is a message that has not been deleted.
func (l *Line) HasSpeaker() bool { return l.IsMessage() && !l.Redacted }

// SameDay reports whether two lines are from one day in the local time zone.
func (l *Line) SameDay(other *Line) bool {
	a, b := l.Time.Local(), other.Time.Local()
	return a.YearDay() == b.YearDay() && a.Year() == b.Year()
}

func (l *Line) erase() { l.Redacted, l.Text, l.Reactions = true, "", nil }

func (l *Line) react(m *engine.Message) {
	added, removed := Reaction{wire.Tag(&m.Message, "+draft/react"), m.Nick()}, Reaction{wire.Tag(&m.Message, "+draft/unreact"), m.Nick()}
	l.Reactions = slices.DeleteFunc(l.Reactions, func(r Reaction) bool { return r == removed })
	if added.Text != "" && !l.Redacted && !slices.Contains(l.Reactions, added) && len(l.Reactions) < maxReactions {
		l.Reactions = append(l.Reactions, added)
	}
}

// newLine returns nil for a message that is not shown.
func newLine(n *Network, m *engine.Message) *Line {
	l := &Line{Kind: Info, ID: wire.Tag(&m.Message, "msgid"), Time: m.Time, Nick: m.Nick(), Own: m.Own}
	second := wire.Param(&m.Message, 1)
	switch m.Command {
	case "PRIVMSG", "NOTICE":
		return messageLine(n, m, l)
	case "JOIN", "PART", "QUIT", "NICK":
		if m.Command == "JOIN" && n.viaBouncer && m.Own && !m.Historical && m.Request == 0 && l.ID == "" {
			return nil // the bouncer is listing the channels that we were already in
		}
		l.Kind, l.membership = Membership, membershipOf(m)
	case "KICK":
		l.Text = l.Nick + " kicked " + second
		if reason := wire.Param(&m.Message, 2); reason != "" {
			l.Text += ": " + reason
		}
	case "MODE":
		l.Text = describeMode(n.conn, m)
	case "TOPIC":
		l.Text = l.Nick + " set the topic: " + second
	case "INVITE":
		l.Text = l.Nick + " invited " + wire.Param(&m.Message, 0) + " to " + second
		l.notifies = n.Rules.decide(m).Notify
	case "FAIL", "WARN", "NOTE", "ERROR", "WALLOPS":
		l.Text = m.Text()
	default:
		if l.Text = describeReply(&m.Message); l.Text == "" || m.Command == irc.RPL_UMODEIS && m.Request == 0 {
			return nil
		}
	}
	if wire.IsError(&m.Message) {
		l.Kind = Error
	}
	return l
}

// messageLine completes l from a PRIVMSG or NOTICE. It returns nil for a CTCP request, and for someone who is ignored.
func messageLine(n *Network, m *engine.Message, l *Line) *Line {
	decision := n.Rules.decide(m)
	if decision.Ignored || ctcp.IsRequest(&m.Message) || isCTCPReply(m) && m.Own {
		return nil
	}
	if isCTCPReply(m) {
		l.Text = describeCTCPReply(m)
		return l
	}
	l.setText(m.Text())
	if body, isCTCP := wire.ParseCTCP(l.Text); m.Command == "NOTICE" {
		l.Kind = NoticeMessage
	} else if isCTCP && l.Kind != Action {
		l.Text = body // an offer
	}
	l.ReplyTo = replyTag(m)
	l.Own = l.Own || withCore(n.conn, func(core *engine.Core) bool { return core.State().IsSelf(l.Nick) })
	l.Mention, l.notifies = decision.Highlight, decision.Notify
	if l.Own && l.Kind != Action {
		l.Text = maskSecrets(n.conn, &m.Message)
	}
	return l
}

// setText makes l a Privmsg or an Action.
func (l *Line) setText(text string) {
	said, isAction := wire.ParseAction(text)
	if l.Kind, l.Text = Privmsg, said; isAction {
		l.Kind = Action
	}
}

func replyTag(m *engine.Message) string {
	return cmp.Or(wire.Tag(&m.Message, "+draft/reply"), wire.Tag(&m.Message, "+reply"))
}
