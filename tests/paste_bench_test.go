package tests

import (
	"fmt"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

// BenchmarkPaste measures how long 100 lines, written at once, take to pass a
// server's throttle. Together they are more than InspIRCd or UnrealIRCd
// lets wait unread, so forwarding them at once would end the connection.
func BenchmarkPaste(b *testing.B) {
	paste := make([]string, 100)
	for i := range paste {
		paste[i] = fmt.Sprintf("%03d %s", i, strings.Repeat("x", 96))
	}

	for _, software := range allServers {
		b.Run(software.Name, func(b *testing.B) {
			s := newScene(b, software)
			laptop := s.start()
			s.link.Down.Await(rig.Is("315"))

			for b.Loop() {
				for _, line := range paste {
					laptop.Send("PRIVMSG %s :%s", channel, line)
				}
				for _, want := range paste {
					if got := s.bob.Expect(rig.Is("PRIVMSG", channel).From("alice")).Trailing(); got != want {
						b.Fatalf("got %q, want %q", got, want)
					}
				}
			}

			if n := s.link.Hangups(); n > 0 {
				b.Errorf("disconnected %d times", n)
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/paste")
			b.ReportMetric(0, "ns/op")
		})
	}
}
