// Package engine is an IRC client: registration, login, pacing, requests and
// their replies, state, lazy metadata and reconnection.
//
// It has two layers. A [Core] is the whole protocol with no socket, goroutine
// or clock: lines and the time go in; events, lines to send and the next
// deadline come out. A [Client] drives a Core over a real connection.
//
// # Concurrency
//
// A Core belongs to one goroutine at a time. A Client is safe for concurrent
// use: it owns its Core and lends it out through [Client.Do] and the handler,
// one borrower at a time. A borrower must not block, call the Client, or keep
// the Core or anything in its state. Events may be kept.
package engine

import (
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"golang.org/x/text/encoding"

	"example.com/sluice/batcher"
	"example.com/sluice/internal/quirks"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A phase is how far a connection has come.
type phase uint8

const (
	offline     phase = iota
	registering       // until 001
	welcomed          // until the end of the MOTD
	ready
)

// A Core is the protocol state of one network, across its connections.
//
// After any call that feeds it, call [Core.Flush], and arrange to call
// [Core.Tick] at [Core.Deadline]. Methods that take no time act at the last
// time that the Core was told.
type Core struct {
	cfg   Config
	now   time.Time
	state *ircstate.Tracker
	cache *metadata.Cache

	events []Event
	output []string
	// The line being handled lives here, which spares two allocations for each.
	parsed   ircmsg.Message
	incoming incoming

	// These outlive a connection.
	wanted    wantedSet
	queue     queue                 // the user's commands
	monitored map[string]*monitored // by nick, folded as ASCII
	charset   encoding.Encoding     // nil for none
	lastID    RequestID
	lastLabel uint64
	failures  int           // connections since the last stable one
	policies  []Policy      // one for each host
	upgrade   *UpgradeError // that we are following
	floods    int           // times that a server has dropped us for flooding
	refusals  int           // connections in a row on which a server has refused to register us
	pongs     pongRecord
	// joinSingly is set once a server has closed the connection while it was listing a group of channels.
	joinSingly bool

	connection
}

// connection holds all that is forgotten when a connection ends.
type connection struct {
	phase     phase
	err       error // why the connection must close
	server    Server
	family    *quirks.Family
	sts       stsState
	monitor   monitorState
	recording recording
	link      link
	caps      capabilities
	login     login
	identify  identification
	loggedIn  bool
	startup   startup
	nick      nickState
	batches   map[string]*batch
	who       *batcher.Batcher
	surveys   map[*ircstate.Channel]*survey
	joins     joinQueue
	pace      pace
	edits     map[edit]RequestID // the latest request that makes each
	flights   []*flight
	// unlabelled holds the commands whose labels the server has ignored.
	unlabelled map[string]bool
	// stalled is set when a line has timed out unread, so that its replies may still come.
	stalled bool
	// held holds others' messages that wait for the echo of one of ours.
	held []heldMessage
	// secrets holds the texts that we have sent to log in.
	secrets map[string]bool
	// answering is the caller's request that the line being handled replies to.
	answering RequestID
}

// NewCore returns a Core that is not connected.
func NewCore(cfg Config) (*Core, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	c := &Core{state: ircstate.New(), monitored: map[string]*monitored{}}
	c.adopt(cfg)
	c.state.Recover = cfg.Recorded
	c.cache = metadata.NewCache(c.state, cfg.Profiles, c.cfg.Rand, metadata.Hooks{
		Changed:  func(change metadata.Change) { c.emit(ProfileChanged{change, c.answering}) },
		Answered: c.answered,
		Saved:    func(saved metadata.Saved) { c.emit(ProfileSaved{saved}) },
	})
	c.state.OnEnd = func(subject ircstate.Subject, why ircstate.EndReason) {
		c.cache.End(subject, why)
		if channel, ok := subject.(*ircstate.Channel); ok {
			c.endSurvey(channel)
		}
	}
	c.wanted.load(cfg.Channels)
	c.resetConnection()
	return c, nil
}

func (c *Core) resetConnection() {
	c.connection = connection{
		caps:       capabilities{offered: map[string]string{}, enabled: map[string]bool{}},
		batches:    map[string]*batch{},
		who:        batcher.New(c.state.State),
		surveys:    map[*ircstate.Channel]*survey{},
		joins:      joinQueue{all: map[string]*join{}},
		family:     quirks.Unknown,
		secrets:    map[string]bool{},
		unlabelled: map[string]bool{},
		edits:      map[edit]RequestID{},
	}
	c.noteCapabilities()
}

// State returns what the server has told us.
func (c *Core) State() *ircstate.State { return c.state.State }

// SetRecover sets [ircstate.Options.Recover], for a log that begins mid-session.
func (c *Core) SetRecover(on bool) { c.state.Recover = on }

// AssumeNick records our nick, for a log that begins after the welcome.
func (c *Core) AssumeNick(nick string) { c.state.SetNick(nick) }

// Now returns the last time that the Core was told.
func (c *Core) Now() time.Time { return c.now }

// Ready reports whether registration is complete.
func (c *Core) Ready() bool { return c.phase == ready }

// Err returns why the connection must be closed, or nil while it may go on.
// The driver sends the last output, closes it and calls [Core.Disconnected].
func (c *Core) Err() error { return c.err }

// Flush passes each pending event to handle, which may call the Core, and
// returns the lines that may now be sent, without their CRLF. The slice is
// valid until the next call.
func (c *Core) Flush(handle func(Event)) []string {
	// Handling an event may queue a line, and sending one may cause an event.
	for handled := 0; ; {
		for ; handled < len(c.events); handled++ {
			handle(c.events[handled])
		}
		c.pump()
		if handled == len(c.events) {
			break
		}
	}
	clear(c.events)
	c.events = c.events[:0]
	lines := c.output
	c.output = c.output[:0]
	return lines
}

func (c *Core) emit(e Event) { c.events = append(c.events, e) }

// fail asks the driver to close the connection. The first reason stands.
func (c *Core) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// write puts m on the wire at once and returns its length. It is for what the
// scheduler has released, and for what must never wait: PONG and registration.
func (c *Core) write(m ircmsg.Message) int {
	m, _ = c.encodeText(m)
	line, err := wire.Encode(m)
	if err != nil {
		// Callers' messages were checked on the way in, so the server gave us a name that cannot be sent back.
		c.emit(Skipped{err})
		return 0
	}
	c.output = append(c.output, string(line[:len(line)-2]))
	if !m.HasTag("batch") { // a server charges for a batch as a whole
		c.spend(&m, len(line))
	}
	return len(line)
}
