package bouncer

import (
	"errors"
	"testing"
	"testing/synctest"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/push"
	"example.com/sluice/storage"
)

func TestOnlyADemotionRestrictsWhatAUserHas(t *testing.T) {
	play(t, func(s *scene) {
		_, err := s.bouncer.Push.AddWebhook("al", push.Target{Name: "own", URL: "https://127.0.0.1:1/topic"})
		s.ok(err)
		for i, step := range []struct{ admin, restricted, reconnects bool }{
			{false, false, false}, // an ordinary user keeps what an administrator has allowed
			{true, false, false},
			{false, true, true},
			{true, true, false},
		} {
			upstream := s.peer("")
			s.ok(s.bouncer.Users.SetAdmin("al", step.admin))
			s.run("wait 30s")
			stored, storedErr := s.bouncer.Networks.Settings("al", "net")
			webhooks, err := s.bouncer.Push.Webhooks("al")
			s.ok(errors.Join(storedErr, err))
			var running bool
			s.bouncer.supervisor.running.find("al", "net").Do(func(n network.Locked) { running = n.Settings.Restricted })
			if stored.Restricted != step.restricted || running != step.restricted || webhooks[0].Restricted != step.restricted {
				t.Errorf("step %d: restricted is %v as stored, %v as running and %v for the webhook", i, stored.Restricted, running, webhooks[0].Restricted)
			}
			if reconnected := s.peer("") != upstream; reconnected != step.reconnects {
				t.Errorf("step %d: reconnected is %v", i, reconnected)
			}
			if i == 0 || step.reconnects {
				s.register("batch", "").serve()
			}
		}
	})
}

func TestAnInvalidSettingDoesNotPreventADemotion(t *testing.T) {
	play(t, func(s *scene) {
		n, err := s.bouncer.Networks.Settings("al", "net")
		s.ok(errors.Join(err, s.bouncer.Users.SetAdmin("al", true), s.bouncer.store.UpdateNetwork(n.ID, func(n *storage.Network) error {
			n.URL = "gopher://irc.test"
			return nil
		})))
		s.ok(s.bouncer.Users.SetAdmin("al", false))
		synctest.Wait()
		if n, err = s.bouncer.Networks.Settings("al", "net"); err != nil || !n.Restricted || s.bouncer.supervisor.running.find("al", "net") != nil {
			t.Errorf("the network still runs, or is %+v, %v", n, err)
		}
	})
}
