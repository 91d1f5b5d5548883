package storage

import (
	"cmp"
	"math"
	"strings"
	"time"

	"example.com/sluice/wire"
)

// A Seq numbers a record in the arrival order of its network. None is ever reused.
type Seq uint64

// seqPerSecondBits spaces the numbers of processes that start a second apart.
const seqPerSecondBits = 24

// Millis is a time as history keeps it: milliseconds since 1970.
type Millis int64

// At returns t as history keeps it.
func At(t time.Time) Millis { return Millis(t.UnixMilli()) }

// Time returns m in UTC.
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)).UTC() }

// A Kind says what a record is. Kinds may be combined into a set.
type Kind uint8

// The kinds of record.
const (
	Chat          Kind = 1 << iota // PRIVMSG and NOTICE
	Reaction                       // TAGMSG
	Redaction                      // REDACT
	Membership                     // JOIN, PART, QUIT and NICK
	ChannelChange                  // KICK, MODE and TOPIC
	// Redacted is what remains of a message after a REDACT: its id and its SortKey.
	Redacted

	// Messages is the kinds that a device has missed if it was away.
	Messages = Chat | Reaction | Redaction
	// Visible is every kind that has a line.
	Visible = Messages | Membership | ChannelChange
)

// KindOf returns the kind of record that a command makes, or zero if it makes none.
func KindOf(command string) Kind {
	switch command {
	case "PRIVMSG", "NOTICE":
		return Chat
	case "TAGMSG":
		return Reaction
	case "REDACT":
		return Redaction
	case "JOIN", "PART", "QUIT", "NICK":
		return Membership
	case "KICK", "MODE", "TOPIC":
		return ChannelChange
	default:
		return 0
	}
}

// A Record is one message of a history. Its strings are bytes from the wire.
type Record struct {
	Seq  Seq
	Time Millis
	Kind Kind
	// Backfilled marks a record that was fetched from a server's history, not received live.
	Backfilled bool
	// Imported marks a record from another program's log, which no device has missed.
	Imported bool
	// Detached marks a record that was not relayed, because its channel was detached.
	Detached bool
	// Sent marks a message that the device named by Origin sent. The Origin of an imported record is the ID of its [Import].
	Sent   bool
	Origin string

	ID string
	// Tags holds the tags other than the id and the time, as they stand in a line.
	Tags string
	// Line is the message without its tags or its ending.
	Line string
}

func (r *Record) flags() uint64 {
	flags := uint64(r.Kind)
	for i, set := range [...]bool{r.Backfilled, r.Imported, r.Sent, r.Detached} {
		if set {
			flags |= 0x100 << i
		}
	}
	return flags
}

func (r *Record) setFlags(flags uint64) {
	r.Kind, r.Backfilled, r.Imported, r.Sent = Kind(flags), flags&0x100 != 0, flags&0x200 != 0, flags&0x400 != 0
	r.Detached = flags&0x800 != 0
}

// Nick returns the nick of the sender.
func (r *Record) Nick() string {
	source, ok := strings.CutPrefix(r.Line, ":")
	if end := strings.IndexAny(source, "!@ "); ok && end >= 0 {
		return source[:end]
	}
	return ""
}

// Text returns what follows the target of a message.
func (r *Record) Text() string {
	_, command, params := wire.SplitCommand(r.Line)
	text := strings.TrimPrefix(params, " ")
	if command != "WALLOPS" { // which has no target
		_, text, _ = strings.Cut(text, " ")
	}
	return strings.TrimPrefix(text, ":")
}

// redacts returns the id of the message that a [Redaction] deletes.
func (r *Record) redacts() string {
	id, _, _ := strings.Cut(r.Text(), " ")
	return id
}

func (r *Record) erase() { *r = Record{Seq: r.Seq, Time: r.Time, ID: r.ID, Kind: Redacted} }

// Size returns about how many bytes r takes on the wire.
func (r *Record) Size() int {
	return len("@msgid=;time="+wire.TimeFormat+"; \r\n") + len(r.ID) + len(r.Tags) + len(r.Line)
}

// A SortKey orders the records of a buffer: by time, and then by arrival.
type SortKey struct {
	Time Millis
	Seq  Seq
}

// Start sorts before every record, and End after.
var (
	Start = SortKey{Time: math.MinInt64}
	End   = SortKey{Time: math.MaxInt64, Seq: math.MaxUint64}
)

// StartOf returns the key just before every record of a time.
func StartOf(t Millis) SortKey { return SortKey{Time: t} }

// EndOf returns the key just after every record of a time.
func EndOf(t Millis) SortKey { return SortKey{Time: t, Seq: math.MaxUint64} }

// SortKey returns the key by which r is ordered in its buffer.
func (r *Record) SortKey() SortKey { return SortKey{r.Time, r.Seq} }

// Compare returns -1, 0 or 1 as p is before, at or after other.
func (p SortKey) Compare(other SortKey) int {
	if p.Time != other.Time {
		return cmp.Compare(p.Time, other.Time)
	}
	return cmp.Compare(p.Seq, other.Seq)
}

func bySortKey(a, b Record) int { return a.SortKey().Compare(b.SortKey()) }
