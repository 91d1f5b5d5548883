package bouncer

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/sluice/internal/push"
	"example.com/sluice/internal/rules"
	"example.com/sluice/internal/testkit/pushkeys"
	"example.com/sluice/internal/testkit/script"
)

const pushURL = "https://push.test/s3cret"

// A phone is a push service and the client behind it.
type phone struct {
	keys pushkeys.Keys

	mu sync.Mutex
	// status answers each request. Zero never does.
	status     int
	retryAfter string
	requests   int
	header     http.Header
	got        script.Lines
}

func (p *phone) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	line := string(body)
	if r.Header.Get("Content-Encoding") == "aes128gcm" {
		line, err = p.keys.Decrypt(body)
	}
	if err != nil {
		line = err.Error()
	}
	p.mu.Lock()
	status := p.status
	w.Header().Set("Retry-After", p.retryAfter)
	if p.requests++; status == http.StatusCreated {
		p.got, p.header = append(p.got, line), r.Header
	}
	p.mu.Unlock()
	if status == 0 {
		<-r.Context().Done()
		return
	}
	w.WriteHeader(status)
}

func (p *phone) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if p.ServeHTTP(w, r); r.Context().Err() != nil {
		return nil, r.Context().Err()
	}
	return w.Result(), nil
}

func (p *phone) answer(status int, retryAfter string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status, p.retryAfter = status, retryAfter
}

// A pushScene is a scene in #go, with a phone for every endpoint.
type pushScene struct {
	*scene
	phone *phone
}

func playPush(t *testing.T, test func(pushScene)) {
	t.Helper()
	play(t, func(s *scene) {
		p := &phone{keys: pushkeys.New(), status: http.StatusCreated}
		s.endpoints = p
		s.run("restart").inChannel(stateCaps, "bo")
		test(pushScene{s, p})
	})
}

// subscribe has the device P subscribe and leave.
func (s pushScene) subscribe() pushScene {
	s.t.Helper()
	s.attach("P", "soju.im/webpush").runf("P> WEBPUSH REGISTER %s %s\nP< WEBPUSH REGISTER %[1]s\nP.cut", pushURL, s.phone.keys)
	return s
}

// wantPushed runs a script, and checks all that the phone has got since the last check.
func (s pushScene) wantPushed(steps string, patterns ...string) {
	s.t.Helper()
	s.run(steps)
	s.phone.mu.Lock()
	defer s.phone.mu.Unlock()
	for _, pattern := range patterns {
		s.ok(s.phone.got.Next(pattern))
	}
	s.ok(s.phone.got.None("..."))
}

func (s pushScene) wantRequests(steps string, want int) {
	s.t.Helper()
	s.run(steps)
	s.phone.mu.Lock()
	defer s.phone.mu.Unlock()
	if s.phone.requests != want {
		s.t.Fatalf("after %q the endpoint has had %d requests, want %d", steps, s.phone.requests, want)
	}
}

func (s pushScene) wantSubscriptions(want int) {
	s.t.Helper()
	if list, err := s.bouncer.Push.Subscriptions("al"); err != nil || len(list) != want {
		s.t.Fatalf("there are %d subscriptions, want %d: %v", len(list), want, err)
	}
}

const (
	private = "<- :bo!u@h PRIVMSG me :hi\n"
	readAll = "timestamp=2100-01-01T00:00:00.000Z\n"
)

func TestPushOfEachKind(t *testing.T) {
	playPush(t, func(s pushScene) {
		s.subscribe().wantPushed(`
			<- @msgid=1;account=bo :bo!u@h PRIVMSG me :hello
			<- @msgid=2 :bo!u@h PRIVMSG #go :me: look
			<- :bo!u@h INVITE me #secret
			wait 4999ms`)
		s.wantPushed("wait 1ms",
			"@time=2000-...Z;msgid=1;account=bo :bo!u@h PRIVMSG me :hello", "@time=...;msgid=2 :bo!u@h PRIVMSG #go :me: look", "@time=... :bo!u@h INVITE me #secret")
		if h := s.phone.header; !strings.HasSuffix(h.Get("Authorization"), "k="+s.bouncer.Push.PublicKey()) || h.Get("TTL") != "604800" {
			t.Errorf("the header is %v", h)
		}
		if statuses, _ := s.bouncer.Networks.Statuses("al"); len(statuses[0].Devices) != 0 {
			t.Errorf("the subscription counts as a device: %q", statuses[0].Devices)
		}
		s.wantPushed("<- @msgid=3;+x="+strings.Repeat("x", 3000)+" :cy!u@h PRIVMSG me :\xff"+strings.Repeat("é", 1500)+"\nwait 5s", "@time=...;msgid=3 :cy!u@h PRIVMSG me :...éé")
	})
}

func TestReasonsNotToPush(t *testing.T) {
	for name, steps := range map[string]string{
		"no mention":       "<- :bo!u@h PRIVMSG #go :hello all",
		"a notice":         "<- :irc.test NOTICE me :hello me",
		"CTCP":             "<- :bo!u@h PRIVMSG me :\x01VERSION\x01",
		"our own":          "<- :me!u@me.host PRIVMSG #go :me again",
		"another's invite": "<- :bo!u@h INVITE cy #go",
		"invite accepted":  "<- :bo!u@h INVITE me #new\n<- :me!u@me.host JOIN #new * :Real me",
		"read":             private + "wait 4s\nA> MARKREAD BO " + readAll,
		"answered":         private + "wait 4s\n<- :me!u@me.host PRIVMSG BO :yes?",
		"redacted":         "<- @msgid=1 :bo!u@h PRIVMSG me :oops\nwait 4s\n<- :bo!u@h REDACT me 1",
		"muted":            "A> METADATA #go SET soju.im/muted 1\n<- :bo!u@h PRIVMSG #go :me: look",
		"blocked":          "A> METADATA bo SET soju.im/blocked 1\n" + private,
		"ignored":          "<- :troll!u@troll.host PRIVMSG me :hi",
		"unregistered":     private + "A> WEBPUSH UNREGISTER " + pushURL + "\nA<< WEBPUSH UNREGISTER " + pushURL,
	} {
		t.Run(name, func(t *testing.T) {
			playPush(t, func(s pushScene) {
				s.subscribe().attach("A", "draft/webpush draft/metadata-2 batch draft/read-marker")
				_, err := s.bouncer.Rules.Add("al", rules.Rule{Kind: rules.Ignore, Match: "*!*@troll.host"})
				s.ok(err)
				s.wantRequests(steps+"\nwait 1m", 0)
				if name != "unregistered" {
					s.wantRequests("<- :cy!u@h PRIVMSG me :this one is pushed\nwait 5s", 1)
				}
			})
		})
	}
}

func TestRuleStopsPushesThatWait(t *testing.T) {
	for name, silence := range map[string]func(Rules) error{
		"ignored": func(rs Rules) error {
			_, err := rs.Add("al", rules.Rule{Kind: rules.Ignore, Match: "*!*@h"})
			return err
		},
		"muted": func(rs Rules) error { return rs.SetLevel("al", "net", "bo", rules.Nothing) },
	} {
		t.Run(name, func(t *testing.T) {
			playPush(t, func(s pushScene) {
				s.subscribe().run(private + "<- :bo!u@h INVITE me #new\n<- :cy!u@other PRIVMSG #go :me: look\n<- :me!u@me.host NICK away\nwait 4s")
				s.ok(silence(s.bouncer.Rules))
				s.wantPushed("wait 1m", "...me: look")
			})
		})
	}
}

func TestRemovedDeviceGetsNoPushes(t *testing.T) {
	playPush(t, func(s pushScene) {
		s.subscribe().run(private)
		for _, name := range []string{"other", "p"} {
			if found, err := s.bouncer.Push.RemoveDevice("al", name); found != (name == "p") || err != nil {
				t.Errorf("removing %s: %v, %v", name, found, err)
			}
		}
		s.wantRequests("wait 1m", 0)
		s.wantSubscriptions(0)
	})
}

func TestSubscriptionEnds(t *testing.T) {
	for name, end := range map[string]func(pushScene){
		"password changed": func(s pushScene) { s.ok(s.bouncer.Accounts.SetPassword("al", "new")) },
		"network removed":  func(s pushScene) { s.ok(s.bouncer.Networks.Remove("al", "net")) },
		"device removed": func(s pushScene) {
			_, err := s.bouncer.Accounts.Devices.Remove("al", "phone")
			s.ok(err)
		},
		"user removed": func(s pushScene) { s.ok(s.bouncer.Users.Remove("al")) },
		"expired": func(s pushScene) {
			s.stop()
			time.Sleep(90 * 24 * time.Hour)
			s.start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			playPush(t, func(s pushScene) {
				s.run("P> CAP REQ soju.im/webpush\nP> CAP END").logInWith("P", "al/net", s.addDevice("phone"))
				s.runf("P> WEBPUSH REGISTER %s %s\nP<< WEBPUSH REGISTER ...\n"+private, pushURL, s.phone.keys)
				s.wantSubscriptions(1)
				end(s)
				s.wantRequests("wait 1m", 0)
				s.wantSubscriptions(0)
			})
		})
	}
}

func TestPushIsOnceAcrossKills(t *testing.T) {
	playPush(t, func(s pushScene) {
		key := s.bouncer.Push.PublicKey()
		s.subscribe().wantPushed(private + "<- :bo!u@h INVITE me #secret\nwait 1s")
		s.wantPushed("kill\nwait 4s", "... PRIVMSG me :hi", "... INVITE me #secret")
		s.wantPushed("kill\nwait 1m\nrestart\nwait 1m")
		s.attach("A", "draft/read-marker")
		s.wantPushed("A> MARKREAD #go "+readAll+"A> MARKREAD bo "+readAll, "MARKREAD bo timestamp=2000-...")
		s.wantPushed("wait 1s\nA> MARKREAD bo " + readAll + "kill\nwait 1m")
		if s.bouncer.Push.PublicKey() != key {
			t.Error("the VAPID key has changed")
		}
	})
}

func TestRegisteringAgainCostsNothing(t *testing.T) {
	playPush(t, func(s pushScene) {
		database := func() []byte {
			names, _ := filepath.Glob(filepath.Join(s.dir, "*.db"))
			data, err := os.ReadFile(names[0])
			s.ok(err)
			return data
		}
		s.subscribe().attach("P", "soju.im/webpush")
		before := database()
		s.wantRequests(fmt.Sprintf("P> WEBPUSH REGISTER %s %s\nP< WEBPUSH REGISTER %[1]s", pushURL, s.phone.keys), 0)
		if !bytes.Equal(before, database()) {
			t.Error("the database has changed")
		}
	})
}

func TestWebPushCommand(t *testing.T) {
	playPush(t, func(s pushScene) {
		s.runf(`
			<- :irc.test 005 me VAPID=theirs :are supported
			A> CAP LS 302
			A<< CAP * LS ...soju.im/account-required...
			A> CAP REQ soju.im/account-required
			A<< CAP * NAK ...
			A> CAP REQ soju.im/webpush
			A> PASS al/net:pass:word
			A> NICK x
			A> USER x 0 * :x
			A> CAP END
			A! ...theirs...
			A<< 005 ...VAPID=%[2]s...
			A> WEBPUSH REGISTER http://push.test/ %[1]s
			A<< FAIL WEBPUSH INVALID_PARAMS REGISTER http://push.test/ ...https...
			A> WEBPUSH REGISTER https://127.0.0.1/ %[1]s
			A< FAIL WEBPUSH INVALID_PARAMS REGISTER ...private...
			A> WEBPUSH REGISTER https://push.test/ auth=AAAA
			A< FAIL WEBPUSH INVALID_PARAMS REGISTER ...p256dh...
			A> WEBPUSH
			A< FAIL WEBPUSH INVALID_PARAMS ...
			A> webpush unregister https://push.test/
			A< WEBPUSH UNREGISTER https://push.test/
		`, s.phone.keys, s.bouncer.Push.PublicKey())
		for i := range 16 {
			s.runf("A> WEBPUSH REGISTER https://push.test/%d %s\nA< WEBPUSH REGISTER ...", i, s.phone.keys)
		}
		s.runf("A> WEBPUSH REGISTER %s %s\nA< FAIL WEBPUSH MAX_REGISTRATIONS ...", pushURL, s.phone.keys)
		s.attach("B", "batch").run("B> WEBPUSH UNREGISTER x\nB< 421 ...\nB> CAP REQ draft/webpush\nB< CAP me ACK ...\nB< 005 me VAPID=...\nsilence WEBPUSH ...")
	})
}

func TestFloodIsAFewPushes(t *testing.T) {
	playPush(t, func(s pushScene) {
		s.subscribe()
		for i := range 50 {
			s.runf("<- :bo!u@h PRIVMSG #go :me: %d", i)
		}
		s.wantPushed("<- :cy!u@h PRIVMSG me :urgent\nwait 5s", "...me: 0", "...me: 1", "...me: 49", "...urgent")
		s.wantPushed("<- :bo!u@h PRIVMSG #go :me: 50\n<- :bo!u@h PRIVMSG #go :me: 51\nwait 59s")
		s.wantPushed("wait 1s", "...me: 51")
	})
	playPush(t, func(s pushScene) {
		s.subscribe()
		for i := range 100 {
			if s.runf("<- :p%d!u@h PRIVMSG me :spam", i); i == 49 {
				s.wantRequests("wait 5s", 10)
			}
		}
		s.wantRequests("wait 29s", 10)
		s.wantRequests("wait 2s", 11)
		s.wantRequests("wait 1h", 20)
	})
}

func TestFailedPushIsRetriedAndToldOnce(t *testing.T) {
	playPush(t, func(s pushScene) {
		s.subscribe().attach("A", "batch")
		s.phone.answer(0, "")
		s.wantRequests(private+"wait 5s\n<- :bo!u@h PRIVMSG #go :not delayed\nA<< ...not delayed", 1)
		s.phone.answer(http.StatusServiceUnavailable, "")
		s.wantRequests("wait 24s", 1)
		s.wantRequests("wait 1s", 2)
		s.phone.answer(http.StatusTooManyRequests, "100")
		s.wantRequests("wait 20s\nwait 99s\nA! ...Cannot push...", 3)
		s.wantRequests("wait 1s", 4)
		s.run("wait 5m\nA<< ...Cannot push to the device p (subscription ...): it answered 429 Too Many Requests")
		_, err := s.bouncer.Networks.Named("al", "net").Dismiss("all")
		s.ok(err)
		s.phone.answer(http.StatusBadGateway, "")
		s.run("wait 1h\nA! ...Cannot push...")
		s.phone.answer(http.StatusCreated, "")
		s.wantPushed("wait 30m\nA<< ...Pushes to the device p ... work again", "... PRIVMSG me :hi")
		if strings.Contains(s.logs.String(), "s3cret") {
			t.Errorf("the log has the endpoint:\n%s", &s.logs)
		}
	})
}

func TestGoneSubscriptionIsRemoved(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusGone} {
		playPush(t, func(s pushScene) {
			s.subscribe().phone.answer(status, "")
			s.wantRequests(private+private+"wait 1m\n"+private+"wait 1m", 1)
			s.wantSubscriptions(0)
			s.attach("P", "soju.im/webpush").runf("P> WEBPUSH REGISTER %s %s\nP< FAIL WEBPUSH INVALID_PARAMS ...no longer knows it", pushURL, s.phone.keys)
		})
	}
}

func TestWebhooks(t *testing.T) {
	playPush(t, func(s pushScene) {
		add := func(format push.Format) {
			_, err := s.bouncer.Push.AddWebhook("al", push.Target{Name: "hook", Format: format, URL: pushURL, Token: "tk"})
			s.ok(err)
		}
		add(push.Ntfy)
		s.attach("A", "draft/read-marker")
		s.wantPushed("<- :=?x?=\x1b!u@h PRIVMSG #go :\x01ACTION greets \x02me\x02\x01\nwait 5s\nA> MARKREAD #go "+readAll, `* =?x?=\x1b greets me`)
		if title, err := new(mime.WordDecoder).DecodeHeader(s.phone.header.Get("Title")); title != `=?x?=\x1b in #go (net)` || s.phone.header.Get("Authorization") != "Bearer tk" {
			t.Errorf("the title is %q (%v) in %v", title, err, s.phone.header)
		}
		s.wantPushed("<- :cy!u@h PRIVMSG me :\x01DCC SEND f 1 2\x01\nwait 5s", "cy offers DCC SEND f 1 2")
		for name, url := range map[string]string{pushURL: "hook", "hook": "https://push.test:99999/s3cret"} {
			if _, err := s.bouncer.Push.AddWebhook("al", push.Target{Name: name, URL: url}); err == nil || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("adding %s at %s: %v", name, url, err)
			}
		}
		add(push.JSON)
		s.wantPushed("<- @msgid=7 :bo!u@h PRIVMSG me :hi\nwait 5s\nA> MARKREAD bo "+readAll,
			`{"event":"private","network":"net","buffer":"bo","nick":"bo","text":"hi","id":"7","time":"2000-..."}`, `{"event":"read","network":"net","buffer":"bo",...`)

		s.ok(s.bouncer.Accounts.SetPassword("al", "new"))
		s.wantPushed(private + "wait 5s")
		if notices, _ := s.bouncer.Networks.Named("al", "net").Notices(); !strings.Contains(fmt.Sprint(notices), "Cannot push to the webhook hook: the user's password has changed") {
			t.Errorf("the notices are %v", notices)
		}
	})
}

func TestBackfillIsPushed(t *testing.T) {
	withArchive(t, func(a *archive) {
		s := pushScene{a.scene, &phone{keys: pushkeys.New(), status: http.StatusCreated}}
		s.bouncer.Push.Transport = s.phone
		a.connect()
		s.subscribe().run("cut")
		a.online = false
		for i := range 9 {
			a.lines = append(a.lines, fmt.Sprintf("time=%s;msgid=%d :cy!u@h PRIVMSG me :%[2]d", second(9+i), i))
		}
		a.connect()
		s.wantPushed("wait 10s", "... :0", "... :1", "... :8")
	})
}

func TestMultilineMessageIsOnePush(t *testing.T) {
	playPush(t, func(s pushScene) {
		s.subscribe().wantPushed(`
			<- @msgid=m :bo!u@h BATCH +b draft/multiline me
			<- @batch=b :bo!u@h PRIVMSG me :one
			<- @batch=b :bo!u@h PRIVMSG me :two
			<- :bo!u@h BATCH -b
			wait 5s`, "...msgid=m :bo!u@h PRIVMSG me :one")
	})
}

func TestAnswerClearsANotification(t *testing.T) {
	playPush(t, func(s pushScene) {
		s.subscribe().wantPushed(private+"wait 5s", "... PRIVMSG me :hi")
		s.wantPushed("<- :me!u@me.host NOTICE bo :away")
		s.wantPushed("<- :me!u@me.host PRIVMSG bo :yes?", "MARKREAD bo timestamp=...")
	})
}
