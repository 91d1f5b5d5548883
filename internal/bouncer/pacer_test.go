package bouncer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/sluice/storage"
)

// turn returns when the dial with this number in line may go, at an interval of 2 s.
func turn(i int) time.Duration { return time.Duration(max(i+1-dialBurst, 0)) * 2 * time.Second }

func TestDialsGoInTheOrderOfAskingAndThoseWhoLeaveMakeRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count = 5000
		p, start := &dialPacer{interval: 2 * time.Second}, time.Now()
		leaving, leave := context.WithCancel(t.Context())
		var waiting sync.WaitGroup
		for i := range count {
			waiting.Go(func() {
				if err := p.wait(t.Context(), "irc.test", ""); err != nil || time.Since(start) != turn(i) {
					t.Errorf("dial %d went after %v: %v", i, time.Since(start), err)
				}
			})
			synctest.Wait()
			if i >= dialBurst-1 && i%100 == 2 {
				waiting.Go(func() {
					if err := p.wait(leaving, "IRC.test.", ""); !errors.Is(err, context.Canceled) || time.Since(start) > 0 {
						t.Errorf("a dial that was given up ended after %v: %v", time.Since(start), err)
					}
				})
				synctest.Wait()
			}
		}
		if err := errors.Join(p.wait(t.Context(), "other.test", ""), p.wait(t.Context(), "irc.test", "192.0.2.1")); err != nil || time.Since(start) > 0 {
			t.Errorf("another host or source waited %v: %v", time.Since(start), err)
		}
		leave()
		waiting.Wait()
	})
}

func TestPacerForgetsIdleHosts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &dialPacer{interval: time.Second}
		for i := range 1000 {
			_ = p.wait(t.Context(), fmt.Sprint("host", i), "")
			time.Sleep(time.Second)
		}
		if len(p.queues) > 10 {
			t.Errorf("%d hosts are remembered", len(p.queues))
		}
	})
}

func TestThousandsOfNetworksAreDialledInTurn(t *testing.T) {
	const users, each = 20, maxNetworks
	play(t, func(s *scene) {
		s.stop()
		var err error
		s.bouncer, err = Open(s.dir, "test", s.bouncer.log)
		s.ok(err)
		b := s.bouncer
		var mu sync.Mutex
		dials := map[string][]time.Duration{}
		start := time.Now()
		b.dial = func(ctx context.Context, _, address string) (net.Conn, error) {
			mu.Lock()
			dials[address] = append(dials[address], time.Since(start))
			mu.Unlock()
			<-ctx.Done() // a dead host
			return nil, ctx.Err()
		}
		for u := range users {
			user := fmt.Sprint("user", u)
			s.ok(b.AddUser(user, "password", false))
			for i := range each {
				n := storage.Network{User: user, Name: fmt.Sprint("net", i), URL: "irc://busy.test"}
				if i%2 == 0 {
					n.Proxy = "socks5://proxy.test"
				}
				_, err := b.AddNetwork(n, nil)
				s.ok(err)
			}
		}
		start = time.Now()
		b.PaceDials(2 * time.Second)
		s.ok(b.Start())
		s.run("wait 0s")
		statuses, err := b.Networks("")
		s.ok(err)
		waiting := 0
		for _, status := range statuses {
			if status.Waiting {
				waiting++
			}
		}
		if waiting != users*each-dialBurst {
			t.Errorf("%d networks are shown as waiting", waiting)
		}

		s.run("wait 10m")
		mu.Lock()
		defer mu.Unlock()
		if got, want := len(dials["busy.test:6667"])+len(dials["proxy.test:1080"]), dialBurst+300; got != want {
			t.Errorf("%d dials in 10 minutes, want %d", got, want)
		}
		if other := dials["irc.test:6667"]; len(other) == 0 || other[0] != 0 {
			t.Errorf("another host was dialled at %v", other)
		}
	})
}
