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
// use: it has one lock, which it holds while it calls the handler or a function
// given to [Client.Do]. Such a function must not block, call the Client, or keep
// the Core or anything in its state. Events may be kept.
package engine

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
)

// A Core is the protocol state of one network, across its connections.
//
// After any call that feeds it, call [Core.Flush], and arrange to call
// [Core.Tick] at [Core.Deadline]. Methods that take no time act at the last
// time that the Core was told.
type Core struct {
	*upstream
	cache *metadata.Cache

	// A command passes through these, in this order.
	requests  *requestQueues
	scheduler *scheduler
	tracker   *tracker
	encoder   *encoder
	pacer     *pacer
	writer    *writer

	// A message from the server passes through these, and then to the part that handles it.
	router     *router
	dispatcher *dispatcher

	registration *registration
	keepalive    *keepalive
	backoff      *backoff
	identifier   *identifier
	startup      *startup
	wanted       *wantedSet
	joiner       *joiner
	channelSync  *channelSync
	nickKeeper   *nickKeeper
	monitor      *monitor
	profileSync  *profileSync
	editor       *editor

	// parsed holds the line being handled, which spares an allocation for each.
	parsed ircmsg.Message
}

// NewCore returns a Core that is not connected.
func NewCore(cfg Config) (*Core, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	c := &Core{upstream: newUpstream(Config{Rand: cfg.withDefaults().Rand})}
	c.dispatcher = &dispatcher{Core: c}
	c.cache = metadata.NewCache(c.state, cfg.Profiles, c.cfg.Rand, metadata.Hooks{
		Changed:  func(change metadata.Change) { c.emit(ProfileChanged{change, c.dispatcher.answering}) },
		Answered: func(answer metadata.Answer) { c.profileSync.answered(answer) },
		Saved:    func(saved metadata.Saved) { c.emit(ProfileSaved{saved}) },
	})
	c.state.OnEnd = func(subject ircstate.Subject, why ircstate.EndReason) {
		c.cache.End(subject, why)
		if channel, ok := subject.(*ircstate.Channel); ok {
			c.channelSync.forget(channel)
		}
	}
	c.assemble()
	c.resetConnection()
	c.wanted.load(cfg.Channels)
	c.adopt(cfg)
	return c, nil
}

// assemble makes the parts. Each is given only parts that stand above it here.
func (c *Core) assemble() {
	u := c.upstream
	c.encoder = &encoder{upstream: u}
	c.pacer = &pacer{upstream: u, encoder: c.encoder}
	c.writer = &writer{upstream: u, encoder: c.encoder, pacer: c.pacer}
	c.tracker = newTracker(c.writer, c.dispatcher)
	c.registration = newRegistration(c.writer, c.dispatcher)
	c.keepalive = &keepalive{upstream: u, writer: c.writer, tracker: c.tracker, pacer: c.pacer, timeout: deadAfter}
	c.backoff = &backoff{upstream: u}

	c.requests = &requestQueues{upstream: u}
	c.wanted = &wantedSet{upstream: u}
	c.joiner = &joiner{upstream: u, requests: c.requests, pacer: c.pacer, encoder: c.encoder, wanted: c.wanted}
	c.startup = &startup{upstream: u, requests: c.requests, encoder: c.encoder, joiner: c.joiner}
	c.identifier = &identifier{upstream: u, requests: c.requests, startup: c.startup, joiner: c.joiner}
	c.channelSync = &channelSync{upstream: u, requests: c.requests, joiner: c.joiner, cache: c.cache}
	c.monitor = &monitor{upstream: u, requests: c.requests, watched: map[string]*monitored{}}
	c.nickKeeper = &nickKeeper{upstream: u, requests: c.requests, monitor: c.monitor}
	c.editor = &editor{upstream: u, requests: c.requests}
	c.profileSync = &profileSync{upstream: u, requests: c.requests, cache: c.cache, editor: c.editor}

	c.scheduler = &scheduler{
		upstream: u, requests: c.requests, tracker: c.tracker, pacer: c.pacer, encoder: c.encoder,
		joins: c.joiner, lookups: c.profileSync, loginPending: c.identifier.holdsCommands,
	}
	c.router = &router{
		upstream: u, encoder: c.encoder, tracker: c.tracker, pacer: c.pacer,
		throttled: c.scheduler.takeThrottled, deliver: c.dispatcher.deliver,
	}
}

// resetConnection has each part forget the connection that has ended.
func (c *Core) resetConnection() {
	c.connection = newConnection()
	c.registration.reset()
	c.joiner.reset()
	c.channelSync.reset()
	c.state.MultiPrefix, c.state.AccountTag = false, false
	c.pacer.paceState = paceState{}
	c.scheduler.turns = turns{}
	c.router.batches = map[string]*batch{}
	c.keepalive.pinged = false
	c.identifier.identification = identification{}
	c.startup.startupState = startupState{secrets: map[string]bool{}}
	c.nickKeeper.regainState = regainState{}
	c.monitor.monitorState = monitorState{}
	c.profileSync.nextLookup = time.Time{}
	c.editor.latest = map[edit]RequestID{}
}

// Configure replaces the settings, other than Channels, Profiles, STS, Policies and Rand.
// They take full effect on the next connection.
func (c *Core) Configure(cfg Config) error {
	if err := cfg.Validate(); err != nil {
		return err
	}
	cfg.STS, cfg.Policies = Policy{}, nil
	c.adopt(cfg)
	c.backoff.reset()
	c.pacer.floods, c.pacer.joinSingly, c.pongs = 0, false, pongsUntested
	return nil
}

// adopt takes settings that are valid.
func (c *Core) adopt(cfg Config) {
	c.monitor.count(cfg.Monitor, 1)
	c.monitor.count(c.cfg.Monitor, -1)
	c.encoder.charset, _ = findCharset(cfg.Charset)
	cfg.Channels, cfg.Profiles, cfg.Rand = nil, nil, c.cfg.Rand
	c.cfg = cfg.withDefaults()
	c.registration.sts.keep(append([]Policy{cfg.STS}, cfg.Policies...)...)
	if cfg.NoSTS {
		c.registration.sts.forgetAll()
	}
}

// Connected starts registration on a connection that has just been made to address.
func (c *Core) Connected(now time.Time, address Address) {
	c.Tick(now)
	c.registration.start(address)
}

// Disconnected ends a connection, or an attempt at one, and returns how long to
// wait before the next. The user's commands that were not yet sent wait for it.
func (c *Core) Disconnected(now time.Time, cause error) time.Duration {
	c.now = now
	c.router.releaseHeld(true)
	cause = cmp.Or(c.err, cause)
	wait := c.backoff.next(cause)
	if c.registration.sts.disconnected(cause) {
		wait = 0
	}
	c.joiner.disconnected(cause)
	c.emit(Disconnected{Err: cause, Retry: wait})

	wasReady := c.phase == ready
	c.phase = offline
	// The state goes first, so that a pending lookup is not taken for a miss.
	c.state.Reset()
	c.cache.SetDialect(metadata.None)
	c.tracker.abort()
	c.requests.abort(wasReady)
	c.resetConnection()
	return wait
}

// Receive takes one line from the server, without its ending.
func (c *Core) Receive(now time.Time, line string) {
	m, err := ircmsg.ParseLine(line)
	if err == nil {
		c.receive(now, m)
	} else if c.noteActivity(now) && strings.TrimSpace(line) != "" {
		c.Skip(fmt.Errorf("malformed line: %w", err))
	}
}

func (c *Core) receive(now time.Time, m ircmsg.Message) {
	if c.noteActivity(now) {
		c.parsed = m
		c.encoder.decodeText(&c.parsed)
		c.router.receive(&c.parsed)
	}
}

// noteActivity notes that a line has arrived, and reports whether we are still listening.
func (c *Core) noteActivity(now time.Time) bool {
	c.Tick(now)
	c.keepalive.heard()
	return c.phase != offline && c.err == nil
}

// Skip reports a line that the driver could not pass on, such as one too long.
func (c *Core) Skip(err error) { c.emit(Skipped{err}) }

// Tick moves the clock and does what has fallen due.
func (c *Core) Tick(now time.Time) {
	c.now = now
	if c.phase != ready {
		c.requests.expire()
	}
	if c.phase == offline {
		return
	}
	c.keepalive.tick()
	c.registration.tick()
	c.registration.sasl.tick()
	c.nickKeeper.tick()
	c.monitor.tick()
	c.identifier.tick()
	c.startup.tick()
	c.joiner.tick()
	c.channelSync.applyWho(c.channelSync.batcher.Due(now))
	c.tracker.tick()
	c.router.releaseHeld(false)
}

// Deadline returns when [Core.Tick] next has work, or the zero time if never.
func (c *Core) Deadline() time.Time {
	var next time.Time
	if c.phase != ready {
		next = c.requests.deadline()
	}
	if c.phase == offline || c.err != nil {
		return next
	}
	for _, t := range [...]time.Time{
		c.scheduler.plan().at, c.keepalive.deadline(), c.registration.deadline(), c.registration.sasl.deadline,
		c.nickKeeper.retryAt, c.monitor.pollAt, c.identifier.deadline, c.identifier.retryAt, c.startup.resumeAt,
		c.joiner.queue.giveUpAt, c.joiner.queue.retryAt, c.channelSync.batcher.Deadline(), c.tracker.deadline(), c.router.deadline(),
	} {
		next = sooner(next, t)
	}
	return next
}

// Flush passes each pending event to handle, which may call the Core, and
// returns the lines that may now be sent, without their CRLF. The slice is
// valid until the next call.
func (c *Core) Flush(handle func(Event)) []string {
	// Handling an event may queue a line, and sending one may cause an event.
	for handled := 0; ; {
		for ; handled < len(c.events); handled++ {
			handle(c.events[handled])
		}
		c.scheduler.sendDue()
		if handled == len(c.events) {
			break
		}
	}
	clear(c.events)
	c.events = c.events[:0]
	return c.writer.flush()
}
