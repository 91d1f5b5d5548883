package network

import (
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// ServerName is the source of what the bouncer says as a server.
	ServerName = "sluice.bouncer"
	// BotNick is the service bot's. It is soju's, to which clients already send their bouncer commands.
	BotNick = "BouncerServ"
	// BotSource is the source of what the bot says.
	BotSource = BotNick + "!" + BotNick + "@" + ServerName
)

// bot speaks in the bot's buffer. It implements [notices.Owner].
type bot struct{ n Locked }

func (b bot) record(msgid string, at storage.Millis, text string) storage.Record {
	return storage.Record{ID: msgid, Time: at, Kind: storage.Chat, Line: LineOf(wire.From(BotSource, "NOTICE", b.n.Core.Nick(), notices.OneLine(text)))}
}

func (b bot) Tell(msgid, text string) storage.Record {
	r := b.record(msgid, storage.At(b.n.Core.Now()), text)
	b.n.commitLocal(&r, BotNick)
	return r
}

func (b bot) Retract(msgid string) {
	b.n.commitLocal(&storage.Record{
		Time: storage.At(b.n.Core.Now()), Kind: storage.Redaction,
		Line: LineOf(wire.From(BotSource, "REDACT", b.n.Core.Nick(), msgid)),
	}, BotNick)
}

func (b bot) Overflowed() { b.n.Notices.countOverflow(b.n, noticeOverflow) }
