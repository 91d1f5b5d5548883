package accounts

import (
	"net/netip"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestFailedLoginsAreLimitedByUserAndByAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l loginLimiter
		// fail counts the attempts that are allowed, of 100.
		fail := func(address string, users func(int) []string) (count int) {
			for i := range 100 {
				if finish, ok := l.attempt(netip.MustParseAddr(address), users(i)); ok {
					finish(false)
					count++
				}
			}
			return count
		}
		al := func(int) []string { return []string{"al", "al"} } // two readings of one attempt
		anyone := func(i int) []string { return []string{strconv.Itoa(i)} }
		got := []int{fail("192.0.2.1", al), fail("192.0.2.1", anyone), fail("192.0.2.2", al)}
		time.Sleep(9 * time.Second)
		got = append(got, fail("192.0.2.2", al))
		time.Sleep(2 * time.Second)
		got = append(got, fail("192.0.2.2", al))
		if want := []int{10, 40, 10, 0, 1}; !slices.Equal(got, want) {
			t.Errorf("allowed %v, want %v", got, want)
		}
		time.Sleep(time.Hour)
		if fail("192.0.2.3", al); len(l.buckets) != 2 {
			t.Errorf("%d offenders are remembered", len(l.buckets))
		}
	})
}

func TestAttemptsAtOnceUseEveryCoreAndGainNoGuesses(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	synctest.Test(t, func(t *testing.T) {
		var l loginLimiter
		var allowed atomic.Int64
		hashing := make(chan struct{})
		for range 100 {
			go func() {
				if finish, ok := l.attempt(netip.MustParseAddr("192.0.2.1"), []string{"al"}); ok {
					allowed.Add(1)
					<-hashing
					finish(false)
				}
			}()
		}
		synctest.Wait()
		if n := allowed.Load(); n != 4 {
			t.Errorf("%d attempts are checked at once on 4 cores", n)
		}
		finish, ok := l.attempt(netip.MustParseAddr("192.0.2.2"), []string{"bo"})
		if !ok {
			t.Fatal("another address was refused")
		}
		finish(true)
		close(hashing)
		synctest.Wait()
		if n := allowed.Load(); n != userFailures {
			t.Errorf("%d guesses were checked", n)
		}
	})
}
