package engine

import (
	"errors"
	"fmt"
	"slices"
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
	// internal is set if the engine made the request, so that its replies are not reported.
	internal bool
	class    class
	// urgent is set if someone waits for the end of even a silent success.
	urgent bool
	// showsErrors is set if the server's refusal is reported although the engine made the request.
	showsErrors bool

	command    ircmsg.Message   // as it was given
	lines      []ircmsg.Message // not yet sent
	size       int              // of command, as counted against the queue
	expires    time.Time        // while it waits for a connection
	unanswered int
	sentLines  int // that the server may have acted on
	// notBefore is set while the server has told us to wait.
	notBefore time.Time
	// awaitsTarget is set if that was for one new target too many.
	awaitsTarget bool
	// final is set if the request is never sent again.
	final   bool
	err     error
	retries int
	// parted holds the wanted channels that a PART has given up.
	parted []Channel

	// needed, if set, is asked just before sending whether there is still reason to.
	needed func() bool
	// onSend, if set, is called just before the first line goes.
	onSend func()
	// onReply, if set, sees each reply first, and reports whether it has used it up.
	onReply func(*ircmsg.Message) bool
	// onFailure, if set, reports whether it has queued the request again.
	onFailure func(error) bool
	onDone    func(error)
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

// isReserved reports whether a command would change what the engine relies on.
func isReserved(command string) bool {
	return slices.Contains([]string{"CAP", "AUTHENTICATE", "PASS", "USER", "PONG", "QUIT", "BATCH", "MONITOR"}, command)
}

func internalRequest(m ircmsg.Message) *request {
	return &request{internal: true, command: m, lines: []ircmsg.Message{m}}
}
