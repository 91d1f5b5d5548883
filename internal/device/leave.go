package device

import (
	"slices"
	"time"

	"example.com/sluice/internal/network"
	"example.com/sluice/wire"
)

const upgradeReason = "The bouncer is being upgraded; reconnect"

// A departure ends a connection so that nothing is lost or repeated when the client comes back.
//
// The client is sent a last PING, and nothing after it. Its PONG shows what it has read, which
// becomes its position. It is then told to go, and is read until it has: it may still be sending.
type departure struct {
	begun bool
	// silent is set from a [Server.Probe] until the client answers or goes.
	silent bool
	// token is that of the PING, once it has gone.
	token string
	// closeWrite ends the output alone. It is nil if the connection cannot do that.
	closeWrite func() error
}

// Probe sends a PING to each of a network's devices, which count as [Server.Silent] until they answer.
// A dead connection can thus be found before an upgrade, while no other device has to wait for it.
func (s *Server) Probe(n network.Locked) {
	for r := range n.Receivers.All() {
		if d, ok := r.(*device); ok {
			d.departure.setSilent(d, true)
			d.stream.requestAck(n)
		}
	}
}

// Silent counts the devices that are still connected, and have not answered a [Server.Probe].
func (s *Server) Silent() int64 { return s.silent.Load() }

func (dep *departure) setSilent(d *device, silent bool) {
	switch {
	case silent && !dep.silent:
		d.server.silent.Add(1)
	case !silent && dep.silent:
		d.server.silent.Add(-1)
	}
	dep.silent = silent
}

// leave begins the departure. It is safe to call from any goroutine, without a network's lock.
func (d *device) leave() {
	nw := d.attachedTo.Load()
	if nw == nil {
		d.Close(upgradeReason)
		return
	}
	nw.Do(func(n network.Locked) {
		d.departure.begun = true
		d.departure.askIfLive(n, d)
	})
}

// askIfLive sends the PING, unless the device is being played history: that has no position until it ends.
func (dep *departure) askIfLive(n network.Locked, d *device) {
	if s := &d.stream; dep.begun && dep.token == "" && !s.lagging {
		s.requestAck(n)
		dep.token, d.out.muted = s.acks.pending[len(s.acks.pending)-1].token, true
	}
}

// onPong takes the parameters of each PONG that confirms something.
func (dep *departure) onPong(d *device, params []string) {
	dep.setSilent(d, false)
	if dep.token == "" || !slices.Contains(params, dep.token) {
		return
	}
	d.out.writer.Queue(d.out.encode(wire.New("ERROR", upgradeReason)))
	d.jobs.Add(func() {
		if dep.closeWrite != nil && d.out.writer.DrainWithin(0, time.Second) {
			_ = dep.closeWrite() // if that fails, so does the next read
		}
	})
}
