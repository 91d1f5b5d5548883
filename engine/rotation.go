package engine

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"
)

// A server that ends maxShortStays connections running, each within shortStay, gives way to the next.
const (
	shortStay     = time.Minute
	maxShortStays = 2
)

// A FailoverError ends an attempt after which another server, or another
// address of the same one, is tried at once. The wait before reconnecting comes
// only after a round in which all have failed, or after a login or nick was refused.
type FailoverError struct {
	URL string
	Err error
}

func (e *FailoverError) Error() string { return e.URL + ": " + e.Err.Error() }

// Unwrap returns why the attempt failed.
func (e *FailoverError) Unwrap() error { return e.Err }

// A RoundError ends a round on a network with several servers. It holds the
// failure that came furthest, which need not be the last.
type RoundError struct {
	URL string
	Err error
}

func (e *RoundError) Error() string { return e.URL + ": " + e.Err.Error() }

// Unwrap returns why that server failed.
func (e *RoundError) Unwrap() error { return e.Err }

// An outcome is how an attempt went.
type outcome struct {
	err error
	// remote is the address that accepted the connection, if one did and it is known.
	remote netip.Addr
	// connected is set if the connection was made, with any handshakes, and ready if we then registered.
	connected, ready bool
	lasted           time.Duration
}

// A rotation chooses the server and the address for each attempt. Only [Client.Run] uses it.
type rotation struct {
	endpoint  Endpoint
	urls      []string
	addresses []Address // of urls
	current   int
	// ips holds the current server's addresses that are left, with the one to try
	// first. While it is empty, the dialer chooses.
	ips []netip.Addr
	// recheck is set if ips is from before a connection, which may have lasted for months.
	recheck    bool
	shortStays int

	// failed counts the servers that have failed in this round, and cause is the failure to report for it.
	failed int
	cause  outcome
}

// newRotation takes an endpoint that is valid.
func newRotation(endpoint Endpoint) *rotation {
	r := &rotation{endpoint: endpoint, urls: endpoint.urls()}
	for _, url := range r.urls {
		address, _ := ParseURL(url)
		r.addresses = append(r.addresses, address)
	}
	return r
}

// next returns where the next attempt goes.
func (r *rotation) next(ctx context.Context) target {
	t := target{url: r.urls[r.current], address: r.addresses[r.current]}
	if r.recheck && len(r.ips) > 0 {
		r.ips = r.startingWith(ctx, r.ips[0])
	}
	r.recheck = false
	if len(r.ips) > 0 {
		t.ip = r.ips[0]
	}
	return t
}

// startingWith returns the current server's addresses with ip first, or none if ip is not among them.
func (r *rotation) startingWith(ctx context.Context, ip netip.Addr) []netip.Addr {
	ips := r.endpoint.resolve(ctx, r.addresses[r.current].Host)
	i := slices.Index(ips, ip)
	if i < 0 {
		return nil
	}
	return slices.Concat(ips[i:], ips[:i])
}

// record moves on after an attempt, and returns the error to report for it.
func (r *rotation) record(ctx context.Context, o outcome) error {
	if _, upgrade := errors.AsType[*UpgradeError](o.err); upgrade {
		return o.err
	}
	if o.ready {
		r.failed, r.cause, r.recheck = 0, outcome{}, true
		r.shortStays++
		if o.lasted >= shortStay {
			r.shortStays = 0
		} else if r.shortStays >= maxShortStays {
			r.advance(ctx, o.remote)
		}
		return o.err
	}

	failure := &FailoverError{URL: r.urls[r.current], Err: o.err}
	if len(r.urls) > 1 {
		o.err = &RoundError{URL: failure.URL, Err: o.err}
	}
	// The other servers would refuse these too, and may count each try against us.
	networkWide := errors.Is(o.err, ErrLogin) || errors.Is(o.err, ErrNick)
	// A server's refusal says more than a timeout on another does.
	if r.cause.err == nil || networkWide || o.progress() > r.cause.progress() {
		r.cause = o
	}
	if r.advance(ctx, o.remote) {
		r.failed++
	}
	if r.failed < len(r.urls) && !networkWide {
		return failure
	}
	err := r.cause.err
	r.failed, r.cause = 0, outcome{}
	return err
}

// progress orders failures by how far the attempt came.
func (o outcome) progress() int {
	switch {
	case o.connected:
		return 2
	case o.remote.IsValid():
		return 1
	default:
		return 0
	}
}

// advance leaves the address that was just tried, and reports whether that was its server's last.
func (r *rotation) advance(ctx context.Context, remote netip.Addr) bool {
	r.shortStays = 0
	// If no address accepted the connection, the dialer has tried them all.
	if len(r.ips) == 0 && remote.IsValid() {
		r.ips = r.startingWith(ctx, remote)
	}
	if len(r.ips) > 1 {
		r.ips = r.ips[1:]
		return false
	}
	r.ips, r.current = nil, (r.current+1)%len(r.urls)
	return true
}
