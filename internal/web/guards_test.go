package web

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/rules"
	"example.com/sluice/internal/upload"
)

// furnish gives alice one of everything, and returns the fields that would act on it.
func furnish(s *scene) (query string) {
	s.addNetwork("alice", "hers", admin.Values{"nick": {"private-nick"}})
	s.say("alice", "hers", 3, ":cy!c@h PRIVMSG #hers :private-text %d")
	must(s, admin.AddDevice{User: "alice", Name: "her-phone"})
	must(s, admin.AddRule{Scope: admin.Scope{User: "alice", Network: "hers"}, Channel: "#hers", Kind: rules.Highlight, Match: "word"})
	must(s, admin.AddWebhook{User: "alice", Name: "hook", URL: "https://127.0.0.1:1/private-topic"})
	file, err := s.b.Uploads.Add("alice", upload.File{Name: "private-file.txt", Body: strings.NewReader("text")})
	s.check(err)
	return "?id=" + file.ID + "&kind=highlight&text=word&level=all&display-name=x&webhook=hook&user=alice&network=hers&buffer=%23hers&channel=%23hers&name=her-phone&q=text&role=admin"
}

// belongings describes all that alice has.
func belongings(s *scene) string {
	scope := admin.Scope{User: "alice"}
	users, err := s.b.Accounts.Users()
	s.check(err)
	return fmt.Sprint(users, s.settings("alice", "hers"), must(s, admin.ListChannels{Scope: scope}), must(s, admin.ListDevices{User: "alice"}),
		must(s, admin.ListRules{Scope: scope}), must(s, admin.ListLevels{Scope: scope}), must(s, admin.EditProfile{Scope: scope}),
		must(s, admin.ListWebhooks{User: "alice"}), must(s, admin.ListUploads{User: "alice"}))
}

func (rt route) example(query string) (method, path string) {
	method, path, _ = strings.Cut(rt.pattern, " ")
	return method, strings.NewReplacer("{$}", "", "{network}", "hers", "{user}", "alice", "{file}", "style.css").Replace(path) + query
}

func (b *browser) visit(rt route, query string) response {
	b.Helper()
	method, path := rt.example(query)
	if method == http.MethodGet {
		return b.get(path)
	}
	return b.post(path, "password", "another password")
}

func TestEveryRouteIsGuarded(t *testing.T) {
	s := newScene(t)
	query := furnish(s)
	before := belongings(s)
	alice, root := s.logIn("alice"), s.logIn("root")
	for _, rt := range routes {
		method, path := rt.example(query)
		owner := map[access]*browser{users: alice, admins: root, anyone: alice}[rt.access]
		if method == http.MethodPost {
			for header, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": origin + ":8443"} {
				r := owner.form(path)
				r.Header.Set(header, value)
				owner.send(r).is(http.StatusForbidden)
			}
		}
		if rt.access == anyone {
			continue
		}
		if to := (&browser{scene: s}).visit(rt, query).is(http.StatusSeeOther).Header().Get("Location"); !strings.HasPrefix(to, "/login") {
			t.Errorf("%s sends a stranger to %s", rt.pattern, to)
		}
		bo := s.logIn("bo")
		if method == http.MethodPost {
			owner.post(path, "token", "").is(http.StatusForbidden)
			owner.post(path, "token", formToken(bo.cookie.Value)).is(http.StatusForbidden)
		} else if got := owner.get(path); got.Code >= http.StatusBadRequest {
			t.Errorf("%s gives its owner status %d", rt.pattern, got.Code)
		}
		if got := bo.visit(rt, query).lacks("private-"); rt.access == admins {
			got.is(http.StatusForbidden)
		}
		if after := belongings(s); after != before {
			t.Fatalf("%s changed\n%s to\n%s", rt.pattern, before, after)
		}
	}
}

func TestPagesHaveNoScriptsOrInlineStyles(t *testing.T) {
	s := newScene(t)
	query := furnish(s)
	browsers := map[access]*browser{users: s.logIn("alice"), admins: s.logIn("root"), anyone: {scene: s}}
	banned := regexp.MustCompile(`<script|<style| style=| on[a-z]+=|src="[^/]|src="//`)
	for _, rt := range routes {
		if method, path := rt.example(query); method == http.MethodGet {
			if found := banned.FindString(browsers[rt.access].get(path).Body.String()); found != "" {
				t.Errorf("%s has %s", path, found)
			}
		}
	}
	stranger := browsers[anyone]
	stranger.get("/nowhere").is(http.StatusNotFound)
	stranger.get("/static/..%2ftemplates%2flayout.html").is(http.StatusNotFound)
	stranger.get("/login?next=%zz").is(http.StatusBadRequest)
	stranger.post("/login", "user", strings.Repeat("x", maxForm)).is(http.StatusRequestEntityTooLarge)
}

func TestLogin(t *testing.T) {
	s := newScene(t)
	c := s.logIn("ALICE").cookie
	if c.Name != "__Host-sluice-session" || !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Path != "/" {
		t.Errorf("the cookie is %v", c)
	}
	var backup bytes.Buffer
	s.check(s.b.Backup(&backup))
	if bytes.Contains(backup.Bytes(), []byte(strings.TrimPrefix(c.Value, "alice:"))) {
		t.Error("the token is stored")
	}
	for next, want := range map[string]string{"/devices?a=b": "/devices?a=b", "//other.example": "/", `/\other.example`: "/", "/\t/other.example": "/", "https://other.example": "/", `/a/../\other.example`: "/"} {
		got := (&browser{scene: s}).post("/login", "user", "bo", "password", password, "next", next)
		if to := got.Header().Get("Location"); to != want {
			t.Errorf("next=%q leads to %q", next, to)
		}
	}

	stranger := &browser{scene: s}
	device := must(s, admin.AddDevice{User: "alice", Name: "phone"})
	stranger.post("/login", "user", "alice", "password", device.Password).blames("password", "device's password")
	stranger.post("/login", "user", "alice", "password", "a guess").blames("password", "Wrong").has(`value="alice"`).lacks("a guess")
	for range 20 {
		stranger.post("/login", "user", "alice", "password", "a guess")
	}
	stranger.post("/login", "user", "alice", "password", password).is(http.StatusTooManyRequests)
	if stranger.cookie != nil {
		t.Error("a refused login set a cookie")
	}
}

func TestSessionsEnd(t *testing.T) {
	for name, end := range map[string]func(*scene, browser){
		"logout":          func(_ *scene, b browser) { b.post("/logout") },
		"password change": func(s *scene, _ browser) { must(s, admin.SetPassword{Name: "alice", Password: password}) },
		"age":             func(*scene, browser) { time.Sleep(accounts.SessionLifetime) },
		"user replaced": func(s *scene, _ browser) {
			must(s, admin.RemoveUser{Name: "alice"})
			must(s, admin.AddUser{Name: "alice", Password: password})
		},
		"twenty more": func(s *scene, _ browser) {
			for range 20 {
				time.Sleep(time.Second)
				s.logIn("alice")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScene(t)
				alice := s.logIn("alice")
				s.check(s.b.Close())
				s.open()
				alice.get("/").is(http.StatusOK)
				end(s, *alice)
				alice.get("/").is(http.StatusSeeOther)
			})
		})
	}
}

func TestASecondCookieLogsNobodyIn(t *testing.T) {
	s := newScene(t)
	alice := s.logIn("alice")
	r := alice.form("/devices", "name", "phone")
	r.AddCookie(s.logIn("bo").cookie)
	if to := alice.send(r).Header().Get("Location"); to != "/login" {
		t.Errorf("went to %q", to)
	}
}

func TestLostRightsApplyAtOnce(t *testing.T) {
	s := newScene(t)
	root := s.logIn("root")
	root.get("/user/root/remove").is(http.StatusForbidden)
	root.post("/user/root/password", "password", "new").is(http.StatusForbidden)
	root.get("/users").is(http.StatusOK)
	must(s, admin.SetRole{Name: "root", Role: "user"})
	root.get("/users").is(http.StatusForbidden)
}

func TestALinkCannotFillInAForm(t *testing.T) {
	s := newScene(t)
	s.addNetwork("alice", "net", admin.Values{})
	alice := s.logIn("alice")
	for _, path := range []string{"/network/net", "/networks/new", "/push"} {
		alice.get(path + "?preset=libera&url=stranger&was-url=&proxy=stranger&was-proxy=&on-connect=stranger").is(http.StatusOK).lacks("stranger")
	}
}
