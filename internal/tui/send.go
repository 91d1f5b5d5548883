package tui

import (
	"errors"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

var errNoTarget = errors.New("there is nobody to talk to here; try /join #channel, /query NICK or F1")

// say shows a message at once as pending. Its echo takes its place, or it is marked as failed.
func (b *buffer) say(text string) error {
	n := b.network
	if b.name == "" {
		return errNoTarget
	}
	m := wire.New("PRIVMSG", b.name, text)
	l := &line{time: b.now(), nick: n.nick, own: true, pending: true}
	l.kind, l.text, _ = kindOfText(n.masked(&m))
	n.forgetSecret(&m)
	if n.selected != nil && b == n.current && n.has("message-tags") {
		l.replyTo = n.selected.id
		m.SetTag("+draft/reply", l.replyTo)
	}
	b.add(l, false)
	b.pending, b.anchor, b.rule = append(b.pending, l), nil, nil
	if b == n.current {
		n.view, n.selected, n.typedAt = b, nil, time.Time{}
	}
	n.submit((*engine.Core).Say, m, request{
		take: func(reply *engine.Message) bool {
			if reply.Own && reply.Command == "PRIVMSG" {
				b.remove(l)
			}
			return wire.IsError(&reply.Message)
		},
		done: func(err error) {
			if err != nil {
				b.remove(l) // a long message may have gone in part
				l.pending, l.failure = false, reason(err)
				b.add(l, false)
			}
		},
	})
	return nil
}

func reason(err error) string {
	if refusal, ok := errors.AsType[*engine.ReplyError](err); ok {
		return wire.Last(&refusal.Reply)
	}
	return err.Error()
}

// send sends a command of the user's. Its replies show by themselves; any other failure is reported here.
func (b *buffer) send(m ircmsg.Message) error {
	b.network.forgetSecret(&m)
	b.network.submit((*engine.Core).Send, m, request{
		take: func(reply *engine.Message) bool { // Ergo answers a JOIN with every member's profile
			_, _, update := metadata.Draft2.ParseUpdate(&reply.Message)
			return update && !strings.EqualFold(m.Command, "METADATA")
		},
		done: func(err error) {
			if _, shown := errors.AsType[*engine.ReplyError](err); !shown {
				b.report(err)
			}
		},
	})
	return nil
}
