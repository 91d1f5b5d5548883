package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
)

// A Player lists no more than this many skipped lines, and connections. It counts all.
const maxListed = 1000

// Options adjust a replay. The zero value suits most logs.
type Options struct {
	// Format is recognised from the file if empty.
	Format Format
	// Connection chooses one in a log that holds several.
	Connection string
	// Config is the engine's. Its Nick is needed only for a log that never shows ours.
	Config engine.Config
}

// A Connection is one of those that a log holds.
type Connection struct {
	// Name begins with "client:" for a connection between a bouncer and its client.
	Name  string
	Lines int
}

// A ConnectionError reports that [Options.Connection] must name one of a log's connections.
type ConnectionError struct {
	Connections []Connection
}

func (e *ConnectionError) Error() string {
	if len(e.Connections) == 1 && e.Connections[0].Name == "" {
		return "choose nothing: this log has one connection, which has no name"
	}
	names := make([]string, min(len(e.Connections), 20))
	for i := range names {
		names[i] = fmt.Sprintf("%s (%d lines)", e.Connections[i].Name, e.Connections[i].Lines)
	}
	return fmt.Sprintf("choose one of the log's %d connections: %s", len(e.Connections), strings.Join(names, ", "))
}

// A Player feeds a log to a [Session], on the log's own clock. A log without
// times runs on its server-time tags, and stands still if it has none.
//
// What the recorded client sent is shown to the engine by [engine.Core.Observe].
// Sent holds only the lines that the engine would have sent by itself.
type Player struct {
	*Session
	// Played counts the messages so far.
	Played int
	// Elapsed is the time from the first of them to the latest.
	Elapsed time.Duration
	// Skipped lists the first lines that could not be read, and SkippedCount counts all.
	Skipped      []LineError
	SkippedCount int
	// Connections lists those seen so far, and Chosen names the one being played.
	Connections []Connection
	Chosen      string

	observer *engine.Observer
	format   Format
	log      *Reader
	opts     Options
	index    map[string]int // of Connections
	next     parsedEntry
	// loaded is set while next has been read and not played.
	loaded    bool
	number    int // of the line being played
	timed     bool
	began     time.Time
	err       error  // io.EOF once the log has ended
	addressee string // see Reader
	guess     guesswork
}

// NewPlayer returns a Player at the start of a log. See [NewReader] for the errors.
func NewPlayer(log io.Reader, opts Options) (*Player, error) {
	reader, err := NewReader(log, opts.Format)
	if err != nil {
		return nil, err
	}
	p := &Player{format: reader.Format(), addressee: reader.addressee, opts: opts, Chosen: opts.Connection, index: map[string]int{}}
	cfg := opts.Config
	cfg.Nick = cmp.Or(cfg.Nick, reader.nick, "me")
	if cfg.Validate() != nil && opts.Config.Nick == "" {
		cfg.Nick = "me"
	}
	if p.Session, err = NewSession(cfg); err != nil {
		return nil, err
	}
	p.observer = engine.NewObserver(p.core)
	p.lingers, p.log = true, reader
	p.moveTo(reader.start)
	report := p.handle
	p.handle = func(e engine.Event) {
		if skipped, ok := e.(engine.Skipped); ok {
			p.skip(LineError{p.number, skipped.Err})
		}
		report(e)
	}
	return p, nil
}

// Format returns the format of the log.
func (p *Player) Format() Format { return p.format }

// Peek returns the message that is to be played next, if there is one.
func (p *Player) Peek() (Entry, bool) {
	if !p.load() {
		return Entry{}, false
	}
	return p.next.Entry, true
}

// Step plays one message. It returns [io.EOF] if there is none.
func (p *Player) Step() error {
	if !p.load() {
		return p.err
	}
	p.loaded, p.number = false, p.next.Number
	p.Played++
	if at, due := p.next.Time, p.core.Deadline(); p.timed && p.core.Ready() && at.After(p.now) && at.Before(due) {
		p.now = at // nothing falls due on the way, and the message brings the time
	} else {
		p.moveTo(at)
	}
	if p.Played == 1 {
		p.began = p.now
	}
	p.Elapsed = p.now.Sub(p.began)
	p.play(&p.next)
	return nil
}

// ToLine plays up to and including a line of the file.
func (p *Player) ToLine(number int) error {
	return p.playWhile(func(e *Entry) bool { return e.Number <= number })
}

// ToTime plays every message up to and including a time, and moves the clock to it.
func (p *Player) ToTime(t time.Time) error {
	err := p.playWhile(func(e *Entry) bool { return !e.Time.After(t) })
	p.moveTo(t)
	return err
}

// Wait plays the next d of the log.
func (p *Player) Wait(d time.Duration) error {
	return p.ToTime(p.Now().Add(d))
}

// ToEnd plays the rest of the log, and then moves the clock on until waiting
// WHO rows are applied and the drip is empty. It returns a [*ConnectionError]
// if it had to choose among several connections, or did not find the one named,
// and [ErrUnknownFormat] if the log held no message.
func (p *Player) ToEnd() error {
	if err := p.ToLine(math.MaxInt); err != nil {
		return err
	}
	p.Do(func(*engine.Core) { p.observer.End() })
	for p.core.Profiles().Waiting() > 0 && p.core.Err() == nil {
		p.Session.Wait(metadata.Interval)
	}
	p.Session.Wait(metadata.Interval)
	servers := 0
	for _, c := range p.Connections {
		if !strings.HasPrefix(c.Name, clientPrefix) {
			servers++
		}
	}
	switch {
	case len(p.Connections) == 0:
		return ErrUnknownFormat
	case p.Played == 0 || p.opts.Connection == "" && servers > 1:
		return &ConnectionError{p.Connections}
	}
	return nil
}

func (p *Player) playWhile(more func(*Entry) bool) error {
	for p.load() && more(&p.next.Entry) {
		_ = p.Step() // a message is loaded
	}
	if errors.Is(p.err, io.EOF) {
		return nil
	}
	return p.err
}

// load reads up to the next message of the chosen connection, and reports whether there is one.
func (p *Player) load() bool {
	for !p.loaded && p.err == nil {
		e, err := p.log.Next()
		if err != nil {
			if skipped, ok := errors.AsType[*LineError](err); ok {
				p.skip(*skipped)
			} else {
				p.err = err
			}
			continue
		}
		p.count(e.Connection)
		if p.Chosen == "" && !strings.HasPrefix(e.Connection, clientPrefix) {
			p.Chosen = strings.Clone(e.Connection)
		}
		if e.Connection == p.Chosen {
			p.next.parse(e)
			p.loaded = true
		}
	}
	return p.loaded
}

func (p *Player) count(connection string) {
	if n := len(p.Connections); n > 0 && p.Connections[n-1].Name == connection {
		p.Connections[n-1].Lines++
		return
	}
	if i, seen := p.index[connection]; seen {
		p.Connections[i].Lines++
	} else if len(p.Connections) < maxListed {
		connection = strings.Clone(connection)
		p.index[connection] = len(p.Connections)
		p.Connections = append(p.Connections, Connection{Name: connection, Lines: 1})
	}
}

func (p *Player) skip(e LineError) {
	p.SkippedCount++
	if len(p.Skipped) < maxListed {
		p.Skipped = append(p.Skipped, e)
	}
}

// moveTo moves the clock to a time of the log. The first sets it.
func (p *Player) moveTo(t time.Time) {
	// The engine's timers all settle within this, so a longer silence need not be lived through.
	const longest = 24 * time.Hour
	if t.IsZero() {
		return
	}
	if p.timed {
		p.Session.Wait(min(t.Sub(p.now), longest))
	}
	if !p.timed && !p.connected || t.After(p.now) {
		p.now = t
		p.core.Tick(t)
	}
	p.timed = true
}

// A parsedEntry is an entry and its message, which has no command if the line is malformed.
type parsedEntry struct {
	Entry
	message ircmsg.Message
}

func (e *parsedEntry) parse(entry Entry) {
	var err error
	e.Entry = entry
	if e.message, err = ircmsg.ParseLine(e.Line); err != nil {
		e.message = ircmsg.Message{}
	}
	if e.Time.IsZero() && !e.Sent {
		e.Time = serverTime(e.Line)
	}
}
