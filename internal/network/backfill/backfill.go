// Package backfill tracks the gaps that outages leave in a network's history,
// and fills them from the server's CHATHISTORY. Call everything with the
// network's lock held; the fetching itself runs without it.
package backfill

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/work"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// Cap is the capability with which a server offers its history.
const Cap = "draft/chathistory"

// ContextTag marks a line of a page that does not count towards the page's limit.
const ContextTag = "draft/chathistory-context"

const (
	// privateGap is the gap of every private conversation, known or not.
	privateGap = "*"
	// A gap begins a little before the last record, since the servers of a network
	// disagree on the time. A private gap may begin at a time from our own clock.
	channelOverlap storage.Millis = 5000
	privateOverlap storage.Millis = 5 * 60_000
)

// An Owner is the network, with its lock held.
type Owner interface {
	Now() time.Time
	Server() engine.Server
	HasCap(name string) bool
	Channels() []engine.Channel
	ISupport() *ircstate.ISupport
	// MarkGap says in a channel's buffer that messages before a time may be missing.
	MarkGap(channel string, at storage.Millis)
	After(time.Duration, func())
}

// An Upstream is the network as a fetch uses it, without the lock.
type Upstream interface {
	Do(func(Owner))
	Request(context.Context, ircmsg.Message) ([]engine.Message, error)
	// Merge commits those of messages that a buffer lacks.
	Merge(buffer string, messages []engine.Message) error
}

// A Store saves changes to the gaps without waiting.
type Store interface {
	QueueGap(buffer string, from storage.Millis)
	QueueGapClosed(buffer string)
}

// Config is what a [Filler] works with.
type Config struct {
	Store    Store
	History  *storage.Log
	Upstream Upstream
	Log      *slog.Logger
}

// A Filler knows one network's gaps, and fetches what they lack.
type Filler struct {
	cfg Config
	// gaps gives the time from which each buffer may lack messages, by its name folded as ASCII.
	gaps map[string]storage.Millis
	// online is done when the present connection ends, and nil without one.
	online  context.Context
	offline context.CancelFunc
	fetches work.Queue
}

// New returns a Filler with the gaps that the store held. Its fetches run in group.
func New(cfg Config, gaps map[string]storage.Millis, group work.Group) *Filler {
	return &Filler{cfg: cfg, gaps: gaps, fetches: work.Queue{Group: group}}
}

// OpenGaps notes that from now on we hear nothing. A gap that is still open keeps its start.
func (b *Filler) OpenGaps(o Owner) {
	now := storage.At(o.Now())
	_, newest := b.cfg.History.Head()
	if newest == 0 {
		return
	}
	b.openGap(privateGap, min(newest, now)-privateOverlap)
	for _, channel := range o.Channels() {
		if buffer := b.cfg.History.Buffer(channel.Name); buffer != nil {
			newest, _ := buffer.Times()
			b.openGap(channel.Name, min(newest, now)-channelOverlap)
		}
	}
}

func (b *Filler) openGap(buffer string, from storage.Millis) {
	if old, open := b.gaps[ircstate.ASCII.Fold(buffer)]; !open || from < old {
		b.moveGap(buffer, from)
	}
}

func (b *Filler) moveGap(buffer string, from storage.Millis) {
	key := strings.Clone(ircstate.ASCII.Fold(buffer))
	b.gaps[key] = from
	b.cfg.Store.QueueGap(key, from)
}

// CloseGap forgets a buffer's gap, if it has one.
func (b *Filler) CloseGap(buffer string) {
	if key := ircstate.ASCII.Fold(buffer); b.HasGap(key) {
		delete(b.gaps, key)
		b.cfg.Store.QueueGapClosed(key)
	}
}

// HasGap reports whether a buffer may lack messages.
func (b *Filler) HasGap(buffer string) bool {
	_, open := b.gaps[ircstate.ASCII.Fold(buffer)]
	return open
}

// giveUp closes a gap that cannot be filled, and marks it if it is a channel's.
func (b *Filler) giveUp(o Owner, buffer string, at storage.Millis) {
	if b.HasGap(buffer) && o.ISupport().IsChannel(buffer) {
		o.MarkGap(buffer, at)
	}
	b.CloseGap(buffer)
}

// Connected starts to fill the private gaps. A channel's waits for [Filler.Joined].
func (b *Filler) Connected(ctx context.Context, o Owner) {
	b.online, b.offline = context.WithCancel(ctx)
	for _, buffer := range slices.Sorted(maps.Keys(b.gaps)) {
		if !o.ISupport().IsChannel(buffer) {
			b.fill(o, buffer, storage.End.Time)
		}
	}
}

// Disconnected stops fetching, and opens the gaps of the outage that begins.
func (b *Filler) Disconnected(o Owner) {
	if b.online != nil {
		b.offline()
		b.online = nil
		b.fetches.Clear()
		b.OpenGaps(o)
	}
}

// Joined fetches what a channel lacks up to our JOIN, or its latest messages if it has no gap.
func (b *Filler) Joined(o Owner, channel string, at storage.Millis) {
	if b.online == nil {
		return // the server joined us to it before it had finished welcoming us
	}
	// The gap may be under the buffer's spelling, which can differ from the server's by more than ASCII case.
	name := channel
	if buffer := b.cfg.History.Buffer(channel); buffer != nil && !b.HasGap(channel) {
		name = ircstate.ASCII.Fold(buffer.Name())
	}
	if b.HasGap(name) {
		b.fill(o, name, at)
	} else if f, ok := b.newFetch(o, channel, 0); ok {
		b.fetches.Add(f.recent)
	}
}

func (b *Filler) fill(o Owner, buffer string, until storage.Millis) {
	if f, ok := b.newFetch(o, buffer, until); ok {
		b.fetches.Add(f.run)
	} else {
		b.giveUp(o, buffer, until)
	}
}

func (b *Filler) fillConversation(o Owner, name string, from storage.Millis) {
	if wire.Word(name) != storage.ServerBuffer && !o.ISupport().IsChannel(name) {
		b.openGap(name, from)
		b.fill(o, name, storage.End.Time)
	}
}
