package dial

import (
	"errors"
	"net"
	"strings"
	"testing"

	"example.com/sluice/storage"
)

// Linux answers for all of 127.0.0.0/8.
func TestBindChoosesTheSourceOrFails(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := listener.Addr().String()
	conn, err := dialFrom(t.Context(), net.Dialer{}, "127.0.0.2", address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if from := conn.LocalAddr().String(); !strings.HasPrefix(from, "127.0.0.2:") {
		t.Errorf("connected from %s", from)
	}
	for _, bind := range []string{"192.0.2.1", "::1", "::"} {
		if _, err := dialFrom(t.Context(), net.Dialer{}, bind, address); !errors.As(err, new(*BindError)) {
			t.Errorf("from %s: got %v", bind, err)
		}
	}
	if _, err := dialFrom(t.Context(), net.Dialer{Control: PublicOnly}, "127.0.0.2", address); !errors.Is(err, ErrPrivate) {
		t.Errorf("a restricted network got %v", err)
	}
}

func TestBindIsCheckedWhenItIsGiven(t *testing.T) {
	for want, n := range map[string]storage.Network{
		"is not this machine's":           {Bind: "192.0.2.1", URL: "irc://irc.test"},
		"is IPv4, and ::1 has no IPv4":    {Bind: "127.0.0.2", URL: "irc://[::1]"},
		"is IPv4, and ::2 has no IPv4":    {Bind: "127.0.0.2", URL: "irc://irc.test", Proxy: "socks5://[::2]"},
		`"127.0.0.1:1" cannot be a bind`:  {Bind: "127.0.0.1:1"},
		`"127.0.0.256" cannot be a bind `: {Bind: "127.0.0.256"},
	} {
		if err := CheckBind(t.Context(), n); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := CheckBind(t.Context(), storage.Network{Bind: "127.0.0.2", URL: "irc://[::1]", MoreURLs: []string{"irc://irc.test"}}); err != nil {
		t.Errorf("with one server that may be reached: %v", err)
	}
}
