package accounts

import (
	"hash/maphash"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"example.com/sluice/wire"
)

const (
	// An address may fail to log in as one user userFailures times, and as any
	// addressFailures times. One failure is forgiven each forgiveEvery.
	userFailures    = 10
	addressFailures = 50
	forgiveEvery    = 10 * time.Second
	// maxOffenders bounds the record of failures. While it is full, those not in it share one allowance.
	maxOffenders = 50_000
)

var hashSeed = maphash.MakeSeed()

// A loginLimiter refuses logins from addresses that have failed too often. The zero value is ready to use.
type loginLimiter struct {
	// turns serialises the attempts of an address, so that many at once cannot all
	// start before the first has failed. It also bounds the cores that hashing takes.
	turns [4]sync.Mutex

	mu sync.Mutex
	// buckets holds one token for each further failure that a limitKey may have.
	buckets map[limitKey]*rate.Limiter
	sweptAt time.Time
}

// A limitKey is an address, alone or with the user that it tries.
type limitKey struct {
	address netip.Addr
	user    string
}

func (o limitKey) limit() int {
	if o.user == "" {
		return addressFailures
	}
	return userFailures
}

// attempt allows or refuses a login as any of users. Unless it is refused, call finish with the outcome.
func (l *loginLimiter) attempt(address netip.Addr, users []string) (finish func(right bool), ok bool) {
	offenders := []limitKey{{address: address}}
	for _, user := range users {
		if who := (limitKey{address, "@" + wire.Word(user)}); !slices.Contains(offenders, who) {
			offenders = append(offenders, who)
		}
	}
	turn := &l.turns[maphash.Comparable(hashSeed, address)%uint64(len(l.turns))]
	turn.Lock()
	if l.exhausted(offenders) {
		turn.Unlock()
		return nil, false
	}
	return func(right bool) {
		defer turn.Unlock()
		if !right {
			l.charge(offenders)
		}
	}, true
}

func (l *loginLimiter) exhausted(offenders []limitKey) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(offenders, func(who limitKey) bool {
		allowance := l.buckets[l.keyOf(who)]
		return allowance != nil && allowance.Tokens() < 1
	})
}

func (l *loginLimiter) keyOf(who limitKey) limitKey {
	if l.buckets[who] == nil && len(l.buckets) >= maxOffenders {
		return limitKey{user: "overflow"}
	}
	return who
}

func (l *loginLimiter) charge(offenders []limitKey) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.sweptAt) > forgiveEvery {
		l.sweptAt = time.Now()
		maps.DeleteFunc(l.buckets, func(who limitKey, a *rate.Limiter) bool { return a.Tokens() >= float64(who.limit()) })
	}
	if l.buckets == nil {
		l.buckets = map[limitKey]*rate.Limiter{}
	}
	for _, who := range offenders {
		who = l.keyOf(who)
		if l.buckets[who] == nil {
			l.buckets[who] = rate.NewLimiter(rate.Every(forgiveEvery), who.limit())
		}
		l.buckets[who].Reserve()
	}
}
