package device

import (
	"testing"

	"example.com/sluice/storage"
)

func TestOnlyAKnownTokenConfirmsDeliveryAndItCoversEarlierOnes(t *testing.T) {
	acks := deliveryAcks{pending: []deliveryAck{
		{"a", storage.Position{Seq: 1}, 10}, {"b", storage.Position{Seq: 2}, 20}, {"c", storage.Position{Seq: 3}, 30},
	}}
	confirmed, latest, ok := acks.confirm([]string{"server", "b"})
	if !ok || confirmed.Seq != 2 || latest.Seq != 3 || acks.acked != 20 {
		t.Errorf("confirmed %v of %v, and %d bytes", confirmed, latest, acks.acked)
	}
	if _, _, ok := acks.confirm([]string{"a"}); ok {
		t.Error("a late PONG moved the position back")
	}
}
