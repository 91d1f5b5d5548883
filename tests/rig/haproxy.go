package rig

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"testing"
)

// StartHAProxy starts a reverse proxy, and returns its addresses. It passes
// IRC to irc with the PROXY protocol, and HTTP to web with X-Forwarded-For.
func StartHAProxy(tb testing.TB, irc, web string) (ircAddr, webAddr string) {
	tb.Helper()
	program, config := locate(tb, "haproxy", true), filepath.Join(tb.TempDir(), "haproxy.cfg")
	choosePorts(tb, &ircAddr, &webAddr)
	ircAddr, webAddr = "127.0.0.1:"+ircAddr, "127.0.0.1:"+webAddr
	writeFile(tb, config, fmt.Appendf(nil, `
global
  maxconn 100
defaults
  timeout connect 1m
  timeout client 1m
  timeout server 1m
listen irc
  mode tcp
  bind %s
  server sluice %s send-proxy-v2
listen web
  mode http
  bind %s
  option forwardfor
  server sluice %s
`, ircAddr, irc, webAddr, web))
	proxy := start(tb, exec.CommandContext(context.Background(), program, "-db", "-f", config))
	proxy.awaitListener(ircAddr)
	proxy.awaitListener(webAddr)
	return ircAddr, webAddr
}

// DialFrom is like [Dial], from another address of the loopback range.
func DialFrom(tb testing.TB, source, addr, name string) *Client {
	tb.Helper()
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(source)}, Timeout: patience}
	conn, err := dialer.DialContext(tb.Context(), "tcp", addr)
	if err != nil {
		tb.Fatalf("%s: %v", name, err)
	}
	return newClient(tb, conn, name)
}
