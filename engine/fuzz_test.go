package engine_test

import (
	"net"
	"testing"

	"example.com/sluice/engine"
)

// FuzzSettings holds that whatever is accepted can be written out and read again.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"5/2s", "ERGO", "auto", "ircs://irc.test", "ws://[::1]:80/irc?x", "irc://u:p@irc.test:0", "ws://]0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var throttle, again engine.Throttle
		if throttle.UnmarshalText([]byte(text)) == nil && (again.UnmarshalText([]byte(throttle.String())) != nil || again != throttle) {
			t.Errorf("the throttle %q is written as %q", text, throttle)
		}
		if address, err := engine.ParseURL(text); err == nil {
			if host, port, err := net.SplitHostPort(net.JoinHostPort(address.Host, address.Port)); host != address.Host || port != address.Port {
				t.Errorf("%q gave %+v, which cannot be dialled: %v", text, address, err)
			}
		}
	})
}
