package accounts

import (
	"net"
	"net/netip"
	"sync"
)

// Connections that have not logged in are limited in all, and for each
// address other than loopback, behind which there may be a proxy.
const (
	maxUnauthenticated          = 1024
	maxUnauthenticatedOfAddress = 32
)

// Unauthenticated limits the connections that have not logged in. The zero value is ready to use.
type Unauthenticated struct {
	mu        sync.Mutex
	byAddress map[netip.Addr]int
	total     int
}

// AddressOf returns the address by which a peer is limited: its /64 for IPv6, since
// one host has that many to choose from, and the zero address for what is not TCP.
func AddressOf(remote net.Addr) netip.Addr {
	tcp, ok := remote.(*net.TCPAddr)
	if !ok {
		return netip.Addr{}
	}
	address := tcp.AddrPort().Addr().Unmap()
	if prefix, _ := address.Prefix(64); address.Is6() && !address.IsLoopback() {
		return prefix.Addr()
	}
	return address
}

// Enter counts a connection that has yet to log in. Unless it is refused, call
// leave when it has logged in or ended; a second call does nothing.
func (u *Unauthenticated) Enter(address netip.Addr) (leave func(), ok bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.total >= maxUnauthenticated || u.byAddress[address] >= maxUnauthenticatedOfAddress && address.IsValid() && !address.IsLoopback() {
		return nil, false
	}
	if u.byAddress == nil {
		u.byAddress = map[netip.Addr]int{}
	}
	u.total++
	u.byAddress[address]++
	return sync.OnceFunc(func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.total--
		u.byAddress[address]--
		if u.byAddress[address] == 0 {
			delete(u.byAddress, address)
		}
	}), true
}
