package accounts

import (
	"maps"
	"net/netip"
	"runtime"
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
	// maxLimitKeys bounds the record of failures. While it is full, those not in it share one allowance.
	maxLimitKeys = 50_000
)

// A loginLimiter refuses logins from addresses that have failed too often. The zero value is ready to use.
type loginLimiter struct {
	mu sync.Mutex
	// checking counts the attempts that are being checked, by address and in all.
	checking map[netip.Addr]int
	total    int
	finished *sync.Cond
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

func keysOf(address netip.Addr, users []string) []limitKey {
	keys := []limitKey{{address: address}}
	for _, user := range users {
		if who := (limitKey{address, "@" + wire.Word(user)}); !slices.Contains(keys, who) {
			keys = append(keys, who)
		}
	}
	return keys
}

// fail counts an attempt that has turned out wrong after it finished.
func (l *loginLimiter) fail(address netip.Addr, users []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.charge(keysOf(address, users))
}

// attempt allows or refuses a login as any of users. Unless it is refused, call finish with the outcome.
func (l *loginLimiter) attempt(address netip.Addr, users []string) (finish func(right bool), ok bool) {
	keys := keysOf(address, users)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.checking == nil {
		l.checking, l.finished = map[netip.Addr]int{}, sync.NewCond(&l.mu)
	}
	// An address has no more attempts under way than it has failures left, so many at once gain it
	// nothing. It may use every core for hashing, and as much again is left for all other addresses.
	cores := runtime.GOMAXPROCS(0)
	for {
		left := l.failuresLeft(keys)
		if left < 1 {
			return nil, false
		}
		if l.checking[address] < min(left, cores) && l.total < 2*cores {
			break
		}
		l.finished.Wait()
	}
	l.checking[address]++
	l.total++
	return func(right bool) { l.finish(address, keys, right) }, true
}

func (l *loginLimiter) finish(address netip.Addr, keys []limitKey, right bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !right {
		l.charge(keys)
	}
	l.total--
	if l.checking[address]--; l.checking[address] == 0 {
		delete(l.checking, address)
	}
	l.finished.Broadcast()
}

// failuresLeft returns how many more failures all of keys may have. The caller holds l.mu.
func (l *loginLimiter) failuresLeft(keys []limitKey) int {
	left := addressFailures
	for _, who := range keys {
		left = min(left, who.limit())
		if bucket := l.buckets[l.keyOf(who)]; bucket != nil {
			left = min(left, int(bucket.Tokens()))
		}
	}
	return left
}

func (l *loginLimiter) keyOf(who limitKey) limitKey {
	if l.buckets[who] == nil && len(l.buckets) >= maxLimitKeys {
		return limitKey{user: "overflow"}
	}
	return who
}

// charge counts a failure. The caller holds l.mu.
func (l *loginLimiter) charge(keys []limitKey) {
	if time.Since(l.sweptAt) > forgiveEvery {
		l.sweptAt = time.Now()
		maps.DeleteFunc(l.buckets, func(who limitKey, a *rate.Limiter) bool { return a.Tokens() >= float64(who.limit()) })
	}
	if l.buckets == nil {
		l.buckets = map[limitKey]*rate.Limiter{}
	}
	for _, who := range keys {
		who = l.keyOf(who)
		if l.buckets[who] == nil {
			l.buckets[who] = rate.NewLimiter(rate.Every(forgiveEvery), who.limit())
		}
		l.buckets[who].Reserve()
	}
}
