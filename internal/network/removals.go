package network

import (
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// removals records in words that we were kicked or made to leave, for the devices that
// are absent. They cannot be played the KICK or PART, which they would apply to the present.
type removals struct {
	// lastPart is our latest PART. The engine gives up a channel that the user leaves
	// before the server's PART, so one that it gives up after it was not left by choice.
	lastPart *removal
}

type removal struct {
	channel, reason string
	at              storage.Millis
	// hidden is set if the attached devices were not shown it either.
	hidden bool
}

// note takes a live KICK or PART.
func (rs *removals) note(n Locked, m *engine.Message, r *storage.Record) {
	channel := wire.Param(&m.Message, 0)
	switch {
	case m.Command == "KICK" && n.Core.State().IsSelf(wire.Param(&m.Message, 1)):
		kick := removal{channel, wire.Param(&m.Message, 2), r.Time, r.Detached}
		kick.tell(n, m.Nick()+kickedFrom)
	case m.Command == "PART" && m.Own:
		rs.lastPart = &removal{channel, wire.Param(&m.Message, 1), r.Time, r.Detached}
	}
}

func (rs *removals) wanted(n Locked, e engine.Wanted) {
	if part := rs.lastPart; part != nil && e.Removed && n.Core.State().Equal(e.Name, part.channel) {
		part.tell(n, "The server"+madeToLeave)
	}
	rs.lastPart = nil
}

func (rm *removal) tell(n Locked, what string) {
	text := what + rm.channel
	if rm.reason != "" {
		text += ": " + rm.reason
	}
	// A record that is marked as detached is played back, and not relayed.
	n.commitLocal(&storage.Record{
		Time: rm.at, Kind: storage.Chat, Detached: !rm.hidden,
		Line: LineOf(wire.From(ServerName, "NOTICE", n.Core.Nick(), notices.OneLine(text))),
	}, storage.ServerBuffer)
}

// These stand before the channel in the notice of a removal.
const (
	kickedFrom  = " kicked you from "
	madeToLeave = " made you leave "
)

// tellsOfRemovalFrom reports whether a record of the server's buffer is the notice of a removal from channel.
func tellsOfRemovalFrom(r *storage.Record, channel string) bool {
	head, _, _ := strings.Cut(ircstate.RFC1459.Fold(r.Text()), ": ")
	channel = ircstate.RFC1459.Fold(channel)
	return r.Nick() == ServerName && (strings.HasSuffix(head, kickedFrom+channel) || strings.HasSuffix(head, madeToLeave+channel))
}

// IsAnnouncement reports whether a record of the server's buffer is one that every
// device must be told: a WALLOPS, or the bouncer's word that we were removed from a channel.
func IsAnnouncement(r *storage.Record) bool {
	_, command, _ := wire.SplitCommand(r.Line)
	return command == "WALLOPS" || r.Nick() == ServerName
}
