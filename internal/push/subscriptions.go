package push

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	webpush "github.com/ergochat/webpush-go/v2"

	"example.com/sluice/storage"
)

const (
	maxUserSubscriptions    = 256
	maxNetworkSubscriptions = 16
	// renewEvery is how often a registration that changes nothing is stored. Clients register on every connect.
	renewEvery = 24 * time.Hour
)

// Why a subscription is refused. Any other error is the bouncer's own failure.
var (
	ErrInvalid = errors.New("invalid subscription")
	ErrTooMany = fmt.Errorf("a user may have %d subscriptions, and %d on one network; 'push remove' makes room", maxUserSubscriptions, maxNetworkSubscriptions)
)

func subscriptionID(network storage.NetworkID, endpoint string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", network, endpoint))
	return hex.EncodeToString(sum[:6])
}

// Subscribe adds or renews a subscription, and sets its Name, Format and Renewed.
// One with no Network is only checked, since there would be nothing to push to it.
func (s *Service) Subscribe(user string, t Target) error {
	t.Name, t.Format = subscriptionID(t.Network, t.URL), WebPush
	if err := t.checkURL(); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if _, err := webpush.DecodeSubscriptionKeys(t.Auth, t.P256DH); err != nil {
		return fmt.Errorf("%w: it needs p256dh, a P-256 public key, and auth, 16 bytes, both in base64url", ErrInvalid)
	}
	if s.vapid == nil {
		return errNoKey
	}
	if t.Network == 0 {
		return nil
	}
	current, err := s.targets(user)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(current, func(old Target) bool { return old.key() == t.key() }); i >= 0 {
		old := current[i]
		if old.Gone {
			// Goguma replaces a subscription only when it is refused. It is refused once, in case the push service was wrong.
			return errors.Join(fmt.Errorf("%w: its push service no longer knows it", ErrInvalid), s.table.Delete(user, t.key()))
		}
		if t.Renewed = old.Renewed; t == old && time.Since(old.Renewed) < renewEvery {
			return nil
		}
	}
	t.Renewed = time.Now().UTC()
	defer s.Refresh(user)
	return s.table.Update(user, func(rows map[string]Target) error {
		rows[t.key()] = t
		if count(rows, func(other Target) bool { return !other.isWebhook() }) > maxUserSubscriptions ||
			count(rows, func(other Target) bool { return other.Network == t.Network && !other.Gone }) > maxNetworkSubscriptions {
			return ErrTooMany
		}
		return nil
	})
}

// Unsubscribe removes the subscription of an endpoint to a network, if there is one.
func (s *Service) Unsubscribe(user string, network storage.NetworkID, endpoint string) error {
	_, err := s.remove(user, subscriptionKey(subscriptionID(network, endpoint)))
	return err
}

// Subscriptions returns those of a user.
func (s *Service) Subscriptions(user string) ([]Target, error) {
	all, err := s.targets(user)
	return slices.DeleteFunc(all, func(t Target) bool { return t.isWebhook() || t.Gone }), err
}

// RemoveSubscription removes one by its id.
func (s *Service) RemoveSubscription(user, id string) error {
	found, err := s.remove(user, subscriptionKey(id))
	if err == nil && !found {
		return fmt.Errorf("%s has no subscription %q; see 'push list'", user, id)
	}
	return err
}

// RemoveDevice removes the subscriptions of a device, whichever password it made them with, and reports whether it had any. name is as it is stored.
func (s *Service) RemoveDevice(user, name string) (found bool, err error) {
	defer s.Refresh(user)
	err = s.table.Update(user, func(rows map[string]Target) error {
		before := len(rows)
		maps.DeleteFunc(rows, func(_ string, t Target) bool { return !t.isWebhook() && t.Device == name })
		found = len(rows) < before
		return nil
	})
	return found, err
}

// markGone stops pushing to a subscription that its push service has dropped. The row stays until its client has been told.
func (s *Service) markGone(user string, t Target) {
	defer s.Refresh(user)
	err := s.table.Update(user, func(rows map[string]Target) error {
		if stored, ok := rows[t.key()]; ok {
			stored.Gone = true
			rows[t.key()] = stored
		}
		return nil
	})
	if err != nil {
		s.log.Warn("cannot remove a subscription that is gone", "user", user, "subscription", t.Name, "err", err)
	}
}
