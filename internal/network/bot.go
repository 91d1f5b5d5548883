package network

import (
	"time"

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

func (n Locked) bot() bot { return bot{n} }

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

func (b bot) Overflowed() { b.n.countOverflow(noticeOverflow) }

// PostBroadcast tells the user what an administrator said to all at a time, unless this network has told it already.
func (n Locked) PostBroadcast(at time.Time, text string) {
	n.notices.Post(n.bot(), n.notices.ID(notices.Broadcast, at.UnixNano()), notices.Broadcast, text, text)
}

// Notices returns the notices that are neither dismissed nor over, oldest first.
func (n Locked) Notices() []storage.Notice { return n.notices.Active() }

// Dismiss dismisses the notice of that id, or all if id is "all", and returns how many that was.
func (n Locked) Dismiss(id string) int { return n.notices.Dismiss(n.bot(), id) }

// ProblemsSince returns the standing faults and undelivered messages that were told after a position, for a receiver that gets no playback.
func (n Locked) ProblemsSince(seq storage.Seq) (records []storage.Record) {
	for _, notice := range n.Notices() {
		if notice.Seq > seq && notices.IsProblem(notice) {
			records = append(records, n.bot().record(notices.MsgID(notice.ID), notice.Time, notice.Text))
		}
	}
	return records
}
