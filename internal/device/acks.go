package device

import (
	"slices"
	"strconv"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// An ack is requested ackDelay after new messages, or at once after ackBytes.
	ackDelay = 500 * time.Millisecond
	ackBytes = 512 << 10
	// maxAcks is how many may be unanswered before only ackBytes adds more.
	maxAcks   = 4
	ackPrefix = "sluice-"
)

// A deliveryAck is a PING whose PONG shows that the device has read all before it.
type deliveryAck struct {
	token    string
	position storage.Position
	sent     int
}

// deliveryAcks tracks how much of its output a device has confirmed.
type deliveryAcks struct {
	// requested and acked are how many bytes had been sent at the last PING, and at the last that was answered.
	requested, acked int
	pending          []deliveryAck
	count            int
	cancel           func() // set while a PING is scheduled
	// answered is signalled by each PONG.
	answered chan struct{}
}

func (a *deliveryAcks) cancelTimer() {
	if a.cancel != nil {
		a.cancel()
		a.cancel = nil
	}
}

// request sends the PING whose answer will confirm position.
func (a *deliveryAcks) request(position storage.Position, out *output) {
	a.cancelTimer()
	a.count++
	ping := wire.New("PING", ackPrefix+strconv.Itoa(a.count))
	ping.ForceTrailing()
	out.send(ping)
	a.requested = out.sent
	a.pending = append(a.pending, deliveryAck{ping.Params[0], position, out.sent})
}

// confirm takes the parameters of a PONG. It returns the position that they confirm, and the latest that was asked about.
func (a *deliveryAcks) confirm(params []string) (confirmed, latest storage.Position, ok bool) {
	i := slices.IndexFunc(a.pending, func(ack deliveryAck) bool { return slices.Contains(params, ack.token) })
	if i < 0 {
		return confirmed, latest, false
	}
	confirmed, latest, a.acked = a.pending[i].position, a.pending[len(a.pending)-1].position, a.pending[i].sent
	a.pending = slices.Delete(a.pending, 0, i+1)
	select {
	case a.answered <- struct{}{}:
	default:
	}
	return confirmed, latest, true
}

func (s *stream) requestAck(network.Locked) {
	if out := &s.device.out; !out.muted {
		s.acks.request(s.cursor, out)
	}
}

func (s *stream) scheduleAck(n network.Locked) {
	if s.acks.cancel == nil && len(s.acks.pending) < maxAcks && !s.device.out.ended() {
		s.acks.cancel = n.After(ackDelay, s.requestAck)
	}
}

func handlePong(n network.Locked, r *reply, m *ircmsg.Message) {
	s := &r.device.stream
	confirmed, latest, ok := s.acks.confirm(m.Params)
	if !ok {
		return
	}
	n.AdvancePosition(s.positionName(), confirmed)
	if latest != s.cursor {
		s.scheduleAck(n)
	}
	r.device.flushStore() // or after a kill it would be sent those messages again
	r.device.departure.onPong(r.device, m.Params)
}
