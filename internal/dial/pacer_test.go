package dial

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// turn returns when the dial with this number in line may go, at an interval of 2 s.
func turn(i int) time.Duration { return time.Duration(max(i+1-Burst, 0)) * 2 * time.Second }

func TestDialsGoInTheOrderOfAskingAndThoseWhoLeaveMakeRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count = 5000
		p, start := &Pacer{}, time.Now()
		p.SetInterval(2 * time.Second)
		leaving, leave := context.WithCancel(t.Context())
		var waiting sync.WaitGroup
		for i := range count {
			waiting.Go(func() {
				if err := p.Wait(t.Context(), "irc.test", ""); err != nil || time.Since(start) != turn(i) {
					t.Errorf("dial %d went after %v: %v", i, time.Since(start), err)
				}
			})
			synctest.Wait()
			if i >= Burst-1 && i%100 == 2 {
				waiting.Go(func() {
					if err := p.Wait(leaving, "IRC.test.", ""); !errors.Is(err, context.Canceled) || time.Since(start) > 0 {
						t.Errorf("a dial that was given up ended after %v: %v", time.Since(start), err)
					}
				})
				synctest.Wait()
			}
		}
		if err := errors.Join(p.Wait(t.Context(), "other.test", ""), p.Wait(t.Context(), "irc.test", "192.0.2.1")); err != nil || time.Since(start) > 0 {
			t.Errorf("another host or source waited %v: %v", time.Since(start), err)
		}
		leave()
		waiting.Wait()
	})
}

func TestPacerForgetsIdleHosts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &Pacer{}
		p.SetInterval(time.Second)
		for i := range 1000 {
			_ = p.Wait(t.Context(), fmt.Sprint("host", i), "")
			time.Sleep(time.Second)
		}
		if len(p.queues) > 10 {
			t.Errorf("%d hosts are remembered", len(p.queues))
		}
	})
}
