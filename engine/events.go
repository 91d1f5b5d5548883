package engine

import (
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// An Event is something that happened on a network. Switch on its type. Events
// hold no pointer into the state, so they may be kept and shared between
// goroutines; nobody may modify them.
type Event interface{ event() }

// Ready reports that registration is complete and commands will be sent.
type Ready struct {
	Nick string
}

// Disconnected reports that a connection, or an attempt at one, has ended. The
// state is empty again.
type Disconnected struct {
	Err error
	// Retry is how long to wait before the next attempt.
	Retry time.Duration
}

// Message is a message from the server, or one of our own as others see it.
// The state already reflects it.
//
// The engine keeps to itself what it has another event for or asked for on its
// own behalf: pings, registration, WHO rows, the lists that follow a JOIN, and
// metadata. Replies to a caller's request are always reported.
type Message struct {
	ircmsg.Message
	// Time is when the server says it was sent, or else when it arrived.
	Time time.Time
	// Buffer is the conversation that a PRIVMSG, NOTICE or TAGMSG belongs to:
	// a channel, or the other person's nick. It is empty if a server sent it to us.
	// In replayed history, every message has the buffer that it was replayed for.
	Buffer string
	// Status is the STATUSMSG prefix of a message to part of a channel, such as "@".
	Status string
	// Channels names the channels that the message concerns. For QUIT and NICK
	// they are all that the sender shared with us.
	Channels []string
	// Own is set if we sent it.
	Own bool
	// Historical marks replayed history. It has not changed the state, and must
	// not cause an alert or an automatic reply.
	Historical bool
	// Request is the request that this answers, or zero.
	Request RequestID
	// Parts holds the lines of a multiline message as they were sent. The text
	// in Params is then all of them joined, and may hold line feeds.
	Parts []Part
}

// Text returns the last parameter: what a PRIVMSG or NOTICE says.
func (m Message) Text() string { return wire.Last(&m.Message) }

// A Part is one line of a multiline message.
type Part struct {
	Text string
	// Continues is set if the line goes on from the one before without a line break.
	Continues bool
}

// Presence reports that a monitored nick has come or gone, or the first news of it.
type Presence struct {
	Nick string
	// Mask is nick!user@host if the server gave that, and else the nick.
	Mask   string
	Online bool
}

// PolicyChanged reports the server's strict transport security, for a caller that stores it.
type PolicyChanged struct {
	Policy
}

// Skipped reports a line from the server that could not be read.
type Skipped struct {
	Err error
}

// Done reports that a request has had all its replies, or never will.
type Done struct {
	Request RequestID
	// Err is nil, or the server's refusal: a [*ReplyError], [*DroppedError] or [*metadata.Error].
	// Without an answer it is [ErrTimeout], [ErrCancelled], [ErrNotSent] or
	// [ErrUnconfirmed]. For a command that proved unsendable when its turn came
	// it is [ErrTooLong], [ErrNoTags], [ErrQueueFull] or [metadata.ErrUnsupported].
	Err error
}

// Deferred reports that the server has refused a request for now. The engine
// will send it again after Wait.
type Deferred struct {
	Request RequestID
	Wait    time.Duration
}

// Features reports that the capabilities or ISUPPORT changed after [Ready].
type Features struct{}

// Synced reports that we have joined a channel and its topic and members are known.
type Synced struct {
	Channel string
	// Wanted is the name that was asked for, which the server may have changed.
	Wanted string
}

// JoinFailed reports that the server refused to let us into a wanted channel.
// The engine tries again after a login or an invitation, and otherwise after a
// minute and then ever less often.
type JoinFailed struct {
	Channel string
	Reason  string
	// Forward is the channel that the server puts us in instead, if any.
	Forward string
}

// LoginFailed reports that an optional login or one by message has failed, and the
// connection goes on unidentified. Any other failed login is the error of a [Disconnected].
type LoginFailed struct {
	Err error
}

// Authenticated reports the outcome of [Core.Authenticate].
type Authenticated struct {
	Err error
}

// LoggedIn reports that we are logged in to an account.
type LoggedIn struct {
	// Account is empty if the server does not say which.
	Account string
}

// Wanted reports a change to the channels that are joined on every connection,
// for a caller that stores them.
type Wanted struct {
	Channel
	// Removed is set when the channel is no longer wanted.
	Removed bool
}

// NickChosen reports that the user has picked another nick, which replaces Config.Nick.
type NickChosen struct {
	Nick string
}

// UserModesChosen reports that the user has changed their own modes. Modes replaces Config.UserModes.
type UserModesChosen struct {
	Modes string
}

// WhoApplied reports that WHO replies have been applied to the state, as one change.
type WhoApplied struct {
	// Channel is empty for the WHO of a nick or a pattern.
	Channel string
	Nicks   []string
}

// ProfileChanged reports new metadata of a person or channel.
type ProfileChanged struct {
	metadata.Change
	// Request is the request whose reply brought the change, or zero.
	Request RequestID
}

// LookedUp reports the end of a metadata lookup.
type LookedUp struct {
	metadata.Answer
}

// ProfileSaved reports a change to the profiles that outlive a connection, for
// a caller that stores them. An empty profile means that the entry is deleted.
type ProfileSaved struct {
	metadata.Saved
}

func (UserModesChosen) event() {}
func (LoginFailed) event()     {}
func (Authenticated) event()   {}
func (LoggedIn) event()        {}
func (Presence) event()        {}
func (PolicyChanged) event()   {}
func (Ready) event()           {}
func (Disconnected) event()    {}
func (Message) event()         {}
func (Skipped) event()         {}
func (Done) event()            {}
func (Deferred) event()        {}
func (Features) event()        {}
func (Synced) event()          {}
func (JoinFailed) event()      {}
func (Wanted) event()          {}
func (NickChosen) event()      {}
func (WhoApplied) event()      {}
func (ProfileChanged) event()  {}
func (LookedUp) event()        {}
func (ProfileSaved) event()    {}
