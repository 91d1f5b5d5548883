package upgrade

import (
	"errors"
	"fmt"
	"os"
	"sync"
)

// A Predecessor is the process that has started this one to take its place.
type Predecessor struct {
	Process
	channel *channel
	// done is set once nothing more is to be said on the channel.
	done bool
}

// FindPredecessor returns nil unless this process was started by [Start]. Each call returns the same.
var FindPredecessor = sync.OnceValue(func() *Predecessor {
	if os.Getenv(channelVariable) == "" {
		return nil
	}
	_ = os.Unsetenv(channelVariable) // which cannot fail on Unix
	conn, err := asUnixConn(os.NewFile(3, "upgrade"))
	if err != nil {
		return nil
	}
	return &Predecessor{channel: newChannel(conn)}
})

// Offer returns the predecessor's offer, and its listeners. Answer with [Predecessor.Accept] or [Predecessor.Refuse].
func (p *Predecessor) Offer() (offer Offer, listeners []ListenerFile, err error) {
	if _, err := p.channel.receive(&offer); err != nil {
		return offer, nil, fmt.Errorf("cannot read the running process's offer: %w", err)
	}
	if p.Process = offer.From; offer.Format > Format {
		return offer, nil, fmt.Errorf("it reads a running process's state up to format %d, and this is %d; stop the bouncer to go back to it", Format, offer.Format)
	}
	for range offer.Listeners {
		var l listenerMessage
		file, err := p.channel.receive(&l)
		if err != nil || file == nil {
			CloseAll(listeners)
			return offer, nil, errors.Join(errors.New("cannot take over the listeners"), err)
		}
		listeners = append(listeners, ListenerFile{l.Key, file})
	}
	return offer, listeners, nil
}

// Accept has the predecessor stop serving, and returns what it then hands over. Its store is closed by
// then. If it dies while it sends them, the rest are missing, as is any that this process has no descriptor for.
func (p *Predecessor) Accept(version string) (h Handover, err error) {
	var counts handoverMessage
	if err = p.channel.send(answer{Version: version}, nil); err == nil {
		_, err = p.channel.receive(&counts)
	}
	if err != nil {
		return h, fmt.Errorf("the running process did not hand over: %w", err)
	}
	return p.receiveHandover(counts), nil
}

func (p *Predecessor) receiveHandover(counts handoverMessage) Handover {
	h := Handover{State: counts.State}
	for range counts.Retired {
		var process Process
		if file, err := p.channel.receive(&process); err != nil {
			return h
		} else if conn, err := asUnixConn(file); err == nil {
			h.Retired = append(h.Retired, &Retired{Process: process, conn: conn})
		}
	}
	for range counts.Connections {
		var c connectionMessage
		if file, err := p.channel.receive(&c); err != nil {
			return h
		} else if conn, err := asConn(file); err == nil {
			h.Connections = append(h.Connections, Connection{c.ID, conn, c.Via, c.State})
		}
	}
	return h
}

// Ready says that this process has the store, and returns when it may use the sockets: the predecessor has committed, or has died.
func (p *Predecessor) Ready(version string) *Retired {
	if p.channel.send(answer{Version: version}, nil) == nil {
		_, _ = p.channel.receive(new(commitMessage))
	}
	conn := p.channel.conn
	p.channel, p.done = nil, true
	return &Retired{Process: p.Process, conn: conn}
}

// Refuse tells the predecessor, if there is one and it still waits, why this process is about to exit.
func (p *Predecessor) Refuse(cause error) {
	if p != nil && !p.done {
		p.done = true
		_ = p.channel.send(answer{Refusal: cause.Error()}, nil) // if it has gone, nobody needs to know
	}
}
