// Package identd answers RFC 1413 queries about the bouncer's own outgoing connections,
// so that an IRC server can tell its users apart. It is safe for concurrent use.
package identd

import (
	"bufio"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// A query has up to maxQuery bytes, by the RFC, and queryTimeout in which to arrive.
	maxQuery     = 1000
	queryTimeout = 10 * time.Second
	// A server may ask before our dial has returned, so an unknown connection is awaited for dialGrace.
	dialGrace = time.Second
	// maxName is the longest user name that most servers keep whole.
	maxName = 10
)

// A connection is known by both its ends, since users with different source addresses may have the same port.
type connection struct {
	ours, server netip.AddrPort
}

// A Server knows whose each outgoing connection is. The zero value is ready to use.
type Server struct {
	mu    sync.Mutex
	names map[connection]*string
	// added is closed, and replaced, when a connection is added.
	added chan struct{}
}

// Name returns what is answered for a user. A name that a server would cut
// ends in a checksum instead, so that two long names stay apart.
func Name(user string) string {
	if len(user) <= maxName {
		return user
	}
	return fmt.Sprintf("%s%04x", user[:maxName-4], uint16(crc32.ChecksumIEEE([]byte(user))))
}

// Track answers for conn with the user's name, until forget is called.
func (s *Server) Track(conn net.Conn, user string) (forget func()) {
	key, name := connection{addressOf(conn.LocalAddr()), addressOf(conn.RemoteAddr())}, new(Name(user))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.names == nil {
		s.names = map[connection]*string{}
	}
	s.names[key] = name
	if s.added != nil {
		close(s.added)
		s.added = nil
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.names[key] == name { // a later connection may have the same ports
			delete(s.names, key)
		}
	}
}

func addressOf(address net.Addr) netip.AddrPort {
	tcp, ok := address.(*net.TCPAddr)
	if !ok {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(tcp.AddrPort().Addr().Unmap(), tcp.AddrPort().Port())
}

// Answer answers one query and closes conn. Only the host at the other end of a connection is told whose it is.
func (s *Server) Answer(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	query, err := bufio.NewReader(io.LimitReader(conn, maxQuery)).ReadString('\n')
	if err != nil {
		return
	}
	ours, theirs, ok := parseQuery(query)
	answer := "ERROR : INVALID-PORT"
	if ok {
		answer = "ERROR : NO-USER"
		local, remote := addressOf(conn.LocalAddr()).Addr(), addressOf(conn.RemoteAddr()).Addr()
		if name := s.await(ctx, connection{netip.AddrPortFrom(local, ours), netip.AddrPortFrom(remote, theirs)}); name != "" {
			answer = "USERID : UNIX : " + name
		}
	}
	fmt.Fprintf(conn, "%d, %d : %s\r\n", ours, theirs, answer)
}

func parseQuery(query string) (ours, theirs uint16, ok bool) {
	first, second, _ := strings.Cut(query, ",")
	a, firstErr := strconv.ParseUint(strings.TrimSpace(first), 10, 16)
	b, secondErr := strconv.ParseUint(strings.TrimSpace(second), 10, 16)
	if firstErr != nil || secondErr != nil || a == 0 || b == 0 {
		return 0, 0, false
	}
	return uint16(a), uint16(b), true
}

func (s *Server) await(ctx context.Context, key connection) string {
	ctx, cancel := context.WithTimeout(ctx, dialGrace)
	defer cancel()
	for {
		s.mu.Lock()
		if s.added == nil {
			s.added = make(chan struct{})
		}
		name, added := s.names[key], s.added
		s.mu.Unlock()
		if name != nil {
			return *name
		}
		select {
		case <-added:
		case <-ctx.Done():
			return ""
		}
	}
}
