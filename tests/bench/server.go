package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/admin"
)

const (
	serverCaps = "account-notify away-notify batch chghost extended-join message-tags multi-prefix server-time"
	welcome    = ":irc.test 001 %[1]s :Welcome\r\n" +
		":irc.test 004 %[1]s irc.test scripted i ntov\r\n" +
		":irc.test 005 %[1]s CASEMAPPING=ascii CHANTYPES=# CHANMODES=b,k,l,nt PREFIX=(ov)@+ WHOX soju.im/SAFERATE :are supported\r\n" +
		":irc.test 422 %[1]s :No MOTD\r\n" +
		"PING :welcomed\r\n"
)

// A server answers what a bouncer asks. All else that it says, a workload has it say.
type server struct {
	addr string
	// settings are what a network of Sluice's needs in order to connect.
	settings admin.Values
	// arrivals has each connection once the bouncer has read its welcome.
	arrivals chan *upstream
	// archive is the history that new connections are offered, if any.
	archive atomic.Pointer[archive]
	// ended counts the connections that have, and pongs has the longest wait for the answer to a timedPing.
	ended atomic.Int64
	pongs longest
}

// timedPing begins the token of a PING, which goes on with the time in nanoseconds.
const timedPing = "at-"

// An upstream is the server's end of a connection.
type upstream struct {
	conn    net.Conn
	nick    string
	archive *archive

	mu       sync.Mutex
	channels map[string]*channel
	asked    map[string]int // counts MODE and WHO by target
}

func newServer(ctx context.Context) (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{addr: listener.Addr().String(), arrivals: make(chan *upstream)}
	s.settings = admin.Values{"url": {"irc://" + s.addr}}
	s.accept(ctx, listener)
	return s, nil
}

// useTLS has the networks that are added from now on connect over TLS.
func (s *server) useTLS(ctx context.Context) error {
	borrowed := httptest.NewTLSServer(nil) // for its certificate
	borrowed.Close()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: borrowed.TLS.Certificates})
	if err != nil {
		return err
	}
	s.settings = admin.Values{"url": {"ircs://" + listener.Addr().String()}, "tls-pin": {engine.Fingerprint(borrowed.Certificate())}}
	s.accept(ctx, listener)
	return nil
}

func (s *server) accept(ctx context.Context, listener net.Listener) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			go s.serve(ctx, &upstream{conn: conn, archive: s.archive.Load(), channels: map[string]*channel{}, asked: map[string]int{}})
		}
	}()
}

func (s *server) serve(ctx context.Context, u *upstream) {
	defer u.conn.Close()
	defer s.ended.Add(1)
	for r := bufio.NewReader(u.conn); ; {
		l, err := readLine(r)
		if err != nil || l.is("QUIT") {
			return
		}
		if l.is("PONG") && bytes.HasSuffix(l.params, []byte("welcomed")) {
			select {
			case s.arrivals <- u:
			case <-ctx.Done():
			}
		}
		if at, timed := bytes.CutPrefix(l.after(0), []byte(timedPing)); timed && l.is("PONG") {
			nanos, _ := strconv.ParseInt(string(at), 10, 64) // a damaged one counts as very late
			s.pongs.note(time.Since(time.Unix(0, nanos)))
		}
		u.send(u.answer(l))
	}
}

func (u *upstream) answer(l line) []byte {
	first, rest := cutWord(l.params)
	switch string(l.command) {
	case "CAP":
		return u.negotiate(string(first), l.after(1))
	case "CHATHISTORY":
		return u.archive.answer(l)
	case "NICK":
		u.nick = string(l.after(0))
	case "PING":
		return fmt.Appendf(nil, ":irc.test PONG irc.test :%s\r\n", l.after(0))
	case "MODE":
		if u.query(string(first)) != nil {
			return fmt.Appendf(nil, ":irc.test 324 %[1]s %[2]s +nt\r\n:irc.test 329 %[1]s %[2]s 1700000000\r\n", u.nick, first)
		}
		return fmt.Appendf(nil, ":irc.test 221 %s +i\r\n", u.nick)
	case "WHO":
		var rows []byte
		if c := u.query(string(first)); c != nil {
			_, fields, _ := strings.Cut(string(rest), "%")
			rows = c.who(u.nick, fields)
		}
		return fmt.Appendf(rows, ":irc.test 315 %s %s :End of WHO\r\n", u.nick, first)
	}
	return nil
}

func (u *upstream) negotiate(verb string, caps []byte) []byte {
	switch verb {
	case "LS":
		if u.archive != nil {
			return []byte(":irc.test CAP * LS :draft/chathistory " + serverCaps + "\r\n")
		}
		return []byte(":irc.test CAP * LS :" + serverCaps + "\r\n")
	case "REQ":
		return fmt.Appendf(nil, ":irc.test CAP * ACK :%s\r\n", caps)
	case "END":
		return fmt.Appendf(nil, welcome, u.nick)
	}
	return nil
}

// query counts a question, and returns the channel that it is about, if any.
func (u *upstream) query(target string) *channel {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.asked[target]++
	return u.channels[target]
}

func (u *upstream) queriesOf(channels []*channel) (n int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, c := range channels {
		n += u.asked[c.name]
	}
	return n
}

// joinLines returns the lines that put the user in channels.
func (u *upstream) joinLines(channels []*channel, stamp string) (lines []byte) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, c := range channels {
		u.channels[c.name] = c
		lines = c.appendJoin(lines, u.nick, stamp)
	}
	return lines
}

func (u *upstream) forgetChannels() {
	u.mu.Lock()
	defer u.mu.Unlock()
	clear(u.channels)
}

// send writes whole lines, in pieces between which an answer can pass.
func (u *upstream) send(lines []byte) {
	const piece = 64 << 10
	for len(lines) > 0 {
		n := bytes.LastIndexByte(lines[:min(piece, len(lines))], '\n') + 1
		if _, err := u.conn.Write(lines[:n]); err != nil {
			return // The device will miss the rest.
		}
		lines = lines[n:]
	}
}
