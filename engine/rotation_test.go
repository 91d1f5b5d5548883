package engine_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/sluice/engine"
)

// What a server answers to the first line. One that is not listed refuses the connection.
const (
	welcoming = "001 me Hi\n376 me End\n"
	banning   = "ERROR :Banned\n"
	rejecting = "CAP * LS sasl\nCAP * ACK sasl\n904 me :Wrong password\n"
)

// A fleet is a Client and the servers of its network, on a simulated clock.
type fleet struct {
	t       *testing.T
	client  *engine.Client
	mu      sync.Mutex
	answers map[string]string       // by host or address
	names   map[string][]netip.Addr // a dial by name reaches the first
	conn    net.Conn
	// trace holds each dial, PASS and wait for the next round.
	trace []string
	err   error // of the last round
}

type connFrom struct {
	net.Conn
	remote net.Addr
}

func (c connFrom) RemoteAddr() net.Addr { return c.remote }

func (f *fleet) note(text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.trace = append(f.trace, text)
}

func (f *fleet) dial(_ context.Context, _, address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address)
	f.note(strings.TrimSuffix(address, ":6667"))
	f.mu.Lock()
	defer f.mu.Unlock()
	if ips := f.names[host]; ips != nil {
		host = ips[0].String()
	}
	answer, up := f.answers[host]
	if !up {
		return nil, errors.New("refused")
	}
	ours, theirs := net.Pipe()
	f.conn = theirs
	go func() {
		defer theirs.Close()
		lines := bufio.NewReader(theirs)
		if first, _ := lines.Peek(1); string(first) != "C" {
			return // it does not speak TLS
		}
		go func() { _, _ = io.WriteString(theirs, answer) }()
		for scanner := bufio.NewScanner(lines); scanner.Scan() && !strings.HasPrefix(scanner.Text(), "QUIT"); {
			if strings.HasPrefix(scanner.Text(), "PASS") {
				f.note(scanner.Text())
			}
		}
	}()
	return connFrom{ours, &net.TCPAddr{IP: net.ParseIP(host)}}, nil
}

func (f *fleet) resolve(_ context.Context, host string) ([]netip.Addr, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.names[host], nil
}

func (f *fleet) run(t *testing.T, endpoint engine.Endpoint, cfg engine.Config, test func()) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var err error
		f.t, endpoint.Dial, endpoint.Resolve, cfg.Nick = t, f.dial, f.resolve, "me"
		if f.client, err = engine.NewClient(endpoint, cfg); err != nil {
			t.Fatal(err)
		}
		f.client.Handle(func(_ *engine.Core, event engine.Event) {
			if e, ok := event.(engine.Disconnected); ok && e.Retry > 0 && !errors.Is(e.Err, engine.ErrRequested) {
				f.err = e.Err
				f.note("wait")
			}
		})
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { _ = f.client.Run(ctx) })
		defer running.Wait()
		defer stop()
		test()
	})
}

// expect checks what has happened since the last call, once a time has passed.
func (f *fleet) expect(after time.Duration, want string) {
	f.t.Helper()
	time.Sleep(after)
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	if got := strings.Join(f.trace, ", "); got != want {
		f.t.Fatalf("got %q, want %q", got, want)
	}
	f.trace = nil
}

func (f *fleet) change(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *fleet) cut() { f.change(func() { _ = f.conn.Close() }) }

var threeServers = engine.Endpoint{URL: "irc://a", MoreURLs: []string{"irc://b", "irc://c"}}

func TestServersAreTriedInTurnAndOneThatWorksIsKept(t *testing.T) {
	f := &fleet{answers: map[string]string{"b": banning, "c": welcoming}}
	f.run(t, threeServers, engine.Config{}, func() {
		f.expect(0, "a, b, c")
		if got := f.client.Progress().URL; got != "irc://c" {
			t.Errorf("the server in use is %s", got)
		}
		f.change(func() { f.answers["a"] = welcoming })
		f.cut()
		f.expect(time.Second, "wait, c")
		// A second short stay gives way.
		f.cut()
		f.expect(2*time.Second, "wait, a")
	})
}

func TestBackoffCountsRoundsAndKeepsTheMostTellingCause(t *testing.T) {
	f := &fleet{answers: map[string]string{"b": banning}}
	f.run(t, threeServers, engine.Config{}, func() {
		f.expect(0, "a, b, c, wait")
		if _, ok := errors.AsType[*engine.ServerError](f.err); !ok || !strings.HasPrefix(f.err.Error(), "irc://b: ") {
			t.Errorf("the round failed with %v", f.err)
		}
	})
	f = &fleet{}
	f.run(t, threeServers, engine.Config{}, func() {
		f.expect(0, "a, b, c, wait")
		f.expect(time.Second, "a, b, c, wait")
		f.expect(2*time.Second, "a, b, c, wait")
	})
}

func TestWrongPasswordIsNotTriedAtOnceOnTheNextServer(t *testing.T) {
	f := &fleet{answers: map[string]string{"b": rejecting, "c": rejecting}}
	f.run(t, threeServers, engine.Config{SASL: account}, func() {
		f.expect(500*time.Millisecond, "a, b, wait")
		if !errors.Is(f.err, engine.ErrLogin) {
			t.Errorf("the round failed with %v", f.err)
		}
	})
}

func addresses(last ...int) (ips []netip.Addr) {
	for _, n := range last {
		ips = append(ips, netip.MustParseAddr(fmt.Sprint("192.0.2.", n)))
	}
	return ips
}

func TestEveryAddressOfANameIsTried(t *testing.T) {
	f := &fleet{answers: map[string]string{"192.0.2.1": banning, "192.0.2.3": welcoming}, names: map[string][]netip.Addr{"a": addresses(1, 2, 3)}}
	f.run(t, threeServers, engine.Config{}, func() {
		f.expect(0, "a, 192.0.2.2, 192.0.2.3")
		f.cut()
		f.expect(70*time.Second, "wait, 192.0.2.3")
		// An address that the name no longer has may be anyone's.
		f.change(func() { f.names["a"], f.answers["192.0.2.1"] = addresses(1), welcoming })
		f.cut()
		f.expect(2*time.Second, "wait, a")
	})

	f = &fleet{answers: map[string]string{"192.0.2.1": welcoming, "192.0.2.2": welcoming}, names: map[string][]netip.Addr{"a": addresses(1, 2)}}
	f.run(t, engine.Endpoint{URL: "ircs://a"}, engine.Config{}, func() { f.expect(0, "a:6697, 192.0.2.2:6697, wait") })
}

func TestEachServerGetsOnlyItsOwnPassword(t *testing.T) {
	endpoint := threeServers
	endpoint.Passwords = map[string]string{"irc://a": "first", "irc://c": "third"}
	refusing := "CAP * LS :\n" + banning
	f := &fleet{answers: map[string]string{"a": refusing, "b": refusing, "c": refusing}}
	f.run(t, endpoint, engine.Config{Password: "unused"}, func() { f.expect(0, "a, PASS first, b, c, PASS third, wait") })
}

func TestPolicyOfOneServerKeepsTheOthersOffPlainText(t *testing.T) {
	policy := engine.Policy{Host: "b", Port: "7000", Expires: time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)}
	endpoint := engine.Endpoint{URL: "irc://a", MoreURLs: []string{"irc://B:6668", "ws://b"}}
	f := &fleet{}
	f.run(t, endpoint, engine.Config{Policies: []engine.Policy{policy}}, func() { f.expect(0, "a:7000, B:7000, b:443, wait") })

	policy.Host = "no-longer-listed"
	f.run(t, endpoint, engine.Config{Policies: []engine.Policy{policy}}, func() { f.expect(0, "a, B:6668, b:80, wait") })
}

func TestServerChangesOnlyItsOwnPolicy(t *testing.T) {
	policy := engine.Policy{Host: "other.test", Port: "7000", Expires: time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)}
	s := offline(t, engine.Config{STS: policy})
	s.Address = engine.Address{Host: "irc.test", Port: "6697", Secure: true}
	s.Run("connect\n<- :irc.test CAP * LS :sts=duration=5")
	if got := s.Core().Policies(); len(got) != 2 || got[0] != policy {
		t.Errorf("the policies are %v", got)
	}
	s.Run("<- :irc.test CAP * NEW :sts=duration=0")
	if got := s.Core().Policies(); !slices.Equal(got, []engine.Policy{policy}) {
		t.Errorf("the policies are %v", got)
	}
}

func TestDisconnectLastsUntilReconnect(t *testing.T) {
	f := &fleet{answers: map[string]string{"b": welcoming}}
	f.run(t, threeServers, engine.Config{}, func() {
		f.expect(0, "a, b")
		f.client.Disconnect()
		f.expect(time.Hour, "")
		f.change(func() { f.answers = nil })
		f.client.Reconnect()
		f.expect(0, "a, b, c, wait")
		f.client.Reconnect()
		f.expect(0, "a, b, c, wait")
	})
}

func TestWaitingForATurnIsNotPartOfTheDialsTime(t *testing.T) {
	endpoint := engine.Endpoint{URL: "irc://a", Wait: func(ctx context.Context, _ string) error {
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
		}
		return ctx.Err()
	}}
	f := &fleet{answers: map[string]string{"a": welcoming}}
	f.run(t, endpoint, engine.Config{}, func() {
		f.expect(59*time.Minute, "")
		if !f.client.Progress().Waiting {
			t.Error("the wait does not show")
		}
		f.client.Reconnect() // it keeps its turn
		f.expect(time.Minute, "a")
	})
}

func TestEveryServerIsValidated(t *testing.T) {
	pin := strings.Repeat("ab", 32)
	for want, endpoint := range map[string]engine.Endpoint{
		"server 2: a certificate can be pinned": {URL: "ircs://a", MoreURLs: []string{"irc://b"}, Pin: pin},
		"server 2: the server's URL must not":   {URL: "ircs://a", MoreURLs: []string{"ircs://u:secret@b"}},
		"line break":                            {URL: "ircs://a", Passwords: map[string]string{"ircs://a": "secret\n"}},
		"a pin is":                              {URL: "ircs://a", Pin: pin + ","},
		"64 servers":                            {URL: "ircs://a", MoreURLs: slices.Repeat([]string{"ircs://a"}, engine.MaxServers)},
	} {
		if err := endpoint.Validate(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
