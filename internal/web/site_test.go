package web

import (
	"cmp"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

const (
	origin   = "https://irc.example.org"
	password = "correct horse"
	policy   = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func TestMain(m *testing.M) {
	accounts.HashCost = bcrypt.MinCost
	os.Exit(m.Run())
}

// A scene is the pages of a bouncer that is not started, and so dials nothing. Its users are root, an administrator, and alice and bo.
type scene struct {
	testing.TB
	dir  string
	b    *bouncer.Bouncer
	site *Site
}

func newScene(tb testing.TB) *scene {
	tb.Helper()
	s := &scene{TB: tb, dir: tb.TempDir()}
	s.open()
	tb.Cleanup(func() { s.check(s.b.Close()) })
	s.check(cmp.Or(s.b.Accounts.AddUser("root", password, true), s.b.Accounts.AddUser("alice", password, false), s.b.Accounts.AddUser("bo", password, false)))
	return s
}

func (s *scene) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) open() {
	var err error
	log := slog.New(slog.NewTextHandler(s.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	s.b, err = bouncer.Open(s.dir, "test", log)
	s.check(err)
	site, _ := url.Parse(origin)
	s.b.Public = bouncer.Addresses{Site: site, Clients: func() []*url.URL { return []*url.URL{{Scheme: "ircs", Host: "irc.example.org:6697"}} }}
	s.b.Uploads.Site = site
	s.site, err = New(s.b, log)
	s.check(err)
}

// must runs a command as the shell does.
func must[R any](s *scene, c admin.Command[R]) R {
	s.Helper()
	result, err := admin.Run(s.Context(), admin.InProcess(admin.Env{Bouncer: s.b, Caller: accounts.Local}), c)
	s.check(err)
	return result
}

func (s *scene) addNetwork(user, name string, values admin.Values) {
	s.Helper()
	values["url"] = []string{"ircs://irc.invalid"}
	must(s, admin.AddNetwork{NetworkName: admin.NetworkName{User: user, Name: name}, Values: values, Join: "#" + name})
}

func (s *scene) settings(user, name string) storage.Network {
	s.Helper()
	n, err := s.b.Networks.Settings(user, name)
	s.check(err)
	return n
}

var firstLine = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// say adds count lines to the channel that is named after a network, an hour apart. Each has its number in place of %d.
func (s *scene) say(user, network string, count int, format string) {
	s.Helper()
	histories, err := s.b.Histories.Of(user, network)
	s.check(err)
	for i := range count {
		line := strings.ReplaceAll(format, "%d", fmt.Sprint(i))
		histories[0].Append(&storage.Record{Time: storage.At(firstLine.Add(time.Duration(i) * time.Hour)), Kind: storage.Chat, Line: line}, "#"+network)
	}
}

// A browser keeps a cookie, and checks the security headers of every response.
type browser struct {
	*scene
	cookie *http.Cookie
}

type response struct {
	testing.TB
	*httptest.ResponseRecorder
	request string
}

func (s *scene) logIn(user string) *browser {
	s.Helper()
	b := &browser{scene: s}
	b.post("/login", "user", user, "password", password).is(http.StatusSeeOther)
	return b
}

func (b *browser) send(r *http.Request) response {
	b.Helper()
	if b.cookie != nil {
		r.AddCookie(b.cookie)
	}
	got := response{b.TB, httptest.NewRecorder(), r.Method + " " + r.URL.RequestURI()}
	b.site.ServeHTTP(got.ResponseRecorder, r)
	if csp := got.Header().Get("Content-Security-Policy"); csp != policy {
		b.Errorf("%s has the policy %q", got.request, csp)
	}
	if got.Header().Get("Cache-Control") != "no-store" && !strings.HasPrefix(r.URL.Path, "/static/") {
		b.Errorf("%s may be cached", got.request)
	}
	for _, c := range got.Result().Cookies() {
		b.cookie = c
	}
	return got
}

func (b *browser) get(path string) response {
	b.Helper()
	return b.send(httptest.NewRequest(http.MethodGet, origin+path, nil))
}

// form returns the request for a form of names and values, in turn, with the session's token unless one is among them.
func (b *browser) form(path string, pairs ...string) *http.Request {
	values := url.Values{}
	if b.cookie != nil {
		values.Set("token", formToken(b.cookie.Value))
	}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		values.Set(pairs[0], pairs[1])
	}
	r := httptest.NewRequest(http.MethodPost, origin+path, strings.NewReader(values.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func (b *browser) post(path string, pairs ...string) response {
	b.Helper()
	return b.send(b.form(path, pairs...))
}

// follow requests the link that has this text.
func (b *browser) follow(from response, text string) response {
	b.Helper()
	match := regexp.MustCompile(`href="([^"#]*)[^>]*>` + regexp.QuoteMeta(text)).FindStringSubmatch(from.Body.String())
	if match == nil {
		b.Fatalf("%s has no link %q", from.request, text)
	}
	return b.get(html.UnescapeString(match[1]))
}

func (r response) is(status int) response {
	r.Helper()
	if r.Code != status {
		r.Fatalf("%s: status %d, want %d\n%s", r.request, r.Code, status, r.Body)
	}
	return r
}

func (r response) has(texts ...string) response {
	r.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Body.String(), text) {
			r.Errorf("%s lacks %q\n%s", r.request, text, r.Body)
		}
	}
	return r
}

func (r response) lacks(texts ...string) response {
	r.Helper()
	for _, text := range texts {
		if strings.Contains(r.Body.String(), text) {
			r.Errorf("%s has %q", r.request, text)
		}
	}
	return r
}

// blames checks that the page says what is wrong beside a field.
func (r response) blames(field, problem string) response {
	r.Helper()
	match := regexp.MustCompile(`id="([a-z-]+)-problem">([^<]*)`).FindStringSubmatch(r.Body.String())
	if match == nil || match[1] != field || !strings.Contains(html.UnescapeString(match[2]), problem) || strings.Contains(match[2], " --") {
		r.Errorf("%s: status %d blames %q, want %s: %s", r.request, r.Code, match, field, problem)
	}
	return r
}
