package stress

import (
	"fmt"
	"strings"
	"testing"
)

// The numbers in this file are spelt out, so that it holds the binary to docs/limits.md.

func TestEndlessLineFromADevice(t *testing.T) {
	runFloodTest(t, 64, func(s *floodTest) {
		d, unauthenticated := s.logIn(""), s.dial()
		d.flood(amount(17, 200<<10), func(int) string { return kibibyte })
		s.equal("refusals", s.answers(d, "", " 417 "), 1)
		unauthenticated.flood(32, func(int) string { return kibibyte })
		s.expect(unauthenticated, "ERROR :You did not log in")
	})
}

// refusals has d send count commands while it reads, and counts text in the answers.
func (s *floodTest) refusals(d device, count int, command, text string) int {
	s.Helper()
	const step = 500 // few enough that the answers fit in what a device may leave unread
	refused := 0
	for sent := 0; sent < count; sent += step {
		d.flood(step, func(int) string { return command + "\r\n" })
		refused += s.answers(d, "", text)
	}
	return refused
}

func TestCommandsForAServerThatTakesNone(t *testing.T) {
	runFloodTest(t, 64, func(s *floodTest) {
		d, command := s.logIn("standard-replies"), longTags[:3000]+" WHOIS cy"
		// Some are not in the queue, but with the server.
		if taken := 3000 - s.refusals(d, 3000, command, "QUEUE_FULL"); taken == 0 || taken > 2000+256 {
			s.Errorf("%d commands were taken", taken)
		}
		s.refusals(d, amount(0, 50_000), command, "QUEUE_FULL") // for the ceiling alone, since some time out meanwhile
	})
}

func TestMessagesForANetworkThatIsDown(t *testing.T) {
	runFloodTest(t, 64, func(s *floodTest) {
		d := s.logIn("")
		_, _ = s.listener.Close(), s.upstream.Close()
		s.bouncer.AwaitLog("disconnected")
		count := amount(1000, 50_000)
		s.equal("refusals", s.refusals(d, count, "PRIVMSG #go :"+kibibyte+kibibyte, "500 messages already wait"), count-500)
	})
}

func TestDeviceThatAsksAndNeverReads(t *testing.T) {
	runFloodTest(t, 64, func(s *floodTest) {
		s.logIn("").flood(amount(10_000, 50_000), func(int) string { return "PING " + strings.Repeat(kibibyte, 4) + "\r\n" })
		s.bouncer.AwaitLog("dropped a device")
	})
}

func TestDeviceThatFallsFarBehind(t *testing.T) {
	runFloodTest(t, 48, func(s *floodTest) {
		d, count := s.logIn(""), amount(5000, 40_000)
		s.upstream.flood(count, func(i int) string {
			return fmt.Sprintf(":cy!u@h PRIVMSG #go :<0.%d> %s\r\n", i, strings.Repeat(kibibyte, 4))
		})
		fmt.Fprint(s.upstream, ":cy!u@h PRIVMSG #go :that is all\r\n")
		s.awaitUpstreamRead()
		s.equal("messages", s.countUntil(d, "<0.", "that is all"), count)
	})
}

func TestConnectionsThatNeverLogIn(t *testing.T) {
	runFloodTest(t, 96, func(s *floodTest) {
		for range 1024 {
			d := s.dial()
			fmt.Fprint(d, "PING in\r\n"+strings.Repeat(kibibyte, 15))
			s.expect(d, "PONG")
		}
		for range amount(10, 2000) {
			d := s.dial()
			s.expect(d, "ERROR :Too many connections are waiting to log in")
			_ = d.Close()
		}
	})
}

func TestGuessingAPassword(t *testing.T) {
	runFloodTest(t, 64, func(s *floodTest) {
		tries, throttled := amount(30, 1000), 0
		for range tries {
			d := s.dial()
			fmt.Fprint(d, "PASS guess\r\nNICK bo\r\nUSER bo 0 * :bo\r\n")
			throttled += s.countUntil(d, "too many failed logins", "ERROR")
			_ = d.Close()
		}
		// How many more than ten are checked depends on how long this takes.
		if checked := tries - throttled; checked < 10 || checked == tries {
			s.Errorf("%d of %d guesses were checked", checked, tries)
		}
		_ = s.attach(s.bouncer, "phone").Close()
	})
}

func TestTooManyConnectionsOfAUser(t *testing.T) {
	if !*full {
		t.Skip("only in the long form, since each login takes a hash")
	}
	runFloodTest(t, 96, func(s *floodTest) {
		for range 512 {
			s.logIn("")
		}
		for range 100 {
			d := s.dial()
			fmt.Fprintf(d, "PASS :bo:%s\r\nNICK bo\r\nUSER bo 0 * :bo\r\n", password)
			s.expect(d, "this user has too many connections")
		}
		_ = s.attach(s.bouncer, "phone").Close()
	})
}
