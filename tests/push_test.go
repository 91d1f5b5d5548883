package tests

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.com/sluice/internal/testkit/pushkeys"
	"example.com/sluice/tests/rig"
)

// An endpoint is a push service on loopback, which Sluice trusts. It notes the path and the plain body of each request.
type endpoint struct {
	*httptest.Server
	keys pushkeys.Keys
	mu   sync.Mutex
	got  strings.Builder
}

func newEndpoint(t *testing.T, sluice *rig.Sluice) *endpoint {
	t.Helper()
	e := &endpoint{keys: pushkeys.New()}
	e.Server = httptest.NewTLSServer(e)
	t.Cleanup(e.Close)
	authority := filepath.Join(t.TempDir(), "authority.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: e.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	sluice.Env = append(sluice.Env, "SSL_CERT_FILE="+authority)
	return e
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	text := string(body)
	if r.Header.Get("Content-Encoding") == "aes128gcm" {
		text, err = e.keys.Decrypt(body)
	}
	switch {
	case err != nil:
		text = err.Error()
	case r.URL.Path == "/moved":
		http.Redirect(w, r, "/s3cret-elsewhere", http.StatusTemporaryRedirect)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.got.WriteString(r.URL.Path + " " + text + "\n")
}

func (e *endpoint) received() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.got.String()
}

func TestPushReachesAPhoneAndAWebhook(t *testing.T) {
	t.Parallel()
	for name, software := range map[string]rig.Software{"Ergo": rig.Ergo, "ngIRCd": rig.NgIRCd} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			e := newEndpoint(t, s.sluice)
			s.sluice.Run("user", "role", "alice", "admin") // or loopback is refused
			s.sluice.RunWithInput(e.URL+"/s3cret-hook\ntoken\n", "webhook", "add", "hook", "--url-stdin", "--token-stdin")
			laptop := s.start("draft/read-marker")
			phone := s.attach("phone", "soju.im/webpush")
			phone.Send("WEBPUSH REGISTER %s/s3cret-phone %s", e.URL, e.keys)
			phone.Expect(rig.Is("WEBPUSH", "REGISTER", e.URL+"/s3cret-phone"))
			phone.Close()

			say(s.bob, laptop, channel, "for nobody")
			say(s.bob, laptop, channel, "alice: lunch?")
			s.bob.Send("JOIN #other")
			s.bob.Send("INVITE alice #other")
			say(s.bob, laptop, "alice", "psst")
			s.bouncer.Kill()
			s.bouncer = s.sluice.Serve()
			for _, want := range []string{"PRIVMSG #room :alice: lunch?", "INVITE alice", "PRIVMSG alice :psst", "hook alice: lunch?", "hook psst"} {
				rig.AwaitText(t, want, e.received)
			}
			s.attach("laptop", "draft/read-marker").Send("MARKREAD bob timestamp=2100-01-01T00:00:00.000Z")
			if got := rig.AwaitText(t, "phone MARKREAD bob timestamp=", e.received); strings.Contains(got, "nobody") || strings.Count(got, "psst") != 2 {
				t.Errorf("the endpoint got:\n%s", got)
			}
			shown := s.sluice.Run("push", "list") + s.sluice.Run("webhook", "list", "--json") + s.sluice.Run("export") + strings.Join(s.bouncer.Log(), "\n")
			if strings.Contains(shown, "s3cret") || !strings.Contains(shown, "phone") {
				t.Errorf("the lists, history and log are:\n%s", shown)
			}
			s.sluice.Run("device", "remove", "Phone")
			if shown := s.sluice.Run("push", "list"); strings.Contains(shown, "phone") {
				t.Errorf("a removed device is still subscribed:\n%s", shown)
			}
		})
	}
}

func TestWebhookFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	e := newEndpoint(t, sluice)
	sluice.Run("webhook", "add", "hook", e.URL+"/moved")
	if result := sluice.Try("", "webhook", "test", "hook"); !strings.Contains(result.Stderr, "it answered 307") || strings.Contains(e.received(), "elsewhere") {
		t.Errorf("the result is %v, and the endpoint got:\n%s", result, e.received())
	}
}
