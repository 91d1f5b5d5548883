package web

import (
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/accounts/openid"
	"example.com/sluice/internal/bouncer"
)

// attemptSeconds is how long a user has to log in at the provider.
const attemptSeconds = 600

// attemptCookie holds the secret of a login that has begun, and the page that it leads to.
func (s *Site) attemptCookie() sessionCookie {
	c := s.cookie
	c.Name, c.MaxAge = c.Name+"-openid", attemptSeconds
	return c
}

func (s *Site) callbackURL() string { return s.bouncer.Public.Site.String() + "/login/openid/callback" }

// beginOpenID is reached by a link, since the content security policy lets no form lead to another site.
func beginOpenID(r *request) error {
	provider := r.site.bouncer.Accounts.OpenID.Current.Load()
	if provider == nil {
		return errNoPage
	}
	attempt := openid.NewAttempt(r.site.callbackURL())
	address, err := provider.Begin(r.Context(), attempt)
	if err != nil {
		return r.refuseOpenID(err)
	}
	r.site.attemptCookie().set(r.w, attempt.Secret+"."+base64.RawURLEncoding.EncodeToString([]byte(r.form.Get("next"))))
	return r.redirect(address)
}

func finishOpenID(r *request) error {
	provider := r.site.bouncer.Accounts.OpenID.Current.Load()
	if provider == nil {
		return errNoPage
	}
	r.w.Header().Set("Referrer-Policy", "strict-origin") // the address holds the provider's code
	var secret, next string
	if cookies := r.CookiesNamed(r.site.attemptCookie().Name); len(cookies) == 1 {
		secret, next, _ = strings.Cut(cookies[0].Value, ".")
	}
	r.site.attemptCookie().set(r.w, "")
	attempt := openid.Attempt{Secret: secret, Callback: r.site.callbackURL()}
	token, err := r.site.bouncer.Accounts.OpenID.Finish(r.Context(), provider, bouncer.AddressOf(r.Request), attempt, r.URL.Query())
	if err == nil {
		err = r.adoptSession(token)
	}
	if err != nil {
		return r.refuseOpenID(err)
	}
	path, _ := base64.RawURLEncoding.DecodeString(next) // localPath has a default
	return r.redirect(localPath(string(path)))
}

func (r *request) refuseOpenID(err error) error {
	switch {
	case errors.Is(err, accounts.ErrProviderDown):
		err = statusError{http.StatusServiceUnavailable, err}
	case !errors.Is(err, accounts.ErrThrottled):
		err = statusError{http.StatusForbidden, err}
	}
	return r.reject("", err, renderLogin)
}
