package upload

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/transport"
	"example.com/sluice/storage"
)

// A site is a Host with the users al and bo, a limit of 100 bytes and a quota of 150.
type site struct {
	*Host
	t      *testing.T
	store  *storage.Store
	router *http.ServeMux
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite(t *testing.T) *site {
	t.Helper()
	store, err := storage.Open(t.TempDir(), func(error) {})
	ok(t, err)
	t.Cleanup(func() { ok(t, store.Close()) })
	s := &site{NewHost(store), t, store, http.NewServeMux()}
	s.freeSpace = func(string) (int64, error) { return 1 << 40, nil }
	s.Site = &url.URL{Scheme: "https", Host: "irc.test"}
	ok(t, errors.Join(store.AddUser(storage.User{Name: "al"}), store.AddUser(storage.User{Name: "bo"}),
		s.SetLimits(storage.UploadLimits{Size: 100, Quota: 150, Expiry: time.Hour})))
	Server{Host: s.Host, Log: slog.New(slog.DiscardHandler), LogIn: func(_ *http.Request, c accounts.Credentials) (string, error) {
		return c.Name, map[string]error{"wrong": accounts.ErrBadLogin, "often": accounts.ErrThrottled}[c.Password]
	}}.Mount(s.router)
	return s
}

// request is made as al. headers has names and values in turn.
func (s *site) request(method, target string, body io.Reader, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, target, body), httptest.NewRecorder()
	r.SetBasicAuth("al", "right")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	s.router.ServeHTTP(w, r)
	return w
}

func (s *site) post(body string, headers ...string) *httptest.ResponseRecorder {
	return s.request(http.MethodPost, Path, strings.NewReader(body), headers...)
}

func (s *site) expect(w *httptest.ResponseRecorder, status int, headers ...string) {
	s.t.Helper()
	if w.Code != status {
		s.t.Errorf("status %d, want %d: %s", w.Code, status, w.Body)
	}
	for i := 0; i < len(headers); i += 2 {
		if got := w.Header().Get(headers[i]); got != headers[i+1] {
			s.t.Errorf("%s is %q, want %q", headers[i], got, headers[i+1])
		}
	}
}

func (s *site) expectFiles(want int) {
	s.t.Helper()
	if files, _ := os.ReadDir(s.files.Dir); len(files) != want {
		s.t.Errorf("on disk: %v, want %d files", files, want)
	}
}

func text(n int) string { return strings.Repeat("x", n) }

func TestAFileIsServedAsWhatItIs(t *testing.T) {
	s := newSite(t)
	w := s.post("hello there", "Content-Disposition", `attachment; filename*=UTF-8''..%2F..%2Fal%0D%0A%E2%80%AE-%C3%A9.LOG`, "Content-Type", "text/html")
	link := w.Header().Get("Location")
	if s.expect(w, 201); !strings.HasPrefix(link, "https://irc.test/upload/") || len(idOf(link)) != 26 || !strings.HasSuffix(link, idOf(link)+".log") {
		t.Fatalf("the link is %s", link)
	}
	w = s.request("GET", link, nil, "Range", "bytes=6-")
	s.expect(w, 206, "Content-Type", "text/plain; charset=utf-8", "X-Content-Type-Options", "nosniff", "Content-Security-Policy", filePolicy,
		"Content-Disposition", "inline; filename*=utf-8''al-%C3%A9.LOG")
	if w.Body.String() != "there" {
		t.Errorf("got %q", w.Body)
	}
	for _, page := range []string{"<html><script>1</script>", `<?xml version="1.0"?><svg/>`} {
		link := s.post(page, "Content-Disposition", "inline; filename=a.png", "Content-Type", "image/png").Header().Get("Location")
		s.expect(s.request("HEAD", link, nil), 200, "Content-Type", "application/octet-stream", "Content-Disposition", "attachment; filename=a.png")
	}
	if _, err := s.Remove("bo", link); !errors.Is(err, ErrNotFound) {
		t.Errorf("another user's removal gave %v", err)
	}
	_, err := s.Remove("al", link)
	ok(t, err)
	s.expect(s.request("GET", link, nil), 404)
	s.expectFiles(2)
}

func TestNamesAsClientsSendThem(t *testing.T) {
	for _, header := range []string{
		`attachment; filename*=UTF-8''a%20(1)%2B.png`, `attachment; filename*=UTF-8''a+%281%29%2B.png`, `attachment; filename*=utf-8''a%20%281%29+.png`, `attachment; filename="a (1)+.png"`,
	} {
		if got := nameIn(header); got != "a (1)+.png" {
			t.Errorf("%s gave %q", header, got)
		}
	}
}

func TestOnlyAPasswordLetsAPageUpload(t *testing.T) {
	s := newSite(t)
	const origin = "https://client.test"
	cors := []string{"Access-Control-Allow-Origin", origin, "Access-Control-Allow-Credentials", "true", "Access-Control-Expose-Headers", "Location, Upload-Limit"}
	s.expect(s.request("OPTIONS", Path, nil, "Origin", origin, "Authorization", ""), 204, cors...)
	s.expect(s.post("x", "Origin", origin), 201, cors...)
	s.expect(s.post("x", "Origin", origin, "Authorization", "", "Cookie", "session=1"), 401, "WWW-Authenticate", "")
	s.expect(s.post("x", "Authorization", "Basic YWw6d3Jvbmc="), 401, "WWW-Authenticate", `Basic realm="Sluice", charset="UTF-8"`) // al:wrong
	s.expect(s.post("x", "Authorization", "Basic YWw6b2Z0ZW4="), 429)                                                              // al:often
	s.expectFiles(1)
}

func TestARefusedFileLeavesNothing(t *testing.T) {
	s := newSite(t)
	s.expect(s.post(text(101)), 413, "Upload-Limit", "maxsize=100")
	s.expect(s.request("POST", Path, iotest.OneByteReader(strings.NewReader(text(101)))), 413, "Upload-Limit", "maxsize=100")
	s.expect(s.request("POST", Path, io.MultiReader(strings.NewReader(text(50)), iotest.ErrReader(io.ErrUnexpectedEOF))), 400)
	s.expect(s.post(""), 400)
	s.expect(s.post("FUJIFILMCCD-RAW"), 422)
	s.expect(s.post("no picture", avatarHeader, "?1"), 415)
	s.expectFiles(0)
	s.expect(s.post(text(100)), 201)
	s.expect(s.post(text(51)), 413, "Upload-Limit", "maxsize=50")
	s.expect(s.post(text(50)), 201)
}

func TestUploadsLeaveRoomForHistory(t *testing.T) {
	s := newSite(t)
	s.limits.Store(&storage.UploadLimits{})
	free := int64(historyRoom + 4<<20)
	s.freeSpace = func(string) (int64, error) { free -= 1 << 20; return free, nil }
	s.expect(s.request("POST", Path, io.MultiReader(bytes.NewReader(make([]byte, 8<<20)))), 507)
	s.expectFiles(0)
}

// begin starts an upload of 100 bytes by al, and returns once half has been read. finish sends the rest.
func (s *site) begin() (finish func() error) {
	r, w := io.Pipe()
	done := make(chan error)
	go func() { _, err := s.Add("al", File{Body: r, Size: 100}); done <- err }()
	_, _ = io.WriteString(w, text(50))
	return func() error {
		_, _ = io.WriteString(w, text(50))
		return errors.Join(w.Close(), <-done)
	}
}

func TestTheQuotaCountsUploadsUnderWay(t *testing.T) {
	s := newSite(t)
	finish := s.begin()
	s.expect(s.post(text(51)), 413)
	_, err := s.Add("bo", File{Body: strings.NewReader(text(100))})
	ok(t, errors.Join(err, finish()))
	s.expect(s.post(text(50)), 201)
}

func TestUploadsGoWithTheirUser(t *testing.T) {
	s := newSite(t)
	link := s.post("x").Header().Get("Location")
	if s.RemoveUser("al", func() error { return errors.New("the last administrator") }) == nil {
		t.Error("the failure was not passed on")
	}
	s.expect(s.request("GET", link, nil), 200)
	finish := s.begin()
	ok(t, s.RemoveUser("al", func() error { return s.store.RemoveUser("al") }))
	ok(t, s.store.AddUser(storage.User{Name: "al"}))
	if finish() == nil {
		t.Error("a new user has been given the old one's file")
	}
	s.expect(s.request("GET", link, nil), 404)
	s.expectFiles(0)
}

func TestAllButAvatarsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		link, avatar := s.post("x").Header().Get("Location"), s.post("GIF89a", avatarHeader, "?1").Header().Get("Location")
		time.Sleep(time.Hour - time.Second)
		s.expect(s.request("GET", link, nil), 200)
		time.Sleep(time.Second)
		s.expect(s.request("GET", link, nil), 404)
		ok(t, NewHost(s.store).Trim()) // with the limits that were saved
		s.expect(s.request("GET", avatar, nil), 200, "Content-Type", "image/gif")
		s.expectFiles(1)
	})
}

func TestASlowUploadGoesOnAndAStalledOneEnds(t *testing.T) {
	for pause, want := range map[time.Duration]string{stallTimeout - time.Second: "201", stallTimeout + time.Second: "400"} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			near, far := net.Pipe()
			go transport.StartHTTPServer(ctx, s.router, slog.New(slog.DiscardHandler)).ServeConn(ctx, far)
			go func() {
				_, err := io.WriteString(near, "POST /upload HTTP/1.1\r\nHost: a\r\nConnection: close\r\nAuthorization: Basic YWw6\r\nContent-Length: 5\r\n\r\n")
				for i := 0; i < 5 && err == nil; i++ {
					time.Sleep(pause)
					_, err = io.WriteString(near, "x")
				}
			}()
			if answer, _ := io.ReadAll(near); !strings.HasPrefix(string(answer), "HTTP/1.1 "+want) {
				t.Errorf("with pauses of %v: %q", pause, answer)
			}
			time.Sleep(2 * pause)
		})
	}
}
