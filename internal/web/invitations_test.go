package web

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
)

func codeOf(made admin.NewInvitation) string {
	u, _ := url.Parse(made.Path)
	return u.Query().Get("code")
}

func (b *browser) accept(code, name, password string) response {
	b.Helper()
	return b.post("/invite", "code", code, "name", name, "password", password, "again", password)
}

func TestRefusedFormLeavesTheInvitationAndEveryUser(t *testing.T) {
	s := newScene(t)
	guest, open, named := &browser{scene: s}, must(s, admin.Invite{}), must(s, admin.Invite{Name: "cy"})
	if got := guest.get(open.Path).is(http.StatusOK).Header().Get("Referrer-Policy"); got != "strict-origin" {
		t.Errorf("the referrer policy is %q", got)
	}
	guest.accept(codeOf(open), "ALICE", "mine").blames("name", "taken")
	guest.accept(codeOf(open), "cy", "mine").blames("name", "taken")
	guest.accept(codeOf(open), "a/b", "mine").blames("name", "cannot be")
	guest.accept(codeOf(open), "dana", "").blames("password", "one line")
	guest.post("/invite", "code", codeOf(open), "name", "dana", "password", "a", "again", "b").blames("again", "differs")
	s.check(s.b.Accounts.AddOutsideUser("cy", false))
	guest.accept(codeOf(named), "", "mine").is(http.StatusUnprocessableEntity).has("taken")
	s.logIn("alice")
	guest.accept(codeOf(open), "dana", "mine").is(http.StatusSeeOther)

	files, _ := filepath.Glob(filepath.Join(s.dir, "*"))
	for _, file := range files {
		if contents, _ := os.ReadFile(file); strings.Contains(string(contents), codeOf(named)) {
			t.Errorf("%s has the code", file)
		}
	}
}

func TestRacingUsesOfAnInvitationMakeOneUser(t *testing.T) {
	s := newScene(t)
	code, invitations := codeOf(must(s, admin.Invite{})), accounts.NewInvitations(s.b.Accounts)
	var racers sync.WaitGroup
	for i := range byte(16) {
		racers.Go(func() {
			_, _ = invitations.Accept(netip.AddrFrom4([4]byte{127, 0, 0, i}), code, accounts.Credentials{Name: fmt.Sprint("guest", i), Password: password})
		})
	}
	racers.Wait()
	if users, _ := s.b.Accounts.Users(); len(users) != 4 {
		t.Errorf("the users are %v", users)
	}
}

func TestInvitationEndsWithItsTimeOrItsMakersRights(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScene(t)
		guest, made := &browser{scene: s}, must(s, admin.Invite{Expires: "1h"})
		time.Sleep(time.Hour - time.Second)
		guest.get(made.Path).is(http.StatusOK)
		time.Sleep(time.Second)
		guest.accept(codeOf(made), "dana", "mine").is(http.StatusNotFound)
		for _, end := range []func() error{func() error { return s.b.Users.SetAdmin("bo", false) }, func() error { return s.b.Accounts.SetPassword("bo", "new") }} {
			s.check(s.b.Users.SetAdmin("bo", true))
			_, code, err := accounts.NewInvitations(s.b.Accounts).Create("bo", "", time.Hour)
			s.check(err)
			guest.get("/invite?code=" + code).is(http.StatusOK)
			s.check(end())
			guest.get("/invite?code=" + code).is(http.StatusNotFound)
		}
	})
}

func TestGuessesOfAnInvitationAreThrottled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScene(t)
		guest, made := &browser{scene: s}, must(s, admin.Invite{})
		for range 10 {
			guest.get("/invite?code=guess").is(http.StatusNotFound)
		}
		guest.get(made.Path).is(http.StatusTooManyRequests)
		time.Sleep(time.Minute)
		guest.get(made.Path).is(http.StatusOK)
	})
}
