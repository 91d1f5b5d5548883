package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

type lineKind uint8

const (
	chatLine lineKind = iota
	actionLine
	noticeLine
	movementLine // joins, parts, quits and nick changes, folded
	infoLine
	errorLine
)

// A line is one entry of a buffer. Its strings are as they came, and are made safe when drawn.
type line struct {
	kind       lineKind
	id         string
	time       time.Time
	nick, text string
	replyTo    string
	own        bool
	mention    bool
	redacted   bool
	// pending is set until the server has confirmed our message, and failure says why it never will.
	pending   bool
	failure   string
	reactions []reaction
	movements map[string]*tally // by verb
}

type reaction struct {
	text, nick string
}

// A tally counts people, and names the first few.
type tally struct {
	count int
	names []string
}

func (l *line) isTalk() bool { return l.kind <= noticeLine }

func (l *line) fold(other *line) {
	const named = 3
	for verb, theirs := range other.movements {
		if ours := l.movements[verb]; ours == nil {
			l.movements[verb] = theirs
		} else if !slices.Contains(ours.names, theirs.names[0]) {
			ours.count++
			if len(ours.names) < named {
				ours.names = append(ours.names, theirs.names[0])
			}
		}
	}
}

// lineOf returns nil for what is not shown.
func (n *network) lineOf(m *engine.Message) *line {
	l := &line{kind: infoLine, id: wire.Tag(&m.Message, "msgid"), time: m.Time, nick: m.Nick(), own: m.Own}
	moved := func(verb, who string) {
		l.kind, l.movements = movementLine, map[string]*tally{verb: {1, []string{who}}}
	}
	second := wire.Param(&m.Message, 1)
	switch m.Command {
	case "PRIVMSG", "NOTICE":
		return n.talk(l, m)
	case "JOIN":
		if n.bouncer && m.Own && !m.Historical && m.Request == 0 && l.id == "" {
			return nil // it only tells us where we are
		}
		moved("joined", l.nick)
	case "PART", "QUIT":
		moved("left", l.nick)
	case "NICK":
		moved("changed nick", l.nick+" → "+m.Text())
	case "KICK":
		l.text = l.nick + " removed " + second + ": " + wire.Param(&m.Message, 2)
	case "MODE":
		l.text = l.nick + " set " + strings.Join(m.Params[min(1, len(m.Params)):], " ")
	case "TOPIC":
		l.text = l.nick + " set the topic: " + second
	case "INVITE":
		l.text = l.nick + " invited " + wire.Param(&m.Message, 0) + " to " + second
	case "FAIL", "WARN", "NOTE", "ERROR", "WALLOPS":
		l.text = m.Text()
	default:
		l.text = wordsOf(m)
		if l.text == "" {
			return nil
		}
	}
	if wire.IsError(&m.Message) {
		l.kind = errorLine
	}
	return l
}

func (n *network) talk(l *line, m *engine.Message) *line {
	var ok bool
	l.kind, l.text, ok = kindOfText(m.Text())
	if m.Command == "NOTICE" {
		l.kind = noticeLine
	} else if !ok {
		return nil
	}
	l.replyTo = replyTag(m)
	n.client.Do(func(core *engine.Core) {
		state := core.State()
		l.own = l.own || state.IsSelf(l.nick)
		l.mention = !l.own && m.Command == "PRIVMSG" && state.Mentions(l.text)
	})
	if l.own && l.kind != actionLine {
		l.text = n.masked(&m.Message)
	}
	return l
}

// kindOfText unwraps an action. For any other CTCP, ok is false.
func kindOfText(text string) (_ lineKind, shown string, ok bool) {
	if shown, ok = wire.ParseAction(text); ok {
		return actionLine, shown, true
	}
	_, isCTCP := wire.ParseCTCP(text)
	return chatLine, text, !isCTCP
}

func replyTag(m *engine.Message) string {
	return cmp.Or(wire.Tag(&m.Message, "+draft/reply"), wire.Tag(&m.Message, "+reply"))
}
