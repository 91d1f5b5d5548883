package accounts

import (
	"net/netip"
	"testing"
)

func TestConnectionsWithoutALoginAreBounded(t *testing.T) {
	var u Unauthenticated
	var leave func()
	fill := func(address string, want int) {
		t.Helper()
		got := 0
		for ; got <= want; got++ {
			release, ok := u.Enter(netip.MustParseAddr(address))
			if !ok {
				break
			}
			leave = release
		}
		if got != want {
			t.Fatalf("%s got %d connections, want %d", address, got, want)
		}
	}
	fill("192.0.2.1", 32)
	fill("127.0.0.1", 1024-32)
	fill("192.0.2.2", 0)
	leave()
	leave()
	fill("192.0.2.2", 1)
}
