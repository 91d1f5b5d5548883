package bouncer

import (
	"hash/maphash"
	"maps"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"example.com/sluice/wire"
)

const (
	// Connections that have not logged in are limited in all, and for each
	// address other than loopback, behind which there may be a proxy.
	maxStrangers          = 1024
	maxStrangersOfAddress = 32

	// An address may fail to log in as one user userFailures times, and as any
	// addressFailures times. One failure is forgiven each forgiveEvery.
	userFailures    = 10
	addressFailures = 50
	forgiveEvery    = 10 * time.Second
	// maxOffenders bounds the record of failures. While it is full, those not in it share an entry.
	maxOffenders = 50_000
)

// A gate limits what can be done without a login. The zero value is ready to use.
type gate struct {
	failures atomic.Int64
	// turns also bounds how many cores hashing can take.
	turns [4]sync.Mutex

	mu        sync.Mutex
	strangers map[netip.Addr]int
	total     int
	// cleared gives when each offender's failures will all be forgiven.
	cleared map[offender]time.Time
	sweptAt time.Time
}

// An offender is an address, alone or with the user that it tries.
type offender struct {
	address netip.Addr
	user    string
}

// addressOf returns the zero address for what is not TCP. An IPv6 host has a whole /64 to choose from.
func addressOf(remote net.Addr) netip.Addr {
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

// enter counts a connection that has yet to log in. Unless it is refused, call
// leave when it has logged in or ended; a second call does nothing.
func (g *gate) enter(address netip.Addr) (leave func(), ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.total >= maxStrangers || g.strangers[address] >= maxStrangersOfAddress && address.IsValid() && !address.IsLoopback() {
		return nil, false
	}
	if g.strangers == nil {
		g.strangers = map[netip.Addr]int{}
	}
	g.total++
	g.strangers[address]++
	return sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.total--
		g.strangers[address]--
		if g.strangers[address] == 0 {
			delete(g.strangers, address)
		}
	}), true
}

// attempt allows or refuses a login as any of users. Unless it is refused, call
// settle with the outcome. Attempts take turns, so that many at once cannot all
// get in before the first has failed.
func (g *gate) attempt(address netip.Addr, users []string) (settle func(right bool), ok bool) {
	turn := &g.turns[maphash.Comparable(hashSeed, address)%uint64(len(g.turns))]
	turn.Lock()
	limits := map[offender]int{{address: address}: addressFailures}
	for _, user := range users {
		limits[offender{address, "@" + wire.Word(user)}] = userFailures
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for who, limit := range limits {
		if time.Until(g.cleared[g.entryOf(who)]) > time.Duration(limit-1)*forgiveEvery {
			turn.Unlock()
			return nil, false
		}
	}
	return func(right bool) {
		defer turn.Unlock()
		if !right {
			g.charge(limits)
		}
	}, true
}

func (g *gate) entryOf(who offender) offender {
	if _, known := g.cleared[who]; !known && len(g.cleared) >= maxOffenders {
		return offender{}
	}
	return who
}

func (g *gate) charge(offenders map[offender]int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	if now.Sub(g.sweptAt) > forgiveEvery {
		g.sweptAt = now
		maps.DeleteFunc(g.cleared, func(_ offender, cleared time.Time) bool { return cleared.Before(now) })
	}
	if g.cleared == nil {
		g.cleared = map[offender]time.Time{}
	}
	for who := range offenders {
		who = g.entryOf(who)
		g.cleared[who] = now.Add(max(g.cleared[who].Sub(now), 0) + forgiveEvery)
	}
}
