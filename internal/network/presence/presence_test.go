package presence

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/sluice/engine"
)

// A fakeOwner is a connected network whose one timer the test fires.
type fakeOwner struct {
	sent  []string
	timer func(Owner)
}

func (*fakeOwner) Ready() bool    { return true }
func (*fakeOwner) AutoAway() bool { return true }

func (o *fakeOwner) SendAway(reason string, _ engine.RequestID) (engine.RequestID, error) {
	o.sent = append(o.sent, reason)
	return engine.RequestID(len(o.sent)), nil
}

func (o *fakeOwner) After(_ time.Duration, f func(Owner)) func() {
	o.timer = f
	return func() { o.timer = nil }
}

type fakeDevice struct{ told []string }

func (d *fakeDevice) AwayChanged(away bool, refusal error) {
	d.told = append(d.told, fmt.Sprint(away, " ", refusal))
}

func want(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAutoAwayWaitsForADeviceToReturn(t *testing.T) {
	var tracker Tracker
	o, phone := &fakeOwner{}, &fakeDevice{}
	tracker.Connected(o)
	tracker.Add(o, phone, "phone", "")
	if o.timer != nil {
		t.Error("the delay still runs with the user present")
	}
	tracker.Set(o, phone, idle)
	want(t, o.sent)
	o.timer(o)
	tracker.Set(o, phone, "")
	want(t, o.sent, autoAway, "")
}

func TestReasonIsSharedAndOutlastsItsDevice(t *testing.T) {
	var tracker Tracker
	o, laptop, phone, pocket := &fakeOwner{}, &fakeDevice{}, &fakeDevice{}, &fakeDevice{}
	tracker.Add(o, pocket, "pocket", idle)
	tracker.Add(o, laptop, "laptop", "")
	tracker.Add(o, phone, "phone", "")
	if tracker.ActiveDevice() != laptop {
		t.Error("an idle device is taken for the one that the user is at")
	}
	tracker.Set(o, laptop, "lunch")
	want(t, phone.told, "true <nil>")
	want(t, pocket.told)
	tracker.Remove(o, phone)
	tracker.Remove(o, laptop)
	tracker.Connected(o)
	tracker.Add(o, phone, "phone", "")
	want(t, o.sent, "lunch", "lunch", "")
}

func TestRefusedReasonIsTakenBack(t *testing.T) {
	var tracker Tracker
	o, d := &fakeOwner{}, &fakeDevice{}
	tracker.Add(o, d, "d", "lunch")
	tracker.Finish(o, engine.Done{Request: 7, Err: errors.New("unrelated")}, false)
	tracker.Finish(o, engine.Done{Request: 1, Err: errors.New("too soon")}, false)
	want(t, d.told, "false too soon")
	if tracker.Unattended() {
		t.Error("the user still counts as away")
	}
}
