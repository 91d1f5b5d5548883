package upgrade

import (
	"net"
)

// Format is the version of all that an old process sends, the state of its connections included. It
// rises only with a change that an earlier release would misread. Every later release reads every earlier one.
const Format = 1

// A Process is one that runs a release of the server.
type Process struct {
	PID     int    `json:"pid"`
	Version string `json:"version"`
}

// An Offer asks a new process whether it could take over.
type Offer struct {
	From Process
	// Path is where the first process was started from, and where the next binary is looked for.
	Path string
	// Format is the old process's [Format], and StoreFormat that of its data.
	Format, StoreFormat int
	// Samples holds the states of a few connections, as they are now.
	Samples [][]byte
	// Listeners counts the listenerMessages that follow.
	Listeners int
}

// A listenerMessage comes with its socket.
type listenerMessage struct {
	Key string
}

// An answer is the new process's verdict on an [Offer], and then on a handoverMessage.
type answer struct {
	Version string
	// Refusal is why it cannot take over, or "".
	Refusal string
}

// A handoverMessage says that the store is closed. Its counts are of the messages that follow, each
// with its socket: a [Process] for each older one that still runs, and then connectionMessages.
type handoverMessage struct {
	Retired, Connections int
	State                []byte
}

type connectionMessage struct {
	ID    uint64
	Via   int
	State []byte
}

// A commitMessage lets the new process use the sockets.
type commitMessage struct {
	Commit bool
}

// A Handover is what passes to the next process, apart from the listeners.
type Handover struct {
	Retired []*Retired
	// Connections must be [Pipes.Passable].
	Connections []Connection
	// State is what the server knows that belongs to no connection.
	State []byte
}

// A Connection is one that stays open through an upgrade.
type Connection struct {
	ID   uint64
	Conn net.Conn
	// Via is the process at the other end of Conn, if that is a pipe, and otherwise zero.
	Via   int
	State []byte
}

// After the commit, each message is one byte.
const (
	// These go from a retired process to the one that serves, for a signal that it has had.
	requestStop   = 's'
	requestReload = 'r'
	// stoppedCleanly goes the other way, before the socket is closed.
	stoppedCleanly = 'q'
)
