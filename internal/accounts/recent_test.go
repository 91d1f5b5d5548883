package accounts

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyTheNextProcessTakesAPasswordByItsDigestAndNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var old, next RecentLogins
		old.note("al", "hash", "secret")
		next.Restore(old.Snapshot())
		if old.matches("al", "hash", "secret") || !next.matches("al", "hash", "secret") {
			t.Error("the digest should count in the next process alone")
		}
		if next.matches("al", "hash", "guess") || next.matches("al", "new hash", "secret") || next.matches("bo", "hash", "secret") {
			t.Error("the digest lets in another password or user")
		}
		time.Sleep(5 * time.Minute)
		if next.matches("al", "hash", "secret") {
			t.Error("the digest has not expired")
		}
	})
}
