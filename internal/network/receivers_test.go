package network

import (
	"slices"
	"testing"
)

type fakeReceiver struct {
	status ReceiverStatus
	order  *[]string
}

func (r fakeReceiver) Receive(Locked, Publication) { *r.order = append(*r.order, r.status.Name) }
func (fakeReceiver) Notify(Locked, Event)          {}
func (r fakeReceiver) Status() ReceiverStatus      { return r.status }

// Otherwise a kill could lose the push of a message that a device has seen.
func TestPushIsGivenARecordBeforeAnyDevice(t *testing.T) {
	n := Locked{guarded: &guarded{}}
	var order []string
	for _, status := range []ReceiverStatus{{Name: "laptop"}, {Name: "push", Hidden: true}, {Name: "phone"}} {
		n.Receivers.Attach(fakeReceiver{status, &order})
	}
	if n.Receivers.publish(n, Publication{}); !slices.Equal(order, []string{"push", "laptop", "phone"}) {
		t.Errorf("the order is %q", order)
	}
}
