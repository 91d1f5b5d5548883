package bouncer

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/sluice/engine"
	"example.com/sluice/internal/push"
	"example.com/sluice/internal/rules"
	"example.com/sluice/internal/simulator"
	"example.com/sluice/internal/transport"
	"example.com/sluice/storage"
)

// A bench is a bouncer on real sockets, between a simulated server and devices that only read.
type bench struct {
	*testing.B
	bouncer *Bouncer
	server  *simulator.Server
	devices int
	// marks gets a value for each device that reads a marker.
	marks chan struct{}
}

const marker = "-marker-"

func newBench(b *testing.B, scheme string, devices int) *bench {
	b.Helper()
	ok := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	w := &bench{B: b, server: simulator.New(simulator.Options{Members: 2000}), devices: devices, marks: make(chan struct{}, devices)}
	bouncer, err := Open(b.TempDir(), "test", slog.New(slog.DiscardHandler))
	ok(err)
	w.bouncer = bouncer
	b.Cleanup(func() { ok(bouncer.Close()) })
	upstream, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	ok(err)
	go w.server.Serve(b.Context(), upstream)
	donor := httptest.NewTLSServer(nil) // of a certificate
	defer donor.Close()
	listener, err := bouncer.Acceptor.Listen(scheme+"://127.0.0.1:0", ListenOptions{
		Certificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &donor.TLS.Certificates[0], nil },
	})
	ok(err)
	ok(bouncer.Accounts.AddUser("al", "pw", false))
	_, err = bouncer.Networks.Add(storage.Network{User: "al", Name: "net", URL: "irc://" + upstream.Addr().String()}, []engine.Channel{{Name: simulator.Channel}})
	ok(err)
	ok(bouncer.Start())
	for i := range devices {
		conn, err := dialBench(b.Context(), scheme, listener.URL.Host)
		ok(err)
		fmt.Fprintf(conn, "CAP REQ :message-tags server-time\r\nPASS al@%d:pw\r\nNICK x\r\nUSER x 0 * :x\r\nCAP END\r\n", i)
		go w.read(conn)
		<-w.marks
	}
	return w
}

func dialBench(ctx context.Context, scheme, host string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", host)
	switch {
	case err != nil || scheme == "irc":
		return conn, err
	case scheme == "ircs":
		return tls.Client(conn, &tls.Config{InsecureSkipVerify: true}), nil
	default:
		return transport.DialWebSocket(ctx, "ws://"+host, conn)
	}
}

func (w *bench) read(conn net.Conn) {
	defer conn.Close()
	joined := false
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		switch line := lines.Bytes(); {
		case bytes.HasPrefix(line, []byte("PING ")):
			fmt.Fprintf(conn, "PONG %s\r\n", line[len("PING "):])
		case bytes.HasSuffix(line, []byte(marker)), !joined && bytes.Contains(line, []byte(" 353 ")):
			joined = true
			w.marks <- struct{}{}
		}
	}
}

// relay has the server send lines, and waits until every device has read them.
func (w *bench) relay(lines string) {
	w.server.Send(lines + ":bo!u@h PRIVMSG #demo :" + marker)
	for range w.devices {
		<-w.marks
	}
}

const (
	withRules = "100 rules"
	withPush  = "hanging push"
)

// hangPush subscribes an endpoint that never answers, and waits until a push to it has begun.
func (w *bench) hangPush() {
	endpoint, err := new(net.ListenConfig).Listen(w.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _ = endpoint.Close() })
	if _, err := w.bouncer.Push.AddWebhook("al", push.Target{Name: "hangs", URL: "https://" + endpoint.Addr().String()}); err != nil {
		w.Fatal(err)
	}
	w.relay(":bo!u@h PRIVMSG al :hello\r\n")
	conn, err := endpoint.Accept()
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _ = conn.Close() })
}

// addRules adds 40 words, 10 patterns, 30 masks, 10 nicks and 10 accounts. Some begin as the traffic does, but none matches.
func (w *bench) addRules() {
	add := func(kind rules.Kind, format, word string) {
		if _, err := w.bouncer.Rules.Add("al", rules.Rule{Kind: kind, Match: fmt.Sprintf(format, word)}); err != nil {
			w.Fatal(err)
		}
	}
	for i, word := range strings.Fields(`outage deploy rollback kernel bouncer sluice golang review urgent lunch
		meeting backup database security invoice relay anybody macro trial newsletter coffee oncall pager staging
		compiler debian firewall gateway hotfix incident jenkins latency migration network packet queue router ticket upgrade voucher`) {
		add(rules.Highlight, "%s", word)
		if i < 10 {
			add(rules.Highlight, `/\b%s-\d+/`, word)
			add(rules.Ignore, "%s", word)
			add(rules.Ignore, "account:%s", word)
		} else {
			add(rules.Ignore, "*!*@*.%s.example", word)
		}
	}
}

// BenchmarkRelay times a line from the server's socket, through history, to every device.
func BenchmarkRelay(b *testing.B) {
	say := func(text string) func(int) string {
		return func(i int) string { return fmt.Sprintf("@msgid=m%d :bo!u@h PRIVMSG #demo :%[1]d %s", i, text) }
	}
	private := func(people int) func(int) string {
		return func(i int) string { return fmt.Sprintf("@msgid=m%d :p%d!u@h PRIVMSG al :hello there", i, i%people) }
	}
	usual := say("has anyone tried the new release on the old machine?")
	mention := say("al: have you tried the new release on the old machine?")
	someMentions := func(i int) string {
		if i%100 == 0 {
			return mention(i)
		}
		return usual(i)
	}
	for _, c := range []struct {
		name, scheme string
		devices      int
		line         func(int) string
	}{
		{"plain", "irc", 1, usual},
		{withRules, "irc", 1, usual},
		{withPush, "irc", 1, someMentions},
		{withRules + " and a " + withPush, "irc", 1, someMentions},
		{"TLS", "ircs", 1, usual},
		{"WebSocket", "ws", 1, usual},
		{"2 devices", "irc", 2, usual},
		{"20 devices", "irc", 20, usual},
		{"long lines", "irc", 1, say(strings.Repeat("a rather longer remark ", 18))},
		{"non-Latin", "irc", 1, say("Кто-нибудь пробовал 新しいリリース στο παλιό μηχάνημα;")},
		{"500 buffers", "irc", 1, private(500)},
		{"5000 buffers", "irc", 1, private(5000)},
		{"nick churn", "irc", 1, func(i int) string {
			if i == 0 {
				return ":n0!u@h JOIN #demo"
			}
			return fmt.Sprintf(":n%d!u@h NICK n%d", i-1, i)
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := newBench(b, c.scheme, c.devices)
			if strings.Contains(c.name, withRules) {
				w.addRules()
			}
			if strings.Contains(c.name, withPush) {
				w.hangPush()
			}
			b.ReportAllocs()
			b.ResetTimer()
			const burst = 10_000
			for first := 0; first < b.N; first += burst {
				var lines strings.Builder
				for i := first; i < min(first+burst, b.N); i++ {
					lines.WriteString(c.line(i) + "\r\n")
				}
				w.relay(lines.String())
			}
		})
	}
}

// BenchmarkJoin times 50 channels of 2,000, among 20,000 people, from the server's socket to a device.
func BenchmarkJoin(b *testing.B) {
	var joins, parts strings.Builder
	for c := range 50 {
		fmt.Fprintf(&joins, ":al!u@h JOIN #room%d\r\n", c)
		for first := 0; first < 2000; first += 25 {
			fmt.Fprintf(&joins, ":irc.test 353 al = #room%d :al", c)
			for i := range 25 {
				fmt.Fprintf(&joins, " %dsomeone", (c*400+first+i)%20_000)
			}
			joins.WriteString("\r\n")
		}
		fmt.Fprintf(&joins, ":irc.test 366 al #room%d :End\r\n", c)
		fmt.Fprintf(&parts, ":al!u@h PART #room%d\r\n", c)
	}
	w := newBench(b, "irc", 1)
	b.ReportAllocs()
	for b.Loop() {
		w.relay(joins.String())
		b.StopTimer()
		w.relay(parts.String())
		b.StartTimer()
	}
}
