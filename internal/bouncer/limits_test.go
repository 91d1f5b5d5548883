package bouncer

import (
	"errors"
	"strings"
	"testing"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/storage"
)

func TestAFullHistoryStillPushes(t *testing.T) {
	playPush(t, func(s pushScene) {
		s.subscribe().run("<- :bo!u@h PRIVMSG #go :stored")
		_, err := s.bouncer.Limits.sizes.Reached("al", 1) // which takes a checkpoint
		s.ok(err)
		s.ok(s.bouncer.Limits.Set("al", func(l *storage.Limits) { l.History = 1 }))
		s.wantPushed("<- @msgid=1 :cy!u@h PRIVMSG me :hello\n<- @msgid=2 :bo!u@h PRIVMSG #go :me: look\nwait 5s",
			"@time=...;msgid=1 :cy!u@h PRIVMSG me :hello", "@time=...;msgid=2 :bo!u@h PRIVMSG #go :me: look")
		records, err := s.bouncer.Networks.Running("al")[0].History.Buffer("cy").Read(storage.Query{After: storage.Start, Before: storage.End, Limit: 10, Kinds: storage.Chat})
		if err != nil || len(records) != 1 || !strings.Contains(records[0].Line, "not stored from here") {
			t.Errorf("the conversation has %v: %v", records, err)
		}
	})
}

type idleConnection struct{}

func (idleConnection) Close(string) {}

func TestADisabledUserHasNoWayIn(t *testing.T) {
	playPush(t, func(s pushScene) {
		b, fingerprint := s.subscribe().bouncer, strings.Repeat("a", 64)
		s.ok(b.Accounts.SetCertificate("al", fingerprint, true))
		id, err := b.Accounts.LogInByCertificate(idleConnection{}, fingerprint, "", "al")
		s.ok(err)
		s.ok(b.Accounts.DisableAccount("al", ""))
		_, byCertificate := b.Accounts.LogInByCertificate(idleConnection{}, fingerprint, "", "al")
		_, trusted := b.Accounts.LogInTrusted(idleConnection{}, "al")
		_, asCaller := b.Accounts.CallerFor(id)
		for _, err := range []error{byCertificate, trusted, asCaller} {
			if !errors.Is(err, accounts.ErrDisabled) {
				t.Errorf("got %v", err)
			}
		}
		if b.Accounts.StillValid("al", id.Proof) {
			t.Error("an earlier login is still valid")
		}
		s.wantSubscriptions(1)
	})
}
