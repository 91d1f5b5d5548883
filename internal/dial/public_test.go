package dial

import "testing"

func TestOnlyPublicAddressesPass(t *testing.T) {
	for address, want := range map[string]bool{
		"203.0.113.7:6697": true, "[2001:db8::1]:6697": true, "[64:ff9b::cb00:7107]:1": true,
		"127.0.0.1:1": false, "0.0.0.0:1": false, "10.1.2.3:1": false, "172.16.0.1:1": false, "192.168.1.1:1": false,
		"169.254.1.1:1": false, "100.64.0.1:1": false, "224.0.0.1:1": false, "[::1]:1": false, "[::]:1": false,
		"[::ffff:127.0.0.1]:1": false, "[fe80::1%eth0]:1": false, "[fd00::1]:1": false, "[64:ff9b::7f00:1]:1": false,
		"/run/some.sock": false,
	} {
		if got := PublicOnly("tcp", address, nil) == nil; got != want {
			t.Errorf("%s passes: %v", address, got)
		}
	}
}
