package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"

	lru "github.com/hashicorp/golang-lru/v2"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
)

// A sessionCookie is the cookie that holds a session's token, without its value.
type sessionCookie http.Cookie

func cookieFor(site *url.URL) sessionCookie {
	c := sessionCookie{Name: "sluice-session", Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, MaxAge: int(accounts.SessionLifetime.Seconds())}
	if site.Scheme == "https" {
		c.Name, c.Secure = "__Host-"+c.Name, true
	}
	// Browsers share cookies among a host's ports, where another bouncer may be.
	if port := site.Port(); port != "" {
		c.Name += "-" + port
	}
	return c
}

// set gives the browser a token, or takes its token away if that is empty.
func (c sessionCookie) set(w http.ResponseWriter, token string) {
	if c.Value = token; token == "" {
		c.MaxAge = -1
	}
	http.SetCookie(w, (*http.Cookie)(&c))
}

// identify finds out who is logged in, if anyone.
func (r *request) identify() error {
	// A script on another port can add a second cookie, with a longer path, to make the user work in an account of its choice.
	cookies := r.CookiesNamed(r.site.cookie.Name)
	if len(cookies) != 1 {
		return nil
	}
	caller, err := r.site.sessions.Caller(cookies[0].Value)
	if errors.Is(err, accounts.ErrNoSession) {
		return nil
	} else if err != nil {
		return statusError{http.StatusInternalServerError, err}
	}
	r.session, r.caller = cookies[0].Value, caller
	return nil
}

// formToken returns the value that shows that a form came from a page of this session.
func formToken(session string) string {
	mac := hmac.New(sha256.New, []byte(session))
	mac.Write([]byte("form token"))
	return hex.EncodeToString(mac.Sum(nil))
}

// A flash is what a change leaves for the next page of its session, and for no later one.
type flash struct {
	text       string
	device     *admin.NewDevice
	invitation *admin.NewInvitation
}

// flashes are kept by form token, and only in memory, because one may hold a new password.
type flashes struct {
	cache *lru.Cache[string, flash]
}

func newFlashes() flashes {
	cache, _ := lru.New[string, flash](4096) // only a size below 1 fails
	return flashes{cache}
}

func (fs flashes) put(session string, f flash) { fs.cache.Add(formToken(session), f) }

func (fs flashes) take(session string) flash {
	key := formToken(session)
	if f, ok := fs.cache.Peek(key); ok && fs.cache.Remove(key) {
		return f
	}
	return flash{}
}
