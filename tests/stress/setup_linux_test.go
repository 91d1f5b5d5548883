package stress

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/sluice/internal/simulator"
	"example.com/sluice/tests/rig"
)

var full = flag.Bool("full", false, "run the long form")

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

const (
	password = "correct horse"
	patience = time.Minute
)

// A setup is a simulated server, and a Sluice whose user al has it as a network.
type setup struct {
	*testing.T
	server *simulator.Server
	sluice *rig.Sluice
}

func newSetup(t *testing.T) *setup {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &setup{T: t, server: simulator.New(simulator.Options{Members: 200})}
	var serving sync.WaitGroup
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	serving.Go(func() { s.server.Serve(ctx, listener) })
	t.Cleanup(func() { stop(); serving.Wait() })
	s.sluice = rig.NewSluice(t)
	s.sluice.RunWithInput(password, "user", "add", "al", "--password-stdin")
	s.sluice.Run("network", "add", "sim", "irc://"+listener.Addr().String(), "--join", simulator.Channel)
	return s
}

// A device keeps nothing of what it reads.
type device struct {
	net.Conn
	lines *bufio.Scanner
}

// attach returns a device that has seen the channel's members, and so the bouncer connected.
func (s *setup) attach(b *rig.Bouncer, name string) device {
	s.Helper()
	conn, err := new(net.Dialer).DialContext(s.Context(), "tcp", b.Addr)
	if err != nil {
		s.Fatal(err)
	}
	d := device{conn, bufio.NewScanner(conn)}
	fmt.Fprintf(d, "CAP REQ :draft/chathistory batch\r\nPASS :al/sim@%s:%s\r\nNICK al\r\nUSER al 0 * :al\r\nCAP END\r\n", name, password)
	s.expect(d, " 353 ")
	return d
}

func (d device) next() (string, bool) {
	_ = d.SetReadDeadline(time.Now().Add(patience)) // the read reports a closed connection
	if !d.lines.Scan() || d.lines.Err() != nil {
		return "", false
	}
	if token, ok := strings.CutPrefix(d.lines.Text(), "PING "); ok {
		fmt.Fprintf(d, "PONG %s\r\n", token)
	}
	return d.lines.Text(), true
}

func (s *setup) expect(d device, text string) {
	s.Helper()
	for line, ok := d.next(); !strings.Contains(line, text); line, ok = d.next() {
		if !ok {
			s.Fatalf("waiting for %q: %v", text, d.lines.Err())
		}
	}
}
