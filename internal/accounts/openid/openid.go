// Package openid is the client side of OpenID Connect's authorization code flow, with PKCE.
// A [Provider] is safe for concurrent use, and makes no request until someone logs in.
package openid

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"example.com/sluice/internal/dial"
)

const (
	requestTimeout = 10 * time.Second
	// rediscoverAfter bounds both how often visitors can make us ask the provider, and how long we send them to one that is down.
	rediscoverAfter = 30 * time.Second
)

// ErrUnavailable is wrapped by the errors that say nothing about the login.
var ErrUnavailable = errors.New("the provider is unavailable")

// Config describes a provider, and how we are registered with it.
type Config struct {
	Issuer, ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// NameClaim is the claim that holds a user's name.
	NameClaim string
}

// A Provider is where users log in.
type Provider struct {
	config     Config
	client     *http.Client
	discovery  singleflight.Group
	discovered atomic.Pointer[discovered]
}

type discovered struct {
	*oidc.Provider
	at time.Time
}

// New returns an error unless the issuer is an https URL, or an http URL on loopback.
func New(c Config) (*Provider, error) {
	u, err := url.Parse(c.Issuer)
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Scheme != "https" && (u.Scheme != "http" || !dial.IsLoopback(u.Hostname())) {
		return nil, errors.New("the issuer must be an https URL, such as https://id.example.org")
	}
	return &Provider{config: c, client: &http.Client{Timeout: requestTimeout}}, nil
}

// Host returns the provider's name, for showing to users.
func (p *Provider) Host() string {
	u, _ := url.Parse(p.config.Issuer) // New has checked it
	return u.Hostname()
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	if d := p.discovered.Load(); d != nil && time.Since(d.at) < rediscoverAfter {
		return d.Provider, nil
	}
	_, err, _ := p.discovery.Do("", func() (any, error) {
		// Others may wait for this request, so it must not end with its caller's.
		found, err := oidc.NewProvider(oidc.ClientContext(context.WithoutCancel(ctx), p.client), p.config.Issuer)
		if err == nil {
			p.discovered.Store(&discovered{found, time.Now()})
		}
		return nil, err
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %.300s", ErrUnavailable, err.Error())
	}
	return p.discovered.Load().Provider, nil
}

// An Attempt is one browser's login.
type Attempt struct {
	// Secret is kept by the browser alone. The state, the nonce and the PKCE verifier
	// are derived from it, so a login that is begun costs us no memory.
	Secret string
	// Callback is the URL to which the provider sends the browser back.
	Callback string
}

// NewAttempt returns an attempt with a new secret.
func NewAttempt(callback string) Attempt { return Attempt{rand.Text(), callback} }

func (a Attempt) derive(purpose string) string {
	mac := hmac.New(sha256.New, []byte(a.Secret))
	mac.Write([]byte(purpose))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (a Attempt) matches(purpose, value string) bool {
	return a.Secret != "" && hmac.Equal([]byte(value), []byte(a.derive(purpose)))
}

func (p *Provider) oauth(found *oidc.Provider, a Attempt) *oauth2.Config {
	return &oauth2.Config{
		ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret, Endpoint: found.Endpoint(),
		RedirectURL: a.Callback, Scopes: []string{oidc.ScopeOpenID, "profile"},
	}
}

// LoginURL returns where to send the browser.
func (p *Provider) LoginURL(ctx context.Context, a Attempt) (string, error) {
	found, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	return p.oauth(found, a).AuthCodeURL(a.derive("state"), oidc.Nonce(a.derive("nonce")), oauth2.S256ChallengeOption(a.derive("verifier"))), nil
}

// An Account is someone whom a provider has logged in. Only Issuer and Subject identify them: Name may change, or be empty.
type Account struct {
	Issuer, Subject, Name string
}

// Verify checks the query with which the browser has come back. Its errors hold no secret.
func (p *Provider) Verify(ctx context.Context, a Attempt, query url.Values) (Account, error) {
	switch {
	case !a.matches("state", query.Get("state")):
		return Account{}, errors.New("the state is not this browser's")
	case query.Has("error"):
		return Account{}, fmt.Errorf("the provider answered %.50q", query.Get("error"))
	}
	found, err := p.discover(ctx)
	if err != nil {
		return Account{}, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	token, err := p.oauth(found, a).Exchange(ctx, query.Get("code"), oauth2.VerifierOption(a.derive("verifier")))
	if err != nil {
		return Account{}, exchangeError(err)
	}
	id, claims, err := p.verifyIDToken(ctx, found, a, token)
	if err != nil {
		return Account{}, err
	}
	// In this flow, a provider may give the profile's claims only at its UserInfo endpoint.
	if claims[p.config.NameClaim] == nil && found.UserInfoEndpoint() != "" {
		info, err := found.UserInfo(ctx, oauth2.StaticTokenSource(token))
		if err != nil || info.Subject != id.Subject || info.Claims(&claims) != nil {
			return Account{}, fmt.Errorf("%w: its UserInfo endpoint did not describe the subject", ErrUnavailable)
		}
	}
	name, _ := claims[p.config.NameClaim].(string)
	return Account{p.config.Issuer, id.Subject, name}, nil
}

// exchangeError leaves out the body of the provider's answer, which may quote our request.
func exchangeError(err error) error {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !answered:
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	case refusal.Response.StatusCode >= http.StatusInternalServerError:
		return fmt.Errorf("%w: its token endpoint has status %d", ErrUnavailable, refusal.Response.StatusCode)
	default:
		return fmt.Errorf("the token endpoint answered %.50q, with status %d", refusal.ErrorCode, refusal.Response.StatusCode)
	}
}

func (p *Provider) verifyIDToken(ctx context.Context, found *oidc.Provider, a Attempt, token *oauth2.Token) (id *oidc.IDToken, claims map[string]any, err error) {
	raw, _ := token.Extra("id_token").(string)
	if id, err = found.Verifier(&oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, raw); err == nil {
		err = id.Claims(&claims)
	}
	switch {
	case err != nil && strings.Contains(err.Error(), "fetching keys"): // go-oidc has no type for this
		err = fmt.Errorf("%w: %.300s", ErrUnavailable, err.Error())
	case err != nil:
	case !a.matches("nonce", id.Nonce):
		err = errors.New("the nonce is not this browser's")
	case id.Subject == "":
		err = errors.New("the ID token has no subject")
	case !slices.Contains([]any{nil, p.config.ClientID}, claims["azp"]):
		err = errors.New("the ID token was issued to another client")
	}
	return id, claims, err
}
