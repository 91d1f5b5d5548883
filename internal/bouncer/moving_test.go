package bouncer

import (
	"bytes"
	"errors"
	"testing"

	"example.com/sluice/internal/push"
	"example.com/sluice/storage"
)

// backupOf returns a backup in which dana's record is u, with one network and what fill adds.
func (s *scene) backupOf(u storage.User, n storage.Network, fill func(*storage.Store) error) *bytes.Buffer {
	store, err := storage.Open(s.tempDir(), func(error) {})
	s.ok(err)
	defer store.Close()
	s.ok(store.AddUser(storage.User{Name: "dana"}))
	n.User, n.Nick, n.URL, n.Disabled = "dana", "dana", "irc://127.0.0.1:1", true
	_, err = store.AddNetwork(n, nil)
	var backup bytes.Buffer
	s.ok(errors.Join(err, fill(store), store.UpdateUser("dana", func(stored *storage.User) { *stored = u }), store.Backup(&backup)))
	return &backup
}

func TestBackupGivesNoRightsOnTheNewMachine(t *testing.T) {
	play(t, func(s *scene) {
		backup := s.backupOf(storage.User{Name: "dana", Admin: true, Import: "1"}, storage.Network{Name: "net", Import: "1"}, func(store *storage.Store) error {
			return errors.Join(
				storage.NewUserTable[push.Target](store, "push").Put("dana", "webhook-own", push.Target{Name: "own", Format: push.JSON, URL: "http://127.0.0.1:1"}),
				storage.NewUserTable[Broadcast](store, broadcastsTable).Put("dana", "1", Broadcast{Text: "the old machine restarts"}))
		})
		_, err := s.bouncer.Users.Restore("dana", backup)
		s.ok(err)
		if u, err := s.bouncer.Accounts.User("dana"); err != nil || u.Admin || u.Import != "" {
			t.Errorf("the user is %+v, %v", u, err)
		}
		if n, err := s.bouncer.Networks.Settings("dana", "net"); err != nil || !n.Restricted || n.Import != "" {
			t.Errorf("the network is %+v, %v", n, err)
		}
		if webhooks, err := s.bouncer.Push.Webhooks("dana"); len(webhooks) != 1 || !webhooks[0].Restricted {
			t.Errorf("the webhooks are %+v, %v", webhooks, err)
		}
		if left, err := s.bouncer.Broadcasts.table.All("dana"); err != nil || len(left) > 0 {
			t.Errorf("the broadcasts are %+v, %v", left, err)
		}
	})
}

func TestBackupWithAPathForANetworksNameIsRefused(t *testing.T) {
	play(t, func(s *scene) {
		backup := s.backupOf(storage.User{Name: "dana"}, storage.Network{Name: "../al/net"}, func(*storage.Store) error { return nil })
		_, err := s.bouncer.Users.Restore("dana", backup)
		if _, missing := s.bouncer.Accounts.User("dana"); err == nil || missing == nil {
			t.Errorf("the restore gives %v, and the user %v", err, missing)
		}
	})
}
