package rig

import (
	"math/rand/v2"
	"net"
	"path/filepath"
	"sync"
	"testing"
)

// serveDNS is for servers that cannot be told not to look up a client's name.
// It writes a resolver's configuration that names a loopback address, and
// returns the file's name. No name exists there. Without the right to listen on
// port 53 nothing answers, and each client waits for the lookup to time out.
func (s site) serveDNS(tb testing.TB) string {
	tb.Helper()
	const name = "resolv.conf"
	// The port is fixed, so each site has an address of its own.
	host := net.IPv4(127, byte(1+rand.IntN(254)), byte(rand.IntN(256)), byte(1+rand.IntN(254))).String()
	writeFile(tb, filepath.Join(s.Dir, name), []byte("nameserver "+host+"\n"))

	conn, err := new(net.ListenConfig).ListenPacket(tb.Context(), "udp", net.JoinHostPort(host, "53"))
	if err != nil {
		tb.Logf("lookups of host names will time out: %v", err)
		return name
	}
	var running sync.WaitGroup
	running.Go(func() { denyAllNames(conn) })
	tb.Cleanup(func() {
		_ = conn.Close()
		running.Wait()
	})
	return name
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
