package stress

import (
	"fmt"
	"strings"
	"testing"
)

// The numbers in this file are spelt out, so that it holds the binary to docs/limits.md.

var (
	kibibyte = strings.Repeat("x", 1<<10)
	// longTags makes a line large, which shows if a small part that is kept holds on to the whole.
	longTags = "@pad=" + strings.Repeat(kibibyte, 7)
)

func TestEndlessLineFromAServer(t *testing.T) {
	runFloodTest(t, 64, func(s *floodTest) {
		d := s.logIn("")
		fmt.Fprint(s.upstream, ":cy!u@h PRIVMSG #go :")
		s.upstream.flood(amount(17, 200<<10), func(int) string { return kibibyte })
		fmt.Fprint(s.upstream, "\r\n:cy!u@h PRIVMSG #go :the next line\r\n")
		s.equal("pieces of it were relayed", s.countUntil(d, "xxx", "the next line"), 0)
		s.bouncer.AwaitLog("line is longer than 16384 bytes")
	})
}

func TestEndlessBatches(t *testing.T) {
	for name, format := range map[string]string{"open": "BATCH +%[2]d x\r\n", "nested": "@batch=%d BATCH +%d x\r\n"} {
		t.Run(name, func(t *testing.T) {
			runFloodTest(t, 64, func(s *floodTest) {
				s.upstream.flood(amount(300, 1_000_000), func(i int) string { return fmt.Sprintf(format, i, i+1) })
				s.bouncer.AwaitLog("more than 256 batches, or nested more than 16")
			})
		})
	}
}

func TestMultilineMessagesThatNeverEnd(t *testing.T) {
	runFloodTest(t, 64, func(s *floodTest) {
		const batches = 250
		s.upstream.flood(batches, func(i int) string { return fmt.Sprintf(":cy!u@h BATCH +%d draft/multiline #go\r\n", i) })
		s.upstream.flood(amount(batches, 80*batches), func(i int) string {
			return fmt.Sprintf("%s;batch=%d :cy!u@h PRIVMSG #go :line\r\n", longTags, i%batches)
		})
		s.awaitUpstreamRead()
	})
}

func TestTooMuchMetadata(t *testing.T) {
	value := strings.Repeat(kibibyte, 2)
	keys := func(s *floodTest, format string) {
		s.upstream.flood(amount(100, 50_000), func(i int) string {
			return fmt.Sprintf(format, fmt.Sprint("long", i), value+"x") + fmt.Sprintf(format, fmt.Sprint("k", i), value)
		})
	}
	t.Run("pushed", func(t *testing.T) {
		runFloodTest(t, 64, func(s *floodTest) {
			keys(s, "METADATA cy %s * :%s\r\n")
			s.awaitUpstreamRead()
			d := s.logIn("draft/metadata-2")
			s.equal("keys within the limits", s.answers(d, "METADATA * SUB k0 k63", value), 2)
			s.equal("keys beyond them", s.answers(d, "METADATA * SUB k64 long0", value), 0)
		})
	})
	t.Run("listed", func(t *testing.T) {
		runFloodTest(t, 64, func(s *floodTest) {
			d := s.logIn("draft/metadata-2")
			fmt.Fprint(d, "METADATA cy LIST\r\n")
			s.expect(s.upstream, "METADATA cy LIST")
			fmt.Fprint(s.upstream, "BATCH +m metadata cy\r\n")
			keys(s, "@batch=m 761 bo cy %s * :%s\r\n")
			fmt.Fprint(s.upstream, "BATCH -m\r\n")
			s.equal("keys", s.countUntil(d, value, "BATCH -"), 64)
		})
	})
}

func TestTooManyChannels(t *testing.T) {
	runFloodTest(t, 96, func(s *floodTest) {
		s.upstream.flood(amount(10_100, 100_000), func(i int) string {
			return fmt.Sprintf(":bo!u@h JOIN #c%d\r\n332 bo #c%[1]d :%s\r\n366 bo #c%[1]d :End\r\n", i, kibibyte[:300])
		})
		s.awaitUpstreamRead()
		s.equal("channels", s.answers(s.logIn(""), "", " JOIN #"), 10_000)
	})
}

func TestTooManyMemberships(t *testing.T) {
	// Each channel has 20,000 members, ourselves included, and so the hundredth has no room for the two in #go.
	fill := func(s *floodTest, channels int, group func(channel int) int) {
		s.upstream.flood(channels, func(i int) string {
			lines := fmt.Appendf(nil, ":bo!u@h JOIN #c%d", i)
			for member := range 19_999 {
				if member%500 == 0 {
					lines = fmt.Appendf(lines, "\r\n353 bo = #c%d :", i)
				}
				lines = fmt.Appendf(lines, "p%d_%d ", group(i), member)
			}
			return fmt.Sprintf("%s\r\n366 bo #c%d :End\r\n", lines, i)
		})
		s.awaitUpstreamRead()
		d := s.logIn("draft/no-implicit-names")
		for channel, want := range map[string]int{"#c98": 19_999, "#c99": 19_997, "#c100": 0} {
			s.equal("others in "+channel, s.answers(d, "NAMES "+channel, "_"), want)
		}
	}
	t.Run("the same people", func(t *testing.T) {
		if racing {
			t.Skip("two million take too long under the race detector")
		}
		runFloodTest(t, 128, func(s *floodTest) { fill(s, amount(101, 200), func(int) int { return 0 }) })
	})
	t.Run("all different", func(t *testing.T) {
		if !*full {
			t.Skip("only in the long form")
		}
		runFloodTest(t, 384, func(s *floodTest) { fill(s, amount(101, 200), func(channel int) int { return channel }) })
	})
}

func TestTooManyBuffers(t *testing.T) {
	if racing {
		t.Skip("a hundred thousand take too long under the race detector")
	}
	runFloodTest(t, 256, func(s *floodTest) {
		s.upstream.flood(amount(100_100, 120_000), func(i int) string { return fmt.Sprintf(":p%d!u@h NOTICE bo :hello\r\n", i) })
		fmt.Fprint(s.upstream, ":late!u@h PRIVMSG bo :no room\r\n")
		s.awaitUpstreamRead()
		d := s.logIn("")
		for buffer, want := range map[string]int{"p99990": 1, "p100000": 0} {
			s.equal("messages with "+buffer, s.answers(d, "CHATHISTORY LATEST "+buffer+" * 5", "hello"), want)
		}
		s.equal("copies in *", s.answers(d, "CHATHISTORY LATEST * * 5", "no room"), 1)
	})
}
