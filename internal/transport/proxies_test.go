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
