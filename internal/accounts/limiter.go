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
	// allowances holds one token for each further failure that an offender may have.
	allowances map[offender]*rate.Limiter
	sweptAt    time.Time
}

// An offender is an address, alone or with the user that it tries.
type offender struct {
	address netip.Addr
	user    string
}

func (o offender) limit() int {
	if o.user == "" {
		return addressFailures
	}
	return userFailures
}

// attempt allows or refuses a login as any of users. Unless it is refused, call finish with the outcome.
func (l *loginLimiter) attempt(address netip.Addr, users []string) (finish func(right bool), ok bool) {
	offenders := []offender{{address: address}}
	for _, user := range users {
		if who := (offender{address, "@" + wire.Word(user)}); !slices.Contains(offenders, who) {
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

func (l *loginLimiter) exhausted(offenders []offender) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(offenders, func(who offender) bool {
		allowance := l.allowances[l.keyOf(who)]
		return allowance != nil && allowance.Tokens() < 1
	})
}

func (l *loginLimiter) keyOf(who offender) offender {
	if l.allowances[who] == nil && len(l.allowances) >= maxOffenders {
		return offender{user: "overflow"}
	}
	return who
}

func (l *loginLimiter) charge(offenders []offender) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.sweptAt) > forgiveEvery {
		l.sweptAt = time.Now()
		maps.DeleteFunc(l.allowances, func(who offender, a *rate.Limiter) bool { return a.Tokens() >= float64(who.limit()) })
	}
	if l.allowances == nil {
		l.allowances = map[offender]*rate.Limiter{}
	}
	for _, who := range offenders {
		who = l.keyOf(who)
		if l.allowances[who] == nil {
			l.allowances[who] = rate.NewLimiter(rate.Every(forgiveEvery), who.limit())
		}
		l.allowances[who].Reserve()
	}
}
