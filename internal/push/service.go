// Package push tells phones and webhooks of private messages, highlights and
// invitations. docs/push.md says what is pushed, and when.
//
// A [Target] is a client's Web Push subscription or a user's webhook. Each has a
// queue in each network that it covers, which that network's lock guards.
//
// # Locking
//
// The methods of a [Service] may wait for the disk and take networks' locks,
// so no network's lock may be held in a call, except of [Service.PublicKey].
package push

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"sync"

	webpush "github.com/ergochat/webpush-go/v2"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/storage"
)

// defaultContact is whom push services are told to contact, for a bouncer with no public HTTPS address. Some refuse a push that names nobody.
const defaultContact = "https://example.com/sluice"

// A Service keeps every user's targets, and pushes to them.
type Service struct {
	// Transport, if set, carries every request in place of a connection to its endpoint.
	Transport http.RoundTripper

	ctx      context.Context
	store    *storage.Store
	table    storage.UserTable[Target]
	accounts *accounts.Registry
	log      *slog.Logger
	running  *sync.WaitGroup
	// vapid is nil until Start, and stays so if the key can be neither read nor stored.
	vapid   *webpush.VAPIDKeys
	contact string

	mu    sync.Mutex
	users map[string]*user
}

// New returns the service of a data folder. It pushes until ctx is done, in goroutines that running counts.
func New(ctx context.Context, store *storage.Store, registry *accounts.Registry, log *slog.Logger, running *sync.WaitGroup) *Service {
	return &Service{
		ctx: ctx, store: store, table: tableOf(store), accounts: registry, log: log, running: running,
		contact: defaultContact, users: map[string]*user{},
	}
}

// Start reads the VAPID key, making it if need be. site is the bouncer's public address, or nil. Call it before any network or device runs.
func (s *Service) Start(site *url.URL) {
	if site != nil && site.Scheme == "https" {
		s.contact = site.String()
	}
	stored, err := s.store.Secret("vapid", func() ([]byte, error) {
		keys, err := webpush.GenerateVAPIDKeys()
		if err != nil {
			return nil, err
		}
		return json.Marshal(keys)
	})
	if err == nil {
		err = json.Unmarshal(stored, &s.vapid)
	}
	if err != nil {
		s.vapid = nil
		s.log.Error("Web Push is off, since its key can be neither read nor stored", "err", err)
	}
}

// PublicKey returns the VAPID key in base64url, or "" if Web Push is off.
func (s *Service) PublicKey() string {
	if s.vapid == nil {
		return ""
	}
	return s.vapid.PublicKeyString()
}
