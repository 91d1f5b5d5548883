package tests

import (
	"cmp"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/sluice/tests/rig"
)

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	response, err := rig.HTTPClient(t, rig.Identity{}).Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

func TestWebClientHasAnOriginOfItsOwn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	client := filepath.Join(dir, "client")
	if err := cmp.Or(
		os.MkdirAll(filepath.Join(client, "assets"), 0o700), os.WriteFile(filepath.Join(client, "index.html"), []byte("the client"), 0o600),
		os.WriteFile(filepath.Join(client, "assets", "a.js"), nil, 0o600), os.WriteFile(filepath.Join(client, ".env"), nil, 0o600),
		os.WriteFile(filepath.Join(dir, "secret"), nil, 0o600), os.Symlink("../secret", filepath.Join(client, "link")),
	); err != nil {
		t.Fatal(err)
	}
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	bouncer := sluice.ServeWith("--listen", "http://127.0.0.1:0", "--web-client", client)
	pages := bouncer.AddrOf("http")
	origin := strings.TrimPrefix(bouncer.AwaitOutput("The web client is at "), "The web client is at ")

	if _, body := get(t, origin+"/"); body != "the client" {
		t.Errorf("got %q", body)
	}
	for path, want := range map[string]int{"/assets/a.js": 200, "/assets/": 404, "/assets": 404, "/.env": 404, "/link": 404, "/%2e%2e/secret": 404, "/login": 404} {
		if status, _ := get(t, origin+path); status != want {
			t.Errorf("%s: status %d, want %d", path, status, want)
		}
	}
	if status, _ := get(t, "http://"+pages+"/assets/a.js"); status == http.StatusOK {
		t.Error("the client's script is served on the origin of the pages")
	}
	for addr, from := range map[string]string{strings.TrimPrefix(origin, "http://"): origin, pages: "http://" + pages} {
		if _, status := rig.DialWebSocket(t, addr+"/socket", "other site", "http://other.example"); status != http.StatusForbidden {
			t.Errorf("another site got status %d", status)
		}
		browser, _ := rig.DialWebSocket(t, addr+"/socket", "browser", from)
		browser.Register(rig.Login{Nick: "alice", Account: "alice", Password: password})
	}
}

func TestBadWebSettingsAreRefused(t *testing.T) {
	t.Parallel()
	const local = "--listen http://127.0.0.1:0 "
	for flags, want := range map[string]string{
		"--listen http://192.0.2.1:0":                            "--allow-plaintext",
		"--listen https://127.0.0.1:0":                           "--acme",
		local + "--public-url irc.example.org":                   "such as https://",
		local + "--public-url https://example.org/irc":           "no path",
		local + "--web-client /nonexistent":                      "index.html",
		local + "--acme irc.example.test":                        "--acme needs",
		local + "--acme 192.0.2.1":                               "public name",
		local + "--acme https://irc.example.test":                "public name",
		local + "--acme irc.example.test --tls-cert x":           "not both",
		"--listen irc://127.0.0.1:0 --web-client .":              "--web-client needs",
		"--listen irc://127.0.0.1:0 --public-url https://a.test": "--public-url needs",
	} {
		if result := rig.NewSluice(t).Try("", append([]string{"serve"}, strings.Fields(flags)...)...); result.ExitCode == 0 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: got %+v, want %q", flags, result, want)
		}
	}
}

func TestACMEGetsKeepsAndRenewsACertificateForEveryListener(t *testing.T) {
	t.Parallel()
	const domain = "irc.sluice.test"
	serve := func(sluice *rig.Sluice, ca *rig.Pebble, flags ...string) *rig.Bouncer {
		sluice.Env = []string{"SSL_CERT_FILE=" + ca.CAFile}
		return sluice.ServeWith(append(flags, "--listen", "ircs://127.0.0.1:0", "--acme", domain, "--acme-directory", ca.Directory)...)
	}
	t.Run("by TLS", func(t *testing.T) {
		t.Parallel()
		sluice, ca := rig.NewSluice(t), rig.StartPebble(t, 90*24*time.Hour)
		bouncer := serve(sluice, ca, "--listen", "https://127.0.0.1:"+ca.TLSPort)
		bouncer.AwaitOutput("The web pages are at https://" + domain + ":" + ca.TLSPort)
		first := ca.AwaitCertificate(bouncer.AddrOf("https"), domain, nil)
		bouncer.Stop()
		if again := ca.AwaitCertificate(serve(sluice, ca).AddrOf("ircs"), domain, nil); !again.Equal(first) {
			t.Error("a restart got another certificate")
		}
	})
	t.Run("by HTTP", func(t *testing.T) {
		t.Parallel()
		ca := rig.StartPebble(t, 9*time.Second)
		addr := serve(rig.NewSluice(t), ca, "--acme-http", "127.0.0.1:"+ca.HTTPPort).AddrOf("ircs")
		ca.AwaitCertificate(addr, domain, ca.AwaitCertificate(addr, domain, nil))
	})
}
