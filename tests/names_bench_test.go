package tests

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/sluice/tests/rig"
)

// BenchmarkNames measures how long people who join after us wait for their
// names on a device, while the user sends a message every 2 to 4 seconds.
func BenchmarkNames(b *testing.B) {
	for _, c := range []struct {
		name     string
		software rig.Software
		run      func(*namesScene) time.Duration
	}{
		{"Ergo/speak", rig.Ergo, func(s *namesScene) time.Duration { return s.speak(s.join(), 0) }},
		{"Ergo/color", rig.Ergo, func(s *namesScene) time.Duration {
			s.laptop.Send("METADATA * SUB color")
			return s.speak(s.join(), 0)
		}},
		{"Ergo/visible", rig.Ergo, func(s *namesScene) time.Duration { return s.show(s.join()[:30]) }},
		{"Ergo/trickle", rig.Ergo, (*namesScene).trickle},
		{"UnrealIRCd/speak", rig.UnrealIRCd, func(s *namesScene) time.Duration { return s.speak(s.join(), speakerGap) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			if b.N > 1 {
				b.Fatal("a crowd speaks for the first time only once: use -benchtime 1x")
			}
			s := &namesScene{scene: newScene(b, c.software), rng: rand.New(rand.NewPCG(rand.Uint64(), 0))}
			s.laptop = subscribe(s.start("batch", metadata3.capability))
			s.link.Down.Await(rig.Is("315"))

			var chatting sync.WaitGroup
			var delays []time.Duration
			// The crowd comes at any point between two of the user's messages.
			pause := 3*time.Second + time.Duration(s.rng.Int64N(int64(3*time.Second)))
			chatting.Go(func() { delays = chatFor(namesSpan, s.rng, s.laptop, s.bob) })
			defer chatting.Wait()
			time.Sleep(pause)
			longest := c.run(s)
			chatting.Wait()

			if n := s.link.Hangups(); n > 0 {
				b.Errorf("disconnected %d times", n)
			}
			b.ReportMetric(longest.Seconds(), "named-s")
			reportDelays(b, "own", delays)
			b.ReportMetric(float64(len(s.link.Up.Seen(channelSync))), "syncs")
			b.ReportMetric(float64(len(lookups(s.link))), "lists")
			b.ReportMetric(0, "ns/op")
		})
	}
}

const (
	newcomers = 120
	namesSpan = 25 * time.Second
)

type namesScene struct {
	*scene
	laptop *rig.Client
	rng    *rand.Rand
}

func (s *namesScene) join() []rig.Puppet {
	crowd := s.server.Crowd(s.tb, newcomers, channel)
	for _, p := range crowd {
		s.laptop.Await(rig.Is("JOIN", channel).From(p.Nick))
	}
	return crowd
}

// speak returns the time from the first message to the last name.
func (s *namesScene) speak(crowd []rig.Puppet, gap time.Duration) time.Duration {
	start := time.Now()
	for _, p := range crowd {
		p.Say(channel, "hello")
		time.Sleep(gap)
	}
	return s.lastName(crowd, start)
}

// show returns the time from a visibility report to the last name.
func (s *namesScene) show(rows []rig.Puppet) time.Duration {
	var nicks []string
	for _, p := range rows {
		nicks = append(nicks, p.Nick)
	}
	start := time.Now()
	s.laptop.Send("SLUICE VISIBLE :%s", strings.Join(nicks, " "))
	return s.lastName(rows, start)
}

func (s *namesScene) lastName(crowd []rig.Puppet, since time.Time) (longest time.Duration) {
	for _, p := range crowd {
		longest = max(longest, s.laptop.Await(nameOf(p)).At.Sub(since))
	}
	return longest
}

// trickle has people join and speak one after another. It returns the longest
// time from anyone's message to their name.
func (s *namesScene) trickle() (longest time.Duration) {
	const lobby = "#lobby"
	crowd := s.server.Crowd(s.tb, newcomers, lobby)
	spoke := make([]time.Time, len(crowd))
	for i, p := range crowd {
		spoke[i] = time.Now()
		p.Join(channel)
		p.Say(channel, "hello")
		time.Sleep(speakerGap)
	}
	for i := range crowd {
		longest = max(longest, s.lastName(crowd[i:i+1], spoke[i]))
	}
	return longest
}
