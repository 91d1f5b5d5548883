package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// Why a request is refused at once.
var (
	ErrQueueFull = errors.New("too much is already waiting to be sent")
	ErrTooLong   = errors.New("the line is too long for this server")
	ErrReserved  = errors.New("the engine sends this command itself")
	ErrNoTags    = errors.New("this network does not carry message tags")
)

// Why a request ends without the server's answer.
var (
	ErrTimeout     = errors.New("the server did not answer in time")
	ErrCancelled   = errors.New("cancelled before it was sent")
	ErrNotSent     = errors.New("not sent, because the network is disconnected")
	ErrUnconfirmed = errors.New("the connection ended before the server confirmed it")
)

// A ReplyError is the first error with which the server answered a request.
type ReplyError struct {
	Reply ircmsg.Message
}

func (e *ReplyError) Error() string {
	return fmt.Sprintf("the server answered %s: %s", e.Reply.Command, wire.Last(&e.Reply))
}

// A RequestID names a command from when it is accepted until its [Done]. It is never zero.
type RequestID uint64

// A request is a command from when it is queued until it is answered. A long
// message is one request and several lines.
type request struct {
	id RequestID // zero for the engine's own, unless a caller awaits it
	// own is set if the engine made the request, so that its replies are not reported.
	own  bool
	lane lane
	// urgent is set if someone waits for the end of even a silent success.
	urgent bool
	// showsErrors is set if the server's refusal is reported although the engine made the request.
	showsErrors bool

	command   ircmsg.Message   // as it was given
	lines     []ircmsg.Message // not yet sent
	size      int              // of command, as counted against the queue
	expires   time.Time        // while it waits for a connection
	flying    int
	sentLines int // that the server may have acted on
	// notBefore is set while the server has told us to wait.
	notBefore time.Time
	// awaitsTarget is set if that was for one new target too many.
	awaitsTarget bool
	err          error
	retries      int

	// needed, if set, is asked just before sending whether there is still reason to.
	needed func() bool
	// onSend, if set, is called just before the first line goes.
	onSend func()
	// onReply, if set, sees each reply first, and reports whether it has used it up.
	onReply func(*ircmsg.Message) bool
	onDone  func(error)
}

// refusalOf returns the error that m is in reply to command, or nil.
func refusalOf(command string, m *ircmsg.Message) error {
	if command == "METADATA" {
		if refusal := metadata.ParseError(m); refusal != nil {
			return refusal
		}
	}
	if quirks.IsRefusal(m) {
		return &ReplyError{*m}
	}
	return nil
}

// Send queues a command of the user's, ahead of all background work. Its
// replies are reported as [Message] events that carry the returned id, and
// then [Done].
//
// A long PRIVMSG or NOTICE is split. While there is no connection, a command
// waits up to [MaxOffline] for one.
func (c *Core) Send(m ircmsg.Message) (RequestID, error) {
	r, err := c.newRequest(m)
	if err != nil {
		return 0, err
	}
	return c.enqueue(r)
}

// Say is like [Core.Send] for a PRIVMSG or NOTICE whose text may hold line
// breaks. It goes as one message where the server has draft/multiline, and as
// one for each line elsewhere.
func (c *Core) Say(m ircmsg.Message) (RequestID, error) {
	if !hasText(&m) {
		return 0, errors.New("only a PRIVMSG or NOTICE with a target and a text can have several lines")
	}
	text := strings.Trim(strings.ReplaceAll(m.Params[1], "\r\n", "\n"), "\n")
	m.Params = []string{m.Params[0], strings.ReplaceAll(text, "\n", " ")}
	r, err := c.newRequest(m)
	if err != nil {
		return 0, err
	}
	r.lines[0].Params[1] = text
	return c.enqueue(r)
}

func (c *Core) enqueue(r *request) (RequestID, error) {
	if !c.queue.push(r) {
		return 0, ErrQueueFull
	}
	r.expires = c.now.Add(MaxOffline)
	if r.command.Command == "PART" {
		c.notePart(r)
	}
	c.joins.promote(c.state.Fold(c.targetOf(&r.command)))
	return r.id, nil
}

// SendBackground is like [Core.Send] for a query that must not delay the
// user's own commands. It spends only what the server's throttle has to spare.
func (c *Core) SendBackground(m ircmsg.Message) (RequestID, error) {
	r, err := c.newRequest(m)
	switch {
	case err != nil:
		return 0, err
	case c.phase != ready:
		return 0, ErrNotSent
	case !c.addChore(r):
		return 0, ErrQueueFull
	}
	return r.id, nil
}

func (c *Core) newRequest(m ircmsg.Message) (*request, error) {
	// Only client tags may come from a caller. Copying also keeps our label off their message.
	m = ircmsg.MakeMessage(m.ClientOnlyTags(), "", strings.ToUpper(m.Command), slices.Clone(m.Params)...)
	if isReserved(m.Command) {
		return nil, fmt.Errorf("%s: %w", m.Command, ErrReserved)
	}
	if m.Command == "METADATA" && c.phase == ready && c.cache.Dialect() == metadata.None {
		return nil, metadata.ErrUnsupported
	}
	if !wire.IsWord(m.Command) || m.Command[0] == '@' {
		return nil, fmt.Errorf("%q is not a command", m.Command)
	}
	line, err := m.LineBytesStrict(true, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot send %s: %w", m.Command, err)
	}
	encoded, err := c.encodeText(m)
	if err != nil {
		return nil, err
	}
	if !c.fits(&encoded) {
		return nil, ErrTooLong
	}
	r := c.ownRequest(m)
	c.lastID++
	r.id, r.own, r.size = c.lastID, false, len(line)
	if m.Command == "METADATA" {
		c.prepareEdit(r)
	}
	return r, nil
}

// isReserved reports whether a command would change what the engine relies on.
func isReserved(command string) bool {
	return slices.Contains([]string{"CAP", "AUTHENTICATE", "PASS", "USER", "PONG", "QUIT", "BATCH", "MONITOR"}, command)
}

func (c *Core) ownRequest(m ircmsg.Message) *request {
	return &request{own: true, command: m, lines: []ircmsg.Message{m}}
}

// await returns the id by which [Done] will report one of the engine's own
// requests, and moves it ahead of the chores that nobody waits for.
func (c *Core) await(r *request) RequestID {
	if r.id == 0 {
		c.lastID++
		r.id = c.lastID
		c.pace.chores.promote(r)
	}
	return r.id
}

// finish ends a request that has nothing queued or in flight.
func (c *Core) finish(r *request, err error) {
	if c.deferEdit(r, err) {
		return
	}
	if r.onDone != nil {
		r.onDone(err)
	}
	if r.id != 0 {
		c.emit(Done{Request: r.id, Err: err})
	}
}

// abandon drops the lines of r that are not yet sent.
func (c *Core) abandon(r *request, err error) {
	if r.sentLines > 0 && errors.Is(err, ErrNotSent) && wire.IsChat(r.command.Command) {
		err = ErrUnconfirmed // or the caller would send its beginning again
	}
	r.lines, r.err = nil, err
	if r.flying == 0 {
		c.finish(r, err)
	}
}

// abortRequests ends all that a lost connection takes with it. The user's
// queued commands stay.
func (c *Core) abortRequests(wasReady bool) {
	for len(c.flights) > 0 {
		c.land(c.flights[0], ErrUnconfirmed)
	}
	for _, q := range []*queue{&c.pace.setup, &c.pace.chores} {
		for _, r := range q.drain(nil) {
			c.abandon(r, ErrNotSent)
		}
	}
	if wasReady {
		for _, r := range c.queue.requests {
			r.expires = c.now.Add(MaxOffline)
		}
	}
}
