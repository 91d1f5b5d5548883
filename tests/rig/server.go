package rig

import (
	"context"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
)

// A Server is a running IRC server with no users yet.
type Server struct {
	Addr    string
	TLSAddr string // empty for ngIRCd, ircu and IRCnet
	// WSAddr and WSSAddr take WebSockets. Only Ergo has them.
	WSAddr, WSSAddr string

	CAFile      string // verifies TLSAddr and WSSAddr
	Fingerprint string // the certificate's SHA-256, in hexadecimal

	software Software
	identity Identity
}

// Start runs a server and waits until it listens. If the software is missing
// it skips the test, except that it fails the test for what Debian has
// when the environment variable CI is set.
func (s Software) Start(tb testing.TB) *Server {
	tb.Helper()
	path := locate(tb, s.program, s.packaged)
	site := newSite(tb, s)

	cmd := exec.CommandContext(context.Background(), path, s.args...)
	cmd.Dir = site.Dir
	if i := slices.Index(cmd.Args, s.config); i >= 0 {
		cmd.Args[i] = site.Config // UnrealIRCd would look for it in its installation.
	}
	if s.relocate != nil {
		s.relocate(tb, site, cmd)
	}
	if s.unprivileged {
		dropRoot(tb, cmd, site.Dir)
	}
	if s.startsAlone {
		unlock := lock(tb, path)
		defer unlock()
	}
	p := start(tb, cmd)
	server := &Server{Addr: net.JoinHostPort("127.0.0.1", site.Port), software: s}
	switch {
	case s.ready == "":
		p.awaitListener(server.Addr)
	case s.readyOnStderr:
		p.await(&p.stderr, s.ready)
	default:
		p.await(&p.stdout, s.ready)
	}

	if s.tls {
		server.TLSAddr, server.CAFile = net.JoinHostPort("127.0.0.1", site.TLSPort), site.Cert
		server.Fingerprint = site.identity.Fingerprint
		server.identity = site.identity
	}
	if s.webSocket {
		server.WSAddr, server.WSSAddr = net.JoinHostPort("127.0.0.1", site.WSPort), net.JoinHostPort("127.0.0.1", site.WSSPort)
	}
	if s.HasServices() {
		server.startServices(tb, site)
	}
	return server
}

// Connect registers a client directly with the server, with metadata enabled
// where the server has it.
func (s *Server) Connect(tb testing.TB, nick string) *Client {
	tb.Helper()
	c := Dial(tb, s.Addr, nick)
	c.Register(Login{Nick: nick, Caps: s.software.metadataCaps})
	return c
}

// DialTLS connects to TLSAddr with a client certificate, and sends nothing.
func (s *Server) DialTLS(tb testing.TB, name string, own Identity) *Client {
	tb.Helper()
	return DialTLS(tb, s.TLSAddr, name, s.identity, own)
}

// lock takes a lock on a file, which also holds against other test binaries.
func lock(tb testing.TB, path string) (unlock func()) {
	tb.Helper()
	f, err := os.Open(path)
	if err != nil {
		tb.Fatal(err)
	}
	unlock = func() { _ = f.Close() }
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		unlock()
		tb.Fatalf("locking %s: %v", path, err)
	}
	return unlock
}
