package replay_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/sluice/replay"
)

// busyLog returns a capture of n lines: talk, joins and parts among 2,000 people in 20 channels.
func busyLog(n int) string {
	var log strings.Builder
	at := replay.Epoch
	write := func(format string, args ...any) {
		at = at.Add(7 * time.Millisecond)
		stamp := at.Format("2006-01-02T15:04:05.000Z")
		fmt.Fprintf(&log, "%s <- @time=%[1]s;msgid=%026x %s\n", stamp, at.UnixNano(), fmt.Sprintf(format, args...))
	}
	write(":s CAP * ACK :draft/metadata-2 server-time")
	write(":s 001 me :Hi")
	for i := range n - 2 {
		person, channel := i*7919%2000, i%20
		switch {
		case i < 20:
			write(":me!u@h JOIN #c%d", channel)
		case i%23 == 0:
			write(":Person%d!user@host.example.org PART #c%d :bye", person, channel)
		case i%11 == 0:
			write(":Person%d!user@host.example.org JOIN #c%d * :Real name", person, channel)
		default:
			write(":Person%d!user@host.example.org PRIVMSG #c%d :a line of about the length that people type, number %d", person, channel, i)
		}
	}
	return log.String()
}

func BenchmarkReplay(b *testing.B) {
	const lines = 200_000
	log := busyLog(lines)
	b.ReportAllocs()
	for b.Loop() {
		p, err := replay.NewPlayer(strings.NewReader(log), replay.Options{})
		if err != nil {
			b.Fatal(err)
		}
		p.OnEvent, p.OnSent = func(replay.Event) {}, func(replay.Sent) {}
		if err := p.ToEnd(); err != nil || p.Played != lines {
			b.Fatalf("played %d lines: %v", p.Played, err)
		}
	}
	b.ReportMetric(float64(lines*b.N)/b.Elapsed().Seconds(), "lines/s")
}
