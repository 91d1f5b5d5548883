package bouncer

import (
	"context"
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/dial"
	"example.com/sluice/storage"
)

func TestThousandsOfNetworksAreDialledInTurn(t *testing.T) {
	const users, each = 20, accounts.MaxNetworks
	play(t, func(s *scene) {
		s.stop()
		var err error
		s.bouncer, err = Open(s.dir, "test", s.bouncer.log)
		s.ok(err)
		b := s.bouncer
		var mu sync.Mutex
		dials := map[string][]time.Duration{}
		start := time.Now()
		b.env.Dial = func(ctx context.Context, _, address string) (net.Conn, error) {
			mu.Lock()
			dials[address] = append(dials[address], time.Since(start))
			mu.Unlock()
			<-ctx.Done() // a dead host
			return nil, ctx.Err()
		}
		for u := range users {
			user := fmt.Sprint("user", u)
			s.ok(b.Accounts.AddUser(user, "password", false))
			for i := range each {
				n := storage.Network{User: user, Name: fmt.Sprint("net", i), URL: "irc://busy.test"}
				if i%2 == 0 {
					n.Proxy = "socks5://proxy.test"
				}
				_, err := b.Networks.Add(n, nil)
				s.ok(err)
			}
		}
		start = time.Now()
		b.PaceDials(2 * time.Second)
		s.ok(b.Start())
		s.run("wait 0s")
		statuses, err := b.Networks.Statuses("")
		s.ok(err)
		waiting := 0
		for _, status := range statuses {
			if status.Waiting {
				waiting++
			}
		}
		if waiting != users*each-dial.Burst {
			t.Errorf("%d networks are shown as waiting", waiting)
		}

		s.run("wait 10m")
		mu.Lock()
		defer mu.Unlock()
		if got, want := len(dials["busy.test:6667"])+len(dials["proxy.test:1080"]), dial.Burst+300; got != want {
			t.Errorf("%d dials in 10 minutes, want %d", got, want)
		}
		if other := dials["irc.test:6667"]; len(other) == 0 || other[0] != 0 {
			t.Errorf("another host was dialled at %v", other)
		}
	})
}
