package push

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/storage"
)

const (
	maxWebhooks = 8
	maxToken    = 1024
)

// ErrBadToken reports a token that cannot stand in a header.
var ErrBadToken = fmt.Errorf("the token must be one word of at most %d ASCII characters", maxToken)

// A Webhook is a [Target] as it is listed.
type Webhook struct {
	Target
	// Stopped is set if the user's password has changed since it was added.
	Stopped bool
}

// AddWebhook stores the Name, Format, URL, Token and Restricted of t, in place of any webhook of that name, and returns what it stored.
func (s *Service) AddWebhook(user string, t Target) (Target, error) {
	u, err := s.store.User(user)
	if err != nil {
		return Target{}, err
	}
	t = Target{
		Name: accounts.CanonicalName(t.Name), Format: cmp.Or(t.Format, Ntfy), URL: strings.TrimSpace(t.URL), Token: strings.TrimSpace(t.Token),
		Restricted: t.Restricted, Proof: accounts.Proof{PasswordID: u.PasswordID}, Renewed: time.Now().UTC(),
	}
	switch err := cmp.Or(accounts.CheckName("webhook", t.Name), t.checkURL()); {
	case strings.Contains(t.Name, "/"): // not to be quoted, since it may be the URL
		return Target{}, errors.New("give the webhook a name, and then its URL")
	case err != nil:
		return Target{}, err
	case t.Format != Ntfy && t.Format != JSON:
		return Target{}, fmt.Errorf("the format must be %s or %s", Ntfy, JSON)
	case len(t.Token) > maxToken || strings.ContainsFunc(t.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return Target{}, ErrBadToken
	}
	defer s.Refresh(user)
	return t, s.table.Update(user, func(rows map[string]Target) error {
		if rows[t.key()] = t; count(rows, Target.isWebhook) > maxWebhooks {
			return fmt.Errorf("a user may have %d webhooks; remove one first", maxWebhooks)
		}
		return nil
	})
}

// Webhooks returns those of a user, by name.
func (s *Service) Webhooks(user string) (webhooks []Webhook, err error) {
	all, err := s.targets(user)
	for _, t := range slices.DeleteFunc(all, func(t Target) bool { return !t.isWebhook() }) {
		webhooks = append(webhooks, Webhook{t, !s.isCurrent(user, t)})
	}
	return webhooks, err
}

// RemoveWebhook removes one by its name.
func (s *Service) RemoveWebhook(user, name string) error {
	found, err := s.remove(user, webhookKey(accounts.CanonicalName(name)))
	if err == nil && !found {
		return noWebhook(user)
	}
	return err
}

// TestWebhook sends one event to a webhook, and waits for its answer.
func (s *Service) TestWebhook(ctx context.Context, user, name string) error {
	t, found, err := s.table.Get(user, webhookKey(accounts.CanonicalName(name)))
	switch {
	case !found:
		return cmp.Or(err, noWebhook(user))
	case !s.isCurrent(user, t):
		err = errPasswordChanged
	default:
		err = s.send(ctx, t, event{kind: testEvent, record: storage.Record{Time: storage.At(time.Now())}})
	}
	if err != nil {
		return fmt.Errorf("cannot push to %s: %w", t.describe(), err)
	}
	return nil
}

var errPasswordChanged = errors.New("the user's password has changed or a certificate has been removed since it was added, so it must be added again")

// noWebhook does not repeat the name, in whose place a URL may have been given.
func noWebhook(user string) error {
	return fmt.Errorf("%s has no webhook of that name; see 'webhook list'", user)
}
