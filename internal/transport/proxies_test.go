package transport

import (
	"net"
	"net/http"
	"net/netip"
	"testing"
)

func TestForwardedAddressIsBelievedOnlyFromAProxy(t *testing.T) {
	proxies, err := ParseProxies([]string{"10.0.0.0/8", "::1"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		remote    string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:5", []string{"192.0.2.2"}, "192.0.2.1:5"},
		{"[::1]:5", nil, "[::1]:5"},
		{"[::1]:5", []string{"192.0.2.66, 192.0.2.2"}, "192.0.2.2:0"},
		{"[::ffff:10.0.0.1]:5", []string{"192.0.2.66", "[2001:db8::1]:7 , 10.0.0.2"}, "[2001:db8::1]:7"},
		{"10.0.0.1:5", []string{"192.0.2.66, unknown"}, "10.0.0.1:5"},
		{"10.0.0.1:5", []string{"fe80::1%\x1b"}, "[fe80::1]:0"},
	} {
		got := proxies.Client(net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.remote)), http.Header{"X-Forwarded-For": c.forwarded})
		if got.String() != c.want {
			t.Errorf("%s with %q is taken for %s, want %s", c.remote, c.forwarded, got, c.want)
		}
	}
	for _, bad := range []string{"localhost", "0.0.0.0/0", "10.0.0.1:80"} {
		if _, err := ParseProxies([]string{bad}); err == nil {
			t.Errorf("%s is accepted", bad)
		}
	}
}

// FuzzForwarded checks that nothing which a client claims changes who it is taken for, directly or behind a proxy.
func FuzzForwarded(f *testing.F) {
	f.Add("10.0.0.0/8", "10.0.0.2, [fe80::1%eth0]:80")
	f.Add("::ffff:10.0.0.1", "unknown,,::ffff:10.0.0.1")
	proxy, client := &net.TCPAddr{IP: net.IPv4(10, 0, 0, 1)}, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 7)}
	f.Fuzz(func(t *testing.T, trusted, claim string) {
		proxies, err := ParseProxies([]string{"10.0.0.1", trusted})
		if err != nil || proxies.Has(client) {
			return
		}
		header := func(values ...string) http.Header { return http.Header{"X-Forwarded-For": values} }
		for _, got := range []net.Addr{
			proxies.Client(client, header(claim)),
			proxies.Client(proxy, header(claim+", 192.0.2.7")),
			proxies.Client(proxy, header(claim, "192.0.2.7")),
		} {
			if got.String() != client.String() {
				t.Errorf("with the claim %q, the client is %v", claim, got)
			}
		}
		got := proxies.Client(proxy, header(claim))
		if address, err := netip.ParseAddrPort(got.String()); err != nil || address.Addr().Zone() != "" {
			t.Errorf("%q gives the address %v", claim, got)
		}
	})
}
