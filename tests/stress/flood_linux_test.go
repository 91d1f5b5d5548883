package stress

import (
	"bufio"
	"fmt"
	"net"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.com/sluice/internal/simulator"
	"example.com/sluice/tests/rig"
)

// The race detector slows the binary tenfold and maps memory of its own, so with it only the refusals are checked.
var racing = func() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()

// amount returns how much to send: just past a limit under the race detector, and otherwise
// enough to break the ceiling if all were kept. The long form sends five times that.
func amount(justPast, farPast int) int {
	switch {
	case racing:
		return justPast
	case *full:
		return 5 * farPast
	default:
		return farPast
	}
}

// A floodTest is a setup with a second user, bo, whose server and devices the test plays.
type floodTest struct {
	*setup
	bouncer  *rig.Bouncer
	listener net.Listener
	// upstream is the server's end of bo's network, on which bo and cy are in #go.
	upstream device
	// peakMiB is the most anonymous memory that the bouncer had whenever al was spoken to.
	peakMiB uint64
}

// runFloodTest runs a test under a cap on memory, and checks that al is served during it and after.
func runFloodTest(t *testing.T, ceilingMiB uint64, test func(*floodTest)) {
	t.Helper()
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	s := &floodTest{setup: newSetup(t), listener: listener}
	s.sluice.RunWithInput(password, "user", "add", "bo", "--password-stdin")
	s.sluice.Run("network", "add", "net", "irc://"+listener.Addr().String(), "--user", "bo")
	s.bouncer = s.sluice.ServeWith("--dial-interval", "0")
	s.capMemory(ceilingMiB)
	s.welcome()
	defer s.upstream.Close()

	al := s.attach(s.bouncer, "laptop")
	defer al.Close()
	stop := s.keepMessaging(al)
	defer stop()
	test(s)
	if !stop() {
		t.Error("al is no longer served")
	}
	if peak := s.peakMiB; !racing && peak > ceilingMiB {
		t.Errorf("memory peaked at %d MiB, over the ceiling of %d", peak, ceilingMiB)
	} else {
		t.Logf("memory peaked at %d MiB", peak)
	}
}

// capMemory has the kernel end a runaway. The limit counts memory that is mapped
// for writing and never touched, such as threads' stacks, but not the database.
func (s *floodTest) capMemory(ceilingMiB uint64) {
	const untouchedMiB = 256
	if limit := (ceilingMiB + untouchedMiB) << 20; !racing {
		if err := unix.Prlimit(s.bouncer.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit}, nil); err != nil {
			s.Fatal(err)
		}
	}
}

func (s *floodTest) noteMemory() {
	size, err := rig.AnonymousMemory(s.bouncer.PID())
	if err != nil {
		s.Error(err)
	}
	s.peakMiB = max(s.peakMiB, size>>20)
}

// keepMessaging has al's server speak to al again and again. Stopping reports
// whether every message arrived, the last of them sent after the call.
func (s *floodTest) keepMessaging(al device) (stop func() bool) {
	stopping, ended, served := make(chan struct{}), make(chan struct{}), true
	go func() {
		defer close(ended)
		for round, last := 0, false; served && !last; round++ {
			select {
			case <-stopping:
				last = true
			case <-time.After(50 * time.Millisecond):
			}
			s.noteMemory()
			s.server.Send(fmt.Sprintf(":cy!u@h PRIVMSG %s :<0.%d>", simulator.Channel, round))
			served = slices.Equal(al.read(1), []string{fmt.Sprint("0.", round)})
		}
	}()
	return sync.OnceValue(func() bool { close(stopping); <-ended; return served })
}

func (s *floodTest) welcome() {
	conn, err := s.listener.Accept()
	if err != nil {
		s.Fatal(err)
	}
	s.upstream = device{conn, bufio.NewScanner(conn)}
	const caps = "batch message-tags draft/metadata-2 draft/multiline"
	fmt.Fprintf(conn, "CAP * LS :%s=max-bytes=4096\r\nCAP * ACK :%[1]s\r\n", caps)
	fmt.Fprint(conn, "001 bo :Hi\r\n005 bo CASEMAPPING=ascii soju.im/SAFERATE :are supported\r\n376 bo :End\r\n")
	fmt.Fprint(conn, ":bo!u@h JOIN #go\r\n353 bo = #go :bo cy\r\n366 bo #go :End\r\n")
	s.awaitUpstreamRead()
}

// awaitUpstreamRead waits until the bouncer has taken all that the upstream has sent.
func (s *floodTest) awaitUpstreamRead() {
	s.Helper()
	fmt.Fprint(s.upstream, "PING settled\r\n")
	s.expect(s.upstream, "PONG :settled")
}

func (s *floodTest) dial() device {
	s.Helper()
	conn, err := new(net.Dialer).DialContext(s.Context(), "tcp", s.bouncer.Addr)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = conn.Close() })
	return device{conn, bufio.NewScanner(conn)}
}

// logIn returns a device of bo's that has read the welcome. It is played no history.
func (s *floodTest) logIn(caps string) device {
	s.Helper()
	d := s.dial()
	fmt.Fprintf(d, "CAP REQ :draft/chathistory batch %s\r\nPASS :bo/net:%s\r\nNICK bo\r\nUSER bo 0 * :bo\r\nCAP END\r\n", caps, password)
	s.expect(d, " 422 ")
	return d
}

// flood sends count texts, or as many as are taken before the connection ends.
func (d device) flood(count int, text func(i int) string) {
	out := bufio.NewWriterSize(d, 64<<10)
	for i := range count {
		if i%64 == 0 {
			_ = d.SetWriteDeadline(time.Now().Add(patience)) // the write reports a closed connection
		}
		if _, err := out.WriteString(text(i)); err != nil {
			return
		}
	}
	_ = out.Flush() // what should follow is checked by the caller
}

// countUntil counts how often text occurs in what d is sent before a line that holds end.
func (s *floodTest) countUntil(d device, text, end string) (count int) {
	s.Helper()
	for line, ok := d.next(); !strings.Contains(line, end); line, ok = d.next() {
		count += strings.Count(line, text)
		if !ok {
			s.Fatalf("waiting for %q, after %q %d times: %v", end, text, count, d.lines.Err())
		}
	}
	return count
}

// answers counts text in all that d has been sent, up to the answer to a command that the bouncer serves itself.
func (s *floodTest) answers(d device, command, text string) int {
	s.Helper()
	fmt.Fprintf(d, "%s\r\nPING answered\r\n", command)
	return s.countUntil(d, text, ":answered")
}

func (s *floodTest) equal(what string, got, want int) {
	s.Helper()
	if got != want {
		s.Errorf("%d %s, want %d", got, what, want)
	}
}
