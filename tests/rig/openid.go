package rig

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"
)

// OpenIDSecret is the client secret that an [OpenID] provider demands.
const OpenIDSecret = "the-client-secret"

// An OpenID is an OpenID Connect provider on loopback, which logs everyone in without asking.
type OpenID struct {
	url, secretFile string
	key             ed25519.PrivateKey

	mu   sync.Mutex
	next OpenIDLogin
	// requests holds the query of each authorization request, by its unused code.
	requests map[string]url.Values
}

// An OpenIDLogin says whom the provider logs in, and what it does wrong.
type OpenIDLogin struct {
	Subject, Name string
	// Claims replace those of the ID token, and State that of the request.
	Claims   map[string]any
	State    string
	WrongKey bool
	// Down is the path that answers 503, or "*" for all.
	Down string
}

// StartOpenID starts a provider.
func StartOpenID(tb testing.TB) *OpenID {
	tb.Helper()
	p := &OpenID{secretFile: filepath.Join(tb.TempDir(), "secret"), requests: map[string]url.Values{}}
	_, p.key, _ = ed25519.GenerateKey(nil) // the system's random source does not fail
	if err := os.WriteFile(p.secretFile, []byte("\uFEFF"+OpenIDSecret+"\r\n"), 0o600); err != nil {
		tb.Fatal(err)
	}
	server := httptest.NewServer(p)
	tb.Cleanup(server.Close)
	p.url = server.URL
	return p
}

// Flags returns those that make serve use the provider.
func (p *OpenID) Flags() []string {
	return []string{"--oidc-issuer", p.url, "--oidc-client-id", "sluice", "--oidc-secret-file", p.secretFile}
}

// Next sets how the provider behaves from now on.
func (p *OpenID) Next(login OpenIDLogin) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = login
}

func (p *OpenID) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	answer := func(fields map[string]any) { _ = json.NewEncoder(w).Encode(fields) } // the client reports a failure
	if p.next.Down == "*" || p.next.Down == r.URL.Path {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	switch r.URL.Path {
	case "/.well-known/openid-configuration":
		answer(map[string]any{
			"issuer": p.url, "authorization_endpoint": p.url + "/authorize", "token_endpoint": p.url + "/token", "jwks_uri": p.url + "/keys",
			"userinfo_endpoint": p.url + "/userinfo", "id_token_signing_alg_values_supported": []string{"EdDSA"},
		})
	case "/keys":
		answer(map[string]any{"keys": []map[string]string{{"kty": "OKP", "crv": "Ed25519", "x": base64.RawURLEncoding.EncodeToString(p.key[ed25519.SeedSize:])}}})
	case "/authorize":
		code, query := rand.Text(), r.URL.Query()
		p.requests[code] = query
		http.Redirect(w, r, query.Get("redirect_uri")+"?"+url.Values{"code": {code}, "state": {cmp.Or(p.next.State, query.Get("state"))}}.Encode(), http.StatusFound)
	case "/token":
		request := p.requests[r.FormValue("code")]
		delete(p.requests, r.FormValue("code"))
		if _, secret, _ := r.BasicAuth(); secret != OpenIDSecret || request.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
			w.WriteHeader(http.StatusBadRequest)
			answer(map[string]any{"error": "invalid_grant"})
			return
		}
		answer(map[string]any{"access_token": "access", "token_type": "Bearer", "id_token": p.idToken(request.Get("nonce"))})
	case "/userinfo":
		answer(map[string]any{"sub": p.next.Subject, "preferred_username": p.next.Name})
	}
}

func (p *OpenID) idToken(nonce string) string {
	claims := map[string]any{"iss": p.url, "aud": "sluice", "sub": p.next.Subject, "preferred_username": p.next.Name, "nonce": nonce, "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, p.next.Claims)
	payload, _ := json.Marshal(claims) // they are strings and numbers
	encode, key := base64.RawURLEncoding.EncodeToString, p.key
	if p.next.WrongKey {
		key = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	}
	signed := encode([]byte(`{"alg":"EdDSA"}`)) + "." + encode(payload)
	return signed + "." + encode(ed25519.Sign(key, []byte(signed)))
}
