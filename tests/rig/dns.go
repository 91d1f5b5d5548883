package rig

import (
	"math/rand/v2"
	"net"
	"path/filepath"
	"sync"
	"testing"
)

// The resolver's configuration, and what a relocated server reads instead.
const systemResolver, siteResolver = "/etc/resolv.conf", "resolv.conf"

// serveDNS is for servers that cannot be told not to look up a client's name.
// It writes siteResolver, which names a loopback address where no name exists.
// Without the right to listen on port 53 nothing answers, and each client waits
// up to 30 s for the lookup to time out.
func (s site) serveDNS(tb testing.TB) {
	tb.Helper()
	// The port is fixed, so each site has an address of its own.
	host := net.IPv4(127, byte(1+rand.IntN(254)), byte(rand.IntN(256)), byte(1+rand.IntN(254))).String()
	writeFile(tb, filepath.Join(s.Dir, siteResolver), []byte("nameserver "+host+"\n"))

	conn, err := new(net.ListenConfig).ListenPacket(tb.Context(), "udp", net.JoinHostPort(host, "53"))
	if err != nil {
		tb.Logf("lookups of host names will time out: %v", err)
		return
	}
	var running sync.WaitGroup
	running.Go(func() { denyAllNames(conn) })
	tb.Cleanup(func() {
		_ = conn.Close()
		running.Wait()
	})
}

// denyAllNames returns each query with its header changed to say NXDOMAIN.
func denyAllNames(conn net.PacketConn) {
	const isResponse, recursionAvailable, nxdomain = 0x80, 0x80, 3
	packet := make([]byte, 512)
	for {
		n, from, err := conn.ReadFrom(packet)
		if err != nil {
			return
		}
		packet[2] |= isResponse
		packet[3] = recursionAvailable | nxdomain
		_, _ = conn.WriteTo(packet[:n], from) // The resolver asks again.
	}
}
