package tests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/sluice/tests/rig"
)

const (
	crowdSize = 300
	quietSpan = time.Minute
	busySpan  = 3 * time.Minute

	// UnrealIRCd refuses a channel's messages beyond 45 in 5 seconds, alice's
	// included. This stays below that and still outruns the fastest drip.
	speakerGap = 150 * time.Millisecond
)

// BenchmarkCrowd measures how long the user's own messages take to reach the
// channel, first in silence and then while a crowd speaks for the first time
// and has to be looked up.
func BenchmarkCrowd(b *testing.B) {
	for _, software := range metadataServers {
		b.Run(software.Name, func(b *testing.B) {
			if b.N > 1 {
				b.Fatal("a crowd speaks for the first time only once: use -benchtime 1x")
			}
			s := newScene(b, software)
			crowd := s.server.Crowd(b, crowdSize, channel)
			laptop := subscribe(s.start("batch", metadata3.capability))
			s.link.Down.Await(rig.Is("315"))
			rng := rand.New(rand.NewPCG(1, 2))

			quiet := chatFor(quietSpan, rng, laptop, s.bob)

			var speaking sync.WaitGroup
			defer speaking.Wait()
			speaking.Go(func() {
				for _, puppet := range crowd {
					puppet.Say(channel, "hello")
					time.Sleep(speakerGap)
				}
			})
			busy := chatFor(busySpan, rng, laptop, s.bob)

			if heard := len(laptop.Seen(rig.Is("PRIVMSG", channel, "hello"))); heard != crowdSize {
				b.Errorf("heard %d of %d speakers", heard, crowdSize)
			}
			if n := s.link.Hangups(); n > 0 {
				b.Errorf("disconnected %d times", n)
			}
			reportDelays(b, "quiet", quiet)
			reportDelays(b, "busy", busy)
			b.ReportMetric(float64(len(lookups(s.link))), "lookups")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// chatFor sends a message every 2 to 4 seconds and returns how long each took
// to arrive. The jitter keeps the messages out of step with any throttle, and
// the sender does not wait for arrivals, which would thin out the samples just
// when they are slow.
func chatFor(span time.Duration, rng *rand.Rand, speaker, listener *rig.Client) []time.Duration {
	sent := make(map[string]time.Time)
	for start := time.Now(); time.Since(start) < span; {
		time.Sleep(2*time.Second + time.Duration(rng.Int64N(int64(2*time.Second))))
		text := fmt.Sprintf("an ordinary remark, number %08x", rng.Uint32())
		sent[text] = time.Now()
		speaker.Send("PRIVMSG %s :%s", channel, text)
	}

	var delays []time.Duration
	for text, at := range sent {
		delays = append(delays, listener.Await(rig.Is("PRIVMSG", channel, text)).At.Sub(at))
	}
	return delays
}

// reportDelays uses nearest-rank percentiles, so with fewer than 100 samples
// p99 is the maximum.
func reportDelays(b *testing.B, phase string, delays []time.Duration) {
	b.Helper()
	slices.Sort(delays)
	for name, percent := range map[string]int{"p50": 50, "p99": 99, "max": 100} {
		rank := (len(delays)*percent + 99) / 100
		b.ReportMetric(delays[rank-1].Seconds()*1000, phase+"-"+name+"-ms")
	}
}
