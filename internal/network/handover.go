package network

import (
	"net"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

const abandonTimeout = 100 * time.Millisecond

// A Handover is a network's connection on its way from one process to the next.
type Handover struct {
	ID storage.NetworkID
	// Conn carries plain IRC lines. Unless it has TLS or a WebSocket, it is the socket itself.
	Conn net.Conn
	// Via is the id of the process at the other end of Conn, which holds the real connection, or zero if Conn is that.
	Via int
	// State is all that the next process needs beside the store. It may hold passwords.
	State []byte
}

// Settling reports whether the network is connected, and in a login or its on-connect lines. It cannot be handed over then.
func (nw *Network) Settling() (settling bool) {
	nw.Do(func(n Locked) { settling = n.Core.Ready() && !n.Core.Settled() })
	return settling
}

// NeedsPipe reports whether the connection may have TLS or a WebSocket that is this process's own.
func (nw *Network) NeedsPipe() (needs bool) {
	nw.Do(func(n Locked) {
		plain := strings.HasPrefix(nw.client.Progress().URL, "irc://") && len(n.Core.Policies()) == 0
		needs = n.Core.Ready() && !plain && nw.conn.Load().via == 0
	})
	return needs
}

// HoldPresence keeps the server from being told that the user's devices leave.
func (nw *Network) HoldPresence() { nw.Do(func(n Locked) { n.presence.Hold() }) }

// Detach stops the network, with nothing said to the server. After an error, the network
// either carries on or has lost its connection: [engine.ErrNotSettled] means the first.
func (nw *Network) Detach() (h Handover, err error) {
	var s *snapshot
	conn, err := nw.client.Detach(func(core *engine.Core) (err error) {
		s, err = takeSnapshot(Locked{&nw.guarded, core})
		return err
	})
	if err != nil {
		return h, err
	}
	socket := nw.conn.Load()
	socket.disown()
	h = Handover{ID: nw.ID, Conn: conn.Conn, Via: socket.via}
	if conn.Conn == net.Conn(socket) {
		h.Conn = socket.Conn
	}
	s.URL, s.Unread = conn.URL, conn.Unread
	if h.State, err = s.encode(); err != nil {
		_ = h.Conn.Close()
	}
	return h, err
}

// Abandon quits a connection that cannot be handed over. It hardly waits for the server, since the other networks would have to.
func (nw *Network) Abandon() {
	nw.cancel()
	if conn := nw.conn.Load(); conn != nil {
		_ = conn.SetReadDeadline(time.Now().Add(abandonTimeout)) // it fails only if that is closed
	}
}

// Resume has a network that is not yet started go on with a connection. After an error it is as it was.
func (nw *Network) Resume(h Handover) error {
	s, err := decodeSnapshot(h.State)
	if err != nil {
		return err
	}
	release, err := nw.env.Budget.Admit()
	if err != nil {
		return err
	}
	conn := nw.own(h.Conn, h.Via, release)
	if err := nw.client.Resume(engine.Connection{Conn: conn, URL: s.URL, Unread: s.Unread}, s.Engine); err != nil {
		conn.disown()
		return err
	}
	s.Engine = nil
	nw.Do(func(n Locked) { n.resumed = s })
	return nil
}

// SampleState returns a [Handover.State] for [CheckState], and leaves the network running.
func (nw *Network) SampleState() (_ []byte, err error) {
	var s *snapshot
	var encoded []byte
	nw.Do(func(n Locked) {
		if s, err = takeSnapshot(n); err == nil {
			encoded, err = s.encode()
		}
	})
	return encoded, err
}

// CheckState returns why this release could not resume a network from its state, or nil.
func CheckState(state []byte) error {
	s, err := decodeSnapshot(state)
	if err != nil {
		return err
	}
	core, err := engine.NewCore(engine.Config{Nick: "check"})
	if err != nil {
		return err
	}
	return core.Resume(time.Now(), s.Engine)
}
