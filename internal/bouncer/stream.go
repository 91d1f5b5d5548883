package bouncer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// liveBudget is how much a device may have queued or unacknowledged. At the
	// bound it leaves the live stream and is fed from history instead. So it
	// does at maxQueued, since history holds a backlog more cheaply than memory.
	liveBudget = 8 << 20
	maxQueued  = 512 << 10

	// A fence follows new messages after fenceDelay, or at once after fenceBytes.
	fenceDelay = 500 * time.Millisecond
	fenceBytes = 512 << 10
	// maxFences is how many may be unanswered before only fenceBytes adds more.
	maxFences   = 4
	fencePrefix = "sluice-"

	// maxDevices bounds the positions in one network. Past it, the one furthest behind is dropped.
	maxDevices = 256

	// unnamedReader is the position of devices that give no name and fetch their
	// own history, so that they do not use up the playback of those that do not.
	unnamedReader = " chathistory"
)

// A stream is a device's way through its network's log.
type stream struct {
	name string
	// cursor is how far the log has been queued for the device.
	cursor storage.Position
	// lagging is set while the device is fed from history and not live.
	lagging bool
	// While it lags, answered holds the records that it got as replies, and owed
	// the channels whose members it has yet to be sent.
	answered map[storage.Seq]bool
	owed     []string

	// These count the bytes queued, covered by a fence, and acknowledged.
	sent, fenced, acked int
	fences              []fence
	lastFence           int
	fenceTimer          *time.Timer // set while a fence is due
	// acknowledged is signalled by each answer to a fence.
	acknowledged chan struct{}
}

// A fence is a PING whose PONG shows that the device has read all before it.
type fence struct {
	token    string
	position storage.Position
	sent     int
}

func (d *device) positionName() string {
	if d.name == "" && d.caps.has(capChathistory) {
		return unnamedReader
	}
	return d.name
}

// deliver sends a message of the live stream, which line renders.
func (d *device) deliver(r *storage.Record, line []byte) {
	if r.Seq != 0 && (d.sent-d.acked+len(line) > liveBudget || d.out.Backlog() > maxQueued) {
		d.fallBehind()
		return
	}
	d.sendLine(line)
	d.advance(r)
}

// passOver moves the device past a record that it has had as a reply.
func (d *device) passOver(r *storage.Record) {
	if !d.lagging {
		d.advance(r)
	} else if r.Seq != 0 {
		d.answered[r.Seq] = true
	}
}

func (d *device) advance(r *storage.Record) {
	if r.Seq == 0 {
		return
	}
	d.cursor = storage.Position{Seq: r.Seq, Newest: max(d.cursor.Newest, r.Time)}
	switch {
	case d.sent-d.fenced >= fenceBytes:
		d.sendFence()
	case r.Kind&storage.Messages != 0:
		d.scheduleFence()
	}
}

func (d *device) scheduleFence() {
	if d.fenceTimer == nil && len(d.fences) < maxFences && !d.out.Closed() {
		d.fenceTimer = time.AfterFunc(fenceDelay, func() { d.do(d.sendFence) })
	}
}

func (d *device) stopFencing() {
	if d.fenceTimer != nil {
		d.fenceTimer.Stop()
		d.fenceTimer = nil
	}
}

func (d *device) sendFence() {
	d.stopFencing()
	d.lastFence++
	ping := wire.New("PING", fencePrefix+strconv.Itoa(d.lastFence))
	ping.ForceTrailing()
	d.send(ping)
	d.fenced = d.sent
	d.fences = append(d.fences, fence{ping.Params[0], d.cursor, d.sent})
}

func (d *device) handlePong(_ *reply, m *ircmsg.Message) {
	i := slices.IndexFunc(d.fences, func(f fence) bool { return slices.Contains(m.Params, f.token) })
	if i < 0 {
		return
	}
	last := d.fences[len(d.fences)-1]
	d.acked = d.fences[i].sent
	d.network.movePosition(d.positionName(), d.fences[i].position)
	d.fences = slices.Delete(d.fences, 0, i+1)
	if last.position != d.cursor {
		d.scheduleFence()
	}
	signal(d.acknowledged)
	d.flushStore() // or a kill would have it sent again
}

// movePosition never moves one back: two connections may share a name.
func (n *network) movePosition(name string, to storage.Position) {
	old, known := n.positions[name]
	if to.Seq <= old.Seq {
		return
	}
	if !known && len(n.positions) >= maxDevices {
		last := slices.MinFunc(slices.Collect(maps.Keys(n.positions)), func(a, b string) int {
			return cmp.Compare(n.positions[a].Seq, n.positions[b].Seq)
		})
		delete(n.positions, last)
		n.bouncer.store.QueuePosition(n.id, last, storage.Position{})
	}
	n.positions[name] = to
	n.bouncer.store.QueuePosition(n.id, name, to)
}
