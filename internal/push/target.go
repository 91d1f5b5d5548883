package push

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/dial"
	"example.com/sluice/storage"
)

const (
	maxURL = 2048
	// expireAfter is how long a subscription lasts unless its client registers it again.
	expireAfter = 90 * 24 * time.Hour
)

// A Format is the form in which a target takes events.
type Format string

// WebPush is for subscriptions, and the others for webhooks.
const (
	WebPush Format = "webpush"
	Ntfy    Format = "ntfy"
	JSON    Format = "json"
)

// A Target is a subscription or a webhook. Its URL, token and keys are secrets: see [Target.Host].
type Target struct {
	// Name is what the user calls it: a webhook's name, or a subscription's id.
	Name   string `json:"name"`
	Format Format `json:"format"`
	URL    string `json:"url"`
	// Restricted keeps it from reaching this machine or a private address.
	Restricted bool `json:"restricted,omitempty"`
	// Proof is the login that made it, with which it ends.
	Proof accounts.Proof `json:"proof"`
	// Renewed is when a webhook was added or, to within a day, when a subscription was last registered.
	Renewed time.Time `json:"renewed"`

	// Token is a webhook's bearer token, if it has one.
	Token string `json:"token,omitempty"`

	// The rest are a subscription's. P256DH and Auth are its keys, as the client gave them.
	Network storage.NetworkID `json:"network,omitempty"`
	Device  string            `json:"device,omitempty"`
	P256DH  string            `json:"p256dh,omitempty"`
	Auth    string            `json:"auth,omitempty"`
	// Gone is set once the push service has said that it no longer exists.
	Gone bool `json:"gone,omitempty"`
}

// Host returns the only part of the URL that may be shown.
func (t Target) Host() string {
	u, err := url.Parse(t.URL)
	if err != nil {
		return ""
	}
	return u.Host
}

func (t Target) isWebhook() bool { return t.Format != WebPush }

// key is that of its row in the user's table, and of its queue in each network.
func (t Target) key() string {
	if t.isWebhook() {
		return webhookKey(t.Name)
	}
	return subscriptionKey(t.Name)
}

func webhookKey(name string) string    { return "webhook-" + name }
func subscriptionKey(id string) string { return "subscription-" + id }

func (t Target) covers(id storage.NetworkID) bool {
	return t.isWebhook() || t.Network == id && !t.Gone
}

// describe names it in a notice.
func (t Target) describe() string {
	switch {
	case t.isWebhook():
		return "the webhook " + t.Name
	case t.Device != "":
		return fmt.Sprintf("the device %s (subscription %s)", t.Device, t.Name)
	default:
		return "the subscription " + t.Name
	}
}

// checkURL refuses what can never be pushed to. Its errors do not quote the URL.
// Where a host name leads is checked at each dial.
func (t Target) checkURL() error {
	if len(t.URL) > maxURL {
		return fmt.Errorf("the URL is longer than %d bytes", maxURL)
	}
	u, err := url.Parse(t.URL)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" {
		return errors.New("the URL must have the form https://HOST/PATH")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "443"), 10, 16); err != nil || port == 0 {
		return errors.New("the URL's port must be from 1 to 65535")
	}
	if t.Restricted && dial.IsPrivateHost(u.Hostname()) {
		return fmt.Errorf("%w, which only an administrator may use", dial.ErrPrivate)
	}
	return nil
}

// isCurrent reports whether the login that made t is still valid, and t has not expired.
func (s *Service) isCurrent(user string, t Target) bool {
	return (t.isWebhook() || time.Since(t.Renewed) < expireAfter) && s.accounts.InForce(user, t.Proof)
}

// targets returns a user's targets in the order of their keys. It leaves out, and deletes,
// the subscriptions that have expired or whose login or network has gone.
func (s *Service) targets(user string) ([]Target, error) {
	rows, err := s.table.All(user)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	networks, err := s.store.Networks(user)
	if err != nil {
		return nil, err
	}
	var current, ended []Target
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		t := rows[key]
		if t.isWebhook() || s.isCurrent(user, t) && slices.ContainsFunc(networks, func(n storage.Network) bool { return n.ID == t.Network }) {
			current = append(current, t)
		} else {
			ended = append(ended, t)
		}
	}
	if len(ended) > 0 {
		// If this fails, they are left out again by the next call.
		_ = s.table.Update(user, func(rows map[string]Target) error {
			maps.DeleteFunc(rows, func(_ string, t Target) bool { return slices.Contains(ended, t) })
			return nil
		})
	}
	return current, nil
}

// remove deletes a target, and reports whether there was one.
func (s *Service) remove(user, key string) (bool, error) {
	if _, found, err := s.table.Get(user, key); !found {
		return false, err
	}
	defer s.Refresh(user)
	return true, s.table.Delete(user, key)
}

func count(rows map[string]Target, match func(Target) bool) (n int) {
	for _, t := range rows {
		if match(t) {
			n++
		}
	}
	return n
}
