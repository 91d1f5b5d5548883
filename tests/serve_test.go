package tests

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

var aliceLogin = rig.Login{Nick: "alice", Account: "alice", Password: password}

func TestCertificateIsReloaded(t *testing.T) {
	t.Parallel()
	sluice, _ := install(t, false)
	old, renewed, path := rig.NewIdentity(t), rig.NewIdentity(t), filepath.Join(t.TempDir(), "server.pem")
	old.Install(t, path)
	bouncer := sluice.ServeWith("--listen", "ircs://127.0.0.1:0", "--tls-cert", path)
	addr := bouncer.AddrOf("ircs")
	laptop := rig.DialTLS(t, addr, "laptop", old, rig.Identity{})
	laptop.Register(aliceLogin)

	if err := os.WriteFile(path, []byte("half written"), 0o600); err != nil {
		t.Fatal(err)
	}
	rig.DialTLS(t, addr, "phone", old, rig.Identity{}).Register(aliceLogin)
	bouncer.AwaitLog("cannot reload the certificate")

	renewed.Install(t, path)
	rig.DialTLS(t, addr, "tablet", renewed, rig.Identity{}).Register(aliceLogin)
	laptop.Send("PING :still here")
	laptop.Expect(rig.Is("PONG"))
}

func TestLoginByCertificate(t *testing.T) {
	t.Parallel()
	sluice, _ := install(t, false)
	server, own := rig.NewIdentity(t), rig.NewIdentity(t)
	addr := sluice.ServeWith("--listen", "ircs://127.0.0.1:0", "--tls-cert", server.File).AddrOf("ircs")
	external := func(id rig.Identity, verdict string) *rig.Client {
		t.Helper()
		device := rig.DialTLS(t, addr, "device", server, id)
		device.Send("CAP REQ sasl")
		device.Send("AUTHENTICATE EXTERNAL")
		device.Send("AUTHENTICATE +")
		if got := device.Expect(rig.Is("903").Or(rig.Is("904"))); got.Command != verdict {
			t.Fatalf("got %q, want %s", got, verdict)
		}
		return device
	}

	external(own, "904")
	sluice.Run("user", "cert", "add", own.Fingerprint)
	external(own, "903")
	external(rig.NewIdentity(t), "904")
	withoutSASL := rig.DialTLS(t, addr, "without SASL", server, own)
	withoutSASL.Register(rig.Login{Nick: "alice"})

	sluice.Run("user", "cert", "remove", own.Fingerprint)
	withoutSASL.AwaitHangup()
	external(own, "904")
}

func TestWebSocketChecksOrigin(t *testing.T) {
	t.Parallel()
	sluice, _ := install(t, false)
	addr := sluice.ServeWith("--listen", "ws://127.0.0.1:0", "--origin", "*.chat.invalid").AddrOf("ws")
	for origin, want := range map[string]int{
		"":                                 http.StatusSwitchingProtocols,
		"http://" + addr:                   http.StatusSwitchingProtocols,
		"https://web.chat.invalid":         http.StatusSwitchingProtocols,
		"https://other.invalid":            http.StatusForbidden,
		"https://web.chat.invalid.example": http.StatusForbidden,
		"null":                             http.StatusForbidden,
	} {
		if device, got := rig.DialWebSocket(t, addr, "page of "+origin, origin); got != want {
			t.Errorf("origin %q got status %d, want %d", origin, got, want)
		} else if device != nil {
			device.Register(aliceLogin)
		}
	}
}

func TestUnixListenerSurvivesAKill(t *testing.T) {
	t.Parallel()
	sluice, _ := install(t, false)
	for range 2 {
		bouncer := sluice.ServeWith("--listen", "unix://"+sluice.SocketPath())
		rig.DialUnix(t, sluice.SocketPath(), "device").Register(aliceLogin)
		bouncer.Kill()
	}
}

func TestUnsafeListenersAreRefused(t *testing.T) {
	t.Parallel()
	// The port is taken, so that nothing is opened to other machines even if a check fails.
	_, serve := install(t, true)
	port := strings.TrimPrefix(serve().Addr, "127.0.0.1")
	sluice, _ := install(t, false)
	for flags, cause := range map[string]string{
		"--listen irc://0.0.0.0" + port:                       "--allow-plaintext",
		"--listen irc://" + port:                              "--allow-plaintext",
		"--listen ws://0.0.0.0" + port:                        "--allow-plaintext",
		"--allow-plaintext --listen irc://0.0.0.0" + port:     "in use",
		"--listen ircs://127.0.0.1:0":                         "--tls-cert",
		"--listen irc://127.0.0.1:0 --metrics 0.0.0.0" + port: "loopback",
		"--listen irc://127.0.0.1:0 --metrics " + port:        "loopback",
	} {
		if got := sluice.Try("", strings.Fields("serve "+flags)...); got.ExitCode == 0 || !strings.Contains(got.Stderr, cause) {
			t.Errorf("serve %s: got %+v, want a failure that mentions %q", flags, got, cause)
		}
	}
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.sluice.Run("network", "add", "test", s.link.URL(), "--join", channel)
	s.bouncer = s.sluice.ServeWith("--metrics", "127.0.0.1:0")
	s.joined()
	admits(t, s.bouncer, "alice", "wrong")

	const announcement = "Metrics are at "
	url := strings.TrimPrefix(s.bouncer.AwaitOutput(announcement), announcement)
	_, metrics := get(t, url)
	expectMentions(t, metrics,
		`sluice_network_connected{network="test",user="alice"} 1`,
		`sluice_network_devices{network="test",user="alice"} 1`,
		"sluice_failed_logins_total 1")
	_, profile := get(t, strings.TrimSuffix(url, "metrics")+"debug/pprof/goroutine?debug=1")
	expectMentions(t, profile, "goroutine profile")
}

func TestLogAsJSON(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.sluice.Run("network", "add", "test", s.link.URL(), "--join", channel)
	s.bouncer = s.sluice.ServeWith("--log-format", "json", "--log-level", "debug")
	s.expectChat()
	s.bouncer.Stop()

	s.bouncer.AwaitLog(`"network":"test"`)
	for _, line := range s.bouncer.Log() {
		var record struct{ Time, Level, Msg string }
		if err := json.Unmarshal([]byte(line), &record); err != nil || record.Time == "" || record.Level == "" || record.Msg == "" {
			t.Errorf("%q is no log record: %v", line, err)
		}
		if strings.Contains(line, password) {
			t.Errorf("%q holds the password", line)
		}
	}
}

func TestSIGTERMQuitsCleanly(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	laptop := s.start()
	say(s.bob, laptop, channel, "last words")

	s.bouncer.Stop() // which checks the exit code
	s.link.Up.Expect(rig.Is("QUIT"))
	s.bob.Expect(rig.Is("QUIT").From("alice"))
	laptop.Expect(rig.Is("ERROR"))
	laptop.AwaitHangup()
	expectMentions(t, s.sluice.Run("search", "words"), "last words")
}
