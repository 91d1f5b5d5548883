// Package presence combines the away states of a user's devices into the one
// AWAY that the upstream is told. Call everything with the network's lock held.
package presence

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"example.com/sluice/engine"
)

const (
	// autoAwayDelay lets a device reconnect without the user seeming to leave.
	autoAwayDelay = 5 * time.Second
	// upgradeDelay is that delay after an upgrade, which has made the devices reconnect.
	upgradeDelay = time.Minute
	autoAway     = "Away"
	// idle is the reason with which a device says only that the user is not at it (draft/pre-away).
	idle = "*"
)

// A Device is a place where the user may be.
type Device interface {
	// AwayChanged tells it whether the user is now away. refusal, if not nil, is why the server did not take its reason.
	AwayChanged(away bool, refusal error)
}

// An Owner is the network, with its lock held.
type Owner interface {
	Ready() bool
	// AutoAway reports whether the user is to be marked away while at no device.
	AutoAway() bool
	// SendAway sends AWAY in place of an earlier request, which may still be waiting. An empty reason means back.
	SendAway(reason string, replaces engine.RequestID) (engine.RequestID, error)
	After(d time.Duration, f func(Owner)) (cancel func())
}

// A Tracker knows at which devices the user is. The zero value is ready to use.
type Tracker struct {
	devices []entry
	// sent is the reason that the server was last told on this connection, by request.
	sent    string
	request engine.RequestID
	// leftWith is the reason that a device had when it disconnected.
	leftWith    string
	cancelDelay func() // set while autoAwayDelay runs
	// held is set once the devices are leaving for an upgrade, which the upstream is not to notice.
	held bool
	// returning holds, by name, the reasons of the devices that an upgrade has disconnected.
	returning map[string]string
}

// An entry is a device with its own away reason.
type entry struct {
	Device
	name   string
	reason string // empty while the user is at the device
}

func (e entry) hasReason() bool { return e.reason != "" && e.reason != idle }
func (e entry) present() bool   { return e.reason == "" }

// Add tracks a device, which may have given a reason while it registered.
func (t *Tracker) Add(o Owner, d Device, name, reason string) {
	t.devices = append(t.devices, entry{d, name, cmp.Or(reason, t.returning[name])})
	delete(t.returning, name)
	if reason == "" && t.chosenReason() != "" {
		d.AwayChanged(true, nil)
	}
	t.Update(o)
}

// Remove forgets a device. Its reason stays in force until the user is at another.
func (t *Tracker) Remove(o Owner, d Device) {
	i := slices.IndexFunc(t.devices, func(e entry) bool { return e.Device == d })
	if i < 0 {
		return
	}
	left := t.devices[i]
	t.devices = slices.Delete(t.devices, i, i+1)
	if left.hasReason() {
		t.leftWith = left.reason
		for _, other := range t.devices {
			if other.present() && !t.Unattended() {
				other.AwayChanged(false, nil)
			}
		}
	}
	t.Update(o)
}

// Set takes a device's AWAY. A reason, or coming back, applies to the user's other devices too.
func (t *Tracker) Set(o Owner, d Device, reason string) {
	if reason != idle {
		t.returning = nil
	}
	wasAway := t.sent != "" && t.sent != autoAway
	for i := range t.devices {
		switch e := &t.devices[i]; {
		case e.Device == d:
			e.reason = reason
		case reason != idle && e.reason != idle:
			e.reason = ""
			if wasAway != (reason != "") {
				e.AwayChanged(reason != "", nil)
			}
		}
	}
	t.Update(o)
}

func (t *Tracker) chosenReason() string {
	if i := slices.IndexFunc(t.devices, entry.hasReason); i >= 0 {
		return t.devices[i].reason
	}
	if len(t.returning) > 0 {
		return slices.Min(slices.Collect(maps.Values(t.returning)))
	}
	return ""
}

// Unattended reports whether the user is at none of their devices.
func (t *Tracker) Unattended() bool {
	return t.chosenReason() != "" || !slices.ContainsFunc(t.devices, entry.present)
}

// ActiveDevice returns a device that the user is at, or else the oldest, or nil if there is none.
func (t *Tracker) ActiveDevice() Device {
	if len(t.devices) == 0 {
		return nil
	}
	return t.devices[max(slices.IndexFunc(t.devices, entry.present), 0)].Device
}

// Connected tells a new upstream connection, on which the user starts as present.
func (t *Tracker) Connected(o Owner) {
	t.sent = ""
	t.Update(o)
}

// Update tells the upstream, if what it should show has changed.
func (t *Tracker) Update(o Owner) { t.update(o, autoAwayDelay) }

func (t *Tracker) update(o Owner, delay time.Duration) {
	if !t.Unattended() {
		t.leftWith = ""
	}
	reason := cmp.Or(t.chosenReason(), t.leftWith)
	if reason == "" && t.Unattended() && o.AutoAway() {
		if t.cancelDelay == nil {
			t.cancelDelay = o.After(delay, func(o Owner) {
				t.cancelDelay = nil
				t.send(o, autoAway)
			})
		}
		return
	}
	if t.cancelDelay != nil {
		t.cancelDelay()
		t.cancelDelay = nil
	}
	t.send(o, reason)
}

func (t *Tracker) send(o Owner, reason string) {
	if !o.Ready() || t.held || reason == t.sent {
		return
	}
	if id, err := o.SendAway(reason, t.request); err == nil {
		t.sent, t.request = reason, id
	}
}

// Finish corrects the devices if e is the server's refusal of our AWAY. away is what the server now shows.
func (t *Tracker) Finish(o Owner, e engine.Done, away bool) {
	if e.Request != t.request || e.Err == nil || !o.Ready() || errors.Is(e.Err, engine.ErrTimeout) {
		return
	}
	if !away {
		t.sent, t.leftWith = "", ""
	}
	for i := range t.devices {
		if d := &t.devices[i]; d.hasReason() {
			d.AwayChanged(away, e.Err)
			if !away {
				d.reason = ""
			}
		}
	}
}

// Hold keeps the upstream from being told any more, and notes each device's reason for its return.
func (t *Tracker) Hold() {
	if t.held = true; t.returning == nil {
		t.returning = map[string]string{}
	}
	for _, e := range t.devices {
		if e.hasReason() {
			t.returning[e.name] = e.reason
		}
	}
}

// A Snapshot is what the upstream has been told, and which devices had a reason. It is part of a released format.
type Snapshot struct {
	Reason   string
	Request  engine.RequestID
	ByDevice map[string]string
}

// Snapshot is for the Tracker that will have the same connection, in another process.
func (t *Tracker) Snapshot() Snapshot { return Snapshot{t.sent, t.request, t.returning} }

// Resume takes the place of [Tracker.Connected] for a connection that was handed over.
func (t *Tracker) Resume(o Owner, s Snapshot) {
	if t.sent, t.request, t.returning = s.Reason, s.Request, s.ByDevice; s.Reason != autoAway {
		t.leftWith = s.Reason
	}
	t.update(o, upgradeDelay)
	if len(t.returning) > 0 {
		o.After(upgradeDelay, func(o Owner) {
			if !t.held {
				t.returning = nil
				t.Update(o)
			}
		})
	}
}
